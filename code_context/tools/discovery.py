"""The minimal profile's way to the other tools, for clients that pay for every tool they list."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any

from pydantic import Field, SerializeAsAny

from code_context.errors import Forbidden
from code_context.search.words import terms
from code_context.tools.arguments import Name, Query
from code_context.tools.call import Call
from code_context.tools.declare import Tool, named, tool
from code_context.tools.replies import Record, Result

_DESCRIBED = 3
_SHARE_OF_BEST = 0.35  # A tool that scores less is only named.
_DESCRIPTION_WEIGHT = 0.4  # A description also says what a tool is not for.
_PAIR_REACH = 6
_FILLER = (
    "a an the this that these those it its is are was be do does did i me my we our you your of to in on at for from "
    "with by and or as can could should would will please want need some any there find get show see list give tell "
    "look check code function method class symbol project repository repo codebase"
)

# How people ask for each tool. Descriptions are too short to hold these, since every client pays for them.
PHRASES = {
    "register_project": "register, add a folder, add a new folder, set up",
    "list_projects": "registered, which projects, known projects, all projects, other repositories, available",
    "remove_project": "unregister, forget, delete index, stop indexing",
    "index_project": "reindex, re-index, rebuild index, refresh index, index again",
    "get_index_status": "status, index ready, progress, finished indexing, why skipped, not indexed, missing from "
    "results, vectors, embeddings, up to date",
    "check_index": "corrupt, damaged, repair index, integrity, validate index, health",
    "search_code": "search, locate, how implemented, where handled, responsible, logic, behaviour, behavior, meaning, "
    "semantic, similar, error, exception, traceback, stack trace",
    "search_text": "grep, regex, regular expression, pattern, exact text, string, literal, lines containing, "
    "occurrences, mention, todo, comment, keyword",
    "find_symbol": "where defined, definition, declared, declaration, go to, jump, by name, named, signature of",
    "find_references": "references, usages, uses, used, who uses, every use, all uses, call sites, instantiated, "
    "rename, subclasses, implementations, overrides",
    "get_chunk": "read, source, body, lines, print, open, snippet, contents",
    "get_outline": "outline, tree, structure, layout, folders, directory, files in, methods, members, signatures, "
    "skeleton, table of contents, defines",
    "get_context": "context, gather, collect, relevant, start task, work on, needed, everything, implement, prepare",
    "trace_calls": "callers, callees, who calls, what calls, called, invoked, call graph, call chain, hierarchy, "
    "call path, trace, follow, flow, reach, leads",
    "analyze_impact": "impact, affect, break, blast radius, safe, risk, consequences, if change, if remove, "
    "which tests, tests run, tests cover",
    "get_overview": "overview, summary, summarise, summarize, architecture, big picture, tour, onboard, unfamiliar, "
    "tech stack, frameworks, languages, entry points, http routes, endpoints, most important, high level",
    "get_dependencies": "dependencies, depends, imports, imported, importers, circular, cycles, coupling, layers, "
    "module graph, libraries, packages",
    "find_dead_code": "dead, unused, unreachable, unreferenced, never called, never used, nobody, nothing calls, "
    "no longer, orphaned, clean up, obsolete",
    "get_changes": "what changed, changes, changed files, diff, uncommitted, modified, edited, working tree, "
    "git status, branch, since, compare, pull request",
    "search_history": "history, commits, git log, blame, who wrote, who changed, author, when introduced, when added, "
    "when changed, last changed, why added, change together, evolved",
    "query_index": "sql, query, select, count, how many, largest, longest, biggest, statistics, aggregate, top",
    "record_note": "remember, write down, save note, record, write note, leave note, add note",
    "recall_notes": "notes, recall, remembered, memory, learned, lessons, earlier, previous session, hand-over, "
    "handoff, decisions",
    "delete_note": "delete note, remove note, forget note",
    "create_checkpoint": "create checkpoint, make checkpoint, take snapshot, save state, back up, backup",
    "list_checkpoints": "checkpoints, snapshots, saved checkpoints, restore points",
    "restore_checkpoint": "restore, undo, roll back, rollback, revert, go back",
    "run_validation": "run test suite, execute, run linter, lint, build, compile, validation, type checker",
}


class ToolCard(Record):
    name: str
    description: str
    input_schema: dict[str, Any]
    read_only: bool

    def render(self) -> str:
        if not self.read_only:
            return f"{self.name}: {self.description}\n  {_only_elsewhere(self.name)}"
        return f"{self.name}: {self.description}\n  {json.dumps(self.input_schema, separators=(',', ':'))}"


class Discovered(Result):
    tools: list[ToolCard]
    others: list[str]

    def body(self) -> list[str]:
        lead = "Run one with execute_tool." if self.tools else "No tool fits those words."
        others = f"For another's arguments, give its name as the task: {', '.join(self.others)}"
        return [*(card.render() for card in self.tools), f"{lead} {others}"]


class Executed(Result):
    result: SerializeAsAny[Result]

    def render(self) -> str:
        return self.result.render()


def discovery_tools(tools: Sequence[Tool]) -> tuple[Tool, Tool]:
    matcher = _Matcher(tools)

    @tool()
    def discover_tools(call: Call, task: Query) -> Discovered:
        """Find the tool for a task, with its arguments: definitions, references, callers, impact, history."""
        best = matcher.best(task)
        others = [each.name for each in tools if each.effect == "reads" and each not in best]
        return Discovered(tools=[_card(each) for each in best], others=others)

    @tool()
    def execute_tool(
        call: Call, name: Name, arguments: Annotated[dict[str, Any], Field(description="As discover_tools lists them")]
    ) -> Executed:
        """Run a read-only tool that discover_tools named."""
        chosen = named(name, tools)
        if chosen.effect != "reads":
            raise Forbidden(_only_elsewhere(name))
        return Executed(result=chosen.run(call, arguments))

    return discover_tools, execute_tool


def _only_elsewhere(name: str) -> str:
    return f"{name} changes things, and execute_tool only reads. It needs the full profile, or `code-context call`."


def _card(each: Tool) -> ToolCard:
    return ToolCard(
        name=each.name, description=each.description, input_schema=each.input_schema, read_only=each.effect == "reads"
    )


class _Matcher:
    """Matches words and pairs of words. It uses no model, so it answers at once and the same way everywhere."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._tools = tools
        self._filler = frozenset(terms(_FILLER))

    def best(self, task: str) -> list[Tool]:
        if named_in_task := [each for each in self._tools if each.name in task]:
            return named_in_task[:_DESCRIBED]
        asked = self._features(task)
        scores = {
            each: sum(weight for feature, weight in weights.items() if feature in asked)
            for each, weights in self._weights.items()
        }
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)[:_DESCRIBED]
        return [each for each in ranked if scores[each] > _SHARE_OF_BEST * scores[ranked[0]]]

    @cached_property
    def _weights(self) -> dict[Tool, dict[str, float]]:
        """A feature counts for less the more tools have it."""
        strengths = {each: self._strengths(each) for each in self._tools}
        holders = Counter(feature for each in strengths.values() for feature in each)
        return {
            each: {feature: strength / math.sqrt(holders[feature]) for feature, strength in features.items()}
            for each, features in strengths.items()
        }

    def _strengths(self, each: Tool) -> dict[str, float]:
        phrases = [self._words(phrase) for phrase in PHRASES.get(each.name, "").split(",")]
        loose = [*self._words(f"{each.name} {each.description}"), *(word for words in phrases for word in words)]
        whole = [feature for words in phrases for feature in _pairs(words) or words]
        return dict.fromkeys(loose, _DESCRIPTION_WEIGHT) | dict.fromkeys(whole, 1.0)

    def _features(self, task: str) -> set[str]:
        words = self._words(task)
        # The subject often stands inside a phrase: "where is Cart.total defined".
        gapped = (f"{first} {second}" for at, first in enumerate(words) for second in words[at + 1 : at + _PAIR_REACH])
        return {*words, *gapped}

    def _words(self, text: str) -> list[str]:
        return [term for term in terms(text) if term not in self._filler]


def _pairs(words: list[str]) -> list[str]:
    return [" ".join(pair) for pair in pairwise(words)]

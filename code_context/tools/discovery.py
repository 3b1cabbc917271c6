"""The way to the tools that a profile does not list, since clients pay for each one that it does."""

import json
import re
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field, SerializeAsAny

from code_context.errors import Forbidden
from code_context.search.words import terms
from code_context.tools.arguments import Name, Query
from code_context.tools.call import Call
from code_context.tools.declare import Tool, named, tool
from code_context.tools.replies import Record, Result

_DESCRIBED = 3
_SHARE_OF_BEST = 0.3
_LEAST_SCORE = 0.5  # More than a stray word of a description gives.
_DESCRIPTION_WEIGHT = 0.2  # A description also says what a tool is not for.
_WRITER_FACTOR = 0.8  # execute_tool cannot run it, so a tie goes to a tool that reads.
_SHORTEST_TERM = 4  # Shorter words say little, and begin too many others.
_PAGING = ("limit", "limit_per_project", "token_budget", "cursor")
_IS_IDENTIFIER = re.compile(r"_|[a-z][A-Z]|\w\.\w")

# How people ask for each tool. Descriptions are too short to hold these, since every client pays for them.
# A phrase's words must come in order, with any others between, and each may be the start of a longer word.
PHRASES = {
    "register_project": "register, add project, add repo, add folder",
    "list_projects": "registered, projects, repos indexed, projects indexed, which repo, other repo",
    "remove_project": "unregister, forget project, remove project, delete index, stop indexing",
    "index_project": "reindex, re index, rebuild index, refresh index, index again, force index",
    "get_index_status": "status, index ready, index done, index finished, progress, skipped, not indexed, is indexed, "
    "missing results, vectors, embeddings, up to date, stale",
    "check_index": "corrupt, damaged, repair index, integrity, validate index, index health",
    "search_code": "search, where implemented, where handled, how work, responsible, behavio, semantic, similar, "
    "exception, traceback, stack trace, code handles",
    "search_text": "grep, regex, regular expression, pattern, exact, text, string, literal, lines contain, occur, "
    "mention, todo, fixme, comments, keyword, match, insensitive",
    "find_symbol": "where defined, definition, declar, jump, go to, by name, named, which file defines, signature of, "
    "locate, where live, look up name, file has class",
    "find_references": "refer, every place, implement interface, usage, uses, used, who uses, where used, use of, "
    "call sites, instantiat, subclass, inherit, implementations, implements, overrid, everywhere, anywhere, "
    "appears, consumer, extend",
    "plan_rename": "rename, change name, new name, better name",
    "apply_rename": "apply rename, write rename",
    "get_chunk": "read, source, body of, print, snippet, full code",
    "get_outline": "what files, outline, tree, structure, layout, folder, director, files in, methods, members, "
    "signatures, skeleton, table of contents, file define, functions in, classes in, api surface, symbols in file, "
    "what in file, browse, list all files",
    "get_context": "context, gather, collect, relevant, task, work on, need to know, everything, get started on",
    "trace_calls": "invoke, who calls, call graph, call chain, call tree, call path, call hierarchy, trace, follow, "
    "flow, reach, path from, get from to, call, trigger, execution, trace caller",
    "analyze_impact": "impact, affect, affected by, break, what break, blast radius, safe, risk, consequence, ripple, "
    "side effect, if change, if remove, if delete, which tests, what tests, tests run, tests cover, what depends on, "
    "what else, related tests, tests related, refactor, needs updat, change break",
    "get_overview": "overview, summar, architectur, big picture, tour, onboard, unfamiliar, new to, tech stack, "
    "framework, language, routes, endpoints, most important, high level, what project about, what project do, "
    "what repo do, where start, explain repo, explain project, main modules, build system, entry",
    "get_dependencies": "dependenc, depend, import, circular, cycle, cyclic, coupling, layers, module graph, librar, "
    "third party, depends on module, depends on package, rely, relies",
    "find_dead_code": "no callers, leftover, dead, unused, unreachable, unreferenced, never called, never used, "
    "not used anywhere, nobody, nobody uses, nothing calls, no longer, orphan, obsolete, can be deleted, "
    "can be removed",
    "get_changes": "changed, changes, what changed, did i change, diff, uncommitted, modified, edited, working tree, "
    "git status, branch, since, compare, pull request, differ, changed files, pr, touched",
    "search_history": "history, commit, which commit, blame, who wrote, who changed, who added, author, introduced, "
    "when did, when was, last changed, last modified, why added, change together, evolv, log, over time, who last, "
    "who touched, why changed, why was",
    "query_index": "sql, select, count, how many, number of, largest, longest, biggest, has the most, statistics, "
    "aggregate, top, per",
    "record_note": "remember, write down, save note, record, write note, leave note, add note, make note",
    "recall_notes": "note, recall, remembered, memor, learn, lessons, earlier, previous session, last session, "
    "hand over, handoff, decisions, already know",
    "delete_note": "delete note, remove note, forget note",
    "create_checkpoint": "create checkpoint, make checkpoint, take snapshot, save state, back up, backup",
    "list_checkpoints": "checkpoint, snapshot, restore points",
    "restore_checkpoint": "restore, restore checkpoint, undo, roll back, rollback, revert, go back",
    "delete_checkpoint": "delete checkpoint, remove checkpoint, drop checkpoint",
    "run_validation": "run tests, run suite, run lint, run build, compile, run validation, type check",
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
    # Words can mislead, and an agent chooses better than they do, so every other tool that reads gets a line.
    others: list[str]

    def body(self) -> list[str]:
        others = ["Others:" if self.tools else "No tool stands out. Choose from:", *self.others] if self.others else []
        return [*(card.render() for card in self.tools), *others, "Run one with execute_tool."]


class Executed(Result):
    result: SerializeAsAny[Result]

    def render(self) -> str:
        return self.result.render()


def discovery_tools(tools: Sequence[Tool]) -> tuple[Tool, Tool]:
    @tool()
    def discover_tools(call: Call, task: Query) -> Discovered:
        """Find more tools, with their arguments: references, overview, imports, dead code, changes, history, SQL."""
        if named_in_task := [each for each in tools if each.name in task]:
            return Discovered(tools=[_card(each) for each in named_in_task], others=[])
        best = _best(tools, task)
        others = [_one_line(each) for each in tools if each.effect == "reads" and each not in best]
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


def _one_line(each: Tool) -> str:
    fields = {name: field for name, field in each.arguments.model_fields.items() if name not in _PAGING}
    arguments = ", ".join(name if field.is_required() else f"{name}?" for name, field in fields.items())
    return f"{each.name}({arguments}): {each.description.partition('. ')[0].rstrip('.')}"


def _best(tools: Sequence[Tool], task: str) -> list[Tool]:
    """No model is asked, so the answer comes at once and is the same everywhere."""
    # `read_config` says what the task is about, not what is wanted.
    prose = " ".join(word for word in task.split() if not _IS_IDENTIFIER.search(word)).lower()
    words, stems = re.findall(r"[a-z]+", prose), {term for term in terms(prose) if len(term) >= _SHORTEST_TERM}
    described = {each: stems.intersection(terms(f"{each.name} {each.description}")) for each in tools}

    def score(candidate: Tool) -> float:
        phrases = [phrase.split() for phrase in PHRASES.get(candidate.name, "").split(",")]
        # A word counts for less the more tools' descriptions have it.
        overlap = sum(1 / sum(stem in each for each in described.values()) for stem in described[candidate])
        total = sum(len(phrase) for phrase in phrases if _is_in(phrase, words)) + _DESCRIPTION_WEIGHT * overlap
        return total if candidate.effect == "reads" else total * _WRITER_FACTOR

    scores = {each: score(each) for each in tools}
    ranked = sorted(tools, key=scores.__getitem__, reverse=True)[:_DESCRIBED]
    return [each for each in ranked if scores[each] > max(_LEAST_SCORE, _SHARE_OF_BEST * scores[ranked[0]])]


def _is_in(phrase: list[str], words: list[str]) -> bool:
    rest = iter(words)
    return all(
        any(word.startswith(wanted) if len(wanted) >= _SHORTEST_TERM else word == wanted for word in rest)
        for wanted in phrase
    )

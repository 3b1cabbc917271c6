"""Judged queries: from a folder of suites, from a repository's own commits, and from its doc comments."""

import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from code_context.facts.kinds import CALLABLE_KINDS
from code_context.languages.catalogue import conventions_of
from code_context.languages.roles import role_of
from code_context.parsing.docs import first_sentence
from code_context.store.index import Index, SymbolRow

MOST_CHANGED_FILES = 3
MOST_HUNKS = 12
FEWEST_WORDS_OF_A_MESSAGE = 14
WORDS_OF_A_SUMMARY = range(5, 25)
FEWEST_LINES_OF_A_BODY = 4

_TRAILER = re.compile(r"^(?:[\w-]+-(?:by|By|URL|Id)|Refs?|Fixes|Closes):.*$", re.MULTILINE)
_CHORE = re.compile(
    r"\b(?:typos?|docs?|comments?|refactor\w*|bump|lint\w*|clippy|chore|style|release|revert|rename|clean ?up|ci|tests?"
    r"|warnings?|merge|unused|format(?:ting)?)\b",
    re.IGNORECASE,
)
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_COMMENT = re.compile(r"\s*(?://|/?\*|#(?![\[a-z]))")


class Judged(NamedTuple):
    query: str
    targets: dict[str, list[int]]  # By path, the lines that answer. With none, any line of the file does.


def from_suite(case: dict[str, Any]) -> Judged:
    targets: dict[str, list[int]] = {}
    for target in case["targets"]:
        lines = targets.setdefault(target["path"], [])
        lines += (line for hunk in target.get("hunks", ()) for line in hunk)
        if "start_line" in target:
            lines += range(target["start_line"], target["end_line"] + 1)
    return Judged(case["query"], targets)


def from_commits(repository: Path, base: str, last: str) -> Iterator[Judged]:
    """The messages of the commits after `base`, oldest first, with the lines of `base` that they went on to change."""
    log = git(
        repository, "log", "--reverse", "--no-merges", "--format=%x01%H%x02%B%x02", "--name-only", f"{base}..{last}"
    )
    old_paths = set(git(repository, "ls-tree", "-r", "--name-only", base).split("\n"))
    for entry in log.split("\x01")[1:]:
        commit, message, names = entry.split("\x02")
        message = _TRAILER.sub("", message).strip()
        paths = [path for path in names.split("\n") if path and role_of(path) == "source"]
        if len(message.split()) < FEWEST_WORDS_OF_A_MESSAGE or _CHORE.search(message.partition("\n")[0]):
            continue
        if 0 < len(paths) <= MOST_CHANGED_FILES and old_paths.issuperset(paths):
            targets = {path: _changed_lines(repository, base, commit, path) for path in paths}
            if all(targets.values()):
                yield Judged(message, targets)


def from_doc_comments(index: Index, count: int) -> tuple[list[Judged], dict[str, str]]:
    """Functions' summaries as queries; and by path, the text of their files with those comments blanked."""
    files = [file for file in index.files.values() if file.role == "source"]
    functions = [it for file in files for it in index.symbols_in(file.id) if it.kind in CALLABLE_KINDS and it.doc]
    random.Random(0).shuffle(functions)
    cases: dict[str, Judged] = {}
    texts: dict[str, list[str]] = {}
    for symbol in functions:
        file = index.files[symbol.file_id]
        summary = first_sentence(" ".join(symbol.doc.split())).removeprefix(f"{symbol.name} ")
        if len(summary.split()) not in WORDS_OF_A_SUMMARY or symbol.name in summary or summary in cases:
            continue
        lines = texts.setdefault(file.path, index.lines(file.id))
        doc = _doc_lines(lines, symbol, conventions_of(file.language).code.docstring_quotes)
        if doc and symbol.end_line - max(symbol.line, doc[-1]) >= FEWEST_LINES_OF_A_BODY:
            for number in doc:
                lines[number - 1] = ""
            cases[summary] = Judged(summary, {file.path: list(range(symbol.line, symbol.end_line + 1))})
        if len(cases) == count:
            break
    return list(cases.values()), {path: "\n".join(lines) + "\n" for path, lines in texts.items()}


def git(repository: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", repository, *arguments], capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def _doc_lines(lines: list[str], symbol: SymbolRow, quotes: str) -> list[int]:
    if not quotes:
        return [number for number in range(symbol.start_line, symbol.line) if _COMMENT.match(lines[number - 1])]
    ends = [n for n in range(symbol.line, symbol.end_line + 1) for _ in range(lines[n - 1].count(quotes))]
    return list(range(ends[0], ends[1] + 1)) if len(ends) > 1 else []


def _changed_lines(repository: Path, base: str, commit: str, path: str) -> list[int]:
    """As numbered in `base`. Lines that were written since then are left out."""
    hunks = _hunks(repository, f"{commit}^", commit, path)
    if len(hunks) > MOST_HUNKS:
        return []
    # An insertion is marked by the lines on both sides of it.
    changed = [line for start, count, _, _ in hunks for line in range(start, start + (count or 2))]
    since = _hunks(repository, base, f"{commit}^", path)
    return [
        line + sum(old - new for _, old, start, new in since if start + max(1, new) <= line)
        for line in changed
        if not any(start <= line < start + new for _, _, start, new in since)
    ]


def _hunks(repository: Path, before: str, after: str, path: str) -> list[tuple[int, ...]]:
    """Each has the first line and the count of lines before, and the same after."""
    try:
        diff = git(repository, "diff", "-U0", before, after, "--", path)
    except subprocess.CalledProcessError:
        return []  # A partial clone lacks some versions.
    return [tuple(int(number or 1) for number in numbers) for numbers in _HUNK.findall(diff)]

"""Read a statement's shape from its text: where brackets close, its arguments, and which lines feed a local.

These serve answers that are marked as guesses, or that a table of patterns gives anyway, so one rough reading
does for all the languages.
"""

import re
from collections.abc import Iterator, Sequence

LONGEST_STATEMENT = 20_000  # Characters.
_STATEMENT_LINES = 30

COMMENT_STARTS = ("//", "# ", "* ", "/*")
NAME = re.compile(r"[A-Za-z_$][\w$]*")
_STRING = r'"(?:\\.|[^"\\\n])*"' r"|'(?:\\.|[^'\\\n])*'|`[^`]*`"
_TOKEN = re.compile(rf"{_STRING}|(?://|# ).*|[][(){{}},]")
_NOT_CODE = re.compile(rf"{_STRING}|(?://|# ).*")
_DOCSTRING = re.compile(r'''(?s)""".*?"""''')
_BLOCK_COMMENT = re.compile(r"(?ms)^[ \t]*/\*.*?(?:\*/|\Z)")
_DEFERRED_SCRIPT_IMPORT = re.compile(r"^(?:import|export) type |\bimport\(|^\s+.*\brequire\(")
_FREE_NAME = re.compile(r"(?<![\w$.])(?<!->)[A-Za-z_$][\w$]*(?![\w$]|=[^=])")
_BINDING = re.compile(r"\s*(?:for \(?(?P<looped>.+?) (?:in|of|:) |(?:for )?(?P<assigned>[^=(]+?)\s*:?=(?![=>]))")


def arguments(text: str, opening: int) -> tuple[list[str], int]:
    """The comma-separated parts inside the bracket at `opening`, and the offset after the one that closes it."""
    parts: list[str] = []
    depth, start, end = 0, opening + 1, min(len(text), opening + LONGEST_STATEMENT)
    for token in _TOKEN.finditer(text, opening, end):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth == 0 or (depth == 1 and token[0] == ","):
            parts.append(text[start : token.start()].strip())
            start = token.end()
        if depth == 0:
            return [part for part in parts if part], start
    return [*parts, text[start:end].strip()], end


def code_of(line: str) -> str:
    """A line without its strings and comment."""
    return _NOT_CODE.sub('""', line)


def without_block_text(text: str, language: str) -> str:
    """Blank out docstrings and block comments, where examples stand. Offsets stay as they are."""
    blocks = _DOCSTRING if language == "python" else _BLOCK_COMMENT
    return blocks.sub(lambda block: "\n".join(" " * len(line) for line in block[0].split("\n")), text)


def indented_under(lines: Sequence[str], first: int) -> range:
    """The numbers of the lines after `first` that are indented further than it."""
    indent, end = _indent(lines[first - 1]), first
    while end < len(lines) and (not lines[end].strip() or _indent(lines[end]) > indent):
        end += 1
    return range(first + 1, end + 1)


def is_deferred(lines: Sequence[str], number: int, language: str) -> bool:
    """Whether the import on a line waits for a function to run, or serves only the type checker."""
    line = lines[number - 1]
    if language != "python":
        return language in ("javascript", "typescript", "tsx") and bool(_DEFERRED_SCRIPT_IMPORT.search(line[:500]))
    indent = _indent(line)
    for above in range(number - 2, -1, -1):
        if not indent:
            break
        if (text := lines[above].lstrip()) and _indent(lines[above]) < indent and not text.startswith(("#", ")")):
            if text.startswith(("def ", "async def ")) or "TYPE_CHECKING" in text:
                return True
            indent = _indent(lines[above])
    return False


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def statement_at(lines: Sequence[str], first: int) -> range:
    """The numbers of the lines from `first` to where its brackets are closed."""
    depth = 0
    for number in range(first, min(first + _STATEMENT_LINES, len(lines) + 1)):
        code = code_of(lines[number - 1])
        depth += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
        if depth <= 0:
            return range(first, number + 1)
    return range(first, first + 1)


def free_names(code: str) -> set[str]:
    """The names that are neither members of something nor the labels of arguments."""
    return set(_FREE_NAME.findall(code))


def bindings(lines: Sequence[str], body: range) -> Iterator[tuple[set[str], range]]:
    """Each assignment or loop in `body`: the locals that it binds, and its lines."""
    for number in body:
        if match := _BINDING.match(code_of(lines[number - 1][:500])):
            yield free_names(match["looped"] or match["assigned"]), statement_at(lines, number)


def feeding(lines: Sequence[str], body: range, names: set[str]) -> tuple[set[int], set[str]]:
    """The lines in `body` whose values may flow into these locals, and all the names that they pass through."""
    waiting, fed, names = list(bindings(lines, body)), set[int](), set(names)
    while found := [statement for bound, statement in waiting if bound & names]:
        waiting = [(bound, statement) for bound, statement in waiting if not bound & names]
        for number in (number for statement in found for number in statement):
            fed.add(number)
            names |= free_names(code_of(lines[number - 1]).partition(" = ")[2] or code_of(lines[number - 1]))
    return fed, names

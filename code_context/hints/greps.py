"""What a grep for a name cannot know: the uses under other names, and which of its hits are namesakes."""

import functools
import os
import re
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from code_context import limits
from code_context.analysis.accounts import Inquiry, LineKey, account_for
from code_context.analysis.calls import FEW_CANDIDATES, is_constructor
from code_context.analysis.links import Links
from code_context.binding.results import Meaning
from code_context.facts.kinds import LABEL_KINDS
from code_context.hints.shell import Grep
from code_context.hints.wording import Fact, Spot
from code_context.records import ROLE_ORDER
from code_context.sources.globs import is_under
from code_context.store.index import FileRow, Index, SymbolRow

_FEWEST_HITS = 4  # Fewer are told apart at a glance.
_MOST_ROWS = 2000
_MOST_MEANINGS = 4
_ROW = re.compile(r"(?:(?P<path>(?:[A-Za-z]:)?[^:]*[./\\][^:]*):)?(?:(?P<line>\d+):)?(?P<text>.*)")


def facts_about(index: Index, grep: Grep, output: str) -> list[Fact]:
    links, facts = Links(index, limits.HINT_SECONDS), list[Fact]()
    for name in grep.names:
        definitions = [it for it in index.symbols_named(name) if it.kind not in LABEL_KINDS and not is_constructor(it)]
        if 0 < len(definitions) <= FEW_CANDIDATES:
            facts += (fact for each in definitions if (fact := _missed(links, grep, each, output)))
        if definitions and (fact := _namesakes(links, name, set(_hits(index, grep, name, output)))):
            facts.append(fact)
    return facts


def _missed(links: Links, grep: Grep, symbol: SymbolRow, output: str) -> Fact | None:
    index, places = links.index, [it for place in grep.places if (it := _inside(links.index, place)) is not None]
    globs = [each for glob in grep.file_globs for each in _without_braces(glob.removeprefix("**/"))]

    def was_searched(file: FileRow) -> bool:
        is_wanted = not globs or any(fnmatch(file.path, f"*{each}") for each in globs)
        return is_wanted and any(is_under(file.path, place) for place in places)

    matches = re.compile("|".join(map(re.escape, grep.names)), re.IGNORECASE if grep.ignores_case else 0).search
    lines_of = functools.lru_cache(1)(index.lines)
    spellings: dict[Spot, str] = {}
    for use in links.uses_of(symbol, keeps=was_searched).found:
        if use.is_alias and use.certainty == "resolved":
            text = lines_of(use.file_id)[use.line - 1]
            # The output has it as context, or from another grep of the same command line.
            if not matches(text) and text.strip() not in output:
                spelling = text.encode()[use.column : use.column + use.length].decode(errors="replace")
                spellings[Spot(index.files[use.file_id].path, use.line)] = spelling
    if not spellings:
        return None
    others = ", ".join(name for name, _ in Counter(spellings.values()).most_common(_MOST_MEANINGS))
    spots = sorted(spellings, key=lambda it: (ROLE_ORDER[index.paths[it.path].role], it))
    return Fact(f"This search missed uses of {symbol.qualified_name} as {others}", spots)


def _namesakes(links: Links, name: str, hits: set[LineKey]) -> Fact | None:
    if len(hits) < _FEWEST_HITS:
        return None
    files = {file_id for file_id, _ in hits}
    proven = account_for(links, Inquiry(name=name), (), lambda file: file.id in files).elsewhere
    counts = Counter(_identity(links, meaning) for line, meaning in proven.items() if line in hits)
    definitions = [each for each in counts if isinstance(each, SymbolRow)]
    # That a few hits are locals, beside one definition, is plain from the hits themselves.
    is_crowded = definitions and counts.total() >= 2 * max(counts[each] for each in definitions)
    if len(definitions) < 2 and not (is_crowded and len(counts) > 1):
        return None
    shown = counts.most_common(_MOST_MEANINGS)
    if shown[0][1] == 1:
        return None  # Only the definitions are told apart, which the hits do as well.
    labels = [_label(links.index, each, definitions) for each, _ in shown]
    parts = [f"{count} {label}" for (_, count), label in zip(shown[1:], labels[1:], strict=True)]
    if others := counts.total() - sum(count for _, count in shown):
        parts.append(f"{others} something else")
    if unproven := len(hits) - counts.total():
        parts.append(f"and {unproven} may mean any")
    return Fact(f"Of the {len(hits)} hits for {name}, {shown[0][1]} mean {labels[0]}, {', '.join(parts)}")


def _identity(links: Links, meaning: Meaning) -> SymbolRow | str:
    """An override, or a prototype, is no namesake of what it stands for."""
    if meaning.kind != "definition":
        return "a local" if meaning.kind == "local" else meaning.name
    symbol = links.index.symbol(meaning.symbol_id)
    if is_constructor(symbol) and symbol.parent_id:
        return links.index.symbol(symbol.parent_id)
    first = [symbol, *links.overridden(symbol)][-1]
    return min([first, *links.counterparts(first)], key=lambda it: (links.index.files[it.file_id].path, it.line))


def _label(index: Index, thing: SymbolRow | str, definitions: list[SymbolRow]) -> str:
    if isinstance(thing, str):
        return thing
    is_plain = thing.parent_id and sum(it.qualified_name == thing.qualified_name for it in definitions) == 1
    return thing.qualified_name if is_plain else f"{index.files[thing.file_id].path}:{thing.qualified_name}"


def _hits(index: Index, grep: Grep, name: str, output: str) -> Iterator[LineKey]:
    """The lines with the name that the agent saw, which a `head` or a filter may have thinned."""
    holds_name, lines_of = re.compile(rf"\b{re.escape(name)}(?!\w)").search, functools.lru_cache(4)(index.lines)
    file_at = functools.cache(lambda path: index.paths.get(_inside(index, grep.folder / path) or ""))
    only_file = file_at(grep.places[0]) if len(grep.places) == 1 else None
    for row in filter(holds_name, output.splitlines()[:_MOST_ROWS]):
        parts = _ROW.fullmatch(row)
        assert parts
        if not (file := (parts["path"] and file_at(parts["path"])) or only_file):
            continue
        lines, text = lines_of(file.id), parts["text"].strip()
        numbers = [int(parts["line"][:9])] if parts["line"] else range(1, len(lines) + 1)
        yield from ((file.id, it) for it in numbers if 0 < it <= len(lines) and lines[it - 1].strip() == text)


def _inside(index: Index, path: Path) -> str | None:
    """From the project's root. A folder above the project holds all of it."""
    real = Path(os.path.realpath(str(path).replace("\0", "")))
    if index.root.is_relative_to(real):
        return ""
    return real.relative_to(index.root).as_posix() if real.is_relative_to(index.root) else None


def _without_braces(glob: str) -> list[str]:
    found = re.fullmatch(r"(.*)\{(.*)\}(.*)", glob)
    return [found[1] + each + found[3] for each in found[2].split(",")] if found else [glob]

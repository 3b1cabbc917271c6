"""Compare two versions of files by their symbols. Blank lines and trailing spaces are no change."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Literal

from code_context.records import Symbol, id_range
from code_context.store.index import Index, SymbolRow

Change = Literal["added", "removed", "signature", "body", "renamed", "moved"]


@dataclass(frozen=True, slots=True, eq=False)
class SymbolVersion:
    """A symbol in one version of one file."""

    path: str
    symbol: Symbol | SymbolRow
    parent: "SymbolVersion | None"
    own_text: str  # Without its members' lines, so that editing a method does not change its class.
    lines: list[str]  # Of the whole file.

    @property
    def whole_text(self) -> str:
        return essence(self.lines[self.symbol.start_line - 1 : self.symbol.end_line])


@dataclass(frozen=True, slots=True)
class FileVersion:
    definitions: list[SymbolVersion]
    other_text: str  # Imports, and all else outside any symbol.


@dataclass(frozen=True, slots=True)
class SymbolChange:
    change: Change
    old: SymbolVersion | None
    new: SymbolVersion | None

    @property
    def latest(self) -> SymbolVersion:
        latest = self.new or self.old
        assert latest
        return latest

    @property
    def row(self) -> SymbolRow | None:
        """The symbol as it is in the index now; None if it was removed."""
        return self.new.symbol if self.new and isinstance(self.new.symbol, SymbolRow) else None


NO_OUTLINE = FileVersion([], "")


def essence(lines: Iterable[str]) -> str:
    return "\n".join(filter(None, map(str.rstrip, lines)))


def outline_of(path: str, text: str, symbols: list[Symbol]) -> FileVersion:
    return _outline(path, text, [(symbol, symbol.parent) for symbol in symbols])


def indexed_outline(index: Index, path: str) -> FileVersion:
    file_id = index.paths[path].id
    first = id_range(file_id)[0]
    rows = index.symbols_in(file_id)
    return _outline(path, index.text(file_id), [(it, it.parent_id - first if it.parent_id else None) for it in rows])


def compare(old: FileVersion, new: FileVersion) -> list[SymbolChange]:
    before, after, changes = old.definitions, new.definitions, []
    # Overloads share a name, so the closest likeness pairs them first.
    for likeness in (_same_text, _same_signature, _same_name):
        pairs, before, after = _pair(before, after, likeness)
        changes += [
            SymbolChange("body" if was.symbol.signature == now.symbol.signature else "signature", was, now)
            for was, now in pairs
            if was.own_text != now.own_text
        ]
    changes += [SymbolChange("added", None, each) for each in after]
    changes.sort(key=lambda each: each.latest.symbol.line)
    return [SymbolChange("removed", each, None) for each in before] + changes


def follow_moves(changes_by_file: list[list[SymbolChange]]) -> list[list[SymbolChange]]:
    """Join a removal and an addition into one change where only the name, or only the file, differs."""
    removed = [each.old for changes in changes_by_file for each in changes if each.old and not each.new]
    added = [each.new for changes in changes_by_file for each in changes if each.new and not each.old]
    if not (removed and added):
        return changes_by_file
    moves, removed, added = _pair(removed, added, lambda it: (it.symbol.qualified_name, it.whole_text))
    renames, _, _ = _pair(_distinctive(removed), _distinctive(added), _nameless)
    joined = {now: SymbolChange("moved", was, now) for was, now in moves}
    joined |= {now: SymbolChange("renamed", was, now) for was, now in renames}
    followed = {each.old for each in joined.values()}
    return [
        [joined.get(each.latest, each) for each in changes if each.old not in followed] for changes in changes_by_file
    ]


def outermost(changes: list[SymbolChange]) -> list[SymbolChange]:
    """A class that came, went or moved as a whole stands for its members."""
    whole = {each.latest: each.change for each in changes if each.change not in ("signature", "body")}

    def goes_with_its_holder(member: SymbolChange) -> bool:
        fate = whole.get(member.latest.parent) if member.latest.parent else None
        return fate in (member.change, "renamed")

    return [each for each in changes if not goes_with_its_holder(each)]


def _outline(path: str, text: str, symbols: list[tuple[Symbol | SymbolRow, int | None]]) -> FileVersion:
    lines = text.split("\n")
    members: dict[int | None, list[tuple[int, int]]] = defaultdict(list)
    for symbol, parent in symbols:
        members[parent].append((symbol.start_line, symbol.end_line))
    definitions: list[SymbolVersion] = []
    for position, (symbol, parent) in enumerate(symbols):
        own = _text_around(members.get(position, []), lines, symbol.start_line, symbol.end_line, symbol.line)
        holder = definitions[parent] if parent is not None and parent < position else None
        definitions.append(SymbolVersion(path, symbol, holder, own, lines))
    return FileVersion(definitions, _text_around(members[None], lines, 1, len(lines), 0))


def _text_around(members: list[tuple[int, int]], lines: list[str], first: int, last: int, name_line: int) -> str:
    """The lines from `first` to `last` that no member holds. The line of the name counts even if one shares it."""
    own: list[str] = []
    for start, end in sorted(members):
        own += lines[first - 1 : min(start - 1, last)]
        if max(first, start) <= name_line <= end:
            own.append(lines[name_line - 1])
        first = max(first, end + 1)
    return essence(own + lines[first - 1 : last])


def _pair(
    before: list[SymbolVersion], after: list[SymbolVersion], likeness: Callable[[SymbolVersion], Hashable]
) -> tuple[list[tuple[SymbolVersion, SymbolVersion]], list[SymbolVersion], list[SymbolVersion]]:
    """The pairs that are alike, and what is left on each side."""
    waiting: dict[Hashable, deque[SymbolVersion]] = defaultdict(deque)
    for definition in before:
        waiting[likeness(definition)].append(definition)
    pairs = [(alike.popleft(), definition) for definition in after if (alike := waiting.get(likeness(definition)))]
    paired = {definition for pair in pairs for definition in pair}
    return pairs, [each for each in before if each not in paired], [each for each in after if each not in paired]


def _same_text(definition: SymbolVersion) -> Hashable:
    return definition.symbol.qualified_name, definition.own_text


def _same_signature(definition: SymbolVersion) -> Hashable:
    return definition.symbol.qualified_name, definition.symbol.signature


def _same_name(definition: SymbolVersion) -> Hashable:
    return definition.symbol.qualified_name


def _nameless(definition: SymbolVersion) -> Hashable:
    return definition.path, definition.symbol.kind, definition.whole_text.replace(definition.symbol.name, "\0")


def _distinctive(definitions: list[SymbolVersion]) -> list[SymbolVersion]:
    """`a = 1` giving way to `b = 1` is no evidence of a rename, and neither is one of several equal bodies."""
    longer = [each for each in definitions if each.symbol.end_line > each.symbol.start_line]
    counts = Counter(map(_nameless, longer))
    return [each for each in longer if counts[_nameless(each)] == 1]

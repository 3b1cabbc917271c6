"""Bind the patched text again. A rename is sound if the same places mean the same definitions before and after."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from code_context import limits
from code_context.analysis.links import Links
from code_context.analysis.mentions import whole_words
from code_context.analysis.renames.kindred import Kindred
from code_context.analysis.renames.moves import Move
from code_context.analysis.renames.patched_sources import PatchedSources
from code_context.analysis.renames.records import Obstacle, Replacement, TextPlace, Texts, by_file
from code_context.binding import members, overloads, relatives, types
from code_context.binding.incoming import UseSearch
from code_context.binding.resolver import Resolver
from code_context.binding.units import Decl
from code_context.facts.kinds import FUNCTION_KINDS, LABEL_KINDS
from code_context.indexing.project import Snapshot
from code_context.store.index import SymbolRow


def may_change_meanings(links: Links, texts: Texts, kindred: Kindred, new: str, edits: Sequence[Replacement]) -> bool:
    """False for a plain change to a name that no code has, which can meet nothing. That spares parsing every file."""
    r, old = links.plain(), kindred.symbol.name
    if kindred.symbol.kind == "component":
        return True
    if _shape(old) != _shape(new) or any((it.text, it.length) != (new, len(old.encode())) for it in edits):
        return True
    if links.index.symbols_named(new) or r.sources.first_listing(new) is not None:
        return True
    old_word, new_word = old.encode(), new.encode()
    for file_id, inside in by_file(edits).items():
        if whole_words(b"\n".join(lines := texts.lines(file_id)), new_word):
            return True
        # An alias may give the old name back, as in `import total as total`.
        if any(old in others for others in r.unit(file_id).aliases.values()):
            return True
        imports = {it.line for it in kindred.searches[kindred.symbol].found if it[0] == file_id and it.kind == "import"}
        counts = Counter(it.spot.line for it in inside)
        if any(len(whole_words(lines[line - 1], old_word)) > counts[line] > 0 for line in imports):
            return True
    return False


def _shape(name: str) -> tuple[bool, bool]:
    """Capitals and underscores decide what some languages export, and what they take for a type or a tag."""
    return name[:1].isupper(), name.startswith("_")


class Rebinding:
    def __init__(
        self,
        snapshot: Snapshot,
        links: Links,
        texts: Texts,
        kindred: Kindred,
        new: str,
        moves: Sequence[Move],
        edits: Sequence[Replacement],
    ) -> None:
        self._links, self._kindred, self._new = links, kindred, new
        self._edits = by_file(edits)
        contents = {file_id: b"\n".join(texts.edited(file_id, inside)) for file_id, inside in self._edits.items()}
        paths = {it.file.id: it.new_path for it in moves if it.symbol.kind == "component"}
        contents = {file_id: links.index.utf8(file_id) for file_id in paths} | contents
        self._after = links.resolver_over(PatchedSources(snapshot, contents, paths))
        named = {it.id: it for it in self._after.sources.symbols_named(new)}
        self._renamed = [named[it.id] for it in kindred.members if it.id in named]
        self._is_whole = len(self._renamed) == len(kindred.members)
        before = {self._anchor(it, is_patched=False) for it in self._resolved(links.plain(), kindred.members)}
        after = {self._anchor(it, is_patched=True) for it in self._resolved(self._after, self._renamed)}
        self.lost = before - after
        self._gained = after - before - {it.spot for it in edits}

    def obstacles(self) -> list[Obstacle]:
        name, new = self._kindred.symbol.qualified_name, self._new
        if not self._is_whole:
            symbol = self._kindred.symbol
            message = f"With the name {new}, this would no longer be read as the same definition. Choose another."
            return [Obstacle("name", message, symbol.file_id, symbol.line)]
        lost = f"{new} would not mean {name} here: something else has that name, or it would be out of reach."
        gained = f"{new} means something else here, and would come to mean {name}."
        return list(self._clashes()) or [
            *(Obstacle("capture", lost, *it[:2]) for it in sorted(self.lost)),
            *(Obstacle("capture", gained, *it[:2]) for it in sorted(self._gained)),
        ]

    def _resolved(self, r: Resolver, symbols: Iterable[SymbolRow]) -> Iterator[TextPlace]:
        for symbol in symbols:
            uses = UseSearch(lambda: r, symbol, None, limits.REFERENCE_FILES).run()
            yield from (TextPlace(*it[:3]) for it in uses.found if it.certainty == "resolved")

    def _anchor(self, spot: TextPlace, is_patched: bool) -> TextPlace:
        """Where a place is in the present text. All of a replacement counts as its start."""
        shift = 0
        for edit in self._edits.get(spot.file_id, ()):
            if edit.spot.line == spot.line:
                length = len(edit.text.encode()) if is_patched else edit.length
                if spot.column - shift < edit.spot.column:
                    break
                if spot.column - shift < edit.spot.column + length:
                    return edit.spot
                shift += length - edit.length
        return spot._replace(column=spot.column - shift)

    def _clashes(self) -> Iterator[Obstacle]:
        r, new = self._after, self._new
        ours = {it.id for it in self._kindred.definitions}
        rivals: dict[int, Decl] = {}
        for symbol in self._renamed:
            if declaration := relatives.declaration_of(r, symbol.id):
                rivals |= {it.symbol_id: it for it in _rivals(r, declaration) if it.symbol_id not in (0, *ours)}
        for symbol in map(r.sources.symbol, rivals):
            message = f"{symbol.qualified_name} has that name already, and the two would clash."
            yield Obstacle("clash", message, symbol.file_id, symbol.line)
        for file_id, edits in self._edits.items() if not rivals else ():
            before, after = (_in_scopes(each, file_id, new) for each in (self._links.plain(), r))
            for scope, declarations in after.items():
                has_grown = 0 < len(before.get(scope, ())) < len(declarations)
                if has_grown and any(it.kind == "import" for it in declarations):
                    message = f"This file imports or declares another {new}, and the two would clash."
                    yield Obstacle("clash", message, file_id, edits[0].spot.line)


def _in_scopes(r: Resolver, file_id: int, name: str) -> dict[tuple[int, bool], list[Decl]]:
    """A file's own names are apart from those that it only exports."""
    found: dict[tuple[int, bool], list[Decl]] = {}
    for each in r.unit(file_id).declarations:
        if each.name == name and "local" not in each.flags:
            found.setdefault((each.parent, "unscoped" in each.flags), []).append(each)
    return found


def _rivals(r: Resolver, declaration: Decl) -> Iterator[Decl]:
    """Namesakes in its own scope, and the members that it would override or be overridden by."""
    rules, name = r.rules(declaration), declaration.name
    if holder := types.holder_of(r, declaration):
        others = list(members.own_members(r, holder, name))
        others += relatives.overridden(r, declaration)
        others += (it for it in relatives.namesakes(r, name, rules.family) if relatives.overrides(r, it, declaration))
    else:
        others = list(r.unit(declaration.file_id).children(r.parent(declaration), name))
        if declaration.path:
            published = r.listed("published", declaration.path, rules.family)
            others += (it for it in published if "private" not in it.flags or rules.names_by_folder)
    for other in others:
        functions = (declaration.kind in FUNCTION_KINDS, other.kind in FUNCTION_KINDS)
        is_overload = all(functions) and rules.overloads
        if is_overload and overloads.signature(r, declaration) != overloads.signature(r, other):
            continue
        if other.kind not in LABEL_KINDS and not (holder and rules.methods_apart and functions[0] != functions[1]):
            yield other

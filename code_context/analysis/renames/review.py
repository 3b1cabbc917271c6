"""The lines that may have to change too: possible uses, and each other place that holds the name without proof."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import get_args

from code_context.analysis.accounts import Account, LineKey
from code_context.analysis.built_names import building_places
from code_context.analysis.links import Links
from code_context.analysis.mentions import Holder, MentionKind, holders
from code_context.analysis.proofs import Proofs
from code_context.analysis.renames.handlers import handlers
from code_context.analysis.renames.kindred import Kindred, declaration_of, holder_of
from code_context.analysis.renames.moves import Move, stem_of
from code_context.analysis.renames.records import Doubt, NameSite, ReviewKind, TextPlace, Texts, renaming_of
from code_context.analysis.renames.shorthands import Shorthands
from code_context.analysis.renames.spellings import NewSpellings
from code_context.binding.results import Meaning
from code_context.records import ROLE_ORDER
from code_context.search.text import candidates
from code_context.store.index import FileRow

# The likeliest to break a program first.
REVIEW_KINDS: tuple[ReviewKind, ...] = ("possible", *get_args(MentionKind))


class Review:
    def __init__(
        self, links: Links, texts: Texts, shorthands: Shorthands, kindred: Kindred, spellings: NewSpellings
    ) -> None:
        self._links, self._texts, self._shorthands = links, texts, shorthands
        self._kindred, self._spellings = kindred, spellings
        self._is_member = holder_of(links, kindred.symbol) is not None or kindred.symbol.kind in ("method", "field")
        self._doubts: dict[tuple[int, int], Doubt] = {}
        self._taken: dict[tuple[int, int], list[range]] = {}
        self.account = Account()  # Only its `elsewhere` is filled.
        self.out_of_scope: set[LineKey] = set()
        declaration, parent_id = declaration_of(links, kindred.symbol), kindred.symbol.parent_id
        is_inner = declaration is not None and "local" in declaration.flags and len(kindred.members) == 1
        self._scope = links.index.symbol(parent_id) if is_inner and parent_id and not self._is_member else None

    def doubts(self, certain: Collection[NameSite], moves: Sequence[Move]) -> list[Doubt]:
        for site in certain:
            self._take(site)
        self._add_possible_uses()
        for name, new in ((self._spellings.old, self._spellings.new), *self._spellings.made.items()):
            self._add_mentions(name, new)
        in_paths = {f"/{stem_of(it.file.path)}": f"/{stem_of(it.new_path)}" for it in moves}
        for echo, new_echo in (self._spellings.echoes | in_paths).items():
            self._add_echo(echo, new_echo)
        self._add_built_names()
        if self._kindred.symbol.kind == "class":
            for handler, new_handler in handlers(self._links.index, self._spellings.old, self._spellings.new):
                self._add_echo(handler, new_handler)
        self.account.drop(self._doubts)
        self.out_of_scope -= {*self._doubts, *self.account.elsewhere}
        files = self._links.index.files

        def order(it: Doubt) -> tuple[object, ...]:
            return REVIEW_KINDS.index(it.kind), ROLE_ORDER[files[it.file_id].role], files[it.file_id].path, it.line

        return sorted(self._doubts.values(), key=order)

    def _take(self, site: NameSite) -> None:
        self._taken.setdefault(site.spot[:2], []).append(range(site.spot.column, site.spot.column + site.length))

    def _is_taken(self, spot: TextPlace, length: int) -> bool:
        return any(spot.column < it.stop and it.start < spot.column + length for it in self._taken.get(spot[:2], ()))

    def _add(self, spot: TextPlace, kind: ReviewKind, site: NameSite | None) -> None:
        """The likeliest place on a line speaks for it."""
        doubt = self._doubts.get(spot[:2]) or Doubt(*spot, kind, ())
        if REVIEW_KINDS.index(kind) < REVIEW_KINDS.index(doubt.kind):
            doubt = doubt._replace(kind=kind, column=spot.column)
        if site:
            self._take(site)
        self._doubts[spot[:2]] = doubt._replace(sites=(*doubt.sites, site)) if site else doubt

    def _add_possible_uses(self) -> None:
        for uses in self._kindred.searches.values():
            for use in (*uses.found, *uses.inherited, *uses.overriding, *uses.misfits):
                spot = TextPlace(*use[:3])
                if use.certainty == "possible" and not self._is_taken(spot, use.length):
                    spelt = self._texts.at(spot, use.length)
                    if self._spellings.follows(use, spelt):
                        text = self._spellings.of(spelt, use.file_id)
                        self._add(spot, "possible", NameSite(spot, use.length, text, use.kind) if text else None)

    def _add_mentions(self, name: str, new: str | None) -> None:
        kindred, length = self._kindred, len(name.encode())
        proofs = Proofs(
            self._links, name, kindred.definitions, (), list(kindred.searches.values()), name != kindred.symbol.name
        )
        as_variables: list[tuple[Holder, TextPlace, int]] = []
        for holder in holders(self._links.index, name):
            for line, start, offsets in holder.lines():
                spots = {it: TextPlace(holder.file.id, line, it - start) for it in offsets}
                left = [it for it in offsets if not self._is_taken(spots[it], length)]
                meanings = proofs.on_line(holder, line, start, offsets) if left else {}
                for offset in left:
                    if offset not in meanings and self._is_out_of_scope(holder, line, offset):
                        self.out_of_scope.add((holder.file.id, line))
                    elif offset not in meanings:
                        self._add_place(holder, spots[offset], offset, length, new)
                    elif name == kindred.symbol.name:
                        self.account.elsewhere.setdefault((holder.file.id, line), meanings[offset])
                        if self._may_hide_a_key(holder, offset, length, meanings[offset]):
                            as_variables.append((holder, spots[offset], offset))
        self._shorthands.read(holder.file.id for holder, _, _ in as_variables)
        for holder, spot, offset in as_variables:
            if (pair := self._shorthands.at(spot.file_id, offset)) and pair.is_short:
                self._add_place(holder, spot, offset, length, new)

    def _is_out_of_scope(self, holder: Holder, line: int, offset: int) -> bool:
        """No code outside a function can name what is defined inside it."""
        if self._scope is None or holder.kind_at(offset) != "code":
            return False
        if holder.data.endswith(b".", 0, offset) and not holder.data.endswith(b"..", 0, offset):
            return True  # It is no member of anything.
        return holder.file.id != self._scope.file_id or not self._scope.start_line <= line <= self._scope.end_line

    def _may_hide_a_key(self, holder: Holder, offset: int, length: int, meaning: Meaning) -> bool:
        """That the value in `{ total }` is some variable proves nothing about the key."""
        if not self._is_member or not renaming_of(holder.file).pairs:
            return False
        if not holder.data[offset + length : offset + length + 80].lstrip().startswith((b",", b"}")):
            return False
        is_definition = meaning.kind == "definition"
        return holder_of(self._links, self._links.index.symbol(meaning.symbol_id)) is None if is_definition else True

    def _add_place(self, holder: Holder, spot: TextPlace, offset: int, length: int, new: str | None) -> None:
        kind: ReviewKind = holder.kind_at(offset)
        is_example = renaming_of(holder.file).is_example
        if kind in ("comment", "string") and is_example and is_example(holder.data, offset):
            kind = "code"
        elif kind == "string" and self._may_be_looked_up(holder, offset, length):
            kind = "possible"
        self._add(spot, kind, NameSite(spot, length, new, "key" if self._is_member else "value") if new else None)

    def _may_be_looked_up(self, holder: Holder, offset: int, length: int) -> bool:
        is_looked_up = renaming_of(holder.file).is_looked_up
        if is_looked_up and is_looked_up(holder.data, offset, offset + length):
            return True
        return _is_quoted(holder.data, offset, length) and self._may_be_a_key(holder.file)

    def _may_be_a_key(self, file: FileRow) -> bool:
        """Whether a string in this file may have a type such as `keyof Cart`, and so be checked against the members."""
        return renaming_of(file).keys_operator is not None and self._has_key_type

    @cached_property
    def _has_key_type(self) -> bool:
        links = self._links
        for owner in {it for member in self._kindred.members if (it := holder_of(links, member))}:
            if operator := renaming_of(links.index.files[owner.file_id]).keys_operator:
                pattern = re.compile(rf"\b{operator}\s+(?:typeof\s+)?(?:\w+\.)*{re.escape(owner.name)}\b".encode())
                files = candidates(links.index, [[operator, owner.name]], None)
                if any(pattern.search(links.index.utf8(it.id)) for it in files):
                    return True
        return False

    def _add_echo(self, echo: str, new: str) -> None:
        index, word, pattern = self._links.index, echo.encode(), _echo_pattern(echo)
        for file in candidates(index, [[echo]], None):
            data = index.utf8(file.id)
            offsets = [it.start() for it in pattern.finditer(data)]
            holder = Holder(index, file, data, offsets)
            for offset in offsets:
                spot = self._texts.place(file.id, offset)
                if not self._is_taken(spot, len(word)):
                    self._add_place(holder, spot, offset, len(word), new)

    def _add_built_names(self) -> None:
        """`getattr(self, "visit_" + kind)` may need the name. No edit would mend that, so it cannot be included."""
        symbol, links = self._kindred.symbol, self._links
        file_ids = {it.file_id for it in self._kindred.members}
        if holder := holder_of(links, symbol):
            file_ids.update(base.file_id for base in links.bases(holder))
        for file_id in file_ids:
            for offset in building_places(links.index.utf8(file_id), symbol.name):
                self._add(self._texts.place(file_id, offset), "possible", None)


def _is_quoted(data: bytes, offset: int, length: int) -> bool:
    return data[offset - 1 : offset] + data[offset + length : offset + length + 1] in (b'""', b"''")


def _echo_pattern(echo: str) -> re.Pattern[bytes]:
    """An end that is no letter or digit may be joined to anything, as that of `total__` is in `total__gt`."""
    is_in_markup = "-" in echo or echo.startswith("/")  # Where a hyphen joins words, and a slash makes a path.
    before, after = (rb"(?<![\w/-])", rb"(?![\w/-])") if is_in_markup else (rb"\b", rb"\b")
    return re.compile(
        (before if echo[0].isalnum() else b"") + re.escape(echo.encode()) + (after if echo[-1].isalnum() else b"")
    )

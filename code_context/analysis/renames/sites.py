"""Where the name is certain to change: its definitions and its resolved uses."""

from collections.abc import Iterator, Sequence

from code_context.analysis.calls import is_constructor
from code_context.analysis.links import Links, Reference
from code_context.analysis.renames.kindred import Kindred, bindings_of, holder_of, meanings_of
from code_context.analysis.renames.moves import Move
from code_context.analysis.renames.records import NameSite, Obstacle, TextPlace, Texts, renaming_of
from code_context.analysis.renames.spellings import NewSpellings
from code_context.facts.kinds import TYPE_KINDS
from code_context.store.index import SymbolRow


class CertainSites:
    def __init__(
        self, links: Links, texts: Texts, kindred: Kindred, spellings: NewSpellings, moves: Sequence[Move]
    ) -> None:
        self._links, self._texts, self._spellings = links, texts, spellings
        self.sites: set[NameSite] = set()  # A shorthand may have two, in different roles.
        self.obstacles: list[Obstacle] = []
        for symbol in kindred.definitions:
            if symbol.kind != "component" or not any(it.symbol == symbol for it in moves):
                self._add_definition(symbol)
        for member, uses in kindred.searches.items():
            self.sites.update(self._parameters(member))
            for use in uses.found:
                if use.certainty == "resolved":
                    self._add_use(use)
            # An embedded field has the name of its type, though a use of the one is no use of the other.
            others = [it for it in uses.found if it.certainty == "possible" and member.kind in TYPE_KINDS]
            for use, declarations in meanings_of(links, member.name, others):
                if declarations and all("embedded" in it.flags for it in declarations):
                    self._add_use(use)
            # A list of exports holds names as strings, which makes them no more than possible, but they must agree.
            listed = [it for it in uses.found if it.certainty == "possible" and self._is_quoted_export(it)]
            for use, binding in bindings_of(links, member.name, listed):
                if member.id in (it.symbol_id for each in binding.doubtful for it in each.declarations):
                    self._add_use(use)

    def _is_quoted_export(self, use: Reference) -> bool:
        before = TextPlace(use.file_id, use.line, use.column - 1)
        return use.kind == "import" and self._texts.at(before, 1) in ("'", '"')

    def _add_definition(self, symbol: SymbolRow) -> None:
        line, column, length = self._links.span_of(symbol)
        spot = TextPlace(symbol.file_id, line, column)
        if length and (text := self._spellings.of(self._texts.at(spot, length), symbol.file_id)):
            self.sites.add(NameSite(spot, length, text, "definition"))
        elif length or symbol.kind != "constructor":  # A keyword may stand for a constructor's name.
            remedy = (
                "Rename its file or folder by hand." if symbol.kind == "component" else "Rename what it is made from."
            )
            message = f"The name of {symbol.qualified_name} is not written where it is defined. {remedy}"
            self.obstacles.append(Obstacle("name", message, symbol.file_id, symbol.line))

    def _add_use(self, use: Reference) -> None:
        spot = TextPlace(*use[:3])
        spelt = self._texts.at(spot, use.length)
        if not self._spellings.follows(use, spelt):
            return
        if text := self._spellings.of(spelt, use.file_id):
            self.sites.add(NameSite(spot, use.length, text, use.kind))
        else:
            old, new = self._spellings.old, self._spellings.new
            message = f"{spelt} is made from {old}, and {new} gives no such name. Choose one of the same form."
            self.obstacles.append(Obstacle("name", message, use.file_id, use.line))

    def _parameters(self, field: SymbolRow) -> Iterator[NameSite]:
        """A constructor's parameter may declare the field, or be obliged to have its name."""
        links, file_id = self._links, field.file_id
        if field.kind not in ("field", "property") or not (holder := holder_of(links, field)):
            return
        name = field.name.lstrip("$")
        offsets, starts = links.locals_named(file_id, name), self._texts.starts(file_id)
        span = links.span_of(field)
        is_parameter = starts[span.line - 1] + span.column + span.length - len(name.encode()) in offsets
        if not is_parameter and not renaming_of(links.index.files[file_id]).shares_parameters.search(holder.signature):
            return
        constructors = [
            it for it in links.index.symbols_in(file_id) if it.parent_id == holder.id and is_constructor(it)
        ]
        for offset in offsets:
            spot = self._texts.place(file_id, offset)
            if any(it.start_line <= spot.line <= it.end_line for it in constructors):
                yield NameSite(spot, len(name.encode()), self._spellings.new.lstrip("$"), "value")

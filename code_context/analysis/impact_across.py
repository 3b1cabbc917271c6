"""Where a change enters other projects: through their imports, their rpcs and their HTTP requests."""

from collections.abc import Iterator
from dataclasses import dataclass

from code_context import cancellation
from code_context.analysis.accounts import Inquiry
from code_context.analysis.across import Across
from code_context.analysis.calls import CERTAIN, COMPOUND_NAME, LIKELY, NAME_ONLY, doubt_of
from code_context.analysis.consumers import ProjectUses
from code_context.analysis.impact_records import Cause, Change, EnteringUse, Impact, reason_for
from code_context.analysis.links import Links
from code_context.analysis.loose_names import Gone
from code_context.analysis.siblings import mismatch_at
from code_context.binding import types
from code_context.binding import values as v
from code_context.binding.interface import Evaluator
from code_context.binding.results import owner_id
from code_context.binding.sources import mount_of
from code_context.binding.units import Unit
from code_context.facts import expressions as e
from code_context.facts.listings import key_of
from code_context.facts.packed import decode_uses
from code_context.indexing.project import Project
from code_context.languages.catalogue import LANGUAGES, language_of
from code_context.store.index import SymbolRow

_FOLLOWED_SYMBOLS = 30
_FOLLOWED_ROUTES = 12
_CHANGED = Cause(CERTAIN, 0, "")


@dataclass(slots=True)
class EnteredProject:
    uses: ProjectUses
    change: Change  # As that project sees it.


class Crossing:
    """Without `across_projects`, only what is changed itself is looked for, and not all that it reaches."""

    def __init__(self, across: Across, change: Change, impact: Impact) -> None:
        self._across, self._change, self._impact = across, change, impact
        self._is_thorough = across.neighbours.is_thorough
        self._entered: dict[Project, EnteredProject] = {}
        self.unfollowed = 0

    def run(self) -> list[EnteredProject]:
        if self._across.neighbours.others:
            self._through_symbols()
            self._through_routes()
            for gone in dict.fromkeys(self._change.gone):
                self._through_leftovers(gone)
        return list(self._entered.values())

    def _enter(self, uses: ProjectUses) -> EnteredProject:
        return self._entered.setdefault(uses.snapshot.project, EnteredProject(uses, Change()))

    def _through_symbols(self) -> None:
        change, reached = self._change, sorted(self._impact.reached.items(), key=lambda it: it[1])
        reached = [it for it in reached if it[1].doubt <= LIKELY] if self._is_thorough else []
        causes = dict(reached[:_FOLLOWED_SYMBOLS]) | dict.fromkeys((*change.interfaces, *change.bodies), _CHANGED)
        interfaces = set(change.interfaces)
        for uses in self._across.uses_of(list(causes)):
            self.unfollowed = max(0, len(reached) - _FOLLOWED_SYMBOLS)
            entered = self._enter(uses).change
            for position, (symbol, cause) in enumerate(causes.items()):
                entered.entries += self._entries(uses, position, symbol, cause, must_agree=symbol in interfaces)
            names = dict.fromkeys(it.name for it in change.interfaces if not change.is_whole_files or not it.parent_id)
            entered.texts += [uses.inquiry(Inquiry(name=name)) for name in names]

    def _entries(
        self, uses: ProjectUses, position: int, symbol: SymbolRow, cause: Cause, *, must_agree: bool
    ) -> Iterator[EnteringUse]:
        search, name = uses.searches[position], symbol.qualified_name
        guess = LIKELY if uses.doubt or COMPOUND_NAME.search(symbol.name) else NAME_ONLY
        doubts = [(it, CERTAIN if it.certainty == "resolved" else guess) for it in search.found]
        doubts += [(it, LIKELY) for it in search.inherited]
        bound = LIKELY if uses.doubt else CERTAIN
        doubts += [(it, bound) for it in search.overriding if must_agree]
        doubts += [(it, guess) for it in search.misfits if must_agree and self._change.is_made]
        for use, doubt in doubts:
            is_telling = doubt <= LIKELY or (must_agree and not self._change.is_whole_files)
            if is_telling and (must_agree or use.kind not in ("import", "declaration")):
                place = use.file_id, use.line, use.owner_id
                yield EnteringUse(
                    *place, reason_for(use.kind), name, max(doubt, cause.doubt), cause.distance, must_agree
                )
        for each in uses.overrides.get(position, ()) if must_agree else ():
            yield EnteringUse(each.file_id, each.line, each.id, "override", name, bound, 0, must_agree=True)

    def _through_routes(self) -> None:
        """A caller must agree with a handler that is changed itself."""
        reached = sorted(self._impact.routes.items(), key=lambda it: it[1])
        causes = {route: it for route, it in reached if it.doubt <= LIKELY and (self._is_thorough or not it.distance)}
        routes = list(causes)[:_FOLLOWED_ROUTES]
        for snapshot, requests in self._across.requests_for(routes):
            with self._across.neighbours.noting(snapshot.project):
                for route, far in zip(routes, requests.known_as(routes), strict=True):
                    name, distance = f"{route.method} {route.path}", causes[route].distance
                    for call in requests.callers(far):
                        owner = snapshot.index.symbol_at(call.file_id, call.line)
                        place = call.file_id, call.line, owner.id if owner else None
                        entry = EnteringUse(
                            *place, "call", name, doubt_of(call.certainty), distance, must_agree=not distance
                        )
                        self._enter(ProjectUses(snapshot, requests.links)).change.entries.append(entry)

    def _through_leftovers(self, gone: Gone) -> None:
        language, search = LANGUAGES.get(language_of(gone.path)), self._across.search
        family = language.rules.family if language else ""
        for consumer in search.consumers(family):
            links, mount = search.enter(consumer.snapshot, family)
            entered = self._enter(ProjectUses(consumer.snapshot, links))
            entered.change.texts.append(Inquiry(name=gone.name))
            for entry in _leftovers(links, mount, family, gone):
                path = links.index.files[entry.file_id].path
                doubt = consumer.inherited_mismatch or mismatch_at(consumer.supplies, path)
                entered.uses.doubt = entered.uses.doubt or doubt
                entered.change.entries.append(entry._replace(doubt=LIKELY) if doubt else entry)


def _leftovers(links: Links, mount: int, family: str, gone: Gone) -> Iterator[EnteringUse]:
    """The uses of a name that are bound to nothing. It is certain where they ask the provider for it."""
    for file_id, packed in links.plain().sources.listed_under(gone.name).items():
        cancellation.check()
        r = links.wide()
        if not r.sees(file_id, family):
            continue
        unit = r.unit(file_id)
        bindings = [(use, r.bind(unit, use.expression)) for use in decode_uses(packed) if use.expression]
        loose = [(use, it) for use, it in bindings if not it.hits and not it.is_parameter and use.kind != "key"]
        sure = [use for use, _ in loose if _asks(r, unit, use.expression, mount)]
        for use, binding in loose:
            is_elsewhere = any(isinstance(it, v.LibraryName) and it.is_standard for it in binding.values)
            if use in sure or (sure and not gone.holder) or (COMPOUND_NAME.search(gone.name) and not is_elsewhere):
                is_imported = sure and isinstance(_named(unit, use.expression), e.Name | e.Declared)
                doubt = CERTAIN if use in sure or is_imported else LIKELY
                yield EnteringUse(
                    file_id, use.line, owner_id(file_id, use), "leftover", gone.name, doubt, 0, must_agree=True
                )


def _named(unit: Unit, expression: e.Expr) -> object:
    row = unit.rows[expression]
    return _named(unit, row.callee) if isinstance(row, e.CallOf | e.New) else row


def _asks(r: Evaluator, unit: Unit, expression: e.Expr, mount: int) -> bool:
    """Whether it is a member of one of the provider's modules, namespaces or types."""
    row = _named(unit, expression)
    for holder in r.evaluate(unit, row.receiver).options if isinstance(row, e.Member) else ():
        if isinstance(holder, v.NamespaceValue) and not holder.home:
            return r.sources_of(mount).first_listing(key_of("opened", holder.path)) is not None
        if isinstance(holder, v.NamespaceValue | v.FolderValue):
            return holder.home == mount
        if isinstance(holder, v.ModuleValue):
            return mount_of(holder.scope.file_id) == mount
        if isinstance(holder, v.OfType):
            return any(mount_of(it.file_id) == mount for it in types.ancestry(r, holder.declaration))
    return False

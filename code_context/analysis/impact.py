"""What a change touches: the lines to edit, the code and routes that it reaches, and the tests that run it.

Each line that holds a changed name and is not among the edits is in the account, as a mention or as something else.
"""

import heapq
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from code_context import cancellation, limits
from code_context.analysis import loose_names, routes
from code_context.analysis.accounts import Account, Inquiry, account_for
from code_context.analysis.calls import (
    CERTAIN,
    FEW_CANDIDATES,
    LIKELY,
    NAME_ONLY,
    UNLIKELY,
    FileFilter,
    Walk,
    WeighedUse,
    doubt_of,
    is_constructor,
    is_test,
)
from code_context.analysis.impact_records import Cause, Change, EditSite, EnteringUse, Impact, Reason, reason_for
from code_context.analysis.links import References
from code_context.analysis.loose_names import Gone
from code_context.analysis.own_tests import Closeness, own_tests
from code_context.analysis.routes import Route
from code_context.facts.kinds import CALLABLE_KINDS, TYPE_KINDS
from code_context.languages.catalogue import conventions_of
from code_context.store.index import FileRow, SymbolRow

_VERBS: dict[Reason, str] = {
    "leftover": "still names {}, which is gone", "call": "calls {}", "use": "uses {}", "override": "overrides {}",
    "overridden": "declares {}", "declaration": "declares {}", "subtype": "extends {}",
    "string": "names {} in a string", "import": "imports {}",
}  # fmt: skip

_Key = TypeVar("_Key")

_DISTANCE = 6
_ROUTES_PER_LINE = 50  # Only minified code has more.
_GUESSED_DISTANCE = 3
_FILES_PER_REACHED = 30
_FOLLOWED_ROUTES = 12
_ROWS_PER_FILE = 50  # Namesakes or uses that cost about as much as binding one file.
_SEARCH_COST = 5  # One text search, in files bound.
_PATH_WORD = re.compile(r"[a-z]{3,}?(?=s?(?:[^a-z]|$))")


@dataclass(slots=True)
class _Namesakes:
    """The changed definitions of one name."""

    definitions: list[SymbolRow] = field(default_factory=list)
    kin: list[SymbolRow] = field(default_factory=list)
    references: list[References] = field(default_factory=list)


def analyze(walk: Walk, change: Change) -> Impact:
    return _Analysis(walk, change).run()


class _Analysis:
    def __init__(self, walk: Walk, change: Change) -> None:
        self.walk, self.links, self.index, self.change = walk, walk.links, walk.index, change
        self.impact = Impact()
        self.changed = {it.id for it in (*change.interfaces, *change.bodies)}
        self.seen = set(self.changed)
        self.followed_files: set[int] = set()
        self.outside: FileFilter = (lambda file: file.id not in change.file_ids) if change.is_whole_files else None
        self.by_name: dict[str, _Namesakes] = {}
        self.listed_counterparts: set[int] = set()
        self.names_left = limits.ACCOUNTED_NAMES
        self.waiting: list[tuple[Cause, tuple[object, ...], SymbolRow]] = []
        self.routes_by_line: dict[tuple[int, int], list[Route]] = {}
        self.routes_by_handler: dict[int | None, list[Route]] = {}
        for route in routes.routes(walk.snapshot):
            for line in route.lines:
                self.routes_by_line.setdefault((route.file_id, line), []).append(route)
            if route.handler:
                self.routes_by_handler.setdefault(route.handler.id, []).append(route)

    def run(self) -> Impact:
        change, reserve = self.change, self.walk.budget // 6
        self._leftovers()
        for file_id in sorted(change.file_ids, key=lambda it: self.walk.place(it, 0)):
            self._importers(self.index.files[file_id])
        for symbol in (*change.interfaces, *change.bodies):
            self._mark(symbol, Cause(CERTAIN, 0, "is changed"))
        for symbol in self._cheapest_first(change.interfaces):
            self._interface(symbol)
        for entry in sorted(change.entries, key=lambda it: it.doubt):
            self._enter(entry)
        for inquiry in change.texts:
            self._account(inquiry)
        for namesakes in self.by_name.values():
            self._in_text(namesakes)
        self.impact.account.drop(self.impact.sites)
        # However many direct users there are, some of theirs are looked for.
        self.walk.budget = max(self.walk.budget, reserve)
        for symbol in self._cheapest_first(change.bodies):
            self._follow(symbol, Cause(CERTAIN, 0, ""))
        while self.waiting:
            cause, _, symbol = heapq.heappop(self.waiting)
            if symbol.id not in self.seen:
                self.seen.add(symbol.id)
                self._follow(symbol, cause)
        self._own_tests()
        return self.impact

    def _enter(self, entry: EnteringUse) -> None:
        owner = self.walk.symbol(entry.owner_id) if entry.owner_id else None
        if entry.must_agree:
            self._edit(entry.file_id, entry.line, entry.reason, entry.doubt, entry.name, owner)
        else:
            cause = Cause(entry.doubt, entry.distance + 1, _VERBS[entry.reason].format(entry.name))
            self._reach(entry.file_id, entry.line, owner, cause)

    def _leftovers(self) -> None:
        by_name: dict[str, list[Gone]] = {}
        # What was at a file's top level comes first: the members of a class that is gone matter less.
        for gone in sorted(dict.fromkeys(self.change.gone), key=lambda it: it.holder is not None):
            by_name.setdefault(gone.name, []).append(gone)
        for name, all_gone in by_name.items():
            if self.walk.budget <= 0:
                self.impact.unsought.append(name)
                continue
            account = self._account(loose_names.inquiry_into(self.walk, all_gone))
            self.walk.budget -= account.bound_files + _SEARCH_COST
            for gone in all_gone:
                for each in loose_names.left_over(self.walk, account, gone):
                    self._edit(each.file_id, each.line, "leftover", each.doubt, name)

    def _in_text(self, namesakes: _Namesakes) -> None:
        definitions, kin = namesakes.definitions, namesakes.kin
        account = self._account(Inquiry.of(self.links, definitions, namesakes.references, kin))
        for each in loose_names.in_strings(self.walk, account, [*definitions, *kin]):
            self._edit(each.file_id, each.line, "string", each.doubt, definitions[0].name)

    def _account(self, inquiry: Inquiry) -> Account:
        if self.names_left <= 0 or self.links.deadline.is_past:
            self.impact.unsought.append(inquiry.name)
            return Account()
        self.names_left -= 1
        account = account_for(self.links, inquiry, self.impact.sites, self.outside)
        self.impact.account.add(account)
        return account

    def _own_tests(self) -> None:
        """Those named after a module are worth running whatever the links show; its package's, if none was reached."""
        change, files = self.change, self.index.files
        modules = {it.file_id for it in (*change.interfaces, *change.bodies)} | change.file_ids
        own = self.impact.own_tests = own_tests(self.index, (files[it] for it in modules))
        reached = {file_id for file_id, _ in self.impact.tests}
        tested = {
            it.module for file_id, it in own.items() if file_id in reached or it.closeness is Closeness.NAMED_AFTER
        }
        users = {it.owner.name.lower() for it in self.impact.sites.values() if it.owner}
        for file_id, (closeness, module) in own.items():
            if file_id in reached:
                continue
            if closeness is Closeness.NAMED_AFTER:
                self._note_test(file_id, None, Cause(LIKELY, 1, f"is named after {module}"))
            elif closeness is Closeness.IN_SMALL_PACKAGE and module not in tested:
                is_apt = any(name in files[file_id].path.lower().rpartition("/")[2] for name in users)
                self._note_test(file_id, None, Cause(LIKELY, 1 if is_apt else 2, f"tests the package of {module}"))

    def _cheapest_first(self, symbols: list[SymbolRow]) -> list[SymbolRow]:
        """Types, then rare names: one common name must not use up the budget of all the others."""
        files = self.links.files_using(it.name for it in symbols)
        return sorted(symbols, key=lambda it: (it.kind not in TYPE_KINDS, files.get(it.name, 0)))

    def _importers(self, file: FileRow) -> None:
        if is_test(file):
            self._note_test(file.id, None, Cause(CERTAIN, 0, "is changed"))
        self._renderers(file.id, Cause(CERTAIN, 0, ""))
        for importer in self.links.importers(file.id):
            if importer in self.change.file_ids:
                continue
            if is_test(self.index.files[importer]):
                self._note_test(importer, None, Cause(CERTAIN, 2, f"imports {file.path}"))
            if self.change.is_whole_files:
                for each in (it for it in self.links.imports(importer) if file.id in it.file_ids):
                    self.impact.sites[importer, each.line] = EditSite(importer, each.line, "import", CERTAIN, None)

    def _interface(self, symbol: SymbolRow) -> None:
        """List what must agree with a symbol."""
        cancellation.check()
        namesakes = self.by_name.setdefault(symbol.name, _Namesakes())
        namesakes.definitions.append(symbol)
        # Declarations of one thing have the same uses, and each would list all the others again.
        if symbol.id in self.listed_counterparts:
            return
        if self.walk.budget <= 0:
            self.impact.unfollowed += 1
            return
        name = symbol.qualified_name
        overrides = self.links.overrides(symbol) if not is_constructor(symbol) else []
        overridden = self.links.overridden(symbol) if not is_constructor(symbol) else []
        counterparts = self.links.counterparts(symbol)
        self.listed_counterparts.update(it.id for it in counterparts)
        related: dict[Reason, list[SymbolRow]] = {
            "override": overrides, "overridden": overridden, "declaration": counterparts,
        }  # fmt: skip
        for reason, others in related.items():
            for other in others:
                self._edit(other.file_id, other.line, reason, CERTAIN, name, other)
        references = self.walk.references(symbol, self.outside, self.walk.budget)
        # One file can hold as many overloads, or uses, as a whole project.
        self.walk.budget -= (len(self.index.symbols_named(symbol.name)) + len(references.found)) // _ROWS_PER_FILE
        namesakes.references.append(references)
        namesakes.kin += [*overrides, *overridden, *counterparts]
        uses = self.walk.weighed(symbol, references, of_overrides=True, misfits=self.change.is_made)
        for use, _, doubt in sorted(uses, key=lambda it: it.doubt):
            # Of many symbols at once, every namesake of every method would bury the rest.
            if doubt <= LIKELY or not self.change.is_whole_files:
                reason = reason_for(use.kind)
                self._edit(use.file_id, use.line, reason, doubt, name, self.walk.owner(use))

    def _edit(
        self, file_id: int, line: int, reason: Reason, doubt: int, name: str, owner: SymbolRow | None = None
    ) -> None:
        if self.change.is_whole_files and file_id in self.change.file_ids:
            return
        owner = owner or (self.index.symbol_at(file_id, line) if reason in ("string", "leftover") else None)
        self.impact.sites.setdefault((file_id, line), EditSite(file_id, line, reason, doubt, owner))
        if reason not in ("import", "overridden", "declaration") and doubt < UNLIKELY:
            cause = Cause(doubt, 1, _VERBS[reason].format(name))
            # What a test's own subclass overrides is run by the tests that use that subclass.
            is_stand_in = owner and reason == "override" and is_test(self.index.files[file_id])
            self._reach(file_id, line, self.walk.holder(owner) if owner and is_stand_in else owner, cause)

    def _follow(self, symbol: SymbolRow, cause: Cause) -> None:
        if self._test_around(symbol) or cause.doubt > LIKELY:
            return
        if self.walk.budget <= 0 or cause.distance >= (_GUESSED_DISTANCE if cause.doubt else _DISTANCE):
            self.impact.unfollowed += 1
            return
        is_sole_change = not cause.distance and len(self.changed) <= FEW_CANDIDATES
        uses = self.walk.uses(symbol, None, self.walk.budget) if is_sole_change else self._near_uses(symbol)
        for use, _, doubt in uses:
            if use.kind in ("import", "declaration") or doubt >= (UNLIKELY if is_sole_change else NAME_ONLY):
                continue
            if symbol.kind in CALLABLE_KINDS and self.walk.sets_attribute(use):
                continue
            text = _VERBS[reason_for(use.kind)].format(symbol.qualified_name)
            onward = Cause(max(cause.doubt, doubt), cause.distance + 1, text)
            self._reach(use.file_id, use.line, self.walk.owner(use), onward)

    def _near_uses(self, symbol: SymbolRow) -> list[WeighedUse]:
        """For a widely used name, the uses in production code and in the tests whose paths resemble its own."""
        if self.links.files_using([symbol.name]).get(symbol.name, 0) <= _FILES_PER_REACHED:
            return self.walk.uses(symbol, None, _FILES_PER_REACHED)
        self.impact.unfollowed += 1
        home = self.walk.file_of(symbol)
        words = set(_PATH_WORD.findall("/".join(home.path.lower().rpartition(".")[0].split("/")[-2:]))) - {"test"}
        filters: Iterable[FileFilter] = (
            lambda file: not is_test(file) and not is_test(home),
            lambda file: is_test(file) and any(word in file.path.lower() for word in words),
        )
        return [use for keeps in filters for use in self.walk.uses(symbol, keeps, _FILES_PER_REACHED)]

    def _reach(self, file_id: int, line: int, owner: SymbolRow | None, cause: Cause) -> None:
        for route in self.routes_by_line.get((file_id, line), [])[:_ROUTES_PER_LINE]:
            self._reach_route(route, cause)
        if not owner:
            if is_test(self.index.files[file_id]):
                self._note_test(file_id, None, cause)
            self._renderers(file_id, cause)
        elif owner.id not in self.changed and not self._mark(owner, cause):
            heapq.heappush(self.waiting, (cause, self.walk.place(file_id, owner.line), owner))

    def _reach_route(self, route: Route, cause: Cause) -> None:
        """The front end and the tests that call it over HTTP are reached too."""
        is_new = route not in self.impact.routes
        _keep_strongest(self.impact.routes, route, cause)
        if not is_new or cause.doubt > LIKELY:
            return
        if len(self.impact.routes) > _FOLLOWED_ROUTES:
            self.impact.unfollowed += 1
            return
        for call in self.walk.requests.callers(route):
            doubt = max(cause.doubt, doubt_of(call.certainty))
            onward = Cause(doubt, cause.distance + 1, f"calls {route.method} {route.path}")
            owner = self.index.symbol_at(call.file_id, call.line)
            if not owner and not is_test(self.index.files[call.file_id]):
                self.impact.pages.setdefault(route, []).append((call.file_id, call.line))
            self._reach(call.file_id, call.line, owner, onward)

    def _renderers(self, file_id: int, cause: Cause) -> None:
        """What a template shows is part of what its views answer."""
        if file_id in self.followed_files or cause.doubt > LIKELY or cause.distance >= _DISTANCE:
            return
        self.followed_files.add(file_id)
        onward = Cause(cause.doubt, cause.distance + 1, f"renders {self.index.files[file_id].path}")
        for step in self.walk.renderers(file_id):
            self._reach(step.file_id, step.lines[0], step.symbol, onward)

    def _mark(self, symbol: SymbolRow, cause: Cause) -> bool:
        """Record that a symbol is affected, and return whether it is part of a test, where following ends."""
        if test := self._test_around(symbol):
            self._note_test(symbol.file_id, test, cause)
            return True
        for route in (*self.routes_by_handler.get(symbol.id, ()), *self.routes_by_handler.get(symbol.parent_id, ())):
            self._reach_route(route, cause)
        if cause.distance and not is_test(self.walk.file_of(symbol)):
            _keep_strongest(self.impact.reached, symbol, cause)
        elif cause.distance and symbol.kind in CALLABLE_KINDS and self.links.traits(symbol).decorators:
            # A fixture is used by its name alone, so the tests beside it are the best guess.
            self._note_test(symbol.file_id, None, cause._replace(doubt=max(cause.doubt, LIKELY)))
        return False

    def _note_test(self, file_id: int, test: SymbolRow | None, cause: Cause) -> None:
        _keep_strongest(self.impact.tests, (file_id, test), cause)

    def _test_around(self, inner: SymbolRow) -> SymbolRow | None:
        """The test that holds a symbol; for set-up code and helpers in a class of tests, that class."""
        file = self.walk.file_of(inner)
        symbol: SymbolRow | None = inner
        habits = conventions_of(file.language).tests
        while symbol and (is_test(file) or habits.stand_beside_code):
            if symbol.kind in CALLABLE_KINDS:
                is_named = is_test(file) and habits.functions.search(symbol.name)
                if is_named or any(map(habits.marks.search, self.links.traits(symbol).decorators)):
                    return symbol
            elif symbol.kind == "test" or (symbol.kind == "class" and self._holds_tests(symbol)):
                return symbol
            symbol = self.walk.holder(symbol)
        return None

    def _holds_tests(self, holder: SymbolRow) -> bool:
        members = (it for it in self.walk.symbols_in(holder.file_id) if it.parent_id == holder.id)
        habits = conventions_of(self.walk.file_of(holder).language).tests
        return bool(habits.classes.search(holder.name)) or any(habits.functions.search(it.name) for it in members)


def _keep_strongest(causes: dict[_Key, Cause], key: _Key, cause: Cause) -> None:
    causes[key] = min(cause, causes.get(key, cause))

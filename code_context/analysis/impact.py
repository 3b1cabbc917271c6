"""What a change touches: the lines to edit, the code and routes that it reaches, and the tests that run it.

Every finding rests on a link or a string, so together they are a lower bound.
"""

import heapq
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeVar, get_args

from code_context.analysis import loose_names, routes
from code_context.analysis.calls import (
    CERTAIN,
    FEW_CANDIDATES,
    LIKELY,
    NAME_ONLY,
    UNLIKELY,
    FileFilter,
    Use,
    Walk,
    is_constructor,
    is_test,
)
from code_context.analysis.loose_names import Gone, TextFinder
from code_context.analysis.routes import Route
from code_context.facts.kinds import CALLABLE_KINDS, TYPE_KINDS
from code_context.store.index import FileRow, SymbolRow

Reason = Literal["leftover", "call", "use", "override", "overridden", "declaration", "subtype", "string", "import"]
REASONS: tuple[Reason, ...] = get_args(Reason)
_REASON_BY_KIND: dict[str, Reason] = {
    "call": "call", "decorator": "call", "import": "import", "inherit": "subtype", "declaration": "declaration",
}  # fmt: skip
_VERBS: dict[Reason, str] = {
    "leftover": "still names {}, which is gone", "call": "calls {}", "use": "uses {}", "override": "overrides {}",
    "overridden": "declares {}", "declaration": "declares {}", "subtype": "extends {}",
    "string": "names {} in a string", "import": "imports {}",
}  # fmt: skip

_Key = TypeVar("_Key")

_DISTANCE = 6
_GUESSED_DISTANCE = 3
_FILES_PER_REACHED = 30
_NAMES_IN_STRINGS = 40
_TEST_NAME = re.compile(r"test|Test|Benchmark|Fuzz|Example")
_TEST_CLASS = re.compile(r"(?:Tests?|TestCase|Spec)$")
_TEST_MARK = re.compile(r"(?:[Tt]est|Fact|Theory|TestMethod|TestCase)$")
_PATH_WORD = re.compile(r"[a-z]{3,}?(?=s?(?:[^a-z]|$))")


@dataclass(slots=True)
class Change:
    interfaces: list[SymbolRow] = field(default_factory=list)  # Their users may have to change with them.
    bodies: list[SymbolRow] = field(default_factory=list)  # Their users are only reached.
    gone: list[Gone] = field(default_factory=list)
    file_ids: set[int] = field(default_factory=set)  # Changed outside any symbol, so their importers are reached.
    # The change is these files as a whole: uses inside them are part of it, and imports of them may have to change.
    is_whole_files: bool = False
    # The interfaces have changed already, so a call that no longer fits one is the very thing to find.
    is_made: bool = False


class Site(NamedTuple):
    file_id: int
    line: int
    reason: Reason
    doubt: int
    owner: SymbolRow | None


class Cause(NamedTuple):
    """Why something is affected. Sorts from the strongest."""

    doubt: int
    distance: int
    text: str


@dataclass(slots=True)
class Impact:
    sites: dict[tuple[int, int], Site] = field(default_factory=dict)
    reached: dict[SymbolRow, Cause] = field(default_factory=dict)
    routes: dict[Route, Cause] = field(default_factory=dict)
    tests: dict[tuple[int, SymbolRow | None], Cause] = field(default_factory=dict)  # None stands for the whole file.
    unfollowed: int = 0  # Symbols whose users were not all looked for.


def analyze(walk: Walk, finder: TextFinder, change: Change) -> Impact:
    return _Analysis(walk, change).run(finder)


class _Analysis:
    def __init__(self, walk: Walk, change: Change) -> None:
        self.walk, self.links, self.index, self.change = walk, walk.links, walk.index, change
        self.impact = Impact()
        self.changed = {it.id for it in (*change.interfaces, *change.bodies)}
        self.seen = set(self.changed)
        self.waiting: list[tuple[Cause, tuple[object, ...], SymbolRow]] = []
        self.routes_by_file: dict[int, list[Route]] = {}
        self.routes_by_handler: dict[int | None, list[Route]] = {}
        for route in routes.routes(self.index):
            self.routes_by_file.setdefault(route.file_id, []).append(route)
            if route.handler:
                self.routes_by_handler.setdefault(route.handler.id, []).append(route)

    def run(self, finder: TextFinder) -> Impact:
        change, reserve = self.change, self.walk.budget // 6
        # What was at a file's top level comes first: the members of a class that is gone matter less.
        for gone in sorted(dict.fromkeys(change.gone), key=lambda it: it.holder is not None):
            self.impact.unfollowed += self.walk.budget <= 0
            for each in loose_names.left_over(self.walk, finder, gone) if self.walk.budget > 0 else ():
                self._edit(each.file_id, each.line, "leftover", each.doubt, each.name)
        for file_id in sorted(change.file_ids, key=lambda it: self.walk.place(it, 0)):
            self._importers(self.index.files[file_id])
        for symbol in (*change.interfaces, *change.bodies):
            self._mark(symbol, Cause(CERTAIN, 0, "is changed"))
        family = [member for symbol in self._cheapest_first(change.interfaces) for member in self._interface(symbol)]
        names = set(list(dict.fromkeys(it.name for it in family))[:_NAMES_IN_STRINGS])
        for each in loose_names.in_strings(self.walk, finder, [it for it in family if it.name in names]):
            self._edit(each.file_id, each.line, "string", each.doubt, each.name)
        # However many direct users there are, some of theirs are looked for.
        self.walk.budget = max(self.walk.budget, reserve)
        for symbol in self._cheapest_first(change.bodies):
            self._follow(symbol, Cause(CERTAIN, 0, ""))
        while self.waiting:
            cause, _, symbol = heapq.heappop(self.waiting)
            if symbol.id not in self.seen:
                self.seen.add(symbol.id)
                self._follow(symbol, cause)
        return self.impact

    def _cheapest_first(self, symbols: list[SymbolRow]) -> list[SymbolRow]:
        """Types, then rare names: one common name must not use up the budget of all the others."""
        files = self.links.files_using(it.name for it in symbols)
        return sorted(symbols, key=lambda it: (it.kind not in TYPE_KINDS, files.get(it.name, 0)))

    def _importers(self, file: FileRow) -> None:
        if is_test(file):
            self._note_test(file.id, None, Cause(CERTAIN, 0, "is changed"))
        for importer in self.links.importers(file.id):
            if importer in self.change.file_ids:
                continue
            if is_test(self.index.files[importer]):
                self._note_test(importer, None, Cause(CERTAIN, 2, f"imports {file.path}"))
            if self.change.is_whole_files:
                for each in (it for it in self.links.imports(importer) if file.id in it.file_ids):
                    self.impact.sites[importer, each.line] = Site(importer, each.line, "import", CERTAIN, None)

    def _interface(self, symbol: SymbolRow) -> list[SymbolRow]:
        """List what must agree with a symbol, and return it with all that shares its signature."""
        if self.walk.budget <= 0:
            self.impact.unfollowed += 1
            return []
        name = symbol.qualified_name
        overrides = self.links.overrides(symbol) if not is_constructor(symbol) else []
        overridden = self.links.overridden(symbol) if not is_constructor(symbol) else []
        counterparts = self.links.counterparts(symbol)
        related: dict[Reason, list[SymbolRow]] = {
            "override": overrides, "overridden": overridden, "declaration": counterparts,
        }  # fmt: skip
        for reason, others in related.items():
            for other in others:
                self._edit(other.file_id, other.line, reason, CERTAIN, name, other)
        references = self.walk.references(symbol, None, self.walk.budget)
        uses = self.walk.weighed(symbol, references, of_overrides=True, misfits=self.change.is_made)
        for use, _, doubt in sorted(uses, key=lambda it: it.doubt):
            # Of many symbols at once, every namesake of every method would bury the rest.
            if doubt <= LIKELY or not self.change.is_whole_files:
                reason = _REASON_BY_KIND.get(use.kind, "use")
                self._edit(use.file_id, use.line, reason, doubt, name, self.walk.owner(use))
        return [symbol, *overrides, *overridden, *counterparts]

    def _edit(
        self, file_id: int, line: int, reason: Reason, doubt: int, name: str, owner: SymbolRow | None = None
    ) -> None:
        if self.change.is_whole_files and file_id in self.change.file_ids:
            return
        owner = owner or (self.index.symbol_at(file_id, line) if reason in ("string", "leftover") else None)
        self.impact.sites.setdefault((file_id, line), Site(file_id, line, reason, doubt, owner))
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
            text = _VERBS[_REASON_BY_KIND.get(use.kind, "use")].format(symbol.qualified_name)
            onward = Cause(max(cause.doubt, doubt), cause.distance + 1, text)
            self._reach(use.file_id, use.line, self.walk.owner(use), onward)

    def _near_uses(self, symbol: SymbolRow) -> list[Use]:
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
        for route in self.routes_by_file.get(file_id, ()):
            if line in route.lines:
                _keep_strongest(self.impact.routes, route, cause)
        if not owner:
            if is_test(self.index.files[file_id]):
                self._note_test(file_id, None, cause)
        elif owner.id not in self.changed and not self._mark(owner, cause):
            heapq.heappush(self.waiting, (cause, self.walk.place(file_id, owner.line), owner))

    def _mark(self, symbol: SymbolRow, cause: Cause) -> bool:
        """Record that a symbol is affected, and return whether it is part of a test, where following ends."""
        if test := self._test_around(symbol):
            self._note_test(symbol.file_id, test, cause)
            return True
        for route in (*self.routes_by_handler.get(symbol.id, ()), *self.routes_by_handler.get(symbol.parent_id, ())):
            _keep_strongest(self.impact.routes, route, cause)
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
        # Rust keeps tests beside the code, where only a mark tells them.
        while symbol and (is_test(file) or file.language == "rust"):
            if symbol.kind in CALLABLE_KINDS:
                is_named = is_test(file) and _TEST_NAME.match(symbol.name)
                if is_named or any(map(_TEST_MARK.search, self.links.traits(symbol).decorators)):
                    return symbol
            elif symbol.kind == "test" or (symbol.kind == "class" and self._holds_tests(symbol)):
                return symbol
            symbol = self.walk.holder(symbol)
        return None

    def _holds_tests(self, holder: SymbolRow) -> bool:
        members = (it for it in self.walk.symbols_in(holder.file_id) if it.parent_id == holder.id)
        return bool(_TEST_CLASS.search(holder.name)) or any(it.name.startswith("test") for it in members)


def _keep_strongest(causes: dict[_Key, Cause], key: _Key, cause: Cause) -> None:
    causes[key] = min(cause, causes.get(key, cause))

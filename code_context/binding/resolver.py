"""Evaluate expressions on demand, each once. A resolver lives for one question, so nothing in it can be stale."""

import sys
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar, TypeVarTuple, cast

from code_context import cancellation, limits
from code_context.binding import calls, members, scopes, steps
from code_context.binding import values as v
from code_context.binding.bindings import ANYTHING, UNBOUND, Binding
from code_context.binding.deadline import NO_DEADLINE, Deadline
from code_context.binding.interface import AnyModule, Customs, Rules
from code_context.binding.sources import Sources
from code_context.binding.units import Decl, Unit, shelf_of
from code_context.binding.values import UNKNOWN, Value
from code_context.facts.expressions import Expr, Imported, Space
from code_context.facts.listings import Register, key_of
from code_context.facts.packed import decode_positions

T = TypeVar("T")
Ts = TypeVarTuple("Ts")

# Past these, a step of one use's evaluation is unknown, and the use is at worst `possible`.
_DEEPEST = 110
_STEPS_PER_USE = 20_000
_MOST_BYTES = 16 * 1024 * 1024
_MOST_RESULTS = 150_000
_NO_CYCLE = sys.maxsize
_AT_HOME = nullcontext()

# Each step is several calls deep.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 40 * _DEEPEST))


class Resolver:
    """The `Evaluator` of one project, which knows a library by name alone."""

    is_wide = False

    def __init__(self, sources: Sources, book: Mapping[str, Rules], deadline: Deadline = NO_DEADLINE) -> None:
        """`book` has the rules of each language, by name. Past `deadline`, a use may mean anything."""
        self.sources, self.deadline = sources, deadline
        self.units: dict[int, Unit] = {}
        # With `units`, these are all that its answers depend on, besides paths and manifests.
        self.keys: set[str] = set()
        self.glimpsed: set[int] = set()
        self._size = 0
        self._shelf = sources.cached(shelf_of)
        self._book = book
        self._customs: dict[str, Sequence[Customs]] = {}
        self._known: dict[Hashable, object] = {}
        self._active: dict[Hashable, int] = {}
        self._provisional: dict[Hashable, tuple[object, int]] = {}
        self._cycle = _NO_CYCLE  # The depth of the outermost unfinished step that the current one has met.
        self._steps = 0

    @property
    def is_full(self) -> bool:
        """Whether it should be replaced, so that one large question takes bounded memory."""
        return self._size > _MOST_BYTES or len(self._known) > _MOST_RESULTS

    @property
    def viewpoint(self) -> int:
        return 0

    def sources_of(self, file_id: int) -> Sources:
        return self.sources

    def within(self, file_id: int) -> AbstractContextManager[None]:
        return _AT_HOME

    def imported(self, unit: Unit, imported: Imported) -> Value:
        return self.rules(unit).module(self, unit, imported)

    def submodule(self, unit: Unit, module: v.ModuleValue | v.FolderValue, name: str) -> Binding:
        return self.rules(unit).submodule(self, module, name)

    def settled(self, unit: Unit, value: Value) -> Value:
        return value

    def unit(self, file_id: int) -> Unit:
        unit = self.units.get(file_id)
        if unit is None:
            unit = self.units[file_id] = self._shelf.unit(self.sources, file_id)
            self._size += unit.size
        return unit

    def rules(self, place: Unit | Decl) -> Rules:
        unit = place if isinstance(place, Unit) else self.unit(place.file_id)
        return self._book[unit.file.language]

    def family(self, file_id: int) -> str:
        return self._book[self.sources_of(file_id).files[file_id].language].family

    def sees(self, file_id: int, family: str) -> bool:
        return self._book[self.sources_of(file_id).files[file_id].language].sees(family)

    def customs(self, unit: Unit) -> Sequence[Customs]:
        rules = self.rules(unit)
        if rules.family not in self._customs:
            self._customs[rules.family] = [each for each in rules.customs if self._is_in_use(each)]
        return self._customs[rules.family]

    def _is_in_use(self, customs: Customs) -> bool:
        """The answer stands until the file that shows it changes, or else until any file shows it."""
        key = key_of("framework", customs.name)
        witness = self.sources.first_listing(key)
        if witness is None:
            self.keys.add(key)
        else:
            self.glimpsed.add(witness)
        return witness is not None

    def parent(self, declaration: Decl) -> Decl:
        return self.unit(declaration.file_id).declarations[declaration.parent]

    def listed(self, register: Register, name: str, family: str) -> list[Decl]:
        return self.once((register, name, family), list[Decl](), self._listed, key_of(register, name), family)

    def _listed(self, key: str, family: str) -> list[Decl]:
        self.keys.add(key)
        rows = self.sources.listed_under(key)
        units = sorted((self.unit(each) for each in rows if self.family(each) == family), key=lambda unit: unit.path)
        return [unit.declarations[position] for unit in units for position in decode_positions(rows[unit.id])]

    def files_listing(self, register: Register, name: str, family: str) -> list[int]:
        return self.once((register, name, family, "files"), list[int](), self._files, key_of(register, name), family)

    def _files(self, key: str, family: str) -> list[int]:
        found = [each for each in self.sources.files_listing(key) if self.family(each) == family]
        self.keys.add(key)
        self.glimpsed.update(found)
        return found

    def once(self, key: Hashable, fallback: T, compute: Callable[[*Ts], T], *arguments: *Ts) -> T:
        """Compute and remember. A step that needs itself gets `fallback`; what rests on that is not kept."""
        if (known := self._known.get(key)) is not None:
            return cast(T, known)
        active, provisional = self._active, self._provisional
        if key in active or key in provisional:
            kept, depth = provisional.get(key) or (fallback, active[key])
            self._cycle = min(self._cycle, depth)
            return cast(T, kept)
        depth = len(active)
        if not depth:
            cancellation.check()
        self._steps = self._steps + 1 if depth else 0
        if depth > _DEEPEST or self._steps > _STEPS_PER_USE:
            self._cycle = 0
            return fallback
        outer, self._cycle, earlier = self._cycle, _NO_CYCLE, len(provisional)
        active[key] = depth
        result = compute(*arguments)
        del active[key]
        if self._cycle < depth:
            provisional[key] = result, self._cycle
            self._cycle = min(outer, self._cycle)
        else:
            while len(provisional) > earlier:
                provisional.popitem()
            self._known[key], self._cycle = result, outer
        return result

    def evaluate(self, unit: Unit, expression: Expr) -> Value:
        return self.once((unit, expression), UNKNOWN, steps.evaluate, self, unit, expression) if expression else UNKNOWN

    def evaluate_at(self, declaration: Decl, expression: Expr) -> Value:
        return self.evaluate(self.unit(declaration.file_id), expression)

    def bind(self, unit: Unit, expression: Expr, is_called: bool = False) -> Binding:
        if not self._active and self.deadline.is_past:
            return ANYTHING
        return self.once((unit, expression, is_called), UNBOUND, self._bind, unit, expression, is_called)

    def _bind(self, unit: Unit, expression: Expr, is_called: bool) -> Binding:
        """Every use would pay for each of its namesakes, so too many are not told apart."""
        binding = steps.bind(self, unit, expression, is_called)
        namesakes = 0
        for hit in binding.hits + binding.doubtful:
            namesakes += len(hit.declarations)
        return ANYTHING if namesakes > limits.NAMESAKES else binding

    def inside(self, unit: Unit, holder: AnyModule, name: str, space: Space) -> Binding:
        return scopes.inside(self, unit, holder, name, space)

    def declared(self, unit: Unit, receiver: v.OfType, name: str, space: Space) -> Binding:
        return members.declared(self, unit, receiver, name, space)

    def call_member(self, unit: Unit, receiver: v.OfType, name: str) -> Value | None:
        return calls.call_member(self, unit, receiver, name)

"""Evaluate expressions on demand, each once. A resolver lives for one question, so nothing in it can be stale."""

import sys
from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar

from code_context.binding import calls, containers, extensions, members, scopes, types
from code_context.binding import values as v
from code_context.binding.rules import Rules
from code_context.binding.sources import Sources
from code_context.binding.units import Decl, Unit, decode_positions, shelf_of
from code_context.binding.values import UNBOUND, UNKNOWN, Binding, Value
from code_context.facts import facts as f

T = TypeVar("T")

# Past these, a step of one use's evaluation is unknown, and the use is at worst `possible`.
_DEEPEST = 110
_STEPS_PER_USE = 20_000
_MOST_BYTES = 16 * 1024 * 1024
_MOST_RESULTS = 150_000
_NO_CYCLE = sys.maxsize

# Each step is several calls deep.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 40 * _DEEPEST))


class Resolver:
    def __init__(self, sources: Sources, book: Mapping[str, Rules]) -> None:
        """`book` has the rules of each language, by name."""
        self.sources = sources
        self.units: dict[int, Unit] = {}
        # With `units`, these are all that its answers depend on, besides paths and manifests.
        self.keys: set[str] = set()
        self.glimpsed: set[int] = set()
        self._size = 0
        self._shelf = sources.cached(shelf_of)
        self._book = book
        self._known: dict[Hashable, Any] = {}
        self._active: dict[Hashable, int] = {}
        self._provisional: dict[Hashable, tuple[Any, int]] = {}
        self._cycle = _NO_CYCLE  # The depth of the outermost unfinished step that the current one has met.
        self._steps = 0

    @property
    def is_full(self) -> bool:
        """Whether it should be replaced, so that one large question takes bounded memory."""
        return self._size > _MOST_BYTES or len(self._known) > _MOST_RESULTS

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
        return self._book[self.sources.files[file_id].language].family

    def parent(self, declaration: Decl) -> Decl:
        return self.unit(declaration.file_id).declarations[declaration.parent]

    def listed(self, key: str, family: str) -> list[Decl]:
        """The declarations that files of one family of languages list under a key, in order of path."""
        return self.once((key, family), [], self._listed, key, family)

    def _listed(self, key: str, family: str) -> list[Decl]:
        self.keys.add(key)
        rows = self.sources.listed_under(key)
        units = sorted((self.unit(each) for each in rows if self.family(each) == family), key=lambda unit: unit.path)
        return [unit.declarations[position] for unit in units for position in decode_positions(rows[unit.id])]

    def files_listing(self, key: str, family: str) -> list[int]:
        return self.once((key, family, "files"), [], self._files_listing, key, family)

    def _files_listing(self, key: str, family: str) -> list[int]:
        found = [each for each in self.sources.files_listing(key) if self.family(each) == family]
        self.keys.add(key)
        self.glimpsed.update(found)
        return found

    def once(self, key: Hashable, fallback: T, compute: Callable[..., T], *arguments: Any) -> T:
        """Compute and remember. A step that needs itself gets `fallback`; what rests on that is not kept."""
        result: T | None = self._known.get(key)
        if result is not None:
            return result
        active, provisional = self._active, self._provisional
        if key in active or key in provisional:
            kept, depth = provisional.get(key) or (fallback, active[key])
            self._cycle = min(self._cycle, depth)
            return kept
        depth = len(active)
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

    def evaluate(self, unit: Unit, expression: int) -> Value:
        return self.once((unit, expression), UNKNOWN, self._evaluate, unit, expression) if expression else UNKNOWN

    def evaluate_at(self, declaration: Decl, expression: int) -> Value:
        return self.evaluate(self.unit(declaration.file_id), expression)

    def bind(self, unit: Unit, expression: int, is_called: bool = False) -> Binding:
        """What the last name in an expression means."""
        return self.once((unit, expression, is_called), UNBOUND, self._bind, unit, expression, is_called)

    def _bind(self, unit: Unit, expression: int, is_called: bool) -> Binding:
        operation, a, b = unit.row(expression)
        if f.NAME <= operation < f.DECLARED:
            space = (operation - f.NAME) % (f.MEMBER - f.NAME)
            space = f.CALLED if is_called and space == f.VALUE else space
            if operation < f.MEMBER:
                return scopes.look_up(self, unit, unit.declarations[b], unit.names[a], space)
            return extensions.member(self, unit, self.evaluate(unit, a), unit.names[b], space)
        if operation == f.DECLARED:
            return v.to_declarations([unit.declarations[a]])
        if operation in (f.CALL, f.NEW):
            return calls.callee(self, unit, self.bind(unit, a, operation == f.CALL), b)
        if operation == f.APPLY:
            return self.bind(unit, a, is_called)
        if operation == f.LOOSE:
            found = self.bind(unit, a, is_called)
            return found if found.hits else found._replace(open=found.open | v.TOP_LEVEL | v.MEMBERS)
        if operation == f.MENTION:
            found = self.bind(unit, a)
            return found._replace(hits=(), doubtful=found.hits + found.doubtful)
        if operation == f.KEY:
            return members.member_or(self, unit, self.evaluate(unit, a), b, is_called)
        if operation == f.WITHIN:
            return extensions.within(self, unit, self.evaluate(unit, a), b, is_called)
        if operation == f.REQUIRED:
            return scopes.required(self, self.evaluate(unit, a))
        return v.to_value(self.evaluate(unit, expression))

    def _evaluate(self, unit: Unit, expression: int) -> Value:
        operation, a, b = unit.row(expression)
        if operation <= f.DECLARED or operation in (f.KEY, f.WITHIN, f.LOOSE, f.REQUIRED, f.MENTION):
            return members.value_of(self, self.bind(unit, expression))
        if operation == f.CALL:
            return calls.result(self, unit, expression)
        if operation in _OF_A_NAME:
            return _OF_A_NAME[operation](self, unit, unit.names[a])
        if operation == f.SELF:
            return types.own_instance(unit, unit.declarations[a], v.SELF)
        if operation == f.ARGUMENT:
            return calls.argument(self, unit, a, b)
        operand = self.evaluate(unit, a)
        if operation == f.EITHER:
            return v.union((operand, self.evaluate(unit, b)))
        if operation == f.ARITHMETIC:
            return calls.arithmetic(self.rules(unit), operand, self.evaluate(unit, b))
        if operation == f.EXACTLY:
            return v.make(v.EXACT, None, (operand,))
        step = _OF_A_VALUE[operation]
        if operand.tag == v.UNION:
            return v.union([step(self, unit, each, b) for each in operand.arguments])
        return step(self, unit, operand, b) if operand.tag else UNKNOWN


_OF_A_NAME: dict[int, Callable[[Resolver, Unit, str], Value]] = {
    f.MODULE: lambda r, unit, name: r.rules(unit).module(r, unit, name),
    f.NAMESPACE: lambda r, unit, name: Value(v.NAMESPACE, name),
    f.BUILTIN: lambda r, unit, name: Value(v.FOREIGN, name),
    f.LITERAL: lambda r, unit, name: v.NULL if name == "null" else Value(v.OBJECT, name),
}
_OF_A_VALUE: dict[int, Callable[[Resolver, Unit, Value, int], Value]] = {
    f.NEW: calls.construct,
    f.INSTANCE: lambda r, unit, value, _: types.instance_of(r, unit, value),
    f.APPLY: containers.apply,
    f.ELEMENT: lambda r, unit, value, _: containers.element(r, unit, value),
    f.PART: containers.part,
    f.AWAIT: lambda r, unit, value, _: containers.awaited(r, unit, value),
    f.UNWRAP: lambda r, unit, value, _: containers.unwrapped(r, unit, value),
    f.POINTEE: lambda r, unit, value, _: containers.pointee(r, unit, value),
    f.TYPE_OF: lambda r, unit, value, _: v.type_of(value),
    f.SUPER: lambda r, unit, value, _: types.super_of(value),
    f.PARAMETER: calls.parameter,
    f.RECEIVER_OF: extensions.receiver_of,
}

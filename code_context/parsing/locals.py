"""Keep track of what each local holds, as scopes open and close and as branches join."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from msgspec import Struct
from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.parsing.outline import Outline
from code_context.parsing.recorder import Recorder

_MOST_ALTERNATIVES = 6


class Local(Struct, frozen=True):
    value: Expr
    is_symbol: bool = False  # A definition or an import inside a function, whose uses are recorded like any other.
    # Its `Held` expressions, which reads before this point have used. Another assignment makes them `Inferred`.
    held: tuple[Expr, ...] = ()
    is_pointer: bool = False  # It passes for its target, but a subscript on it is not the target's own.


Scope = dict[bytes, Local]


class Locals(Recorder):
    """A typed language only needs `bind`. Where a variable can change its type, use `hold` and `assign`."""

    # Whether fields, globals and results without an annotation can hold anything besides what they are seen to.
    IS_DYNAMIC: ClassVar[bool] = False

    def __init__(self, source: bytes, outline: Outline) -> None:
        super().__init__(source, outline)
        self.locals: Scope = {}
        self.local_types: Scope = {}
        # How to take each binding back. `len(undo)` is a mark that `unbind` returns to.
        self.undo: list[tuple[Scope, bytes, Local | None]] = []

    def put(self, scope: Scope, name: bytes, local: Local | None) -> None:
        self.undo.append((scope, name, scope.get(name)))
        if local is None:
            scope.pop(name, None)
        else:
            scope[name] = local

    def bind(self, name: bytes, value: Expr) -> None:
        self.put(self.locals, name, Local(value))

    def bind_node(self, node: Node | None, value: Expr) -> None:
        if node is not None:
            self.put(self.locals, self.note_local(node), Local(value))

    def bind_symbol(self, name: bytes, expression: Expr, is_type: bool = True) -> None:
        self.put(self.locals, name, Local(expression, is_symbol=True))
        if is_type:
            self.put(self.local_types, name, Local(expression, is_symbol=True))

    def unbind(self, mark: int) -> None:
        while len(self.undo) > mark:
            scope, name, earlier = self.undo.pop()
            if earlier is None:
                scope.pop(name, None)
            else:
                scope[name] = earlier

    def bound_since(self, mark: int) -> Scope:
        """The locals that have been bound after `mark`, as they are now."""
        names = (name for scope, name, _ in self.undo[mark:] if scope is self.locals)
        return {name: self.locals[name] for name in names if name in self.locals}

    def variable_named(self, name: bytes) -> Local | None:
        local = self.locals.get(name)
        return None if local is None or local.is_symbol else local

    def hold(self, node: Node, value: Expr) -> None:
        """Declare a variable whose value is certain unless `assign` is called for it, even further down."""
        if value and not isinstance(self.rows[value], e.Inferred):
            self.rows.append(e.Held(value))  # Shared with no other variable, since it may yet change.
            value = Expr(len(self.rows) - 1)
            self.put(self.locals, self.note_local(node), Local(value, held=(value,)))
        else:
            self.bind_node(node, value)

    def assign(self, node: Node, value: Expr) -> None:
        """Assign to a variable, which this declares if it is new.

        Through a loop, a closure or an exception, any read may see any of its values. So once it has two, no read of
        it is certain, above or below. That holds whether or not the walker joins every kind of branch.
        """
        earlier = self.locals.get(self.text(node))
        if earlier is None:
            self.hold(node, value)
            return
        self.doubt(earlier)
        if self._is_annotated(earlier.value):
            value = self.either(value, earlier.value)
        self.bind_node(node, self.inferred(value))

    def doubt(self, local: Local) -> None:
        """Say that a variable may have been given another value, as when a reference to it is passed."""
        for place in local.held:
            if isinstance(row := self.rows[place], e.Held):
                self.rows[place] = e.Inferred(row.operand)

    def _is_annotated(self, value: Expr) -> bool:
        row = self.rows[value]
        return isinstance(row, e.InstanceOf) and not isinstance(self.rows[row.operand], e.Applied)

    def plain(self, value: Expr) -> Expr:
        """What a variable was given, for a walker that looks at its form."""
        while isinstance(row := self.rows[value], e.Held | e.Inferred):
            value = row.operand
        return value

    def narrow(self, node: Node | None, value: Expr) -> None:
        """After a type test, a local may be of that type too."""
        if node is not None and (earlier := self.variable_named(name := self.text(node))):
            self.put(self.locals, name, Local(self.either(value, earlier.value), held=earlier.held))

    def join(self, branches: Iterable[Scope]) -> None:
        """After alternatives, a local holds what any of them left in it, or what it held before."""
        outcomes: dict[bytes, list[Local]] = {}
        for branch in branches:
            for name, local in branch.items():
                outcomes.setdefault(name, []).append(local)
        for name, options in outcomes.items():
            if len(options) > 1:  # A closure made in one branch may outlive it, and see another's value.
                for each in options:
                    self.doubt(each)
            if name in self.locals:
                options.append(self.locals[name])
            held = tuple(dict.fromkeys(place for each in options for place in each.held))
            is_symbol = any(each.is_symbol for each in options)
            self.put(self.locals, name, Local(self.any_of([each.value for each in options]), is_symbol, held))

    def any_of(self, values: Sequence[Expr]) -> Expr:
        distinct = list(dict.fromkeys(values))
        return self.either(*distinct) if len(distinct) <= _MOST_ALTERNATIVES else UNKNOWN

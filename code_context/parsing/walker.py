"""What all languages share beyond lexical scope: declarations, functions, types, calls and dotted names."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from msgspec import Struct
from tree_sitter import Language, Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration, Flags
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.facts.kinds import Kind
from code_context.facts.uses import Use
from code_context.parsing.locals import Local
from code_context.parsing.outline import Outline
from code_context.parsing.visitor import Visitor, child_of_type, first_part, parts

__all__ = ["FunctionFrame", "Walker", "child_of_type", "first_part", "parts"]

_INFORMING_ARGUMENTS = 4
_PART_OF_PATH = re.compile(rb"[\w\x80-\xff]+")
_NAME_TYPES = ("identifier", "identifier_pattern", "name", "constant")


@dataclass(slots=True)
class FunctionFrame:
    """The function being walked."""

    declaration: Declaration
    expected: Expr = UNKNOWN  # The function type that its context expects, which types a closure's parameters.
    parameters: list[Expr] = field(default_factory=list)
    returned: list[Expr] = field(default_factory=list)


class Surroundings(Struct, frozen=True):
    """What `enter` saves and `leave` restores."""

    mark: int
    owner: int
    scope: int
    this: Expr
    frame: FunctionFrame | None


class Walker(Visitor):
    PUBLISHES: ClassVar[bool] = False  # Whether other files reach top-level declarations by dotted name.

    def __init__(self, path: str, grammar: Language, source: bytes, outline: Outline) -> None:
        super().__init__(path, grammar, source, outline)
        self.frame: FunctionFrame | None = None
        self.assigned: set[Declaration] = set()
        self.telling_calls: frozenset[bytes] = frozenset()  # See `Addition`.

    def walk(self, root: Node) -> None:
        self.visit(root)
        if self.IS_DYNAMIC:
            self._doubt_untyped_variables()
        if self.PUBLISHES:
            self.publish_all()

    def _doubt_untyped_variables(self) -> None:
        """Any file can assign to a field or a global, or add to a collection that a constant holds."""
        for each in self.declarations:
            if each.kind in ("variable", "field", "key", "constant") and "typed" not in each.flags:
                each.value = self.derived(e.Held, each.value) if each.kind == "constant" else self.inferred(each.value)

    def salvage(self, root: Node) -> None:
        """In broken syntax, a name that stands alone or was passed over may still mean any of its namesakes."""
        waiting = [(root, False)] if root.has_error else []
        seen = {(use.line, name) for name, uses in self.uses.items() for use in uses} if waiting else set()
        while waiting:
            node, is_broken = waiting.pop()
            is_broken = is_broken or node.is_error
            for each in node.named_children:
                if each.child_count:
                    if is_broken or each.has_error:
                        waiting.append((each, is_broken))
                elif is_broken and each.type.endswith(_NAME_TYPES) and self.symbol(each) is None:
                    name = self.text(each)
                    if node.is_error or (each.start_point[0] + 1, name) not in seen:
                        self.use(each, name, self.expression(e.Loose(self.member_of(UNKNOWN, name, Space.ANY))))

    # Declarations

    def symbol(self, name: Node | None) -> int | None:
        return None if name is None else self.symbol_at.get(name.start_byte)

    def declare(self, name: Node | None, kind: Kind) -> int:
        """The position of the symbol named here, or of a new declaration if it is not one."""
        position = self.symbol(name)
        if position is None:
            return self.add(Declaration(self.string(name) if name else "", kind, self.scope, ("local",)))
        if not self.definitions[position].is_local:
            self.declarations[position].parent = self.scope
        return position

    def adopt(self, name: Node | None, kind: Kind, holder: int) -> int:
        """Declare a member of `holder`."""
        position = self.declare(name, kind)
        declaration = self.declarations[position]
        declaration.parent = holder
        declaration.unflag("local")
        return position

    def variable(self, name: Node | None, value: Expr, flags: Flags = ()) -> None:
        """Give a value to a symbol, or else to a new local."""
        if self.symbol(name) is None:
            self.bind_node(name, value)
            return
        declaration = self.declarations[self.declare(name, "variable")]
        declaration.value = value
        declaration.flag(*flags)

    def widen(self, declaration: Declaration, value: Expr, is_typed: bool = False) -> None:
        """Add to what a field or a global variable may hold. An annotation outranks all assignments."""
        if "typed" in declaration.flags:
            return
        if is_typed:
            declaration.flag("typed")
        elif declaration in self.assigned:
            value = self.either(declaration.value, value)
        declaration.value = value
        self.assigned.add(declaration)

    def inside(self, name: Node | None, visit: Callable[[], Expr]) -> Expr:
        """Visit with the symbol named at `name`, if there is one, as the owner of the uses."""
        outer, position = self.owner, self.symbol(name)
        self.owner = outer if position is None else position
        value = visit()
        self.owner = outer
        return value

    def import_as(self, name: bytes, expression: Expr, flags: Flags = ()) -> None:
        if self.frame:
            self.bind_symbol(name, expression)
        else:
            self.add(Declaration(name.decode(errors="replace"), "import", self.scope, flags, expression))

    def import_all(self, expression: Expr, flags: Flags = ()) -> int:
        scope = self.scope
        while scope != FILE and self.declarations[scope].kind != "namespace":  # One in a function is taken wider.
            scope = self.declarations[scope].parent
        return self.add(Declaration("*", "import", scope, flags, expression))

    def attach(self, position: int, owner: Expr, type_name: str) -> None:
        self.declarations[position].owner = owner
        self.register("attached", type_name, position)

    @property
    def this_type(self) -> int | None:
        """The position of the type whose instance `this` is, if that is declared here."""
        row = self.rows[self.this]
        return row.position if isinstance(row, e.SelfOf) else None

    def head_name(self, expression: Expr) -> str:
        """The last name in a type's spelling, without its arguments."""
        match self.rows[expression]:
            case e.Applied(operand) | e.InstanceOf(operand):
                return self.head_name(operand)
            case e.Declared(position) if position != FILE:
                return self.declarations[position].name
            case e.Name(name=name) | e.Member(name=name) | e.Builtin(name=name):
                return name
        return ""

    def type_parameter_in(self, expression: Expr) -> Declaration | None:
        row = self.rows[expression]
        if not isinstance(row, e.Declared) or row.position == FILE:
            return None
        declaration = self.declarations[row.position]
        return declaration if declaration.kind == "type_parameter" else None

    def type_parameter(self, holder: int, name: Node | None) -> Declaration:
        position = self.declare(name, "type_parameter")
        self.declarations[holder].type_parameters += (position,)
        if name is not None:
            self.put(self.local_types, self.note_local(name), Local(self.declared(position)))
        return self.declarations[position]

    def bound(self, name: Node, bounds: Sequence[Expr]) -> None:
        """Add bounds to the type parameter called `name`, if there is one."""
        if parameter := self.type_parameter_in(self.lookup(self.text(name), Space.TYPE)):
            parameter.bases += tuple(bounds)

    def base(self, holder: int, node: Node | None) -> None:
        """Add the type that `node` spells to the bases of `holder`."""
        if node is not None and (base := self.type(node)):
            self.declarations[holder].bases += (base,)
            uses = self.uses.get(self.head_name(base).encode(), ())
            row = node.start_point[0] + 1
            if use := min((each for each in uses[-8:] if each.line >= row), key=lambda use: use.column, default=None):
                use.kind = "inherit"

    def enter(self, position: int) -> Surroundings:
        """Start on a declaration's insides. Give the result to `leave`."""
        saved = Surroundings(len(self.undo), self.owner, self.scope, self.this, self.frame)
        if position < len(self.definitions):
            self.owner = position
        return saved

    def leave(self, saved: Surroundings) -> None:
        self.owner, self.scope, self.this, self.frame = saved.owner, saved.scope, saved.this, saved.frame
        self.unbind(saved.mark)

    def members(self, position: int, body: Node | None) -> None:
        """Visit the body of the type at `position`, between `enter` and `leave`."""
        self.scope, self.this, self.frame = position, self.expression(e.SelfOf(position)), None
        if body is not None:
            self.children(body)

    def open_namespace(self, name: str) -> int:
        return self.add(Declaration(name, "namespace", self.scope))

    # Functions

    def begin_function(self, node: Node, position: int) -> FunctionFrame:
        """Call between `enter` and `leave`, then `parameter` for each, then `end_function`."""
        self.frame = FunctionFrame(self.declarations[position], self.take_expected())
        self.hoist(node)
        return self.frame

    def parameter(self, value: Expr, optional: bool = False, variadic: bool = False) -> Expr:
        """Add a parameter to the function being walked, and return the value that it has inside."""
        frame = self.frame
        if frame is None:
            return value
        position = len(frame.parameters)
        frame.parameters.append(value)
        if variadic:
            frame.declaration.flag("variadic")
            return self.container("array", value)
        if not optional:
            frame.declaration.required = position + 1
        return value or (frame.expected and self.expression(e.ParameterOf(frame.expected, position)))

    def label(self, name: Node | None) -> None:
        """Say that a call can pass the function being walked a parameter by this name."""
        if self.frame and name is not None:
            self.frame.declaration.labels += (self.string(name),)

    def returns(self, value: Expr) -> Expr:
        if self.frame:
            self.frame.returned.append(value)
        return UNKNOWN

    def end_function(self, frame: FunctionFrame) -> None:
        frame.declaration.parameters = tuple(frame.parameters)
        if not frame.declaration.value and frame.returned:
            # An override or a decorator may return something else.
            result = self.any_of(frame.returned)
            frame.declaration.value = self.inferred(result) if self.IS_DYNAMIC else result

    def function_type(self, parameters: Sequence[Expr], result: Expr) -> Expr:
        signature = Declaration("", "function", self.scope, ("local",), result, tuple(parameters), len(parameters))
        return self.declared(self.add(signature))

    def call(
        self,
        callee: Expr,
        arguments: Sequence[Node],
        operation: type[e.CallOf | e.New] = e.CallOf,
        expected: Expr = UNKNOWN,
    ) -> Expr:
        """Call what was just visited."""
        use = self.use_of(callee)
        values: list[Expr] = []
        for position, argument in enumerate(arguments):
            if argument.type in self.CONTEXTUAL:
                self.expected = self.expected_by(callee, position, expected, values[:_INFORMING_ARGUMENTS])
            values.append(self.visit(argument))
        result = callee and self.expression(operation(callee, tuple(values)))
        if use is not None:
            use.kind, use.expression = "call", result
        self.last_use = use
        return result

    def expected_by(self, callee: Expr, position: int, result: Expr = UNKNOWN, earlier: Sequence[Expr] = ()) -> Expr:
        """What a call expects at a position, given what it must return and the arguments before."""
        known = tuple(earlier) if any(earlier) else ()
        return callee and self.expression(e.ArgumentOf(callee, position, result, known))

    def apply(self, generic: Expr, arguments: Iterable[Node]) -> Expr:
        """Give type arguments to what was just visited."""
        use = self.use_of(generic)
        given = [self.type(argument) for argument in arguments]
        return self.extend_use(use, self.applied(generic, given) if given else generic)

    def extend_use(self, use: Use | None, result: Expr) -> Expr:
        """Make a use stand for a larger expression, such as its name with type arguments, which may be called next."""
        if use is not None:
            use.expression = result
        self.last_use = use
        return result

    def subscript(self, node: Node, receiver_field: str, index_field: str) -> Expr:
        receiver = self.field(node, receiver_field)
        self.field(node, index_field)
        return self.derived(e.Applied, receiver)

    def operator(self, node: Node) -> Expr:
        """A binary operator's result, as far as the choice between overloads needs it."""
        left, right = self.field(node, "left"), self.field(node, "right")
        sign = node.child_by_field_name("operator")
        spelling = sign.type if sign else ""
        if spelling in ("==", "!=", "<", ">", "<=", ">=", "&&", "||"):
            return self.literal("bool")
        if spelling in ("??", "?:"):
            return self.either(left, right)
        return left if spelling in ("<<", ">>", ">>>") else self.expression(e.Arithmetic(left, right))

    def conditional(self, node: Node) -> Expr:
        self.field(node, "condition")
        return self.either(self.field(node, "consequence"), self.field(node, "alternative"))

    def assignment(self, node: Node) -> Expr:
        """An assignment in a statically typed language, where it changes no type."""
        target = self.mark(self.field(node, "left"), "write")
        self.expecting(node.child_by_field_name("right"), target)
        return target

    # Dotted names

    def publish_all(self) -> None:
        if self.namespace:
            self.note_namespace(self.namespace)
        for position, declaration in enumerate(self.declarations):
            if self.is_published(declaration):
                path = self.path_of(position)
                if declaration.kind == "namespace":
                    self.note_namespace(path)
                else:
                    self.register("published", path, position)

    def is_published(self, declaration: Declaration) -> bool:
        if "local" in declaration.flags or declaration.kind in ("import", "test") or declaration.owner:
            return False
        return declaration.parent == FILE or self.declarations[declaration.parent].kind == "namespace"

    def path_of(self, position: int) -> str:
        if position == FILE:
            return self.namespace
        declaration = self.declarations[position]
        if not declaration.path:
            owner = self.definitions[position].owner if position < len(self.definitions) else ""
            declaration.path = ".".join(filter(None, (self.path_of(declaration.parent), owner, declaration.name)))
        return declaration.path

    def use_namespace(self, node: Node, length: int | None = None) -> None:
        """Record each part of a namespace's name, so that none is taken for a namesake. It may be a prefix."""
        path = ""
        for part in _PART_OF_PATH.finditer(self.text(node)[:length]):
            path = f"{path}.{self.spelling(part[0])}" if path else self.spelling(part[0])
            self.use_inside(node, part.start(), part[0], self.expression(e.Namespace(path)))

    def note_namespace(self, path: str) -> None:
        self.register("filled", path)
        while path:
            self.register("opened", path)
            path = path.rpartition(".")[0]

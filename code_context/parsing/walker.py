"""What all languages share beyond lexical scope: declarations, functions, types, calls and dotted names."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from tree_sitter import Language, Node

from code_context.facts import facts as f
from code_context.facts.facts import Declaration
from code_context.parsing.outline import Outline
from code_context.parsing.visitor import TYPE_PREFIX, Visitor, child_of_type, first_part, parts

__all__ = ["Frame", "Walker", "child_of_type", "first_part", "parts"]

_INFORMING_ARGUMENTS = 4
_NAME_TYPES = ("identifier", "identifier_pattern", "name", "constant")


@dataclass(slots=True)
class Frame:
    """The function being walked."""

    declaration: Declaration
    expected: int = f.UNKNOWN  # The function type that its context expects, which types a closure's parameters.
    parameters: list[int] = field(default_factory=list)
    returned: list[int] = field(default_factory=list)


class Walker(Visitor):
    PUBLISHES: ClassVar[bool] = False  # Whether other files reach top-level declarations by dotted name.

    def __init__(self, path: str, grammar: Language, source: bytes, outline: Outline) -> None:
        super().__init__(path, grammar, source, outline)
        self.frame: Frame | None = None
        self.assigned: set[Declaration] = set()

    def walk(self, root: Node) -> None:
        self.visit(root)
        if self.PUBLISHES:
            self.publish_all()

    def salvage(self, root: Node) -> None:
        """In broken syntax, a name that stands alone or was passed over may still mean any of its namesakes."""
        waiting = [(root, False)] if root.has_error else []
        seen = {(use.line, name) for name, uses in self.uses.items() for use in uses} if waiting else set()
        while waiting:
            node, is_broken = waiting.pop()
            is_broken = is_broken or node.is_error
            for each in node.named_children:
                if each.child_count:
                    waiting += [(each, is_broken)] * (is_broken or each.has_error)
                elif is_broken and each.type.endswith(_NAME_TYPES) and self.symbol(each) is None:
                    name = self.text(each)
                    if node.is_error or (each.start_point[0] + 1, name) not in seen:
                        self.use(each, name, self.expression(f.LOOSE, self.member_of(f.UNKNOWN, name, f.ANY)))

    # Declarations

    def symbol(self, name: Node | None) -> int | None:
        return None if name is None else self.symbol_at.get(name.start_byte)

    def declare(self, name: Node | None, kind: str) -> int:
        """The position of the symbol named here, or of a new declaration if it is not one."""
        position = self.symbol(name)
        if position is None:
            return self.add(Declaration(self.string(name) if name else "", kind, self.scope, f.LOCAL))
        if not self.definitions[position].is_local:
            self.declarations[position].parent = self.scope
        return position

    def adopt(self, name: Node | None, kind: str, holder: int) -> int:
        """Declare a member of `holder`."""
        position = self.declare(name, kind)
        declaration = self.declarations[position]
        declaration.parent = holder
        declaration.flags &= ~f.LOCAL
        return position

    def variable(self, name: Node | None, value: int, flags: int = 0) -> None:
        """Give a value to a symbol, or else to a new local."""
        if self.symbol(name) is None:
            self.bind_node(name, value)
            return
        declaration = self.declarations[self.declare(name, "variable")]
        declaration.value = value
        declaration.flags |= flags

    def widen(self, declaration: Declaration, value: int, is_typed: bool = False) -> None:
        """Add to what a field or a global variable may hold. An annotation outranks all assignments."""
        if declaration.flags & f.TYPED:
            return
        if is_typed:
            declaration.flags |= f.TYPED
        elif declaration in self.assigned:
            value = self.either(declaration.value, value)
        declaration.value = value
        self.assigned.add(declaration)

    def inside(self, name: Node | None, visit: Callable[[], int]) -> int:
        """Visit with the symbol named at `name`, if there is one, as the owner of the uses."""
        outer, position = self.owner, self.symbol(name)
        self.owner = outer if position is None else position
        value = visit()
        self.owner = outer
        return value

    def import_as(self, name: bytes, expression: int, flags: int = 0) -> None:
        if self.frame:
            self.bind_recorded(name, expression)
        else:
            self.add(Declaration(name.decode(errors="replace"), "import", self.scope, flags, expression))

    def import_all(self, expression: int, flags: int = 0) -> int:
        scope = self.scope
        while scope != f.FILE and self.declarations[scope].kind != "namespace":  # One in a function is taken wider.
            scope = self.declarations[scope].parent
        return self.add(Declaration("*", "import", scope, flags, expression))

    def attach(self, position: int, owner: int, type_name: str) -> None:
        self.declarations[position].owner = owner
        self.listed[f.ATTACHED + type_name].append(position)

    def head_name(self, expression: int) -> str:
        """The last name in a type's spelling, without its arguments."""
        operation, a, b = self.rows[expression]
        if operation in (f.APPLY, f.INSTANCE):
            return self.head_name(a)
        if operation == f.DECLARED:
            return self.declarations[a].name if a != f.FILE else ""
        if f.NAME <= operation < f.DECLARED or operation == f.BUILTIN:
            return self.spelling(b if f.MEMBER <= operation < f.DECLARED else a)
        return ""

    def type_parameter(self, holder: int, name: Node | None) -> Declaration:
        position = self.declare(name, "type_parameter")
        self.declarations[holder].type_parameters += (position,)
        if name is not None:
            self.bind(TYPE_PREFIX + self.text(name), self.expression(f.DECLARED, position))
        return self.declarations[position]

    def bound(self, name: Node, bounds: Sequence[int]) -> None:
        """Add bounds to the type parameter called `name`, if there is one."""
        operation, position, _ = self.rows[self.lookup(self.text(name), f.TYPE)]
        if operation == f.DECLARED and self.declarations[position].kind == "type_parameter":
            self.declarations[position].bases += tuple(bounds)

    def base(self, holder: int, node: Node | None) -> None:
        """Add the type that `node` spells to the bases of `holder`."""
        if node is not None and (base := self.type(node)):
            self.declarations[holder].bases += (base,)
            uses = self.uses.get(self.head_name(base).encode(), ())
            row = node.start_point[0] + 1
            if use := min((each for each in uses[-8:] if each.line >= row), key=lambda use: use.column, default=None):
                use.kind = f.INHERITS

    def enter(self, position: int) -> tuple[int, int, int, int, Frame | None]:
        """Start on a declaration's insides. Give the result to `leave`."""
        saved = (len(self.undo), self.owner, self.scope, self.this, self.frame)
        if position < len(self.definitions):
            self.owner = position
        return saved

    def leave(self, saved: tuple[int, int, int, int, Frame | None]) -> None:
        mark, self.owner, self.scope, self.this, self.frame = saved
        self.unbind(mark)

    def members(self, position: int, body: Node | None) -> None:
        """Visit the body of the type at `position`, between `enter` and `leave`."""
        self.scope, self.this, self.frame = position, self.expression(f.SELF, position), None
        if body is not None:
            self.children(body)

    def open_namespace(self, name: str) -> int:
        return self.add(Declaration(name, "namespace", self.scope))

    # Functions

    def begin_function(self, node: Node, position: int) -> Frame:
        """Call between `enter` and `leave`, then `parameter` for each, then `end_function`."""
        self.frame = Frame(self.declarations[position], self.take_expected())
        self.hoist(node)
        return self.frame

    def parameter(self, value: int, optional: bool = False, variadic: bool = False) -> int:
        """Add a parameter to the function being walked, and return the value that it has inside."""
        frame = self.frame
        if frame is None:
            return value
        position = len(frame.parameters)
        frame.parameters.append(value)
        if variadic:
            frame.declaration.flags |= f.VARIADIC
            return self.container("array", value)
        if not optional:
            frame.declaration.required = position + 1
        return value or self.derived(f.PARAMETER, frame.expected, position)

    def returns(self, value: int) -> int:
        if self.frame:
            self.frame.returned.append(value)
        return f.UNKNOWN

    def end_function(self, frame: Frame) -> None:
        frame.declaration.parameters = tuple(frame.parameters)
        if not frame.declaration.value and frame.returned:
            frame.declaration.value = self.any_of(frame.returned)

    def function_type(self, parameters: Sequence[int], result: int) -> int:
        signature = Declaration("", "function", self.scope, f.LOCAL, result, tuple(parameters), len(parameters))
        return self.expression(f.DECLARED, self.add(signature))

    def call(self, callee: int, arguments: Sequence[Node], operation: int = f.CALL, expected: int = f.UNKNOWN) -> int:
        """Call what was just visited."""
        use = self.use_of(callee)
        values: list[int] = []
        for position, argument in enumerate(arguments):
            if argument.type in self.CONTEXTUAL:
                known = [expected, *values[:_INFORMING_ARGUMENTS]]
                informed = self.derived(f.GIVEN, callee, self.sequence(known)) if any(known) else callee
                self.expected = self.derived(f.ARGUMENT, informed, position)
            values.append(self.visit(argument))
        result = self.derived(operation, callee, self.sequence(values))
        if use is not None:
            use.kind, use.expression = f.CALLS, result
        self.last_use = use
        return result

    def apply(self, generic: int, arguments: Iterable[Node]) -> int:
        """Give type arguments to what was just visited."""
        use = self.use_of(generic)
        given = self.sequence([self.type(argument) for argument in arguments])
        result = self.derived(f.APPLY, generic, given) if given else generic
        if use is not None:
            use.expression = result
        self.last_use = use
        return result

    def subscript(self, node: Node, receiver_field: str, index_field: str) -> int:
        receiver = self.field(node, receiver_field)
        self.field(node, index_field)
        return self.derived(f.APPLY, receiver)

    def operator(self, node: Node) -> int:
        """A binary operator's result, as far as the choice between overloads needs it."""
        left, right = self.field(node, "left"), self.field(node, "right")
        sign = node.child_by_field_name("operator")
        spelling = sign.type if sign else ""
        if spelling in ("==", "!=", "<", ">", "<=", ">=", "&&", "||"):
            return self.named(f.LITERAL, "bool")
        if spelling in ("??", "?:"):
            return self.either(left, right)
        return left if spelling in ("<<", ">>", ">>>") else self.expression(f.ARITHMETIC, left, right)

    def conditional(self, node: Node) -> int:
        self.field(node, "condition")
        return self.either(self.field(node, "consequence"), self.field(node, "alternative"))

    def assignment(self, node: Node) -> int:
        """An assignment in a statically typed language, where it changes no type."""
        target = self.mark(self.field(node, "left"), f.WRITES)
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
                    self.listed[f.PUBLISHED + path].append(position)

    def is_published(self, declaration: Declaration) -> bool:
        if declaration.flags & f.LOCAL or declaration.kind in ("import", "test") or declaration.owner:
            return False
        return declaration.parent == f.FILE or self.declarations[declaration.parent].kind == "namespace"

    def path_of(self, position: int) -> str:
        if position == f.FILE:
            return self.namespace
        declaration = self.declarations[position]
        if not declaration.path:
            owner = self.definitions[position].owner if position < len(self.definitions) else ""
            declaration.path = ".".join(filter(None, (self.path_of(declaration.parent), owner, declaration.name)))
        return declaration.path

    def note_namespace(self, path: str) -> None:
        while path:
            self.listed.setdefault(f.OPENED + path, [])
            path = path.rpartition(".")[0]

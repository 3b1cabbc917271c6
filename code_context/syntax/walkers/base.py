"""What all languages share: dispatch by node type, lexical scope, functions, types and calls.

A subclass handles a node type with a method `on_<type>`, which returns the node's expression, or by listing the
type in one of the tables below. Any other node has its children visited.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar

from tree_sitter import Language, Node

from code_context.syntax import facts as f
from code_context.syntax.facts import Declaration, Use
from code_context.syntax.kinds import TYPE_KINDS
from code_context.syntax.macros import ErasedMacro
from code_context.syntax.outline import Outline
from code_context.syntax.walkers.recorder import Recorder

Handler = Callable[[Any, Node], int]

# Types have a scope of their own, kept in the same table as the locals under this prefix.
_TYPE = b"type "
_INFERRED_ALTERNATIVES = 6
_INFORMING_ARGUMENTS = 4


@dataclass(slots=True)
class Frame:
    """The function being walked."""

    declaration: Declaration
    expected: int = f.UNKNOWN  # The function type that its context expects, which types a closure's parameters.
    parameters: list[int] = field(default_factory=list)
    returned: list[int] = field(default_factory=list)


class Walker(Recorder):
    LITERALS: ClassVar[dict[str, str]] = {}  # Node type to built-in type.
    IGNORED: ClassVar[tuple[str, ...]] = ()
    WRAPPERS: ClassVar[tuple[str, ...]] = ()  # These have the value of their last child.
    BLOCKS: ClassVar[tuple[str, ...]] = ()  # So do these, and they end the scope of what they declare.
    NAMES: ClassVar[tuple[str, ...]] = ("identifier",)
    TYPE_NAMES: ClassVar[tuple[str, ...]] = ("type_identifier",)
    BUILTIN_TYPES: ClassVar[tuple[str, ...]] = ()
    CONTEXTUAL: ClassVar[frozenset[str]] = frozenset()  # Closures and literals that take their type from context.
    PUBLISHES: ClassVar[bool] = False  # Whether other files reach top-level declarations by dotted name.

    def __init__(self, path: str, grammar: Language, source: bytes, outline: Outline) -> None:
        super().__init__(source, outline)
        self.path = path
        self.grammar = grammar
        self.handlers = _handlers(type(self), grammar)  # type: ignore[arg-type]
        # A name's expression; its complement for a definition or an import, whose uses are worth recording.
        self.locals: dict[bytes, int] = {}
        self.undo: list[tuple[bytes, int | None]] = []
        self.scope = f.FILE  # Where the search for a name that is not local starts.
        self.this = f.UNKNOWN
        self.frame: Frame | None = None
        self.expected = f.UNKNOWN
        self.postponed: list[Callable[[], object]] | None = None
        self.assigned: set[Declaration] = set()
        self.local_symbols: dict[int, list[int]] = {}
        for each in self.definitions:
            if each.is_local:
                self.local_symbols.setdefault(each.scope_id, []).append(each.position)

    def walk(self, root: Node) -> None:
        self.visit(root)
        if self.PUBLISHES:
            self.publish_all()

    def use_erased(self, macro: ErasedMacro) -> None:
        """Record the use of a macro that was blanked out before parsing."""
        self.uses[macro.name].append(Use(macro.line, macro.column, f.CALLS, self.erased_macro(macro.name), f.FILE))

    def erased_macro(self, name: bytes) -> int:
        return self.lookup(name, f.ANY)

    # Visiting

    def visit(self, node: Node | None) -> int:
        return f.UNKNOWN if node is None else self.handlers.get(node.kind_id, Walker.children)(self, node)

    def field(self, node: Node, name: str) -> int:
        return self.visit(node.child_by_field_name(name))

    def children(self, node: Node) -> int:
        handler = self.handlers.get
        for child in node.named_children:
            handler(child.kind_id, Walker.children)(self, child)
        return f.UNKNOWN

    def values(self, node: Node | None) -> list[int]:
        return [self.visit(child) for child in parts(node)]

    def last_value(self, node: Node) -> int:
        value = f.UNKNOWN
        for child in node.named_children:
            if not child.is_extra or child.is_error:
                value = self.visit(child)
        return value

    def block(self, node: Node) -> int:
        mark = len(self.undo)
        self.hoist(node)
        value = self.last_value(node)
        self.unbind(mark)
        return value

    def ignore(self, _node: Node) -> int:
        return f.UNKNOWN

    def builtin_type(self, node: Node) -> int:
        return self.expression(f.BUILTIN, self.name_id(self.text(node)))

    def type(self, node: Node | None) -> int:
        return self.visit(node)

    def typed(self, node: Node | None) -> int:
        """A value of the type that `node` spells."""
        return self.derived(f.INSTANCE, self.type(node))

    def expecting(self, node: Node | None, expected: int) -> int:
        if node is not None and node.type in self.CONTEXTUAL:
            self.expected = expected
        return self.visit(node)

    def take_expected(self) -> int:
        expected, self.expected = self.expected, f.UNKNOWN
        return expected

    # Names

    def name(self, node: Node, space: int = f.VALUE) -> int:
        name = self.source[node.start_byte : node.end_byte]
        local = self.locals.get(name)
        if local is None:
            return self.use(node, name, self.expression(f.NAME + space, self.name_id(name), self.scope))
        if local < 0:
            return self.use(node, name, ~local)
        self.last_use = None
        return local

    def type_name(self, node: Node, space: int = f.TYPE) -> int:
        name = self.text(node)
        expression = self.lookup(name, space)
        if self.locals.get(_TYPE + name, -1) >= 0:
            return expression
        return self.use(node, name, expression, f.TYPES)

    def lookup(self, name: bytes, space: int = f.VALUE) -> int:
        """What `name` means here, without recording a use."""
        local = self.locals.get(_TYPE + name if space in (f.TYPE, f.TAG) else name)
        if local is None:
            return self.expression(f.NAME + space, self.name_id(name), self.scope)
        return ~local if local < 0 else local

    def member(self, receiver: int, node: Node | None, space: int = f.VALUE, kind: int = f.READ) -> int:
        if node is None:
            return f.UNKNOWN
        name = self.source[node.start_byte : node.end_byte]
        expression = self.expression(f.MEMBER + space, receiver, self.name_id(name))
        return self.use(node, name, expression, f.TYPES if space == f.TYPE and not kind else kind)

    def bind(self, name: bytes, value: int) -> None:
        self.undo.append((name, self.locals.get(name)))
        self.locals[name] = value

    def bind_node(self, node: Node | None, value: int) -> None:
        if node is not None:
            self.bind(self.text(node), value)

    def bind_recorded(self, name: bytes, expression: int, is_type: bool = True) -> None:
        self.bind(name, ~expression)
        if is_type:
            self.bind(_TYPE + name, ~expression)

    def unbind(self, mark: int) -> None:
        while len(self.undo) > mark:
            name, earlier = self.undo.pop()
            if earlier is None:
                self.locals.pop(name, None)
            else:
                self.locals[name] = earlier

    def hoist(self, node: Node) -> None:
        """Bring into scope the symbols that a function or a closure defines, so that they can be used early."""
        for position in self.local_symbols.get(node.id, ()):
            each = self.definitions[position]
            if not each.owner:
                expression = self.expression(f.DECLARED, position)
                self.bind_recorded(each.name.encode(), expression, each.kind in TYPE_KINDS)

    def postpone(self, visit: Callable[[], object]) -> None:
        """A closure runs later, so it sees what its block declares after it. Visit it when that block ends."""
        if self.postponed is None:
            visit()
            return
        state = self.owner, self.scope, self.this

        def resume() -> None:
            outer = self.owner, self.scope, self.this
            self.owner, self.scope, self.this = state
            visit()
            self.owner, self.scope, self.this = outer

        self.postponed.append(resume)

    @contextmanager
    def closures_last(self) -> Iterator[None]:
        outer, self.postponed = self.postponed, []
        yield
        waiting, self.postponed = self.postponed, None
        for visit in waiting or ():
            visit()
        self.postponed = outer

    def reassign(self, name: bytes, value: int) -> None:
        """Follow an assignment in a dynamic language. An annotation outranks it."""
        earlier = self.locals.get(name, 0)
        if earlier >= 0 and self.rows[earlier][0] == f.INSTANCE and self.rows[self.rows[earlier][1]][0] != f.APPLY:
            value = self.either(value, earlier) if value else earlier
        self.bind(name, value)

    def narrow(self, node: Node | None, value: int) -> None:
        """After a type test, a local may be of that type too."""
        if node is not None and (earlier := self.locals.get(self.text(node), -1)) >= 0:
            self.bind(self.text(node), self.either(value, earlier))

    def branches(self, nodes: Iterable[Node | None]) -> int:
        """Visit alternatives. Afterwards a local holds what any of them assigned, or what it held before."""
        assigned: dict[bytes, list[int]] = {}
        for node in nodes:
            mark = len(self.undo)
            self.visit(node)
            for name, _ in self.undo[mark:]:
                assigned.setdefault(name, []).append(self.locals[name])
            self.unbind(mark)
        for name, values in assigned.items():
            if name in self.locals:
                values.append(self.locals[name])
            self.bind(name, min(values) if min(values) < 0 else self.any_of(values))
        return f.UNKNOWN

    def any_of(self, values: Sequence[int]) -> int:
        distinct = list(dict.fromkeys(values))
        return self.either(*distinct) if len(distinct) <= _INFERRED_ALTERNATIVES else f.UNKNOWN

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
        return self.add(Declaration("*", "import", self.scope, flags, expression))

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
            self.bind(_TYPE + self.text(name), self.expression(f.DECLARED, position))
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


def parts(node: Node | None) -> list[Node]:
    """A node's named children, without comments."""
    return [] if node is None else [child for child in node.named_children if not child.is_extra or child.is_error]


def first_part(node: Node) -> Node | None:
    return next((child for child in node.named_children if not child.is_extra), None)


def child_of_type(node: Node | None, *types: str) -> Node | None:
    return None if node is None else next((child for child in node.children if child.type in types), None)


@cache
def _handlers(walker: type[Walker], grammar: Language) -> dict[int, Handler]:
    by_type: dict[str, Handler] = {name: _literal(builtin) for name, builtin in walker.LITERALS.items()}
    for names, handler in (
        (("comment", "line_comment", "block_comment", *walker.IGNORED), walker.ignore),
        (walker.WRAPPERS, walker.last_value),
        (walker.BLOCKS, walker.block),
        (walker.NAMES, walker.name),
        (walker.TYPE_NAMES, walker.type_name),
        (walker.BUILTIN_TYPES, walker.builtin_type),
    ):
        by_type |= dict.fromkeys(names, handler)
    by_type |= {name[3:]: getattr(walker, name) for name in dir(walker) if name.startswith("on_")}
    kinds = ((kind, grammar.node_kind_for_id(kind)) for kind in range(grammar.node_kind_count))
    return {kind: by_type[name] for kind, name in kinds if name in by_type}


def _literal(builtin: str) -> Handler:
    name = builtin.encode()
    return lambda walker, _node: int(walker.expression(f.LITERAL, walker.name_id(name)))

"""Visit a syntax tree by node type, keeping track of lexical scope.

A subclass handles a node type with a method `on_<type>`, which returns the node's expression, or by listing the
type in one of the tables below. Any other node has its children visited.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import ClassVar

from tree_sitter import Language, Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.facts.kinds import TYPE_KINDS
from code_context.facts.uses import Use, UseKind
from code_context.parsing.locals import Locals
from code_context.parsing.outline import Outline
from code_context.parsing.regions import Regions
from code_context.parsing.repairs import ErasedName, Span

Handler = Callable[["Visitor", Node], Expr]


class Visitor(Locals):
    LITERALS: ClassVar[dict[str, str]] = {}  # Node type to built-in type.
    NULLS: ClassVar[tuple[str, ...]] = ()
    IGNORED: ClassVar[tuple[str, ...]] = ()
    WRAPPERS: ClassVar[tuple[str, ...]] = ()  # These have the value of their last child.
    BLOCKS: ClassVar[tuple[str, ...]] = ()  # So do these, and they end the scope of what they declare.
    NAMES: ClassVar[tuple[str, ...]] = ("identifier",)
    TYPE_NAMES: ClassVar[tuple[str, ...]] = ("type_identifier",)
    BUILTIN_TYPES: ClassVar[tuple[str, ...]] = ()
    CONTEXTUAL: ClassVar[frozenset[str]] = frozenset()  # Closures and literals that take their type from context.

    def __init__(self, path: str, grammar: Language, source: bytes, outline: Outline) -> None:
        super().__init__(source, outline)
        self.path = path
        self.grammar = grammar
        self.regions: Regions | None = None  # Set before the walk, if the code stands inside another language.
        self.inert: list[Span] = []  # Set before the walk: the comments and strings.
        self.erased: deque[ErasedName] = deque()  # Set before the walk. Those that it leaves are used after it.
        self.handlers = _handlers(type(self), grammar)  # type: ignore[arg-type]
        self.scope = FILE  # Where the search for a name that is not local starts.
        self.this = UNKNOWN
        self.expected = UNKNOWN
        self.postponed: list[Callable[[], object]] | None = None
        self.local_symbols: dict[int, list[int]] = {}
        for each in self.definitions:
            if each.is_local:
                self.local_symbols.setdefault(each.scope_id, []).append(each.position)

    def use_erased(self, macro: ErasedName) -> None:
        """Record the use of a macro that was blanked out before parsing."""
        expression = self.member_of(UNKNOWN, macro.name) if macro.is_member else self.erased_macro(macro.name)
        self.uses[macro.name].append(Use(macro.line, macro.column, len(macro.name), "value", expression, FILE))

    def erased_macro(self, name: bytes) -> Expr:
        return self.lookup(name, Space.ANY)

    # Visiting

    def visit(self, node: Node | None) -> Expr:
        return UNKNOWN if node is None else self.handlers[node.kind_id](self, node)

    def field(self, node: Node, name: str) -> Expr:
        return self.visit(node.child_by_field_name(name))

    def children(self, node: Node) -> Expr:
        handlers = self.handlers
        for child in node.named_children:
            handlers[child.kind_id](self, child)
        return UNKNOWN

    def values(self, node: Node | None) -> list[Expr]:
        return [self.visit(child) for child in parts(node)]

    def last_value(self, node: Node) -> Expr:
        value = UNKNOWN
        for child in node.named_children:
            if not child.is_extra or child.is_error:
                value = self.visit(child)
        return value

    def block(self, node: Node) -> Expr:
        mark = len(self.undo)
        self.hoist(node)
        value = self.last_value(node)
        self.unbind(mark)
        return value

    def ignore(self, _node: Node) -> Expr:
        return UNKNOWN

    def no_value(self, _node: Node) -> Expr:
        return self.null

    def builtin_type(self, node: Node) -> Expr:
        return self.expression(e.Builtin(self.string(node)))

    def type(self, node: Node | None) -> Expr:
        return self.visit(node)

    def typed(self, node: Node | None) -> Expr:
        """A value of the type that `node` spells."""
        return self.derived(e.InstanceOf, self.type(node))

    def expecting(self, node: Node | None, expected: Expr) -> Expr:
        if node is not None and node.type in self.CONTEXTUAL:
            self.expected = expected
        return self.visit(node)

    def take_expected(self) -> Expr:
        expected, self.expected = self.expected, UNKNOWN
        return expected

    # Names

    def name(self, node: Node, space: Space = Space.VALUE) -> Expr:
        name = self.source[(start := node.start_byte) : node.end_byte]
        local = self.locals.get(name)
        if local is None:
            return self.use_spelt(node, name, self.expression(e.Name(self.spelling(name), self.scope, space)))
        if local.is_symbol:
            return self.use_spelt(node, name, local.value)
        self.local_offsets[name].append(start)
        self.last_use = None
        return local.value

    def type_name(self, node: Node, space: Space = Space.TYPE) -> Expr:
        name = self.text(node)
        expression, local = self.lookup(name, space), self.local_types.get(name)
        if local is None or local.is_symbol:
            return self.use_spelt(node, name, expression, "type")
        self.note_local(node)
        return expression

    def lookup(self, name: bytes, space: Space = Space.VALUE) -> Expr:
        """What `name` means here, without recording a use."""
        local = (self.local_types if space in (Space.TYPE, Space.TAG) else self.locals).get(name)
        return local.value if local else self.expression(e.Name(self.spelling(name), self.scope, space))

    def member(self, receiver: Expr, node: Node | None, space: Space = Space.VALUE, kind: UseKind = "value") -> Expr:
        if node is None:
            return UNKNOWN
        name = self.source[node.start_byte : node.end_byte]
        expression = self.expression(e.Member(receiver, self.spelling(name), space))
        return self.use_spelt(node, name, expression, "type" if kind == "value" and space == Space.TYPE else kind)

    def keyword(self, callee: Expr, label: Node | None, subject: Expr = UNKNOWN) -> Expr:
        """Record the label of a named argument, which is a use of the field that it sets, if it sets one."""
        if label is None:
            return UNKNOWN
        name = self.text(label)
        return self.use_spelt(label, name, self.expression(e.Keyword(callee, self.spelling(name), subject)), "write")

    def hoist(self, node: Node) -> None:
        """Bring into scope the symbols that a function or a closure defines, so that they can be used early."""
        for position in self.local_symbols.get(node.id, ()):
            each = self.definitions[position]
            if not each.owner:
                expression = self.declared(position)
                self.bind_symbol(each.name.encode(), expression, each.kind in TYPE_KINDS)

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

    def branches(self, nodes: Iterable[Node | None]) -> Expr:
        """Visit alternatives. Afterwards a local holds what any of them assigned, or what it held before."""
        self.branch_values(nodes)
        return UNKNOWN

    def branch_values(self, nodes: Iterable[Node | None]) -> list[Expr]:
        values, outcomes = [], []
        for node in nodes:
            mark = len(self.undo)
            values.append(self.visit(node))
            outcomes.append(self.bound_since(mark))
            self.unbind(mark)
        self.join(outcomes)
        return values


def parts(node: Node | None) -> list[Node]:
    """A node's named children, without comments."""
    return [] if node is None else [child for child in node.named_children if not child.is_extra or child.is_error]


def first_part(node: Node) -> Node | None:
    return next((child for child in node.named_children if not child.is_extra), None)


def child_of_type(node: Node | None, *types: str) -> Node | None:
    return None if node is None else next((child for child in node.children if child.type in types), None)


@cache
def _handlers(walker: type[Visitor], grammar: Language) -> dict[int, Handler]:
    by_type: dict[str, Handler] = {name: _literal(builtin) for name, builtin in walker.LITERALS.items()}
    for names, handler in (
        (("comment", "line_comment", "block_comment", *walker.IGNORED), walker.ignore),
        (walker.NULLS, walker.no_value),
        (walker.WRAPPERS, walker.last_value),
        (walker.BLOCKS, walker.block),
        (walker.NAMES, walker.name),
        (walker.TYPE_NAMES, walker.type_name),
        (walker.BUILTIN_TYPES, walker.builtin_type),
    ):
        by_type |= dict.fromkeys(names, handler)
    by_type |= {name[3:]: getattr(walker, name) for name in dir(walker) if name.startswith("on_")}
    kinds = ((kind, grammar.node_kind_for_id(kind)) for kind in range(grammar.node_kind_count))
    return defaultdict(lambda: Visitor.children, {kind: by_type[name] for kind, name in kinds if name in by_type})


def _literal(builtin: str) -> Handler:
    row = e.LiteralOf(builtin)
    return lambda walker, _node: walker.expression(row)

"""Visit a syntax tree by node type, keeping track of lexical scope.

A subclass handles a node type with a method `on_<type>`, which returns the node's expression, or by listing the
type in one of the tables below. Any other node has its children visited.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, ClassVar

from tree_sitter import Language, Node

from code_context.facts import facts as f
from code_context.facts.facts import Use
from code_context.facts.kinds import TYPE_KINDS
from code_context.parsing.outline import Outline
from code_context.parsing.recorder import Recorder
from code_context.parsing.repairs import ErasedName

Handler = Callable[[Any, Node], int]

# Types have a scope of their own, kept in the same table as the locals under this prefix.
TYPE_PREFIX = b"type "
_INFERRED_ALTERNATIVES = 6


class Visitor(Recorder):
    LITERALS: ClassVar[dict[str, str]] = {}  # Node type to built-in type.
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
        self.handlers = _handlers(type(self), grammar)  # type: ignore[arg-type]
        # A name's expression; its complement for a definition or an import, whose uses are worth recording.
        self.locals: dict[bytes, int] = {}
        self.undo: list[tuple[bytes, int | None]] = []
        self.scope = f.FILE  # Where the search for a name that is not local starts.
        self.this = f.UNKNOWN
        self.expected = f.UNKNOWN
        self.postponed: list[Callable[[], object]] | None = None
        self.local_symbols: dict[int, list[int]] = {}
        for each in self.definitions:
            if each.is_local:
                self.local_symbols.setdefault(each.scope_id, []).append(each.position)

    def use_erased(self, macro: ErasedName) -> None:
        """Record the use of a macro that was blanked out before parsing."""
        expression = self.member_of(f.UNKNOWN, macro.name) if macro.is_member else self.erased_macro(macro.name)
        self.uses[macro.name].append(Use(macro.line, macro.column, f.READ, expression, f.FILE))

    def erased_macro(self, name: bytes) -> int:
        return self.lookup(name, f.ANY)

    # Visiting

    def visit(self, node: Node | None) -> int:
        return f.UNKNOWN if node is None else self.handlers[node.kind_id](self, node)

    def field(self, node: Node, name: str) -> int:
        return self.visit(node.child_by_field_name(name))

    def children(self, node: Node) -> int:
        handlers = self.handlers
        for child in node.named_children:
            handlers[child.kind_id](self, child)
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
        if self.locals.get(TYPE_PREFIX + name, -1) >= 0:
            return expression
        return self.use(node, name, expression, f.TYPES)

    def lookup(self, name: bytes, space: int = f.VALUE) -> int:
        """What `name` means here, without recording a use."""
        local = self.locals.get(TYPE_PREFIX + name if space in (f.TYPE, f.TAG) else name)
        if local is None:
            return self.expression(f.NAME + space, self.name_id(name), self.scope)
        return ~local if local < 0 else local

    def member(self, receiver: int, node: Node | None, space: int = f.VALUE, kind: int = f.READ) -> int:
        if node is None:
            return f.UNKNOWN
        name = self.source[node.start_byte : node.end_byte]
        expression = self.row_ids[f.MEMBER + space, receiver, self.name_ids[name]]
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
            self.bind(TYPE_PREFIX + name, ~expression)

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
    name = builtin.encode()
    return lambda walker, _node: walker.row_ids[f.LITERAL, walker.name_ids[name], 0]

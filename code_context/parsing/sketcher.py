"""Walk a syntax tree for its calls and assignments. A language only says which of its nodes have which shape."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

from tree_sitter import Node

from code_context.facts.sketch import (
    Assignment,
    CallTerm,
    ClosureTerm,
    Extent,
    GroupTerm,
    Labelled,
    NameTerm,
    Sketch,
    Term,
    TextTerm,
)
from code_context.parsing.trees import last_row

# One child of a node: the name of its field or else its type, or its position among the named children.
Slot = str | int

# Grammars agree on how these node types end.
_STRING_CONTENT = ("_content", "_fragment", "escape_sequence")


@dataclass(frozen=True, slots=True, kw_only=True)
class Shapes:
    """Node types, with spaces between. One that is not listed stands for its only child, or for a group of several."""

    names: str
    members: str  # An owner, and then a name.
    calls: str  # A callee, or an owner and a name; then a list of arguments, a closure, or both.
    annotations: str  # As a call, or around one.
    argument_lists: str
    labelled: str  # A value, perhaps after its key.
    collections: str  # A group even with one element.
    strings: str
    symbols: str  # A string without quotes, after a colon.
    joins: str  # Two operands, which are one string if the operator is `joiner` and either is a string.
    joiner: str
    closures: str
    statements: str  # Nothing takes the values of its children.
    assignments: Mapping[str, tuple[Slot, Slot]]  # The target and the value.
    ignored: str
    suffixes: str = ""  # A member's name or a list of arguments that stands beside its operand, and nodes around one.
    has_string_content: bool = True  # If not, a string's text is what lies between its nodes.
    # Given a tree and its source, the nodes that only tests compile, where those stand beside production code.
    test_code: Callable[[Node, bytes], Iterable[Node]] | None = None


class Sketcher:
    def __init__(self, shapes: Shapes, source: bytes) -> None:
        self._shapes, self._source = shapes, source
        self._calls: list[CallTerm] = []
        self._assignments: list[Assignment] = []
        self._argument_lists = frozenset(shapes.argument_lists.split())
        self._labelled = frozenset(shapes.labelled.split())
        self._ignored = frozenset(shapes.ignored.split())
        self._suffixes = frozenset(shapes.suffixes.split())
        self._following: dict[int, list[Node]] = {}  # By an operand's id, its suffixes.
        readers: list[tuple[str, Callable[[Node], Term]]] = [
            (shapes.names, self._name),
            (shapes.members, self._member),
            (shapes.calls, self._call),
            (shapes.annotations, self._annotation),
            (shapes.collections, self._collection),
            (shapes.strings, self._string),
            (shapes.symbols, self._symbol),
            (shapes.joins, self._join),
            (shapes.closures, self._closure),
            (shapes.statements, self._statement),
            (" ".join(shapes.assignments), self._assignment),
        ]
        self._readers = {kind: reader for kinds, reader in readers for kind in kinds.split()}

    def read(self, root: Node) -> Sketch:
        self._term(root)
        self._calls.sort(key=lambda it: it.extent.start)
        self._assignments.sort(key=lambda it: it.extent.start)
        tests = self._shapes.test_code(root, self._source) if self._shapes.test_code else ()
        return Sketch(self._calls, self._assignments, [_extent(each) for each in tests])

    def _term(self, node: Node) -> Term:
        term = self._operand(node)
        for suffix in self._following.pop(node.id, ()):
            term = self._suffixed(term, suffix)
        return term

    def _suffixed(self, term: Term, suffix: Node) -> Term:
        for child in suffix.named_children:
            if child.type in self._suffixes:
                term = self._suffixed(term, child)
            elif child.type in self._argument_lists:
                term = CallTerm(_spanning(term.extent, _extent(child)), term, self._items(child))
                self._calls.append(term)
            elif child.type not in self._ignored and not child.is_extra:
                term = _dotted(suffix, [term, self._term(child)])
        return term

    def _operand(self, node: Node) -> Term:
        if reader := self._readers.get(node.type):
            return reader(node)
        last = node.child(node.child_count - 1) if node.child_count > 1 else None
        if last and last.type == "]" and last.start_byte == last.end_byte:  # A subscript that only a respelling added.
            return self._term(node.children[0])
        return _one(node, self._terms(node))

    def _terms(self, node: Node) -> list[Term]:
        return [self._term(child) for child in self._children(node)]

    def _children(self, node: Node) -> list[Node]:
        children: list[Node] = []
        for child in node.named_children:
            if child.type in self._suffixes and children:
                self._following.setdefault(children[-1].id, []).append(child)
            elif child.type not in self._ignored and (child.is_error or not child.is_extra):
                children.append(child)
        return children

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")

    def _name(self, node: Node) -> Term:
        extent = _extent(node)
        return NameTerm(extent, self._text(node), extent.start, extent.first_line, None)

    def _member(self, node: Node) -> Term:
        return _dotted(node, self._terms(node))

    def _call(self, node: Node) -> CallTerm:
        callee: list[Term] = []
        arguments: list[Labelled] = []
        has_list = False
        for child in self._children(node):
            if child.type in self._argument_lists:
                arguments += self._items(child)
                has_list = True
                continue
            term = self._term(child)
            if has_list or (callee and isinstance(term, ClosureTerm)):
                arguments.append(Labelled(term))
            else:
                callee.append(term)
        if not has_list and len(callee) == 1 and isinstance(call := callee[0], CallTerm):
            # This node only adds a block or an `@` to the call inside it.
            call.extent = _extent(node)
            call.arguments += arguments
            return call
        call = CallTerm(_extent(node), _dotted(node, callee), arguments)
        self._calls.append(call)
        return call

    def _annotation(self, node: Node) -> Term:
        call = self._call(node)
        call.is_annotation = True
        return call

    def _collection(self, node: Node) -> Term:
        return GroupTerm(_extent(node), self._items(node))

    def _items(self, node: Node) -> list[Labelled]:
        items: list[Labelled] = []
        key: Term | None = None
        operands = {each.id for each in self._children(node) if not each.is_extra}
        for child in node.children:
            if child.type == "=" and items:
                key = items.pop().value  # The grammar left a label and its value side by side.
            elif child.type in self._labelled:
                terms = self._terms(child)
                items.append(Labelled(terms[1], terms[0]) if len(terms) == 2 else Labelled(_one(child, terms)))
            elif child.id in operands:
                items.append(Labelled(self._term(child), key))
                key = None
        return items

    def _string(self, node: Node) -> Term:
        if not self._shapes.has_string_content:
            return TextTerm(_extent(node), self._pieces_between(node))
        pieces: list[str | Term] = []
        for child in self._children(node):
            pieces += [self._text(child)] if child.type.endswith(_STRING_CONTENT) else _pieces(self._term(child))
        return TextTerm(_extent(node), pieces)

    def _pieces_between(self, string: Node) -> list[str | Term]:
        pieces: list[str | Term] = []
        for before, child in pairwise(string.children):
            if (text := self._source[before.end_byte : child.start_byte]).strip():  # Blanks may part two strings.
                pieces.append(text.decode(errors="replace"))
            if child.is_named and not child.is_extra:
                pieces += [self._text(child)] if child.type.endswith(_STRING_CONTENT) else _pieces(self._term(child))
        return pieces

    def _symbol(self, node: Node) -> Term:
        return TextTerm(_extent(node), [self._text(node).removeprefix(":")])

    def _join(self, node: Node) -> Term:
        operands = self._terms(node)
        is_joined = any(child.type == self._shapes.joiner for child in node.children)
        if is_joined and any(isinstance(each, TextTerm) for each in operands):
            return TextTerm(_extent(node), [piece for each in operands for piece in _pieces(each)])
        return _one(node, operands)

    def _closure(self, node: Node) -> Term:
        self._terms(node)
        return ClosureTerm(_extent(node))

    def _statement(self, node: Node) -> Term:
        for child in self._children(node):
            if isinstance(call := self._term(child), CallTerm) and call.extent.start == child.start_byte:
                call.is_statement = True
        return GroupTerm(_extent(node), [])

    def _assignment(self, node: Node) -> Term:
        children = self._children(node)
        terms = [self._term(child) for child in children]
        target, value = (_position(node, children, slot) for slot in self._shapes.assignments[node.type])
        if target is None or value is None or target == value:
            return GroupTerm(_extent(node), [])
        first, last = children[min(target, value)], children[max(target, value)]
        self._assignments.append(Assignment(_spanning(_extent(first), _extent(last)), terms[target], terms[value]))
        return GroupTerm(_extent(node), [Labelled(terms[value])])


def _extent(node: Node) -> Extent:
    return Extent(node.start_byte, node.end_byte, node.start_point[0] + 1, last_row(node) + 1)


def _spanning(first: Extent, last: Extent) -> Extent:
    return Extent(first.start, last.end, first.first_line, last.last_line)


def _one(node: Node, terms: list[Term]) -> Term:
    return terms[0] if len(terms) == 1 else GroupTerm(_extent(node), [Labelled(term) for term in terms])


def _dotted(node: Node, terms: list[Term]) -> Term:
    """Each name as a member of what comes before it."""
    if not terms:
        return _one(node, terms)
    owner, *members = terms
    for member in members:
        if not isinstance(member, NameTerm) or member.owner:
            return _one(node, terms)
        owner = NameTerm(_spanning(owner.extent, member.extent), member.text, member.start, member.line, owner)
    return owner


def _pieces(term: Term) -> list[str | Term]:
    return term.pieces if isinstance(term, TextTerm) else [term]


def _position(node: Node, children: list[Node], slot: Slot) -> int | None:
    if isinstance(slot, int):
        return slot % len(children) if -len(children) <= slot < len(children) else None
    field = node.child_by_field_name(slot)
    return next((position for position, child in enumerate(children) if child == field or child.type == slot), None)

"""Find a file's definitions, with its language's query.

A query captures a definition as `@<kind>`, with its `@name` (or a `@declarator` that holds it) and
perhaps an `@owner`, the type that it is attached to from outside. A kind may carry a placement, as in `@variable.once`:

    once    only the first of that name in its scope is a definition; the others assign to it
    top     only outside functions
    hoist   assigned inside a method, but a member of the class
    leaf    holds no other definitions

`@closure` is a function without a name, and `@anonymous` a type without one. `@comment` and `@decorator`
are joined to the definition below them.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import ClassVar, Literal, cast

from tree_sitter import Language, Node, Query, QueryCursor

from code_context.facts.kinds import CALLABLE_KINDS, LABEL_KINDS, TYPE_KINDS, VARIABLE_KINDS, Kind
from code_context.parsing import zones
from code_context.parsing.docs import comment_doc, is_boilerplate, is_licence
from code_context.parsing.repairs import Span
from code_context.parsing.spellings import spellings_in
from code_context.parsing.trees import last_row
from code_context.records import Symbol

SIGNATURE_CHARACTERS = 240
VALUE_CHARACTERS = 120
NAME_CHARACTERS = 200

Placement = Literal["once", "top", "hoist", "leaf"]
Captures = dict[str, list[Node]]

_PARTS = frozenset({"name", "declarator", "owner"})
_AS_MEMBERS: dict[Kind, Kind] = {"function": "method", "prototype": "method", "variable": "field"}
_BODIES = frozenset({"function_body", "class_body", "enum_class_body", "accessor_list", "computed_property", "block"})
_DECORATOR_NAME = re.compile(r"[\w.:\\]+")
_GENERICS = re.compile(r"<.*>|\[.*\]|^[&*]\s*(?:'\w+ )?(?:mut |const )?|^dyn ", re.DOTALL)
_LINE_END = re.compile(rb"\n|.[ \t]*(?:\n|//)")
_BRACKET_PADDING = re.compile(r"(?<=[(\[]) |,? (?=[)\]])")


@dataclass(slots=True)
class Definition:
    """A symbol, with the syntax that it came from."""

    node: Node
    name_node: Node
    name: str
    kind: Kind
    owner: str = ""
    placement: Placement | None = None
    position: int = -1
    parent: "Definition | None" = None
    scope_id: int = 0  # The id of the nearest node around it that is a definition, closure or anonymous type.
    prefix: str = ""  # What its children's qualified names start with.
    is_local: bool = False  # Inside a function or an anonymous type, where no other file can name it.
    has_body: bool = False
    decorators: list[str] = field(default_factory=list)
    head: Node | None = None  # Its first node, where a grammar sets a signature or a type beside `node`, not in it.
    signature_end: int = 0  # An offset, if more than its signature stands before its body.


@dataclass(frozen=True, slots=True)
class Outline:
    definitions: list[Definition]
    symbols: list[Symbol]  # In step with `definitions`.
    doc: str


@cache
def _query(grammar: Language, files: tuple[Path, ...]) -> Query:
    return Query(grammar, "\n".join([*(each.read_text("utf-8") for each in files), zones.patterns(grammar)]))


class OutlineReader:
    """A language overrides the public methods, for what its query cannot say."""

    WRAPPERS: ClassVar[frozenset[str]] = frozenset()  # Nodes around a definition that belong to it, such as `export`.
    CONSTRUCTOR: ClassVar[str] = ""  # The name that makes a method a constructor.

    def __init__(self, grammar: Language, queries: tuple[Path, ...], root: Node, source: bytes) -> None:
        self.query = _query(grammar, queries)
        self.root = root
        self.source = source
        self.comments: list[Node] = []
        self.decorators: list[Node] = []
        self.quoted: list[Node] = []
        self.markup: list[Node] = []
        self.inner_docs: list[Node] = []
        self.candidates = self._match()
        self.comment_starts = [node.start_byte for node in self.comments]
        self._comment_set = set(self.comments)
        self.decorator_starts = [node.start_byte for node in self.decorators]
        self.ending_at = {last_row(node): node for node in self.comments + self.decorators if self._fills_lines(node)}

    def read(self, added: Iterable[Definition] = (), is_library: bool = False) -> Outline:
        """`added` are definitions that a framework sees. In a library, the fields of nameless types are symbols too."""
        self.candidates = sorted([*self.candidates, *added], key=_outermost_first)
        definitions = self._nest(is_library)
        symbols = [self._describe(definition) for definition in definitions]
        return Outline(definitions, symbols, self._file_doc(symbols))

    def define(self, node: Node, kind: Kind, captures: Captures) -> Definition:
        """The definition that one match of the query stands for."""
        name_node = captures["name"][0]
        name = self.text(name_node)
        if kind == "test":
            name = self.text(captures["_call"][0]) + " " + name.strip("`'\"")
        owner = self.text(captures["owner"][0]) if "owner" in captures else ""
        return Definition(node, name_node, name, kind, owner)

    def unmatched(self) -> Iterable[Definition]:
        """The definitions that no query can capture."""
        return ()

    def refined_kind(self, definition: Definition) -> Kind:
        """Its kind, now that its place and its decorators are known."""
        kind, name = definition.kind, definition.name
        if kind in ("variable", "field") and name.isupper() and len(name) > 1:
            return "constant"
        return "constructor" if kind == "method" and name == self.CONSTRUCTOR else kind

    def docstring(self, body: Node | None) -> str:
        """The documentation that stands inside a body, or at the top of the file."""
        return ""

    def string_spans(self) -> list[Span]:
        """The text of its strings, without what they interpolate."""
        return [node.byte_range for node in self.quoted]

    def comment_text(self, node: Node) -> str:
        """Without the marks that `comment_doc` does not know."""
        return self.text(node)

    def body_of(self, definition: Definition) -> Node | None:
        return _body_of(definition)

    def _candidate(self, node: Node, label: str, captures: Captures, pattern: int) -> Definition:
        kind, _, placement = label.partition(".")
        definition = self.define(node, cast(Kind, kind), captures)
        definition.name = " ".join(definition.name[:NAME_CHARACTERS].split())
        definition.placement = cast(Placement, placement) or None
        if qualifier := self.query.pattern_settings(pattern).get("owner"):
            definition.owner = f"{qualifier}.{definition.owner}"
        if definition.owner:
            definition.owner = without_type_arguments(definition.owner).replace("::", ".").strip(".")
        return definition

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def starts_line(self, node: Node) -> bool:
        column = node.start_point[1]
        return column < NAME_CHARACTERS and not self.source[node.start_byte - column : node.start_byte].strip()

    def _fills_lines(self, node: Node) -> bool:
        return self.starts_line(node) and _LINE_END.match(self.source, node.end_byte - 1) is not None

    def _match(self) -> list[Definition]:
        """Every candidate. Closures and anonymous types are among them, without a name."""
        named: dict[int, Definition] = {}
        unnamed: list[Definition] = []
        spellings = spellings_in(self.query)
        for pattern, captures in sorted(QueryCursor(self.query).matches(self.root), key=lambda match: match[0]):
            if pattern in spellings and not all(each.holds(self.source, captures) for each in spellings[pattern]):
                continue
            if "quoted" in captures:
                self.quoted += captures["quoted"]
                continue
            label = next(label for label in captures if label not in _PARTS and label[0] != "_")
            node = captures[label][0]
            if label == "comment":
                self.comments.append(node)
            elif label == "markup":
                self.markup.append(node)
            elif label == "doc":
                self.inner_docs.append(node)
            elif label == "decorator":
                self.decorators.append(node)
            elif label in ("closure", "anonymous"):
                unnamed.append(Definition(node, node, "", "function" if label == "closure" else "object"))
            elif (candidate := self._candidate(node, label, captures, pattern)).name:
                named.setdefault(candidate.name_node.start_byte, candidate)
        named |= {each.name_node.start_byte: each for each in self.unmatched()}
        self.comments.sort(key=lambda node: node.start_byte)
        self.decorators.sort(key=lambda node: node.start_byte)
        return [*named.values(), *unnamed]

    def _nest(self, is_library: bool) -> list[Definition]:
        """Give each candidate its parent, and keep those that count as symbols."""
        kept: list[Definition] = []
        around: list[Definition] = []
        seen: set[tuple[int, str, str]] = set()
        hoisted: list[Definition] = []
        for candidate in self.candidates:
            node = candidate.node
            while around and around[-1].node.end_byte < node.end_byte:
                around.pop()
            # One declaration may have several names, as in `int a, b`.
            is_sibling = bool(candidate.name and around and around[-1].node.id == node.id)
            if candidate.name:
                if not _place(candidate, around[:-1] if is_sibling else around, is_library):
                    continue
                key = (candidate.scope_id, candidate.owner, candidate.name)
                if candidate.placement == "hoist":
                    hoisted.append(candidate)
                    continue
                if candidate.placement == "once" and key in seen:
                    continue
                seen.add(key)
                kept.append(candidate)
            if candidate.placement != "leaf" and not is_sibling:
                around.append(candidate)
        for candidate in hoisted:
            if (key := (candidate.scope_id, "", candidate.name)) not in seen:
                seen.add(key)
                kept.append(candidate)
        if hoisted:
            kept.sort(key=lambda each: each.node.start_byte)
        for position, definition in enumerate(kept):
            definition.position = position
        return kept

    def _describe(self, definition: Definition) -> Symbol:
        outer = self._outermost(definition.node)
        head = definition.head or outer
        comments, start = self._preamble(head) if definition.placement != "hoist" else ([], outer)
        name_start = definition.name_node.start_byte
        decorators = self.decorators[
            bisect_left(self.decorator_starts, start.start_byte) : bisect_left(self.decorator_starts, name_start)
        ]
        definition.decorators = [found[0] for node in decorators if (found := _DECORATOR_NAME.search(self.text(node)))]
        definition.kind = self.refined_kind(definition)
        body = self.body_of(definition)
        definition.has_body = body is not None
        row = definition.name_node.start_point[0]
        above = [node.end_byte for node in decorators if node.end_point[0] < row]
        signature_start = max([head.start_byte, *above])
        parent = definition.parent
        prefix = (parent.prefix if parent else "") + (f"{definition.owner}." if definition.owner else "")
        is_label = definition.kind in LABEL_KINDS
        definition.prefix = prefix if is_label else f"{prefix}{definition.name}."
        return Symbol(
            name=definition.name,
            qualified_name=definition.name if is_label else prefix + definition.name,
            kind=definition.kind,
            line=row + 1,
            start_line=start.start_point[0] + 1,
            end_line=last_row(outer) + 1,
            signature=self._signature(definition, signature_start, body),
            doc=self.docstring(body) or self._comment_doc(comments),
            parent=parent.position if parent else None,
        )

    def _outermost(self, node: Node) -> Node:
        while self.WRAPPERS and (parent := node.parent) and parent.type in self.WRAPPERS:
            # A wrapper that declares several things belongs to none of them.
            if parent.named_child_count > 50 or sum(child.type == node.type for child in parent.named_children) > 1:
                break
            node = parent
        return node

    def _preamble(self, outer: Node) -> tuple[list[Node], Node]:
        """The comments directly above a definition, and the first node of all that belongs to it."""
        comments: list[Node] = []
        first = outer
        if self.starts_line(outer):
            while (above := self.ending_at.get(first.start_point[0] - 1)) and not self._is_inner_doc(above):
                if above in self._comment_set:
                    comments.append(above)
                first = above
            # A doc block may be set off by a blank line, unless it opens the file.
            above = self.ending_at.get(first.start_point[0] - 2)
            if not comments and above and above.start_point[0] > 1 and self._is_doc_block_before(above, first):
                return [above], above
        return comments[::-1], first

    def _is_doc_block_before(self, comment: Node, node: Node) -> bool:
        between = self.source[comment.end_byte : node.start_byte]
        return self.source.startswith((b"/**\n", b"/** "), comment.start_byte) and not between.strip()

    def _is_inner_doc(self, node: Node) -> bool:
        return self.source.startswith((b"//!", b"#!"), node.start_byte)

    def _signature(self, definition: Definition, start: int, body: Node | None) -> str:
        if definition.kind == "test":
            return definition.name
        limit = VALUE_CHARACTERS if definition.kind in VARIABLE_KINDS else SIGNATURE_CHARACTERS
        whole_end = definition.signature_end or (body.start_byte if body else definition.node.end_byte)
        end = min(whole_end, start + 4 * limit)
        pieces = []
        for comment in self.comments[bisect_left(self.comment_starts, start) : bisect_left(self.comment_starts, end)]:
            pieces.append(self.source[start : comment.start_byte])
            start = comment.end_byte
        pieces.append(self.source[start:end])
        raw = b" ".join(pieces).decode(errors="ignore").strip()
        text = " ".join(raw.split())
        if "\n" in raw:
            text = _BRACKET_PADDING.sub("", text)
        text = text.removesuffix("=>").rstrip(" :;{=,")
        return text if len(text) <= limit and end == whole_end else text[: limit - 1] + "…"

    def _comment_doc(self, comments: list[Node]) -> str:
        if not comments:
            return ""
        # A block comment stands alone; line comments run together.
        is_block = self.source.startswith(b"/*", comments[-1].start_byte)
        text = "\n".join(self.comment_text(node).rstrip("\n") for node in (comments[-1:] if is_block else comments))
        return "" if comments[0].start_point[0] < 2 and is_licence(text) else comment_doc(text)

    def _file_doc(self, symbols: list[Symbol]) -> str:
        if doc := self.docstring(self.root):
            return doc
        first_symbol_row = symbols[0].start_line - 1 if symbols else self.root.end_point[0]
        blocks: list[list[Node]] = []
        for comment in self.comments:
            row = comment.start_point[0]
            if row >= first_symbol_row or len(blocks) > 3:
                break
            if blocks and last_row(blocks[-1][-1]) == row - 1:
                blocks[-1].append(comment)
            elif comment.start_point[1] == 0:
                blocks.append([comment])
        docs = (self._comment_doc(block) for block in blocks)
        return next((doc for doc in docs if doc and not is_boilerplate(doc)), "")


def _outermost_first(each: Definition) -> tuple[int, int, bool, int]:
    return (each.head or each.node).start_byte, -each.node.end_byte, not each.name, each.name_node.start_byte


def _place(candidate: Definition, around: list[Definition], is_library: bool) -> bool:
    """Set the candidate's parent and scope, and say whether it is a symbol there."""
    if candidate.placement == "hoist":
        holder = next((each for each in reversed(around) if each.kind in ("class", "object")), None)
        if holder is None or holder.kind != "class":
            return False
        candidate.parent, candidate.scope_id = holder, holder.node.id
        return True
    if candidate.kind in TYPE_KINDS or candidate.kind == "macro" or candidate.node.type == "assignment":
        around = [each for each in around if each.kind not in VARIABLE_KINDS]
    if not around:
        return True
    scope = around[-1]
    parent = candidate.parent = next((each for each in reversed(around) if each.name), None)
    candidate.scope_id = scope.node.id
    is_local = scope.kind in CALLABLE_KINDS or scope.kind in ("test", "property")
    candidate.is_local = is_local or scope.kind == "object"
    if is_local and (candidate.kind in ("variable", "prototype") or candidate.placement == "top"):
        return False
    if scope.kind == "object" and candidate.kind in VARIABLE_KINDS:
        return is_library or (parent is not None and parent.kind == "type" and around[-2] is parent)
    if scope.kind in TYPE_KINDS or scope.kind in ("impl", "object"):
        candidate.kind = _AS_MEMBERS.get(candidate.kind, candidate.kind)
    return True


def _body_of(definition: Definition) -> Node | None:
    node = definition.node
    if body := node.child_by_field_name("body"):
        return body
    if definition.kind in VARIABLE_KINDS:
        return None
    if definition.head and node.type in _BODIES:
        return node
    if definition.kind == "test":
        return node.child_by_field_name("block") or _last_argument_body(node)
    if value := node.child_by_field_name("value") or node.child_by_field_name("right"):
        return value.child_by_field_name("body")
    if (shape := node.child_by_field_name("type")) and definition.kind in ("struct", "interface", "enum"):
        return shape.child_by_field_name("body") or shape.child(1)
    return next((child for child in node.named_children if child.type in _BODIES), None)


def _last_argument_body(call: Node) -> Node | None:
    arguments = call.child_by_field_name("arguments")
    last = arguments.named_children[-1:] if arguments else []
    return last[0].child_by_field_name("body") if last else None


def without_type_arguments(name: str) -> str:
    return _GENERICS.sub("", name)

"""Find a file's definitions, with the queries in queries/.

A query captures a definition as `@<kind>`, with its `@name` (in C, the `@declarator` that holds it) and
perhaps an `@owner`, the type that it is attached to from outside. A kind may carry flags, as in `@variable.once`:

    once    only the first of that name in its scope is a definition; the others assign to it
    top     only outside functions
    hoist   assigned inside a method, but a member of the class
    leaf    holds no other definitions

`@closure` is a function without a name, and `@anonymous` a type without one. `@comment` and `@decorator`
are joined to the definition below them.
"""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from tree_sitter import Node, Query, QueryCursor

from code_context.records import Symbol
from code_context.syntax.docs import comment_doc, first_paragraph, is_boilerplate, is_licence
from code_context.syntax.kinds import CALLABLE_KINDS, LABEL_KINDS, TYPE_KINDS, VARIABLE_KINDS
from code_context.syntax.languages import GRAMMARS
from code_context.syntax.macros import declared_by_macros
from code_context.syntax.trees import last_row, load_grammar

SIGNATURE_CHARACTERS = 240
VALUE_CHARACTERS = 120
NAME_CHARACTERS = 200

_PARTS = frozenset({"name", "declarator", "owner"})
_BODIES = frozenset({"function_body", "class_body", "enum_class_body", "accessor_list", "block"})
_CONSTRUCTORS = frozenset({"constructor", "__construct"})
_PROPERTY_DECORATOR = re.compile(r"property$|\.(?:setter|getter|deleter)$")
_DECORATOR_NAME = re.compile(r"[\w.:\\]+")
_GENERICS = re.compile(r"<.*>|\[.*\]|^[&*]\s*(?:'\w+ )?(?:mut |const )?|^dyn ", re.DOTALL)
_EXPORTS = re.compile(r"^(?:module\.)?exports\b\.?|\.prototype$")
_LINE_END = re.compile(rb"\n|.[ \t]*(?:\n|//)")
_BRACKET_PADDING = re.compile(r"(?<=[(\[]) |,? (?=[)\]])")


@dataclass(slots=True)
class Definition:
    """A symbol, with the syntax that it came from."""

    node: Node
    name_node: Node
    name: str
    kind: str
    owner: str = ""
    flags: str = ""
    position: int = -1
    parent: "Definition | None" = None
    scope_id: int = 0  # The id of the nearest node around it that is a definition, closure or anonymous type.
    prefix: str = ""  # What its children's qualified names start with.
    is_local: bool = False  # Inside a function or an anonymous type, where no other file can name it.
    has_body: bool = False
    decorators: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Outline:
    definitions: list[Definition]
    symbols: list[Symbol]  # In step with `definitions`.
    doc: str


@cache
def _query(language: str) -> Query:
    folder = files(__package__) / "queries"
    patterns = [(folder / f"{name}.scm").read_text("utf-8") for name in GRAMMARS[language].queries]
    return Query(load_grammar(language), "\n".join(patterns))


def read_outline(language: str, root: Node, source: bytes) -> Outline:
    return _Reader(language, root, source).read()


class _Reader:
    def __init__(self, language: str, root: Node, source: bytes) -> None:
        self.language = language
        self.wrappers = GRAMMARS[language].wrappers
        self.root = root
        self.source = source
        self.comments: list[Node] = []
        self.decorators: list[Node] = []
        self.candidates = self._match()
        self.comment_starts = [node.start_byte for node in self.comments]
        self.decorator_starts = [node.start_byte for node in self.decorators]
        self.ending_at = {last_row(node): node for node in self.comments + self.decorators if self._fills_lines(node)}

    def read(self) -> Outline:
        definitions = self._nest()
        symbols = [self._describe(definition) for definition in definitions]
        return Outline(definitions, symbols, self._file_doc(symbols))

    def _text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def _starts_line(self, node: Node) -> bool:
        column = node.start_point[1]
        return column < NAME_CHARACTERS and not self.source[node.start_byte - column : node.start_byte].strip()

    def _fills_lines(self, node: Node) -> bool:
        return self._starts_line(node) and _LINE_END.match(self.source, node.end_byte - 1) is not None

    def _match(self) -> list[Definition]:
        """Every candidate, outermost first. Closures and anonymous types are among them, without a name."""
        named: dict[int, Definition] = {}
        unnamed: list[Definition] = []
        for _, captures in sorted(QueryCursor(_query(self.language)).matches(self.root), key=lambda match: match[0]):
            label = next(label for label in captures if label not in _PARTS and label[0] != "_")
            node = captures[label][0]
            if label == "comment":
                self.comments.append(node)
            elif label == "decorator":
                self.decorators.append(node)
            elif label in ("closure", "anonymous"):
                unnamed.append(Definition(node, node, "", label))
            elif (candidate := self._candidate(node, label, captures)).name:
                named.setdefault(candidate.name_node.start_byte, candidate)
        for node, name, kind in declared_by_macros(self.root, self.source) if self.language == "rust" else ():
            named[name.start_byte] = Definition(node, name, self._text(name), kind, flags="leaf")
        self.comments.sort(key=lambda node: node.start_byte)
        self.decorators.sort(key=lambda node: node.start_byte)
        return sorted(
            [*named.values(), *unnamed],
            key=lambda each: (each.node.start_byte, -each.node.end_byte, not each.name, each.name_node.start_byte),
        )

    def _candidate(self, node: Node, label: str, captures: dict[str, list[Node]]) -> Definition:
        kind, _, flags = label.partition(".")
        owner = self._text(captures["owner"][0]) if "owner" in captures else ""
        if "declarator" in captures:
            name_node, scopes, is_function = declared_name(captures["declarator"][0])
            owner = ".".join(_GENERICS.sub("", self._text(scope)) for scope in scopes)
            if kind in VARIABLE_KINDS and (is_function or self.source.startswith(b"extern ", node.start_byte)):
                kind = "prototype"
        else:
            name_node = captures["name"][0]
        name = self._text(name_node)
        if kind == "impl":
            trait = node.child_by_field_name("trait")
            name = f"impl {self._text(trait)} for {name}" if trait else f"impl {name}"
        elif kind == "test":
            name = self._text(captures["_call"][0]) + " " + name.strip("`'\"")
        elif node.type == "operator_declaration":
            name = f"operator{name}"
        elif name_node.type == "operator_cast":
            name, kind = name.partition("(")[0], "function"
        elif "::" in name:
            owner, _, name = name.rpartition("::")
        elif name_node.type == "simple_symbol":
            name = name[1:]
        if owner:
            owner = _EXPORTS.sub("", _GENERICS.sub("", owner)).replace("::", ".").strip(".")
        return Definition(node, name_node, " ".join(name[:NAME_CHARACTERS].split()), kind, owner, flags)

    def _nest(self) -> list[Definition]:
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
                if not _place(candidate, around[:-1] if is_sibling else around):
                    continue
                key = (candidate.scope_id, candidate.owner, candidate.name)
                if candidate.flags == "hoist":
                    hoisted.append(candidate)
                    continue
                if candidate.flags == "once" and key in seen:
                    continue
                seen.add(key)
                kept.append(candidate)
            if candidate.flags != "leaf" and not is_sibling:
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
        comments, start = self._preamble(outer) if definition.flags != "hoist" else ([], outer)
        name_start = definition.name_node.start_byte
        decorators = self.decorators[
            bisect_left(self.decorator_starts, start.start_byte) : bisect_left(self.decorator_starts, name_start)
        ]
        definition.decorators = [found[0] for node in decorators if (found := _DECORATOR_NAME.search(self._text(node)))]
        definition.kind = _refined_kind(definition)
        body = _body_of(definition)
        definition.has_body = body is not None
        row = definition.name_node.start_point[0]
        above = [node.end_byte for node in decorators if node.end_point[0] < row]
        signature_start = max([outer.start_byte, *above])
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
            doc=self._docstring(body) or self._comment_doc(comments),
            parent=parent.position if parent else None,
        )

    def _outermost(self, node: Node) -> Node:
        while self.wrappers and (parent := node.parent) and parent.type in self.wrappers:
            # A wrapper that declares several things belongs to none of them.
            if parent.named_child_count > 50 or sum(child.type == node.type for child in parent.named_children) > 1:
                break
            node = parent
        return node

    def _preamble(self, outer: Node) -> tuple[list[Node], Node]:
        """The comments directly above a definition, and the first node of all that belongs to it."""
        comments: list[Node] = []
        first = outer
        if self._starts_line(outer):
            while (above := self.ending_at.get(first.start_point[0] - 1)) and not self._is_inner_doc(above):
                if "comment" in above.type:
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
        whole_end = body.start_byte if body else definition.node.end_byte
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
        text = "\n".join(self._text(node).rstrip("\n") for node in (comments[-1:] if is_block else comments))
        return "" if comments[0].start_point[0] < 2 and is_licence(text) else comment_doc(text)

    def _docstring(self, body: Node | None) -> str:
        if self.language != "python" or body is None:
            return ""
        for position in range(min(body.named_child_count, 100)):
            statement = body.named_child(position)
            if statement is None or statement.type == "comment":
                continue
            string = statement.named_child(0) if statement.type == "expression_statement" else None
            if string is None or string.type != "string":
                break
            quotes = string.children
            return first_paragraph(self.source[quotes[0].end_byte : quotes[-1].start_byte].decode(errors="replace"))
        return ""

    def _file_doc(self, symbols: list[Symbol]) -> str:
        if doc := self._docstring(self.root):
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


def _place(candidate: Definition, around: list[Definition]) -> bool:
    """Set the candidate's parent and scope, and say whether it is a symbol there."""
    if candidate.flags == "hoist":
        holder = next((each for each in reversed(around) if each.kind in ("class", "anonymous")), None)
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
    is_local = scope.kind in CALLABLE_KINDS or scope.kind in ("closure", "test", "property")
    candidate.is_local = is_local or scope.kind == "anonymous"
    if is_local and (candidate.kind in ("variable", "prototype") or candidate.flags == "top"):
        return False
    if scope.kind == "anonymous" and candidate.kind in VARIABLE_KINDS:
        return parent is not None and parent.kind == "type" and around[-2] is parent
    if scope.kind in TYPE_KINDS or scope.kind in ("impl", "anonymous"):
        candidate.kind = {"function": "method", "prototype": "method", "variable": "field"}.get(
            candidate.kind, candidate.kind
        )
    return True


def _refined_kind(definition: Definition) -> str:
    kind, name = definition.kind, definition.name
    if kind in ("variable", "field") and name.isupper() and len(name) > 1:
        return "constant"
    if kind == "function" and definition.owner and definition.node.type == "function_definition":
        kind = "method"
    if kind == "method":
        # Of the languages that name a constructor after its class, only C++ has no syntax for one.
        is_cpp = definition.node.child_by_field_name("declarator") is not None
        holder = definition.owner.rpartition(".")[2] or (definition.parent.name if definition.parent else "")
        if name in _CONSTRUCTORS or (is_cpp and name == holder):
            return "constructor"
        if any(map(_PROPERTY_DECORATOR.search, definition.decorators)):
            return "property"
    return kind


def _body_of(definition: Definition) -> Node | None:
    node = definition.node
    if body := node.child_by_field_name("body"):
        return body
    if definition.kind in VARIABLE_KINDS:
        return None
    if definition.kind == "test":
        return node.child_by_field_name("block") or _last_argument_body(node)
    if value := node.child_by_field_name("value") or node.child_by_field_name("right"):
        return value.child_by_field_name("body")
    if (shape := node.child_by_field_name("type")) and definition.kind in ("struct", "interface", "enum"):
        return shape.child_by_field_name("body") or shape.child(1)
    return next((child for child in node.named_children if child.type in _BODIES), None)


def _last_argument_body(call: Node) -> Node | None:
    arguments = call.child_by_field_name("arguments")
    return arguments.named_children[-1].child_by_field_name("body") if arguments else None


def declared_name(declarator: Node) -> tuple[Node, list[Node], bool]:
    """Take a C or C++ declarator apart: its name, the scopes before that, and whether it declares a function."""
    scopes: list[Node] = []
    is_function = False
    node = declarator
    while True:
        kind = node.type
        if kind == "qualified_identifier" and (scope := node.child_by_field_name("scope")):
            scopes.append(scope)
        if kind in ("qualified_identifier", "template_function", "template_method", "template_type"):
            inner = node.child_by_field_name("name")
        elif kind.endswith("declarator"):
            inner = node.child_by_field_name("declarator") or next(iter(node.named_children), None)
            # What stands nearest the name decides: `int (*f)(void)` is a pointer.
            is_function = kind == "function_declarator" or (is_function and kind == "parenthesized_declarator")
        else:
            inner = None
        if inner is None:
            return node, scopes, is_function
        node = inner

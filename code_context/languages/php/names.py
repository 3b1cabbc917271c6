"""PHP's names and types.

A file's `use` lines settle every class name, so names are stored whole. Doc comments supply missing types.
"""

import re

from tree_sitter import Language, Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.facts.uses import UseKind
from code_context.parsing.outline import Outline
from code_context.parsing.walker import Walker, child_of_type, first_part, parts

CLASS_NAMES = ("name", "qualified_name", "relative_name", "relative_scope")
_SCALARS = frozenset({"string", "int", "integer", "float", "bool", "boolean", "array", "true", "false", "resource"})
_VAGUE = frozenset({"mixed", "object", "callable", "iterable"})
_DOC_TAG = re.compile(r"@(?:phpstan-|psalm-)?(param|return|var)\s+((?:<[^>\n]*>|[^\s*])+)(?:[ \t]+&?(\$\w+))?")
_DOC_OPTION = re.compile(r"\??([$\w\\-]+)(?:<(?:[^<>,]*,)?\s*([^>]*)>)?((?:\[\])*)")


class PhpNames(Walker):
    LITERALS = {  # noqa: RUF012
        "string": "string", "integer": "int", "float": "float", "boolean": "bool",
    }  # fmt: skip
    NULLS = ("null",)
    IGNORED = ("text", "goto_statement", "named_label_statement", "declare_directive")
    WRAPPERS = ("parenthesized_expression", "optional_type", "error_suppression_expression")
    NAMES = ()
    SIGIL = b"$"
    PUBLISHES = IS_DYNAMIC = True

    def __init__(self, path: str, grammar: Language, source: bytes, outline: Outline) -> None:
        super().__init__(path, grammar, source, outline)
        self.current = ""  # The namespace.
        self.used: dict[tuple[str, str], str] = {}  # Full names, by kind ("class", "function" or "const") and name.

    def on_namespace_definition(self, node: Node) -> Expr:
        self.scope, self.used = FILE, {}
        if name := node.child_by_field_name("name"):
            self.scope = self.open_namespace(self.string(name).replace("\\", "."))
            self.use_namespace(name)
        self.current = self.path_of(self.scope)
        return self.field(node, "body")

    def on_namespace_use_declaration(self, node: Node) -> Expr:
        group = node.child_by_field_name("body")
        prefix = self.string(child_of_type(node, "namespace_name") or node) + "\\" if group else ""
        for clause in (each for each in parts(group or node) if each.type == "namespace_use_clause"):
            name, alias = child_of_type(clause, *CLASS_NAMES) or clause, clause.child_by_field_name("alias")
            written = (prefix + self.string(name)).lstrip("\\")
            kind = clause.child_by_field_name("type") or node.child_by_field_name("type")
            path = written.replace("\\", ".")
            self.used[kind.type if kind else "class", self.string(alias) if alias else path.rpartition(".")[2]] = path
            self.note_import(clause, written, self._use_path(name, path, Space.ANY, "import"))
        return UNKNOWN

    def _path(self, written: str, kind: str = "class") -> str:
        first, dot, rest = written.replace("\\", ".").partition(".")
        if not first:
            return rest
        if known := self.used.get(("class" if dot else kind, first)):
            return known + dot + rest
        return f"{self.current}.{rest if first == 'namespace' else first + dot + rest}".lstrip(".")

    def _at(self, path: str, space: Space) -> Expr:
        namespace, _, name = path.rpartition(".")
        return self.member_of(self.expression(e.Namespace(namespace)), name.encode(), space)

    def _use_path(self, node: Node, path: str, space: Space, kind: UseKind) -> Expr:
        if node.type == "qualified_name":
            self.use_namespace(node, self.text(node).rfind(b"\\"))
        return self.use(node, path.rpartition(".")[2].encode(), self._at(path, space), kind)

    def _class(self, written: str) -> Expr | None:
        """What the words for the current class mean."""
        if written in ("self", "static", "$this"):
            return self.derived(e.TypeOf, self.this)
        return self.derived(e.SuperOf, self.this) if written == "parent" else None

    def type(self, node: Node | None) -> Expr:
        if node is None or node.type not in CLASS_NAMES:
            return self.visit(node)
        own = self._class(self.string(node))
        return self._use_path(node, self._path(self.string(node)), Space.TYPE, "type") if own is None else own

    def class_named_by(self, node: Node | None) -> Expr:
        """What follows `new` or comes before `::`. A string there may name any class."""
        named = self.type(node)
        return named if node is None or node.type in (*CLASS_NAMES, "anonymous_class") else self.inferred(named)

    def on_named_type(self, node: Node) -> Expr:
        return self.type(first_part(node))

    def on_primitive_type(self, node: Node) -> Expr:
        return self._documented_type(self.string(node))

    def on_union_type(self, node: Node) -> Expr:
        return self.either(*map(self.type, parts(node)))

    on_intersection_type = on_type_list = on_disjunctive_normal_form_type = on_union_type

    def on_name(self, node: Node, kind: str = "const") -> Expr:
        """A function or a constant. Without a qualifier, it falls back on the global namespace."""
        written = self.string(node)
        if node.type == "name" and (kind, written) not in self.used:
            return self.name(node)
        return self._use_path(node, self._path(written, kind), Space.VALUE, "value")

    on_qualified_name = on_relative_name = on_name

    def documented(self, node: Node) -> dict[str, Expr]:
        """The values that the doc comment above gives, by variable, or under "return" or "var"."""
        comment = node.prev_named_sibling
        tags = _DOC_TAG.findall(self.string(comment)) if comment and comment.type == "comment" else []
        return {name or tag: self.derived(e.InstanceOf, self._documented_type(spelled)) for tag, spelled, name in tags}

    def _documented_type(self, spelled: str) -> Expr:
        options = []
        for name, held, brackets in _DOC_OPTION.findall(spelled):
            if name in ("null", "void", "never"):
                option = self.null
            elif held and name.islower():
                option = self.generic("array", self._documented_type(held))
            elif name in _SCALARS:
                option = self.expression(e.Builtin(name))
            elif name in _VAGUE or "-" in name or len(name) == 1:
                option = UNKNOWN
            else:
                option = self._class(name) or self._at(self._path(name), Space.TYPE)
            options.append(self.generic("array", option) if brackets else option)
        return self.any_of(options)

    def refined(self, node: Node | None, documented: Expr) -> Expr:
        """A doc comment refines `array` and stands in for no type at all. It may also name a subtype, unchecked."""
        declared = self.typed(node)
        if not documented or not declared or self.head_name(declared) == "array":
            return documented or declared
        return self.either(documented, declared) if self.head_name(documented)[:1].isupper() else declared

"""JavaScript's JSX, ES modules and CommonJS. TypeScript adds its types in `typescript`."""

import posixpath
from bisect import bisect_left
from functools import cached_property

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration, Flags
from code_context.facts.expressions import UNKNOWN, Expr, ModuleForm, Space
from code_context.facts.uses import ImportTiming
from code_context.languages.javascript.expressions import FUNCTIONS, ScriptWalker
from code_context.parsing.walker import child_of_type, first_part, parts

# A default export has no name of its own, so its importers list it under this and the last word of their specifier.
DEFAULT_EXPORT = "default:"

_EXPORTS = (b"exports", b"module.exports")


def last_word(path: str) -> str:
    """The word that a path to a module most likely shares with the module's own path."""
    folder, _, name = posixpath.normpath(path).rpartition("/")
    word = name.partition(".")[0]
    return folder.rpartition("/")[2].partition(".")[0] if word == "index" else word


def _is_plain(part: Node) -> bool:
    """Whether a part of an object pattern is `a` or `a: b`, as it could be in an `import`."""
    name = part.child_by_field_name("value") or part
    return name.type in ("identifier", "shorthand_property_identifier_pattern")


class JavaScriptWalker(ScriptWalker):
    is_module = False

    def walk(self, root: Node) -> None:
        self.symbol_starts = sorted(self.symbol_at)
        self._required: dict[bytes, Declaration] = {}
        super().walk(root)
        if not self.is_module:  # A script's top level is the global scope.
            self.publish_all()

    def symbols_within(self, node: Node) -> list[int]:
        first, last = (bisect_left(self.symbol_starts, offset) for offset in node.byte_range)
        return [self.symbol_at[start] for start in self.symbol_starts[first:last]]

    # JSX

    def on_jsx_opening_element(self, node: Node) -> Expr:
        name, props = node.child_by_field_name("name"), UNKNOWN
        if name and not (name.type == "identifier" and self.text(name)[:1].islower()):
            component = self.visit(name)
            self.call(component, ())
            props = self.expected_by(component, 0)
        elif name and node.child_by_field_name("attribute"):
            props = self.member_of(self._intrinsic_elements, self.text(name))
        for attribute in node.children_by_field_name("attribute"):
            self._attribute(attribute, props)
        return self.field(node, "type_arguments")

    on_jsx_self_closing_element = on_jsx_opening_element

    @cached_property
    def _intrinsic_elements(self) -> Expr:
        """What says which attributes a tag such as `div` takes."""
        namespace = self.member_of(self.expression(e.Imported("react")), b"JSX", Space.TYPE)
        return self.derived(e.InstanceOf, self.member_of(namespace, b"IntrinsicElements", Space.TYPE))

    def _attribute(self, node: Node, props: Expr) -> None:
        """A component's attributes are the keys of the object that it is called with."""
        if not props or node.type != "jsx_attribute":
            self.visit(node)
            return
        key, *values = parts(node)
        expected = self.member(props, key, kind="key")
        for value in values:
            self.expecting(first_part(value) if value.type == "jsx_expression" else value, expected)

    def on_jsx_closing_element(self, node: Node) -> Expr:
        name = node.child_by_field_name("name")
        return self.visit(name) if name and (name.type != "identifier" or self.text(name)[:1].isupper()) else UNKNOWN

    # Expressions that import or export

    def _is_exports(self, node: Node | None) -> bool:
        return node is not None and node.end_byte - node.start_byte <= len(_EXPORTS[1]) and self.text(node) in _EXPORTS

    def on_member_expression(self, node: Node) -> Expr:
        if self._is_exports(node.child_by_field_name("object")):
            return self.member(self.declared(FILE), node.child_by_field_name("property"))
        return super().on_member_expression(node)

    def on_call_expression(self, node: Node) -> Expr:
        if node.children[0].type == "import" or self.source.startswith(b"require(", node.start_byte):
            function, *_, arguments = node.children
            specifier = first_part(arguments)
            if function.child_count <= 1 and specifier and specifier.type == "string":
                self.take_expected()
                if function.type == "import":
                    return self._module(specifier)
                return self._require(node, self._module(specifier, "required"))
        return super().on_call_expression(node)

    def on_variable_declarator(self, node: Node) -> Expr:
        name, initial = node.child_by_field_name("name"), node.child_by_field_name("value")
        if name and initial and self.source.startswith((b"require(", b"await import("), initial.start_byte):
            self.field(node, "type")
            self.import_pattern(name, self.visit(initial))
            return UNKNOWN
        return super().on_variable_declarator(node)

    def on_assignment_expression(self, node: Node) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if right and self._is_exports(left):
            return self._export_whole(right)
        name = left and left.child_by_field_name("property")
        if left and right and name and self._is_exports(left.child_by_field_name("object")):
            return self._export_member(name, right)
        return super().on_assignment_expression(node)

    def assign_name(self, name: Node, earlier: Expr, value: Expr) -> None:
        """A variable that `require` has filled may be given another module."""
        word = self.text(name)
        if (local := self.locals.get(word)) and local.is_symbol:
            self.bind_symbol(word, self.either(earlier, value), is_type=False)
        elif not local and (imported := self._required.get(word)):
            imported.value = self.either(imported.value, value)
        super().assign_name(name, earlier, value)

    # Imports and exports

    def import_timing(self, node: Node) -> ImportTiming:
        """The node is a specifier: in an `import` or `export`, among the arguments of a call, or in a type."""
        holder = node.parent
        if self.frame or holder is None or node.type != "string":
            return "later"
        if holder.type == "arguments":
            return "later" if holder.parent and holder.parent.children[0].type == "import" else "load"
        return "later" if any(child.type == "type" for child in holder.children) else "load"

    def _module(self, specifier: Node, form: ModuleForm = "written") -> Expr:
        text = self.string(specifier).strip("\"'")
        return self.note_import(specifier, text, self.expression(e.Imported(text, form)))

    def _default_key(self, module: Expr) -> str:
        row = self.rows[module]
        specifier = row.specifier if isinstance(row, e.Imported) else ""
        is_relative = specifier.startswith(".")
        return DEFAULT_EXPORT + last_word(posixpath.join(self.path, "..", specifier) if is_relative else specifier)

    def _require(self, node: Node, module: Expr) -> Expr:
        return self.use(node, self._default_key(module).encode(), self.expression(e.Required(module)), "import")

    def _key_of(self, value: Expr) -> str:
        """The name that the use of a value is listed under."""
        row = self.rows[value]
        return self._default_key(row.module) if isinstance(row, e.Required) else self.head_name(value)

    def on_import_statement(self, node: Node) -> Expr:
        self.is_module = True
        required = child_of_type(node, "import_require_clause")
        source = (required or node).child_by_field_name("source")
        if source is None:
            return UNKNOWN
        module = self._module(source, "required" if required else "written")
        if required:
            self.import_pattern(required.named_children[0], self._require(node, module))
        for clause in parts(child_of_type(node, "import_clause")):
            if clause.type == "identifier":
                self._import(clause, b"default", clause, module)
            elif clause.type == "namespace_import":
                self.import_as(self.text(clause.named_children[-1]), module)
            for specifier in parts(clause) if clause.type == "named_imports" else ():
                name = specifier.child_by_field_name("name") or specifier
                self._import(name, self.text(name), specifier.child_by_field_name("alias") or name, module)
        return UNKNOWN

    def _import(self, node: Node, name: bytes, alias: Node, module: Expr) -> None:
        is_default = name == b"default" and isinstance(self.rows[module], e.Imported)
        key = self._default_key(module).encode() if is_default else name
        self.import_as(self.text(alias), self.use(node, key, self.member_of(module, name, Space.ANY), "import"))
        self.alias(key.decode(errors="replace"), self.string(alias))

    def import_pattern(self, pattern: Node, imported: Expr) -> None:
        self.is_module = True
        is_named = not isinstance(self.rows[imported], e.CallOf)
        if pattern.type == "identifier" and is_named:
            self.mark(imported, "import")
            self.import_as(self.text(pattern), imported)
            if not self.frame:
                self._required[self.text(pattern)] = self.declarations[-1]
            self.alias(self._key_of(imported), self.string(pattern))
        elif pattern.type == "object_pattern" and is_named and all(map(_is_plain, parts(pattern))):
            for child in parts(pattern):
                key = child.child_by_field_name("key") or child
                self._import(key, self.text(key), child.child_by_field_name("value") or key, imported)
        else:
            self.pattern(pattern, imported, "var")

    def on_export_statement(self, node: Node) -> Expr:
        self.is_module = True
        source = node.child_by_field_name("source")
        module = self._module(source) if source else UNKNOWN
        if clause := child_of_type(node, "export_clause"):
            for specifier in parts(clause):
                name = specifier.child_by_field_name("name") or specifier
                value = self.member(module, name, Space.ANY) if source else self.name(name, Space.ANY)
                alias = self.string(specifier.child_by_field_name("alias") or name)
                self._export_as(alias, self.mark(value, "import"))
        elif namespace := child_of_type(node, "namespace_export"):
            self._export_as(self.string(namespace.children[-1]), module)
        elif source:
            self.import_all(module, ("exported", "unscoped"))
        else:
            self._export_declaration(node)
        return UNKNOWN

    def _export_declaration(self, node: Node) -> None:
        declaration = node.child_by_field_name("declaration")
        name = declaration.child_by_field_name("name") if declaration else None
        if not child_of_type(node, "default", "="):
            self.children(node)
            for position in self.symbols_within(node):
                exported_symbol = self.declarations[position]
                if exported_symbol.parent == self.scope and "local" not in exported_symbol.flags:
                    exported_symbol.flag("exported")
        elif name and self.text(name):
            self.children(node)
            self._export_as("default", self.lookup(self.text(name), Space.ANY))
        else:
            exported = node.child_by_field_name("value") or declaration or first_part(node)
            for decorator in node.children_by_field_name("decorator"):
                self.visit(decorator)
            value = (
                self.name(exported, Space.ANY) if exported and exported.type == "identifier" else self.visit(exported)
            )
            self._export_as("default", self.mark(value, "import"), ("whole",) if child_of_type(node, "=") else ())

    def _export_as(self, name: str, value: Expr, flags: Flags = ()) -> None:
        self.add(Declaration(name, "import", self.scope, ("exported", "unscoped", *flags), value))
        if original := self._key_of(value):
            self.alias(original, DEFAULT_EXPORT if name == "default" else name)
            if declaration := self.top_level.get(original):
                declaration.flag("shared")

    def _export_whole(self, right: Node) -> Expr:
        """`module.exports = right`."""
        self.is_module = True
        value = self.visit(right)
        if right.type != "assignment_expression":
            self._export_as("default", value, ("whole",))
        for child in parts(right) if right.type == "object" else ():
            key, original = child.child_by_field_name("key") or child, child.child_by_field_name("value") or child
            if original.type in self.NAMES:
                self._export_as(self.string(key), self.lookup(self.text(original)))
        # In `var app = module.exports = {}`, whatever is attached to `app` is exported.
        holder = self.declarations[self.owner] if self.owner != FILE else None
        if holder and holder.kind == "variable":
            self._export_as("default", self.declared(self.owner), ("whole",))
        return value

    def _export_member(self, name: Node, right: Node) -> Expr:
        """`exports.name = right`."""
        self.is_module = True
        position = self.symbol(name)
        if position is None:
            value = self.visit(right)
            self._export_as(self.string(name), self.mark(value, "import"))
            return value
        self.declarations[position].flag("exported", "unscoped")
        if right.type in FUNCTIONS:
            return self.function(right, position, self.declared(FILE))
        self.declarations[position].value = self.inside(name, lambda: self.visit(right))
        return self.declarations[position].value

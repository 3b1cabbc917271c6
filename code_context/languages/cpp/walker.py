"""What only C++ has: friends, tests with fixtures, lambdas, loops over ranges, and namespaces."""

import re

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.c.includes import is_source
from code_context.languages.c.outline import declared_name
from code_context.languages.c.walker import CWalker
from code_context.languages.cpp.fixtures import fixture_head
from code_context.parsing.walker import child_of_type, parts

_NAME = re.compile(rb"\w+")
# No parameter, or a first one that could not be an argument, as that in `Lock lock(mutex)` could.
_PARAMETERS = re.compile(
    rb"[^(]*+\(\s*+(?:\)|(?:void|bool|char|short|int|long|float|double|unsigned|const|struct)\b(?!\s*+[({])|[\w:]++\s++\w)"
)


class CppWalker(CWalker):
    def type_or_value(self, node: Node | None) -> Expr:
        if node is not None and node.type == "qualified_identifier":
            return self.mark(self.on_qualified_identifier(node, Space.ANY), "type")
        if node is None or node.type != "type_identifier" or self.text(node) in self.local_types:
            return self.visit(node)
        return self.name(node) if self.text(node) in self.locals else self.type_name(node, Space.ANY)

    def on_type_descriptor(self, node: Node) -> Expr:
        """A lone name may be a constant's, as in `array<int, size>`."""
        return self.type_or_value(node.children[0]) if node.child_count == 1 else super().on_type_descriptor(node)

    def _is_prototype(self, declarator: Node) -> bool:
        return _PARAMETERS.match(self.text(declarator)) is not None

    def _variable(self, node: Node, declarator: Node, base: Expr) -> Expr:
        """The grammar takes `Lock lock(mutex);` for the declaration of a function."""
        name = declarator.child_by_field_name("declarator")
        is_function = declarator.type == "function_declarator" and name is not None and name.type == "identifier"
        if not (self.frame and is_function) or self._is_prototype(declarator):
            return super()._variable(node, declarator, base)
        use = next(reversed(self.uses.get(self.head_name(base).encode(), ())), None)
        passed = tuple(self._as_value(each) for each in parts(declarator.child_by_field_name("parameters")))
        if use is not None and use.expression == base:
            use.kind, use.expression = "call", self.expression(e.New(base, passed))
        self.bind_node(name, self.derived(e.InstanceOf, base))
        return UNKNOWN

    def _as_value(self, node: Node) -> Expr:
        """Visit an argument that was read as a parameter."""
        if node.type == "type_identifier":
            return self.name(node)
        if node.type == "qualified_identifier":
            return self.on_qualified_identifier(node, Space.ANY)
        if not node.type.endswith(("parameter_declaration", "declarator", "parameter_list")):
            return self.visit(node)
        values: list[Expr] = []
        for each in parts(node):
            if values and each.type.endswith(("function_declarator", "parenthesized_declarator")):
                self.mark(values[-1], "call")
            values.append(self._as_value(each))
        return values[0] if len(values) == 1 else UNKNOWN

    def on_function_definition(self, node: Node) -> Expr:
        declarator, body = node.child_by_field_name("declarator"), node.child_by_field_name("body")
        name = declared_name(declarator)[0] if declarator else None
        head = fixture_head(self.source, name.start_byte) if name else None
        if name is None or body is None or head is None:
            return super().on_function_definition(node)
        position = self.declare(name, "function")
        saved = self.enter(position)
        while self.erased and self.erased[0].offset < body.start_byte:
            if (erased := self.erased.popleft()).offset not in head.words:
                self.use_erased(erased)
        if head.fixture:
            start, end = head.fixture
            word = self.source[start:end]
            fixture = self.use_inside(node, start - node.start_byte, word, self.lookup(word, Space.TYPE), "type")
            self.members(self.add(Declaration("", "class", self.scope, ("local",), bases=(fixture,))), None)
        frame = self.begin_function(node, position)
        self.visit(body)
        self.end_function(frame)
        self.leave(saved)
        return UNKNOWN

    def on_friend_declaration(self, node: Node) -> Expr:
        """A friend sees the members of its class, but belongs to the namespace around that."""
        self.children(node)
        declarator = node.named_children[-1].child_by_field_name("declarator") if node.named_children else None
        position = self.symbol(declared_name(declarator)[0]) if declarator else None
        if position is not None and not (friend := self.declarations[position]).owner:
            while friend.parent != FILE and self.declarations[friend.parent].kind != "namespace":
                friend.parent = self.declarations[friend.parent].parent
        return UNKNOWN

    def on_lambda_expression(self, node: Node) -> Expr:
        position = self.declare(None, "function")
        saved = self.enter(position)
        self.field(node, "captures")
        self.template = node.child_by_field_name("template_parameters")
        self._template_parameters(position)
        self.field(node, "constraint")
        frame = self.begin_function(node, position)
        self._signature(node.child_by_field_name("declarator"))
        self.field(node, "body")
        self.end_function(frame)
        self.leave(saved)
        return self.declared(position)

    def on_lambda_capture_initializer(self, node: Node) -> Expr:
        self.bind_node(node.child_by_field_name("left"), self.field(node, "right"))
        return UNKNOWN

    def on_for_range_loop(self, node: Node) -> Expr:
        mark = len(self.undo)
        self.field(node, "initializer")
        element = self.derived(e.ElementOf, self.field(node, "right"))
        declarator, declared = node.child_by_field_name("declarator"), self.typed(node.child_by_field_name("type"))
        if declarator and not self._unpack(declarator, element):
            self.bind_node(declared_name(declarator)[0], declared or element)
        self.field(node, "body")
        self.unbind(mark)
        return UNKNOWN

    # Namespaces

    def on_namespace_definition(self, node: Node) -> Expr:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None or child_of_type(node, "inline"):
            outer, self.is_internal = self.is_internal, self.is_internal or name is None
            self.visit(body)
            self.is_internal = outer
            return UNKNOWN
        self.use_namespace(name, self.text(name).rfind(b":") + 1)
        position = self.declare(name, "namespace")
        saved = self.enter(position)
        self.scope = position
        self.visit(body)
        self.leave(saved)
        return UNKNOWN

    def on_using_declaration(self, node: Node) -> Expr:
        name = node.named_children[-1]
        is_wildcard = child_of_type(node, "namespace", "enum") is not None
        space = Space.TYPE if is_wildcard else Space.ANY
        imported = self.type_name(name) if name.type == "identifier" else self.on_qualified_identifier(name, space)
        self.mark(imported, "import")
        if is_wildcard:
            self.import_all(imported)
        else:
            meant = self.expression(e.Unqualified(imported)) if self.frame else imported
            self.import_as(self.head_name(imported).encode(), meant)
        self._pass_on()
        return UNKNOWN

    def _pass_on(self) -> None:
        """List the import just added for the files that include this one, or name its namespace."""
        in_namespace = self.scope != FILE and self.declarations[self.scope].kind == "namespace"
        if not self.frame and (in_namespace or (self.scope == FILE and not is_source(self.path))):
            path = ".".join(filter(None, (self.path_of(self.scope), self.declarations[-1].name)))
            self.register("using", path, len(self.declarations) - 1)

    def on_namespace_alias_definition(self, node: Node) -> Expr:
        target, value = node.named_children[-1], UNKNOWN
        for part in _NAME.finditer(self.text(target)):
            value = self.member_of(value, part[0], Space.TYPE) if value else self.lookup(part[0], Space.TYPE)
            self.use_inside(target, part.start(), part[0], value, "import")
        self.import_as(self.text(node.named_children[0]), value)
        self._pass_on()
        return UNKNOWN

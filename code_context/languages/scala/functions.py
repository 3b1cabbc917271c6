"""Scala's methods, extensions and values.

A function's `parameters` are those of its first list, and it returns a function for the next. Lists that the compiler
fills are left out. One that then has no list, and no type parameters, is a `property`, as a `val` is.
"""

from typing import NamedTuple

from tree_sitter import Node

from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.facts.kinds import Kind
from code_context.languages.scala.calls import Slot
from code_context.languages.scala.expressions import ScalaExpressions
from code_context.languages.scala.names import NAMES
from code_context.parsing.walker import child_of_type, first_part, parts

_PARAMETERS = ("parameter", "class_parameter")


class _Extended(NamedTuple):
    receiver: Expr
    type_parameters: tuple[int, ...]


class ScalaFunctions(ScalaExpressions):
    PUBLISHES = True

    members_here: frozenset[int] = frozenset()  # The ids of the nodes that stand directly in the holder's body.
    extended: _Extended | None = None

    def definition(self, node: Node, name: Node | None, kind: Kind) -> int:
        """Declare a member of the holder, or else something local."""
        if name is not None and self.symbol(name) is None:
            self.note_local(name)
        if node.id in self.members_here:
            return self.adopt(name, kind, self.holder)
        position = self.declare(name, kind)
        self.declarations[position].flag("local")
        return position

    def header(self, node: Node, position: int) -> Declaration:
        """Visit what stands around a definition: annotations, modifiers, and a marker at its end."""
        declaration, access = self.declarations[position], None
        for each in node.named_children:
            if each.type in ("annotation", "access_modifier"):
                self.visit(each)
            elif each.type == "modifiers" and (access := child_of_type(each, "access_modifier")):
                self.visit(access)
            elif each.type == "end_marker" and self.text(each).split()[-1].strip(b"`") == declaration.name.encode():
                self.use(each, declaration.name.encode(), self.declared(position), "declaration")
        if node.type.endswith("_declaration"):
            declaration.flag("abstract")
        if not child_of_type(access, "private"):
            declaration.flag("exported")
        elif access and not first_part(access) and not self._is_in_package():
            declaration.flag("private")
        return declaration

    def _is_in_package(self) -> bool:
        return self.holder == FILE or self.declarations[self.holder].kind == "namespace"

    def note_start(self, position: int) -> None:
        if position < len(self.definitions):
            self.register("start", "", position)

    def is_implicit(self, node: Node) -> bool:
        return child_of_type(child_of_type(node, "modifiers"), "implicit") is not None

    def on_annotation(self, node: Node) -> Expr:
        annotation = self.mark(self.field(node, "name"), "decorator")
        for each in node.children_by_field_name("arguments"):
            self.arguments(annotation, parts(each))
        return UNKNOWN

    # Functions

    def on_function_definition(self, node: Node) -> Expr:
        position = self.definition(node, node.child_by_field_name("name"), "function")
        saved, extended, self.extended = self.enter(position), self.extended, None
        declaration = self.header(node, position)
        lists = self.signature(position, node.children_by_field_name("parameters"))
        declared = self.typed(node.child_by_field_name("return_type"))
        body = self.filling(Slot(declared), node.child_by_field_name("body"))
        result = declared or body
        for each in reversed(lists[1:]):
            each.value, result = result, self.declared(self.add(each))
        declaration.value = result
        if extended:
            declaration.flag("receiver")
            declaration.parameters = (extended.receiver, *declaration.parameters)
            declaration.required += 1
            declaration.type_parameters += extended.type_parameters
            self.register("enrichment", declaration.name, position)
        elif not lists and not declaration.type_parameters:
            declaration.kind = "property"
        elif len(declaration.parameters) == 1 and self.is_implicit(node):
            self.register("conversion", "", position)
        is_in_object = self.holder != FILE and "singleton" in self.declarations[self.holder].flags
        if "main" in declaration.decorators or (declaration.name == "main" and is_in_object):
            self.note_start(position)
        self.extended = extended
        self.leave(saved)
        return UNKNOWN

    on_function_declaration = on_function_definition

    def signature(self, position: int, clauses: list[Node]) -> list[Declaration]:
        """Bring the parameters into scope. Gives a function for each written list, of which the first is this one."""
        functions: list[Declaration] = []
        for clause in clauses:
            if clause.type == "type_parameters":
                self.type_parameters(position, clause)
                continue
            function = Declaration("", "function", position, ("local",))
            if clause.type != "given_conditional" and not child_of_type(clause, "using", "implicit"):
                function = function if functions else self.declarations[position]
                functions.append(function)
            for each in parts(clause):
                if each.type in _PARAMETERS:
                    self._parameter(function, each)
                else:
                    self.visit(each)
        return functions

    def _parameter(self, function: Declaration, node: Node) -> None:
        name, spelled = node.child_by_field_name("name"), node.child_by_field_name("type")
        value, default = self.typed(spelled), node.child_by_field_name("default_value")
        function.parameters += (value,)
        function.labels += (self.spelling(self.word(name)),) if name else ()
        if spelled is not None and spelled.type == "repeated_parameter_type":
            function.flag("variadic")
            value = self.container("Seq", value)
        elif default is None:  # Named arguments can pass over any default.
            function.required += 1
        if default is not None:
            self.filling(Slot(value), default)
        if name is not None and self.symbol(name) is not None:
            position = self.adopt(name, "field", self.holder)
            field = self.header(node, position)
            field.kind, field.value = "property", value
            field.flag("promoted")
            self.bind_symbol(self.word(name), self.declared(position), is_type=False)
            return
        for each in node.named_children:
            if each.type == "annotation":
                self.visit(each)
        self.bind_node(name, value)

    def on_extension_definition(self, node: Node) -> Expr:
        position = self.declare(None, "function")
        saved, members = self.enter(position), self.members_here
        self.signature(position, [each for each in node.named_children if each.type.endswith("parameters")])
        group, body = self.declarations[position], [it for it in node.children_by_field_name("body") if it.is_named]
        self.extended = _Extended(next(iter(group.parameters), UNKNOWN), group.type_parameters)
        if node.id in members:
            self.members_here = frozenset(each.id for each in body)
        for each in body:
            self.visit(each)
        self.extended, self.members_here = None, members
        self.leave(saved)
        return UNKNOWN

    # Values

    def on_val_definition(self, node: Node) -> Expr:
        pattern = node.child_by_field_name("pattern")
        if pattern is None or pattern.type in NAMES:
            names = [pattern] if pattern else [it for it in node.children_by_field_name("name") if it.is_named]
        else:
            names = parts(pattern) if pattern.type == "identifiers" else []
        positions = self._members_defined_by(node, names) if node.id in self.members_here else []
        owner, self.owner = self.owner, next((it for it in positions if it < len(self.definitions)), self.owner)
        for position in positions:
            self.header(node, position).kind = "property"
        for each in () if positions else node.named_children:
            if each.type == "annotation":
                self.visit(each)
        declared = self.typed(node.child_by_field_name("type"))
        initial = self.filling(Slot(declared), node.child_by_field_name("value"))
        if not names:
            self.match(pattern, declared or initial)
        elif not positions:
            for name in names:
                self.bind_node(name, declared or initial)
        for position in positions if names else ():
            self.declarations[position].value = declared or initial
        self.owner = owner
        return UNKNOWN

    on_var_definition = on_val_declaration = on_var_declaration = on_val_definition

    def _members_defined_by(self, node: Node, names: list[Node]) -> list[int]:
        """Those of a class without a name are no symbols."""
        if not names and (pattern := node.child_by_field_name("pattern")):
            starts = range(pattern.start_byte, pattern.end_byte)
            names = [self.definitions[self.symbol_at[it]].name_node for it in starts if it in self.symbol_at]
        return [self.definition(node, each, "field") for each in names]

    def on_type_definition(self, node: Node) -> Expr:
        position = self.definition(node, node.child_by_field_name("name"), "type")
        saved = self.enter(position)
        declaration = self.header(node, position)
        self.type_parameters(position, node.child_by_field_name("type_parameters"))
        for each in node.children_by_field_name("bound"):
            if bound := self.field(each, "type") if each.is_named else UNKNOWN:
                declaration.bases += (bound,) if each.type == "upper_bound" else ()
        aliased = self.field(node, "type")
        if child_of_type(node, "opaque_modifier") or child_of_type(child_of_type(node, "modifiers"), "opaque_modifier"):
            declaration.bases += (aliased,)  # It has extensions of its own, and beside its definition these members.
        elif aliased:
            declaration.value = aliased
        else:
            declaration.flag("abstract")
        self.leave(saved)
        return UNKNOWN

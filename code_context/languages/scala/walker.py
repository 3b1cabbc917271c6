"""Scala's packages, classes, objects, enums and givens."""

import re

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.languages.scala.calls import Slot
from code_context.languages.scala.functions import ScalaFunctions
from code_context.parsing.walker import child_of_type, parts

_BODIES = ("template_body", "with_template_body", "enum_body")
_APPLICATION = re.compile(rb"extends\s+[\w.]*App(?:Default|\.Simple|\.Forever)?\b")
_GIVEN_CLAUSES = ("type_parameters", "parameters", "given_conditional")


class ScalaWalker(ScalaFunctions):
    def on_compilation_unit(self, node: Node) -> Expr:
        self._members(node)
        return UNKNOWN

    def _members(self, body: Node | None) -> None:
        members = parts(body)
        members += [inner for each in members if each.is_error for inner in parts(each)]
        outer, self.members_here = self.members_here, frozenset(each.id for each in members)
        for each in parts(body):
            self.filling(Slot(), each)
        self.members_here = outer

    # Packages

    def on_package_clause(self, node: Node) -> Expr:
        """Only the package that a clause ends in is opened: `package a.b` does not show the members of `a`."""
        path, body = self.path_of(self.holder), node.child_by_field_name("body")
        names = parts(node.child_by_field_name("name"))
        for each in names:
            path = f"{path}.{self.spelling(self.word(each))}".removeprefix(".")
            self.record(each, self.word(each), self.expression(e.Namespace(path)))
        outer = self.holder, self.scope
        self.open_scope(self.expression(e.Namespace(path)))
        if body is None and self.holder == FILE:
            self.namespace = path
            return UNKNOWN
        self.holder = self.add(Declaration(path.rpartition(".")[2], "namespace", self.holder, path=path))
        if body is not None:
            self._members(body)
            self.holder, self.scope = outer
        return UNKNOWN

    def on_package_object(self, node: Node) -> Expr:
        """Its members, inherited ones included, are the package's."""
        position = self.definition(node, node.child_by_field_name("name"), "namespace")
        saved, holder = self.enter(position), self.holder
        declaration = self.header(node, position)
        self.this = self.expression(e.Namespace(self.path_of(position)))
        self.open_scope(self.this)
        self._bases(position, parts(node.child_by_field_name("extend")))
        self.holder = position
        for base in declaration.bases:
            self.export(Declaration("*", "import", value=self.derived(e.InstanceOf, base)))
        self._members(node.child_by_field_name("body"))
        self.holder = holder
        self.leave(saved)
        return UNKNOWN

    # Types

    def on_class_definition(self, node: Node) -> Expr:
        position = self.definition(node, node.child_by_field_name("name"), "class")
        saved, holder = self.enter(position), self.holder
        declaration = self.header(node, position)
        self.type_parameters(position, node.child_by_field_name("type_parameters"))
        self.holder = position
        if node.type == "object_definition":
            declaration.flag("singleton")
        elif node.type != "simple_enum_case":
            self._primary_constructor(node, position)
        self._bases(position, parts(node.child_by_field_name("extend")))
        if node.type == "full_enum_case":
            declaration.kind = "class"
            declaration.bases = declaration.bases or (self.declared(holder),)
        clause = node.child_by_field_name("extend")
        if node.type == "object_definition" and clause and _APPLICATION.match(self.text(clause)):
            self.note_start(position)
        self.field(node, "derive")
        self._body(position, child_of_type(node, *_BODIES))
        if declaration.parameters and self.is_implicit(node):
            self._enrich(position)
        self.holder = holder
        self.leave(saved)
        return UNKNOWN

    on_trait_definition = on_object_definition = on_enum_definition = on_class_definition
    on_simple_enum_case = on_full_enum_case = on_class_definition

    def on_enum_case_definitions(self, node: Node) -> Expr:
        self._members(node)
        return UNKNOWN

    def _primary_constructor(self, node: Node, holder: int) -> None:
        position = self.add(Declaration("this", "constructor", holder))
        self.signature(position, node.children_by_field_name("class_parameters"))
        constructor, declaration = self.declarations[position], self.declarations[holder]
        declaration.parameters = constructor.parameters
        if node.type == "full_enum_case" or child_of_type(node, "case"):
            declaration.flag("data")

    def _enrich(self, implicit_class: int) -> None:
        self.register("conversion", "", implicit_class)
        for position in range(implicit_class + 1, len(self.definitions)):
            if self.definitions[position].node.start_byte >= self.definitions[implicit_class].node.end_byte:
                break
            member = self.declarations[position]
            if member.parent == implicit_class and "private" not in member.flags:
                self.register("enrichment", member.name, position)

    def _bases(self, position: int, written: list[Node]) -> None:
        """Types, each perhaps followed by lists of arguments. The last comes first when a member is sought."""
        declaration = self.declarations[position]
        base, use = UNKNOWN, None
        for each in _flattened(written):
            if each.type != "arguments":
                base = self.mark(self.type(each), "inherit")
                use = self.use_of(base)
                declaration.bases = (base, *declaration.bases) if base else declaration.bases
                continue
            given = self.arguments(base, parts(each))
            if use:
                use.expression = self.expression(e.New(base, given))
            base, use = UNKNOWN, None

    def _body(self, position: int, body: Node | None) -> None:
        if body is None:
            return
        self.this, name = self.expression(e.SelfOf(position)), self.declarations[position].name.encode()
        for each in parts(body) if self.locals else ():  # Its members hide the variables around.
            if named := each.child_by_field_name("name") or each.child_by_field_name("pattern"):
                self.put(self.locals, self.word(named), None)
        for promoted in [key for key, local in self.locals.items() if local.is_symbol and self._is_in(local.value)]:
            self.put(self.locals, promoted, None)  # A subclass may override it, so it is sought like any member.
        if self_type := child_of_type(body, "self_type"):
            alias, *required = parts(self_type) or [self_type]
            self.this = self.either(self.this, *map(self.typed, required))
            self.bind_node(alias if alias.type == "identifier" and self.text(alias) != b"this" else None, self.this)
        self.open_scope(self.this)
        outer = self.holder, self.enclosing, self.extended
        self.holder, self.enclosing, self.extended = position, self.enclosing | {name: self.this}, None
        self._members(body)
        self.holder, self.enclosing, self.extended = outer

    def _is_in(self, symbol: Expr) -> bool:
        row = self.rows[symbol]
        return isinstance(row, e.Declared) and "promoted" in self.declarations[row.position].flags

    def on_self_type(self, _node: Node) -> Expr:
        return UNKNOWN  # It was visited before the members.

    def on_instance_expression(self, node: Node) -> Expr:
        body = child_of_type(node, "template_body")
        written = [each for each in parts(node) if each != body]
        if body is None and written and written[0].type != "compound_type":
            spelled, *lists = _flattened(written)
            made = self.invoke(self.type(spelled), parts(lists[0]) if lists else [], e.New)
            for each in lists[1:]:
                self.arguments(UNKNOWN, parts(each))
            return made
        position = self.declare(None, "class")
        saved = self.enter(position)
        self._bases(position, written)
        if not written:
            self.declarations[position].bases = (self.slot.declared,)
        self._body(position, body)
        self.leave(saved)
        return self.derived(e.InstanceOf, self.declared(position))

    def on_refinement(self, node: Node) -> Expr:
        position = self.declare(None, "class")
        saved = self.enter(position)
        self._body(position, node)
        self.leave(saved)
        return UNKNOWN

    on_structural_type = on_refinement

    def on_given_definition(self, node: Node) -> Expr:
        """With a body it is an object, and else a value."""
        name, provided = node.child_by_field_name("name"), node.child_by_field_name("return_type")
        body = child_of_type(node, *_BODIES)
        is_symbol = self.symbol(name or provided) is not None
        position = self.definition(node, name or (provided if is_symbol else None), "module" if body else "field")
        saved = self.enter(position)
        declaration = self.header(node, position)
        self.signature(position, [each for each in node.named_children if each.type in _GIVEN_CLAUSES])
        if body is not None and provided is not None:
            declaration.flag("singleton")
            self._bases(position, [it for it in parts(node) if provided.start_byte <= it.start_byte < body.start_byte])
            self._body(position, body)
        else:
            declaration.kind, declaration.value = "property", self.typed(provided)
            self.filling(Slot(declaration.value), node.child_by_field_name("body"))
        if self.head_name(next(iter(declaration.bases), declaration.value)) == "Conversion":
            self.register("conversion", "", position)
        self.leave(saved)
        if name is not None and not is_symbol and node.id not in self.members_here:
            self.bind(self.word(name), self.derived(e.ValueOf, self.declared(position)))
        return UNKNOWN


def _flattened(written: list[Node]) -> list[Node]:
    """The grammar nests `A(1) with B` in some places and not in others."""
    nested = ("compound_type", "applied_constructor_type")
    return [it for each in written for it in (_flattened(parts(each)) if each.type in nested else [each])]

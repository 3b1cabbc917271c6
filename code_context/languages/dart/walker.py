"""Dart's directives, types, extensions and members."""

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration, Flags
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.facts.uses import ImportTiming
from code_context.languages.dart import nodes
from code_context.languages.dart.functions import DartFunctions
from code_context.languages.dart.libraries import Directive
from code_context.languages.dart.names import TypeAround
from code_context.languages.dart.nodes import Item, code_in, cut
from code_context.parsing.walker import child_of_type, parts


class DartWalker(DartFunctions):
    def walk(self, root: Node) -> None:
        self.tests = {each.node.id: each.name_node for each in self.definitions if each.kind == "test"}
        self._items(root)
        for each in self.declarations[: len(self.definitions)]:
            if "local" not in each.flags:
                each.flag("private" if each.name.startswith("_") else "exported")

    def on_expression_statement(self, node: Node) -> Expr:
        if self.tests and node.id in self.tests:
            return self.inside(self.tests[node.id], lambda: self.last_value(node))
        return self.last_value(node)

    # Directives

    def on_library_name(self, node: Node) -> Expr:
        self.annotations(node.named_children)
        if name := child_of_type(node, "dotted_identifier_list"):
            self.register("module", self._library_named(name))
        return UNKNOWN

    def _library_named(self, name: Node) -> str:
        self.use_namespace(name)
        return ".".join(map(self.string, parts(name)))

    def on_part_directive(self, node: Node) -> Expr:
        self._directive("part", self._targets(node))
        return UNKNOWN

    def on_part_of_directive(self, node: Node) -> Expr:
        self.annotations(node.named_children)
        if name := child_of_type(node, "dotted_identifier_list"):
            self._directive("part of", self.expression(e.Imported(self._library_named(name), "module")))
        elif uri := child_of_type(node, "uri"):
            self._directive(
                "part of", self.note_import(node, self._uri(uri), self.expression(e.Imported(self._uri(uri))))
            )
        return UNKNOWN

    def import_timing(self, node: Node) -> ImportTiming:
        """A part and its library name each other, which is no cycle."""
        return "later" if node.type == "part_of_directive" else "load"

    def on_library_import(self, node: Node) -> Expr:
        self.annotations(node.named_children)
        specification = child_of_type(node, "import_specification") or node
        target = self._targets(specification)
        if prefix := child_of_type(specification, "identifier"):
            self.import_as(self.note_local(prefix), target)
            position = self._directive("prefixed import", target)
        else:
            position = self._directive("import" if node.type == "library_import" else "export", target)
        for combinator in (each for each in specification.named_children if each.type == "combinator"):
            shows = child_of_type(combinator, "show") is not None
            if shows:
                self.declarations[position].flag("partial")
            for name in parts(combinator):
                self.member(target, name, Space.ANY, "import")
                self.add(Declaration(self.string(name), "listed", position, () if shows else ("private",)))
        return UNKNOWN

    on_library_export = on_library_import

    def _directive(self, directive: Directive, target: Expr) -> int:
        return self.add(Declaration(directive, "import", FILE, ("unscoped",), target))

    def _targets(self, node: Node) -> Expr:
        """There is no build configuration, so every file of a conditional import counts."""
        found, waiting = [], [node]
        for holder in waiting:  # It grows.
            for each in parts(holder):
                if each.type == "uri":
                    found.append(self.note_import(each, self._uri(each), self.expression(e.Imported(self._uri(each)))))
                elif each.type in ("configurable_uri", "configuration_uri", "ERROR"):
                    waiting.append(each)
                elif each.type == "annotation" and node.type == "part_directive":
                    self.visit(each)
        return self.either(*found)

    def _uri(self, node: Node) -> str:
        return self.string(node).removeprefix("r").strip("'\"")

    # Types

    def _type(self, item: Item) -> None:
        node, header = item.core, item.header
        position = self.declare(child_of_type(header, "identifier"), "class")
        saved, outer = self.enter(position), self.holder
        self.annotations([*item.before, *(item.opening or node).named_children])
        self.type_parameters(position, child_of_type(header, "type_parameters"))
        superclass = self._bases(position, child_of_type(header, "mixin_application") or node)
        parameters = [self.declared(each) for each in self.declarations[position].type_parameters]
        spelt = self.applied(self.declared(position), parameters) if parameters else self.declared(position)
        self.holder = TypeAround(position, self.derived(e.InstanceOf, spelt), superclass)
        self.members(position, None)
        if node.type == "enum_declaration":
            self._complete_enum(position)
        elif representation := node.child_by_field_name("representation"):
            self._representation(representation)
        body = child_of_type(node, *nodes.BODIES)
        if primary := item.primary_constructor:
            self.primary_constructor(primary, body)
        self._items(body)
        self.holder = outer
        self.leave(saved)

    def _bases(self, position: int, node: Node) -> Expr:
        """Members are sought in the last mixin first, and in interfaces last. This gives the superclass."""
        extending = child_of_type(node, "superclass") or node
        extended = self._inherited(extending)
        mixins = self._inherited(child_of_type(extending, "mixins"))
        interfaces = self._inherited(child_of_type(node, "interfaces"))
        self.declarations[position].bases = (*reversed(mixins), *extended, *interfaces)
        return extended[0] if extended else UNKNOWN

    def _inherited(self, clause: Node | None) -> list[Expr]:
        found = []
        for spelt in nodes.split(code_in(clause), ","):
            found += [self.mark(each, "inherit") for each in self.types_in(spelt)]
        return found

    def _complete_enum(self, position: int) -> None:
        self.declarations[position].bases += (self.expression(e.Builtin("Enum")),)
        values = self.add(Declaration("values", "field", position, ("static",)))
        self.declarations[values].value = self.container("List", self.holder.instance)

    def on_enum_constant(self, node: Node) -> Expr:
        name, *others = [each for each in node.named_children if each.type == "identifier"] or [node]
        position, enum = self.declare(name, "variant"), self.declared(self.scope)
        saved = self.enter(position)
        self.annotations(node.named_children)
        self.declarations[position].value = self.holder.instance
        call = child_of_type(node, "argument_part") or node
        self.types_in(code_in(child_of_type(call, "type_arguments")))
        callee = self.member(enum, others[0]) if others else self.use(name, b"this", enum)
        self.invoke(callee, child_of_type(call, "arguments"))
        self.leave(saved)
        return UNKNOWN

    def _representation(self, node: Node) -> None:
        """The one field of an extension type, with the constructor that sets it."""
        name, value = node.child_by_field_name("name"), self.typed_in(node.children) or UNKNOWN
        self.annotations(node.named_children)
        self.declarations[self.declare(name, "field")].value = value
        if (own := child_of_type(node, "identifier")) and own != name:
            self.note_local(own)
            flags: Flags = ("named", "static")
            self.add(Declaration(self.string(own), "constructor", self.scope, flags, self.holder.instance, (value,)))

    def on_extension_declaration(self, node: Node) -> Expr:
        position = self.declare(node.child_by_field_name("name") or node.child_by_field_name("class"), "class")
        saved, outer = self.enter(position), self.holder
        self.annotations(node.named_children)
        self.type_parameters(position, child_of_type(node, "type_parameters"))
        self.scope, self.this = position, self.typed_in(node.children) or UNKNOWN
        self.declarations[position].value = self.this
        self.holder = TypeAround(position, is_extension=True)
        self._items(child_of_type(node, *nodes.BODIES))
        self.holder = outer
        self.leave(saved)
        return UNKNOWN

    def on_type_alias(self, node: Node) -> Expr:
        name = nodes.alias_name(node)
        position = self.declare(name, "type")
        saved = self.enter(position)
        self.annotations(node.named_children)
        self.type_parameters(position, child_of_type(node, "type_parameters"))
        if aliased := cut(node.children, "=")[1]:
            self.declarations[position].value = self.type_in(aliased)
        else:
            result = self.typed_in([each for each in node.children if each != name]) or UNKNOWN
            self.declarations[position].value = self.function_written(node, result)
        self.leave(saved)
        return UNKNOWN

    # Members, and what stands at the top of a file

    def _items(self, holder: Node | None) -> None:
        for item in nodes.items_in(holder):
            self.expected = UNKNOWN
            if item.core.type in nodes.SIGNATURES:
                self._function(item)
            elif item.core.type in nodes.VARIABLE_LISTS:
                self._variables(item)
            elif item.core.type in nodes.TYPE_DECLARATIONS and item.core.type != "extension_declaration":
                self._type(item)
            else:
                self.run(item.before)
                if item.core.is_error:
                    self._items(item.core)
                else:
                    self.visit(item.core)
                self.run(item.after)

    def _function(self, item: Item) -> None:
        is_constructor = item.core.type in nodes.CONSTRUCTORS
        position = self.declare(nodes.function_name(item.core), "function")
        declaration, saved = self.declarations[position], self.enter(position)
        self.annotations(item.before)
        if item.has("static"):
            declaration.flag("static")
        if is_constructor:
            self.constructor(position, item)
        elif self.holder.is_extension and not item.has("static"):
            self.function(position, item.core, item.body, self.this)
            declaration.flag("receiver")
            declaration.type_parameters += self.declarations[self.holder.position].type_parameters
            self.register("extension", declaration.name, position)
        else:
            self.function(position, item.core, item.body)
        if item.core.type == "setter_signature":
            declaration.value = UNKNOWN
        self.leave(saved)

    def _variables(self, item: Item) -> None:
        declared = None
        for at, each in enumerate(parts(item.core)):
            position = self.declare(nodes.variable_name(each), "variable")
            declaration, saved = self.declarations[position], self.enter(position)
            if at == 0:
                self.annotations(item.before)
                declared = self.typed_in(item.before)
            if not item.has("static") and not item.has("late"):
                self.assume(self.holder.primary_parameters)
            declaration.value = self.initial_value(cut(each.children, "=")[1], declared)
            if item.has("static"):
                declaration.flag("static")
            self.leave(saved)

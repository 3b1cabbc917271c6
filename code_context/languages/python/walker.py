"""Python's definitions: function scope, class bodies that their methods cannot see, and imports."""

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.facts.uses import ImportTiming
from code_context.languages.python.statements import PythonStatements
from code_context.parsing.trees import ancestors
from code_context.parsing.walker import child_of_type, first_part, parts

_PROTOCOL = (b"Protocol", b"typing.Protocol", b"t.Protocol", b"typing_extensions.Protocol")


class PythonWalker(PythonStatements):
    # Definitions

    def on_decorated_definition(self, node: Node) -> Expr:
        definition = node.named_children[-1]
        outer, position = self.owner, self.symbol(definition.child_by_field_name("name"))
        self.owner = outer if position is None else position
        for decorator in node.named_children[:-1]:
            self.mark(self.last_value(decorator), "decorator")
        self.owner = outer
        return self.visit(definition)

    def on_function_definition(self, node: Node) -> Expr:
        name = node.child_by_field_name("name")
        position = self.declare(name, "function")
        declaration = self.declarations[position]
        class_body, saved = self.class_body, self.enter(position)
        self._type_parameters(node.child_by_field_name("type_parameters"), position)
        # Defaults and annotations are read in the scope around the function.
        written = [each for each in parts(node.child_by_field_name("parameters")) if "separator" not in each.type]
        has_receiver = class_body is not None and written and "staticmethod" not in declaration.decorators
        stand_ins = self.stand_ins
        self.generic_function(position, node, written[0] if has_receiver else None)
        parameters = [self._parameter(each) for each in written]
        declaration.value = self.typed(node.child_by_field_name("return_type"))
        if has_receiver and name:
            takes_class = "classmethod" in declaration.decorators or declaration.name in (
                "__new__",
                "__init_subclass__",
            )
            parameters[0] = (parameters[0][0], self.expression(e.TypeOf(self.this)) if takes_class else self.this)
            if self.source[written[0].start_byte] != ord("*"):
                written = written[1:]
        self._count_parameters(declaration, written)
        if self.stand_ins or declaration.type_parameters:  # Its arguments tell what those stand for.
            values = [value for _, value in parameters[len(parameters) - len(written) :]]
            declaration.parameters = tuple(values[: len(declaration.parameters)])
        declaration.labels = tuple(self.string(each) for each, _ in parameters if each and not self._is_starred(each))
        if self._takes_fixtures(declaration):
            parameters = [(each, self._fixture(each, value)) for each, value in parameters]
        if name and self.frame:
            self.postpone(lambda: self._body(node, position, parameters))
        else:
            self._body(node, position, parameters)
        self.stand_ins = stand_ins
        self.leave(saved)
        self._defined(name, position)
        return self.declared(position) if name is None else UNKNOWN

    on_lambda = on_function_definition

    def _is_starred(self, name: Node) -> bool:
        return self.source[name.start_byte - 1] == ord("*")

    def _count_parameters(self, function: Declaration, written: list[Node]) -> None:
        named = [each for each in written if self.source[each.start_byte] != ord("*")]
        function.parameters = (UNKNOWN,) * len(named)
        if len(named) < len(written):
            function.flag("variadic")
        function.required = len([each for each in named if "default" not in each.type])
        if self.scope != FILE and self.declarations[self.scope].kind == "interface" and function.kind == "method":
            self.register("implicit", function.name, self.owner)

    def _takes_fixtures(self, function: Declaration) -> bool:
        is_test = function.name.startswith("test") and "test" in self.path
        return self.frame is None and (is_test or any(each.endswith("fixture") for each in function.decorators))

    def _fixture(self, parameter: Node | None, declared: Expr) -> Expr:
        """pytest fills a parameter by calling the fixture of that name."""
        if parameter is None or declared == self.this != UNKNOWN:
            return declared
        name = self.text(parameter)
        if self.scope != FILE and (self.scope, name) in self.members_by_name:
            holder = self.this
        else:
            holder = self.expression(e.Imported(self.string(parameter), "provider"))
        fixture = self.use(parameter, name, self.expression(e.Doubtful(self.member_of(holder, name))))
        # A test can override it through `parametrize`.
        return declared or self.either(self.expression(e.Unwrapped(self.expression(e.CallOf(fixture)))), UNKNOWN)

    def _body(self, function: Node, position: int, parameters: list[tuple[Node | None, Expr]]) -> None:
        outer, saved = (self.class_body, self.global_names), self.enter(position)
        self.class_body = None
        frame = self.begin_function(function, position)
        for parameter, value in parameters:
            self.bind_node(parameter, value)
        frame.parameters += frame.declaration.parameters
        if function.type == "lambda":
            self.returns(self.field(function, "body"))
        else:
            with self.closures_last():
                self.field(function, "body")
        self.end_function(frame)
        self.leave(saved)
        self.class_body, self.global_names = outer

    def _defined(self, name: Node | None, position: int) -> None:
        if name and self.class_body is not None:
            holder = self.declared(self.scope)
            self.class_body[self.text(name)] = self.member_of(holder, self.text(name))
        elif name and self.frame:
            self.bind_symbol(self.text(name), self.declared(position), is_type=False)

    def _parameter(self, node: Node) -> tuple[Node | None, Expr]:
        if node.type == "identifier":
            return node, UNKNOWN
        value = self.typed(node.child_by_field_name("type"))
        default = self.field(node, "value")
        name = first_part(node)
        if name is not None and name.type.endswith("splat_pattern"):
            is_keyed = name.type == "dictionary_splat_pattern"
            return first_part(name), self.container("dict", UNKNOWN, value) if is_keyed else self.container(
                "list", value
            )
        return name, value or (default and self.either(default, UNKNOWN))

    def _type_parameters(self, listed: Node | None, position: int) -> None:
        for parameter in parts(listed):
            inner = first_part(parameter)
            name, *bounds = parts(inner) if inner and inner.type in ("constrained_type", "splat_type") else [parameter]
            self.type_parameter(position, name).bases = tuple(map(self.type, bounds))
            self.bind_node(name, self.lookup(self.text(name), Space.TYPE))

    def on_class_definition(self, node: Node) -> Expr:
        name = node.child_by_field_name("name")
        position = self.declare(name, "class")
        class_body, saved = self.class_body, self.enter(position)
        self._type_parameters(node.child_by_field_name("type_parameters"), position)
        stand_ins = self.stand_ins
        self.generic_class(position, node.child_by_field_name("superclasses"))
        for base in parts(node.child_by_field_name("superclasses")):
            if base.type in ("keyword_argument", "call"):
                if base.type == "call":
                    self.declarations[position].bases += (UNKNOWN,)
                self.called = UNKNOWN
                self.visit(base)
            else:
                self.base(position, base)
                if self.text(base).partition(b"[")[0] in _PROTOCOL:
                    self.declarations[position].kind = "interface"
        self.class_body = {}
        self.members(position, node.child_by_field_name("body"))
        self.leave(saved)
        self.class_body, self.stand_ins = class_body, stand_ins
        self._defined(name, position)
        return UNKNOWN

    def on_type_alias_statement(self, node: Node) -> Expr:
        left = first_part(node.child_by_field_name("left") or node) or node
        if left.type not in ("identifier", "generic_type"):  # The grammar takes `type(a).b = c` for an alias.
            self.field(node, "right")
            self.visit(left.child_by_field_name("object") or left)
            self.member(UNKNOWN, left.child_by_field_name("attribute"), kind="write")
            return UNKNOWN
        name = first_part(left) if left.type == "generic_type" else left
        position = self.declare(name, "type")
        saved = self.enter(position)
        self._type_parameters(child_of_type(left, "type_parameter"), position)
        self.declarations[position].value = self.type(node.child_by_field_name("right"))
        self.leave(saved)
        return UNKNOWN

    # Imports

    def import_timing(self, node: Node) -> ImportTiming:
        if self.frame:
            return "later"
        for block in (each for each in ancestors(node) if each.type == "block"):
            condition = block.parent and block.parent.child_by_field_name("condition")
            if condition and condition.type != "not_operator" and b"TYPE_CHECKING" in self.text(condition):
                return "later"
        return "load"

    def on_import_statement(self, node: Node) -> Expr:
        for each in node.children_by_field_name("name"):
            alias = each.child_by_field_name("alias")
            dotted = self.string(each.child_by_field_name("name") or each)
            module = self.note_import(each, dotted, self.expression(e.Imported(dotted)))
            if alias:
                self.import_as(self.text(alias), module)
            else:
                package = dotted.partition(".")[0]
                self.import_as(package.encode(), self.expression(e.Imported(package)))
        return UNKNOWN

    def on_import_from_statement(self, node: Node) -> Expr:
        dotted = self.string(node.child_by_field_name("module_name") or node)
        module = self.expression(e.Imported(dotted))
        if node.named_children[-1].type == "wildcard_import":
            self.note_import(node, dotted, module)
            self.add(Declaration("*", "import", FILE, (), module))
        for each in node.children_by_field_name("name"):
            name = each.child_by_field_name("name") or each
            alias = each.child_by_field_name("alias") or name
            imported = self.member(module, name, kind="import")
            self.note_import(node, dotted, imported)
            self.alias(self.string(name), self.string(alias))
            self.import_as(self.text(alias), imported)
        return UNKNOWN

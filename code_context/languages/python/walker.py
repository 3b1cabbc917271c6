"""Python's statements: function scope, class bodies that their methods cannot see, and imports."""

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.facts.uses import ImportTiming
from code_context.languages.python.generics import PythonGenerics
from code_context.parsing.trees import ancestors
from code_context.parsing.walker import child_of_type, first_part, parts

_PROTOCOL = (b"Protocol", b"typing.Protocol", b"t.Protocol", b"typing_extensions.Protocol")
_TUPLES = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list")


class PythonWalker(PythonGenerics):
    members_by_name: dict[tuple[int, bytes], Declaration]
    global_names: frozenset[bytes] = frozenset()
    is_async_with = False
    matched = UNKNOWN  # What the class pattern being walked matches.

    def walk(self, root: Node) -> None:
        self.members_by_name = {
            (each.parent, each.name.encode()): each for each in self.declarations if "local" not in each.flags
        }
        super().walk(root)

    # Assignments

    def on_assignment(self, node: Node) -> Expr:
        target = node.child_by_field_name("left")
        outer = self.owner
        if self.frame is None and (position := self.symbol(target)) is not None:
            self.owner = position
        annotation = node.child_by_field_name("type")
        declared = self.typed(annotation) if annotation else UNKNOWN
        right = node.child_by_field_name("right")
        if annotation and self.text(annotation).endswith((b"TypeAlias", b"Final")):
            declared = UNKNOWN
        if self.frame is None and target and right and self.text(target) == b"__all__":
            self.export_all(right)
        elif self.frame is None and target and right:
            self.note_type_variable(target, right)
        value = self.visit(right)
        self.owner = outer
        self._assign(target, declared or value, bool(declared))
        return value

    def _assign(self, target: Node | None, value: Expr, is_typed: bool = False, is_local: bool = False) -> None:
        if target is None:
            return
        kind = target.type
        if kind == "identifier":
            self._assign_name(target, value, is_typed, is_local)
        elif kind == "attribute":
            children = target.named_children
            receiver = self.visit(children[0])
            self.member(receiver, children[-1], kind="write")
            is_own = receiver == self.this or self.rows[receiver] == e.TypeOf(self.this)
            if is_own and self.this_type is not None:
                self._widen(self.members_by_name.get((self.this_type, self.text(children[-1]))), value, is_typed)
        elif kind in _TUPLES:
            for position, part in enumerate(parts(target)):
                self._assign(part, self.part_of(value, position), is_local=is_local)
        elif kind in ("list_splat_pattern", "as_pattern_target", "parenthesized_expression"):
            for part in parts(target):
                self._assign(part, UNKNOWN if kind == "list_splat_pattern" else value, is_local=is_local)
        else:
            self.visit(target)

    def _assign_name(self, target: Node, value: Expr, is_typed: bool, is_local: bool) -> None:
        name = self.text(target)
        is_in_function = self.frame is not None and name not in self.global_names
        if is_local or (is_in_function and is_typed):
            self.bind_node(target, value)
        elif is_in_function:
            self.assign(target, value)
        elif self.class_body is not None:
            self._assign_in_class(target, self.class_body, value, is_typed)
        elif declaration := self.members_by_name.get((FILE, name)):
            self._widen(declaration, value, is_typed)
            if self.symbol(target) is None:
                self.use(target, name, self.lookup(name), "write")
        else:
            self.assign(target, value)

    def _assign_in_class(self, target: Node, class_body: dict[bytes, Expr], value: Expr, is_typed: bool) -> None:
        name = self.text(target)
        class_body[name] = self.member_of(self.declared(self.scope), name)
        if self.symbol(target) is None:
            self.use(target, name, class_body[name], "write")
        if declaration := self.members_by_name.get((self.scope, name)):
            self._widen(declaration, value, is_typed)
            if declaration.kind in ("field", "constant"):
                declaration.flag("static")

    def _widen(self, declaration: Declaration | None, value: Expr, is_typed: bool) -> None:
        if declaration and declaration.kind in ("variable", "field", "constant"):
            self.widen(declaration, value, is_typed)

    def on_named_expression(self, node: Node) -> Expr:
        value = self.field(node, "value")
        self._assign(node.child_by_field_name("name"), value)
        return value

    def on_augmented_assignment(self, node: Node) -> Expr:
        if self.frame is None and self.source.startswith(b"__all__ ", node.start_byte):
            self.export_all(node.named_children[-1])
        target = node.child_by_field_name("left")
        earlier = self.assignment(node)
        if target and target.type == "identifier" and self.variable_named(self.text(target)):
            self.assign(target, earlier)
        return earlier

    def on_global_statement(self, node: Node) -> Expr:
        self.global_names |= {self.text(name) for name in parts(node)}
        return self.children(node)

    # Control flow

    def on_list_comprehension(self, node: Node) -> Expr:
        mark = len(self.undo)
        body, *clauses = parts(node)
        for clause in clauses:
            if clause.type == "for_in_clause":
                element = self.derived(e.ElementOf, self.field(clause, "right"))
                self._assign(clause.child_by_field_name("left"), element, is_local=True)
            else:
                self.visit(clause)
        value = self.visit(body)
        self.unbind(mark)
        return self.container("list", value)

    on_set_comprehension = on_dictionary_comprehension = on_generator_expression = on_list_comprehension

    def on_if_statement(self, node: Node) -> Expr:
        condition, *alternatives = parts(node)
        self.visit(condition)
        return self.branches(alternatives)

    def on_for_statement(self, node: Node) -> Expr:
        self._assign(node.child_by_field_name("left"), self.derived(e.ElementOf, self.field(node, "right")))
        return self.branches([node.child_by_field_name("body"), node.child_by_field_name("alternative")])

    def on_while_statement(self, node: Node) -> Expr:
        self.field(node, "condition")
        return self.branches([node.child_by_field_name("body"), node.child_by_field_name("alternative")])

    def on_match_statement(self, node: Node) -> Expr:
        for subject in node.children_by_field_name("subject"):
            self.visit(subject)
        return self.branches(parts(node.child_by_field_name("body")))

    def on_try_statement(self, node: Node) -> Expr:
        """The body may stop anywhere, so each clause starts from what held before it or after it."""
        body, *clauses = parts(node) or [node.children[0]]
        self.branches([body])
        self.branches(each for each in clauses if each.type != "finally_clause")
        return self.visit(child_of_type(node, "finally_clause"))

    def on_except_clause(self, node: Node) -> Expr:
        for each in parts(node):
            if each.type == "as_pattern":
                types = each.named_children[0]
                options = self.values(types) if types.type == "tuple" else [self.visit(types)]
                self._assign(each.child_by_field_name("alias"), self.derived(e.InstanceOf, self.either(*options)))
            else:
                self.visit(each)
        return UNKNOWN

    def on_with_statement(self, node: Node) -> Expr:
        self.is_async_with = self.source.startswith(b"async", node.start_byte)
        return self.children(node)

    def on_as_pattern(self, node: Node) -> Expr:
        children = node.named_children
        value = self.visit(children[0])
        if children[-1].type == "identifier":  # In a `case`.
            self._assign(children[-1], value)
        else:
            method = self.member_of(value, b"__aenter__" if self.is_async_with else b"__enter__")
            self._assign(children[-1], value and self.expression(e.CallOf(method)))
        return UNKNOWN

    def on_case_pattern(self, node: Node) -> Expr:
        children = node.named_children
        if len(children) == 1 and children[0].type == "dotted_name" and children[0].named_child_count == 1:
            self._assign(children[0].named_children[0], UNKNOWN)
            return UNKNOWN
        return self.last_value(node)

    def on_class_pattern(self, node: Node) -> Expr:
        spelled, *patterns = parts(node)
        matched = self.derived(e.InstanceOf, self.visit(spelled))
        for each in patterns:
            self.matched = matched
            self.visit(each)
        return matched

    def on_keyword_pattern(self, node: Node) -> Expr:
        name, *rest = parts(node)
        self.member(self.matched, name)
        for each in rest:
            if each.type == "dotted_name" and each.named_child_count == 1:
                self._assign(each.named_children[0], UNKNOWN)
            else:
                self.visit(each)
        return UNKNOWN

    def on_splat_pattern(self, node: Node) -> Expr:
        self._assign(first_part(node), UNKNOWN)
        return UNKNOWN

    def on_dotted_name(self, node: Node) -> Expr:
        first, *rest = node.named_children
        value = self.visit(first)
        for name in rest:
            value = self.member(value, name)
        return value

    def on_return_statement(self, node: Node) -> Expr:
        return self.returns(self.last_value(node)) if node.named_child_count else UNKNOWN

    def on_yield(self, node: Node) -> Expr:
        value = self.last_value(node)
        return self.returns(value if node.child_count > 2 else self.container("Iterator", value))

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

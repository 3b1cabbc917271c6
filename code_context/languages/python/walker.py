"""Python's statements: function scope, class bodies that their methods cannot see, and imports."""

from tree_sitter import Node

from code_context.facts import facts as f
from code_context.facts.facts import Declaration
from code_context.languages.python.expressions import PythonExpressions
from code_context.parsing.walker import first_part, parts

FIXTURE = "fixture "  # Before a name, in place of a module: the file that provides that fixture.
_PROTOCOL = (b"Protocol", b"typing.Protocol", b"t.Protocol", b"typing_extensions.Protocol")
_TUPLES = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list")


class PythonWalker(PythonExpressions):
    members_by_name: dict[tuple[int, bytes], Declaration]
    global_names: frozenset[bytes] = frozenset()
    is_async_with = False

    def walk(self, root: Node) -> None:
        self.members_by_name = {
            (each.parent, each.name.encode()): each for each in self.declarations if not each.flags & f.LOCAL
        }
        super().walk(root)

    # Assignments

    def on_assignment(self, node: Node) -> int:
        target = node.child_by_field_name("left")
        outer = self.owner
        if self.frame is None and (position := self.symbol(target)) is not None:
            self.owner = position
        annotation = node.child_by_field_name("type")
        declared = self.typed(annotation) if annotation else f.UNKNOWN
        right = node.child_by_field_name("right")
        if annotation and self.text(annotation).endswith((b"TypeAlias", b"Final")):
            declared = f.UNKNOWN
        if self.frame is None and target and right and self.text(target) == b"__all__":
            self.export_all(right)
        value = self.visit(right)
        self.owner = outer
        self._assign(target, declared or value, bool(declared))
        return value

    def _assign(self, target: Node | None, value: int, is_typed: bool = False, is_local: bool = False) -> None:
        if target is None:
            return
        kind = target.type
        if kind == "identifier":
            self._assign_name(target, value, is_typed, is_local)
        elif kind == "attribute":
            children = target.named_children
            receiver = self.visit(children[0])
            self.member(receiver, children[-1], kind=f.WRITES)
            if receiver and self.this in (receiver, self.rows[receiver][1] * (self.rows[receiver][0] == f.TYPE_OF)):
                self._widen(
                    self.members_by_name.get((self.rows[self.this][1], self.text(children[-1]))), value, is_typed
                )
        elif kind in _TUPLES:
            for position, part in enumerate(parts(target)):
                self._assign(part, self.derived(f.PART, value, position), is_local=is_local)
        elif kind in ("list_splat_pattern", "as_pattern_target", "parenthesized_expression"):
            for part in parts(target):
                self._assign(part, f.UNKNOWN if kind == "list_splat_pattern" else value, is_local=is_local)
        else:
            self.visit(target)

    def _assign_name(self, target: Node, value: int, is_typed: bool, is_local: bool) -> None:
        name = self.text(target)
        if is_local:
            self.bind(name, value)
        elif self.frame and name not in self.global_names:
            if is_typed:
                self.bind(name, value)
            else:
                self.reassign(name, value)
        elif self.class_body is not None:
            holder = self.rows[self.this][1]
            self.class_body[name] = self.member_of(self.expression(f.DECLARED, holder), name)
            if declaration := self.members_by_name.get((holder, name)):
                self._widen(declaration, value, is_typed)
                declaration.flags |= f.STATIC * (declaration.kind in ("field", "constant"))
        elif declaration := self.members_by_name.get((f.FILE, name)):
            self._widen(declaration, value, is_typed)
            if self.symbol(target) is None:
                self.use(target, name, self.lookup(name), f.WRITES)
        else:
            self.bind(name, value)

    def _widen(self, declaration: Declaration | None, value: int, is_typed: bool) -> None:
        if declaration and declaration.kind in ("variable", "field", "constant"):
            self.widen(declaration, value, is_typed)

    def on_named_expression(self, node: Node) -> int:
        value = self.field(node, "value")
        self.bind_node(node.child_by_field_name("name"), value)
        return value

    def on_augmented_assignment(self, node: Node) -> int:
        if self.frame is None and self.source.startswith(b"__all__ ", node.start_byte):
            self.export_all(node.named_children[-1])
        return self.assignment(node)

    def on_global_statement(self, node: Node) -> int:
        self.global_names |= {self.text(name) for name in parts(node)}
        return self.children(node)

    # Control flow

    def on_list_comprehension(self, node: Node) -> int:
        mark = len(self.undo)
        body, *clauses = parts(node)
        for clause in clauses:
            if clause.type == "for_in_clause":
                element = self.derived(f.ELEMENT, self.field(clause, "right"))
                self._assign(clause.child_by_field_name("left"), element, is_local=True)
            else:
                self.visit(clause)
        value = self.visit(body)
        self.unbind(mark)
        return self.container("list", value)

    on_set_comprehension = on_dictionary_comprehension = on_generator_expression = on_list_comprehension

    def on_if_statement(self, node: Node) -> int:
        condition, *alternatives = parts(node)
        self.visit(condition)
        return self.branches(alternatives)

    def on_for_statement(self, node: Node) -> int:
        self._assign(node.child_by_field_name("left"), self.derived(f.ELEMENT, self.field(node, "right")))
        return self.branches([node.child_by_field_name("body"), node.child_by_field_name("alternative")])

    def on_except_clause(self, node: Node) -> int:
        *caught, body = parts(node) or [node]
        for each in caught:
            if each.type == "as_pattern":
                types = each.named_children[0]
                options = self.values(types) if types.type == "tuple" else [self.visit(types)]
                self.bind_node(each.child_by_field_name("alias"), self.derived(f.INSTANCE, self.either(*options)))
            else:
                self.visit(each)
        return self.branches([body] if body is not node else [])

    def on_with_statement(self, node: Node) -> int:
        self.is_async_with = self.source.startswith(b"async", node.start_byte)
        return self.children(node)

    def on_as_pattern(self, node: Node) -> int:
        children = node.named_children
        value = self.visit(children[0])
        if children[-1].type == "identifier":  # In a `case`.
            self.bind_node(children[-1], value)
        else:
            method = self.member_of(value, b"__aenter__" if self.is_async_with else b"__enter__")
            self._assign(children[-1], value and self.expression(f.CALL, method))
        return f.UNKNOWN

    def on_case_pattern(self, node: Node) -> int:
        children = node.named_children
        if len(children) == 1 and children[0].type == "dotted_name" and children[0].named_child_count == 1:
            self.bind_node(children[0], f.UNKNOWN)
            return f.UNKNOWN
        return self.last_value(node)

    def on_class_pattern(self, node: Node) -> int:
        return self.derived(f.INSTANCE, self.values(node)[0])

    def on_keyword_pattern(self, node: Node) -> int:
        self.member(f.UNKNOWN, node.named_children[0])
        return self.visit(node.named_children[-1]) if node.named_child_count > 1 else f.UNKNOWN

    def on_dotted_name(self, node: Node) -> int:
        first, *rest = node.named_children
        value = self.visit(first)
        for name in rest:
            value = self.member(value, name)
        return value

    def on_return_statement(self, node: Node) -> int:
        return self.returns(self.last_value(node)) if node.named_child_count else f.UNKNOWN

    def on_yield(self, node: Node) -> int:
        value = self.last_value(node)
        return self.returns(value if node.child_count > 2 else self.container("Iterator", value))

    # Definitions

    def on_decorated_definition(self, node: Node) -> int:
        definition = node.named_children[-1]
        outer, position = self.owner, self.symbol(definition.child_by_field_name("name"))
        self.owner = outer if position is None else position
        for decorator in node.named_children[:-1]:
            self.mark(self.last_value(decorator), f.DECORATES)
        self.owner = outer
        return self.visit(definition)

    def on_function_definition(self, node: Node) -> int:
        name = node.child_by_field_name("name")
        position = self.declare(name, "function")
        declaration = self.declarations[position]
        class_body, saved = self.class_body, self.enter(position)
        self._type_parameters(node, position)
        # Defaults and annotations are read in the scope around the function.
        written = [each for each in parts(node.child_by_field_name("parameters")) if "separator" not in each.type]
        parameters = [self._parameter(each) for each in written]
        declaration.value = self.typed(node.child_by_field_name("return_type"))
        if class_body is not None and name and parameters and "staticmethod" not in declaration.decorators:
            takes_class = "classmethod" in declaration.decorators or declaration.name in (
                "__new__",
                "__init_subclass__",
            )
            parameters[0] = (parameters[0][0], self.expression(f.TYPE_OF, self.this) if takes_class else self.this)
            written = written[self.source[written[0].start_byte] != ord("*") :]
        self._count_parameters(declaration, written)
        if self._takes_fixtures(declaration):
            parameters = [(each, self._fixture(each, value)) for each, value in parameters]
        if name and self.frame:
            self.postpone(lambda: self._body(node, position, parameters))
        else:
            self._body(node, position, parameters)
        self.leave(saved)
        self._defined(name, position)
        return self.expression(f.DECLARED, position) if name is None else f.UNKNOWN

    on_lambda = on_function_definition

    def _count_parameters(self, function: Declaration, written: list[Node]) -> None:
        named = [each for each in written if self.source[each.start_byte] != ord("*")]
        function.parameters = (f.UNKNOWN,) * len(named)
        function.flags |= f.VARIADIC * (len(named) < len(written))
        function.required = sum("default" not in each.type for each in named)
        if self.scope != f.FILE and self.declarations[self.scope].kind == "interface" and function.kind == "method":
            self.listed[f.IMPLICIT + function.name].append(self.owner)

    def _takes_fixtures(self, function: Declaration) -> bool:
        is_test = function.name.startswith("test") and "test" in self.path
        return self.frame is None and (is_test or any(each.endswith("fixture") for each in function.decorators))

    def _fixture(self, parameter: Node | None, declared: int) -> int:
        """pytest fills a parameter by calling the fixture of that name."""
        if parameter is None or declared == self.this != f.UNKNOWN:
            return declared
        name = self.text(parameter)
        if self.scope != f.FILE and (self.scope, name) in self.members_by_name:
            holder = self.this
        else:
            holder = self.named(f.MODULE, FIXTURE + self.string(parameter))
        fixture = self.use(parameter, name, self.expression(f.MENTION, self.member_of(holder, name)))
        # A test can override it through `parametrize`.
        return declared or self.either(self.expression(f.UNWRAP, self.expression(f.CALL, fixture)), f.UNKNOWN)

    def _body(self, function: Node, position: int, parameters: list[tuple[Node | None, int]]) -> None:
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
            holder = self.expression(f.DECLARED, self.rows[self.this][1])
            self.class_body[self.text(name)] = self.member_of(holder, self.text(name))
        elif name and self.frame:
            self.bind(self.text(name), ~self.expression(f.DECLARED, position))

    def _parameter(self, node: Node) -> tuple[Node | None, int]:
        if node.type == "identifier":
            return node, f.UNKNOWN
        value = self.typed(node.child_by_field_name("type"))
        default = self.field(node, "value")
        name = first_part(node)
        if name is not None and name.type.endswith("splat_pattern"):
            return first_part(name), self.container("list", value)
        return name, value or (default and self.either(default, f.UNKNOWN))

    def _type_parameters(self, node: Node, position: int) -> None:
        for parameter in parts(node.child_by_field_name("type_parameters")):
            inner = first_part(parameter)
            name, *bounds = parts(inner) if inner and inner.type == "constrained_type" else [parameter]
            self.type_parameter(position, name).bases = tuple(map(self.type, bounds))
            self.bind_node(name, self.lookup(self.text(name), f.TYPE))

    def on_class_definition(self, node: Node) -> int:
        name = node.child_by_field_name("name")
        position = self.declare(name, "class")
        class_body, saved = self.class_body, self.enter(position)
        self._type_parameters(node, position)
        for base in parts(node.child_by_field_name("superclasses")):
            if base.type in ("keyword_argument", "call"):
                self.declarations[position].bases += (f.UNKNOWN,) * (base.type == "call")
                self.visit(base)
            else:
                self.base(position, base)
                if self.text(base).partition(b"[")[0] in _PROTOCOL:
                    self.declarations[position].kind = "interface"
        self.class_body = {}
        self.members(position, node.child_by_field_name("body"))
        self.leave(saved)
        self.class_body = class_body
        self._defined(name, position)
        return f.UNKNOWN

    def on_type_alias_statement(self, node: Node) -> int:
        name = node.child_by_field_name("left")
        self.variable(name, self.inside(name, lambda: self.type(node.child_by_field_name("right"))))
        return f.UNKNOWN

    # Imports

    def on_import_statement(self, node: Node) -> int:
        for each in node.children_by_field_name("name"):
            alias = each.child_by_field_name("alias")
            dotted = self.string(each.child_by_field_name("name") or each)
            module = self.note_import(each, dotted, self.named(f.MODULE, dotted))
            if alias:
                self.import_as(self.text(alias), module)
            else:
                package = dotted.partition(".")[0]
                self.import_as(package.encode(), self.named(f.MODULE, package))
        return f.UNKNOWN

    def on_import_from_statement(self, node: Node) -> int:
        dotted = self.string(node.child_by_field_name("module_name") or node)
        module = self.named(f.MODULE, dotted)
        if node.named_children[-1].type == "wildcard_import":
            self.note_import(node, dotted, module)
            self.add(Declaration("*", "import", f.FILE, 0, module))
        for each in node.children_by_field_name("name"):
            name = each.child_by_field_name("name") or each
            alias = each.child_by_field_name("alias") or name
            imported = self.member(module, name, kind=f.IMPORTS)
            self.note_import(node, dotted, imported)
            self.alias(self.string(name), self.string(alias))
            self.import_as(self.text(alias), imported)
        return f.UNKNOWN

"""Python: function scope, class bodies that their methods cannot see, and types written as expressions."""

import re

from tree_sitter import Node

from code_context.syntax import facts as f
from code_context.syntax.facts import Declaration
from code_context.syntax.walkers.base import Walker, first_part, parts

_DOTTED_NAME = re.compile(rb"[A-Za-z_][\w.]*")
_TUPLES = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list")
# The built-in functions whose result depends on their arguments. Other calls do without, which halves the facts.
_GENERIC_CALLS = frozenset(
    b"cast copy deepcopy enumerate frozenset iter list max min next reversed set sorted tuple type TypeVar".split()
)


class PythonWalker(Walker):
    LITERALS = {  # noqa: RUF012
        "integer": "int", "float": "float", "true": "bool", "false": "bool", "none": "null",
    }  # fmt: skip
    IGNORED = ("future_import_statement", "ellipsis", "pass_statement")
    WRAPPERS = ("parenthesized_expression", "type")

    class_body: dict[bytes, int] | None = None  # The names so far, while directly in a class's body.
    members_by_name: dict[tuple[int, bytes], Declaration]
    global_names: frozenset[bytes] = frozenset()
    in_annotation = is_async_with = False

    def walk(self, root: Node) -> None:
        self.members_by_name = {
            (each.parent, each.name.encode()): each for each in self.declarations if not each.flags & f.LOCAL
        }
        super().walk(root)

    # Expressions

    def on_identifier(self, node: Node) -> int:
        name = self.source[node.start_byte : node.end_byte]
        if self.class_body and name in self.class_body:
            return self.use(node, name, self.class_body[name])
        local = self.locals.get(name)
        if local is None:
            expression = self.expression(f.NAME, self.name_id(name), f.FILE)
            return self.use(node, name, expression, f.TYPES if self.in_annotation else f.READ)
        if local < 0:
            return self.use(node, name, ~local)
        self.last_use = None
        return local

    def on_attribute(self, node: Node) -> int:
        children = node.named_children
        receiver = self.handlers.get(children[0].kind_id, Walker.children)(self, children[0])
        return self.member(receiver, children[-1], f.VALUE, f.TYPES if self.in_annotation else f.READ)

    def on_member_type(self, node: Node) -> int:
        return self.on_attribute(node)

    def on_call(self, node: Node) -> int:
        children = node.named_children
        function, arguments = children[0], children[-1]
        if self.frame is None and self.source.startswith(b"__all__.", node.start_byte):
            self._export_all(arguments)
        callee = self.handlers.get(function.kind_id, Walker.children)(self, function)
        use = self.use_of(callee)
        name = self.last_name if use else b""
        if name in _GENERIC_CALLS and arguments.type == "argument_list":
            return self._generic_call(callee, name, parts(arguments))
        if name == b"isinstance" and len(tested := parts(arguments)) == 2:
            self.visit(tested[0])
            types = self.values(tested[1]) if tested[1].type == "tuple" else [self.visit(tested[1])]
            self.narrow(tested[0], self.derived(f.INSTANCE, self.either(*types)))
            return f.UNKNOWN
        self.visit(arguments)
        if name == b"super":
            return self.derived(f.SUPER, self.this)
        result = callee and self.expression(f.CALL, callee)
        if use:
            use.kind, use.expression = f.CALLS, result
        self.last_use = use
        return result

    def _generic_call(self, callee: int, name: bytes, arguments: list[Node]) -> int:
        if name == b"cast" and len(arguments) == 2:
            self.mark(callee, f.CALLS)
            value = self.typed(arguments[0])
            self.visit(arguments[1])
            return value
        if name == b"TypeVar":
            return self.either(*(self.type(each) for each in arguments[1:]))
        return self.call(callee, arguments)

    def on_keyword_argument(self, node: Node) -> int:
        return self.visit(node.named_children[-1])

    def on_string(self, node: Node) -> int:
        if self.in_annotation:
            return self._quoted_type(node)
        if self.source[node.start_byte] not in b"\"'":
            self.children(node)
        return self.expression(f.LITERAL, self.name_id(b"str"))

    def on_concatenated_string(self, node: Node) -> int:
        return self.last_value(node)

    def _quoted_type(self, node: Node) -> int:
        text = self.text(node)
        types = []
        for match in _DOTTED_NAME.finditer(text):
            first, *rest = match[0].split(b".")
            value = self.use_inside(node, match.start(), first, self.lookup(first), f.TYPES)
            for name in rest:
                value = self.use_inside(node, match.start(), name, self.member_of(value, name), f.TYPES)
            types.append(value)
        if b"[" in text and types:
            return self.expression(f.APPLY, types[0], self.sequence(types[1:]))
        return self.either(*types)

    def type(self, node: Node | None) -> int:
        outer, self.in_annotation = self.in_annotation, True
        value = self.visit(node)
        self.in_annotation = outer
        return value

    def on_subscript(self, node: Node) -> int:
        base, *arguments = parts(node)
        if base.type == "identifier" and node.type == "generic_type":
            arguments = parts(arguments[0])
        value, outer = self.visit(base), self.in_annotation
        name = self.last_name if self.use_of(value) else b""
        # In these, a string is a value even inside an annotation, or a type even outside one.
        self.in_annotation = name in (b"Union", b"Optional", b"Callable") or (outer and name != b"Literal")
        values = [self.visit(arguments[0])] if arguments else []
        self.in_annotation = self.in_annotation and name != b"Annotated"
        values += map(self.visit, arguments[1:])
        self.in_annotation = outer
        return self.derived(f.APPLY, value, self.sequence(values))

    on_generic_type = on_subscript

    def on_slice(self, node: Node) -> int:
        self.children(node)
        return self.named(f.LITERAL, "slice")

    def on_binary_operator(self, node: Node) -> int:
        children = node.children
        left, right = self.visit(children[0]), self.visit(children[-1])
        if children[1].type in ("|", "or", "and"):
            return right if children[1].type == "and" else self.either(left, right)
        return left if self.rows[left][0] == f.LITERAL else f.UNKNOWN

    on_boolean_operator = on_union_type = on_binary_operator

    def on_conditional_expression(self, node: Node) -> int:
        first, *others = parts(node)
        later = [self.visit(each) for each in others]
        return self.either(self.visit(first), *later[1:])

    def on_await(self, node: Node) -> int:
        return self.derived(f.AWAIT, self.last_value(node))

    def on_list(self, node: Node) -> int:
        values = [self.visit(child) for child in node.named_children]
        return self.container("list", values[0] if values and values[0] == values[-1] else f.UNKNOWN)

    on_set = on_list

    def on_tuple(self, node: Node) -> int:
        values = self.values(node)
        return self.container("tuple", *values) if 0 < len(values) <= 4 else self.container("list", f.UNKNOWN)

    on_expression_list = on_tuple

    def on_dictionary(self, node: Node) -> int:
        self.children(node)
        return self.container("dict", f.UNKNOWN, f.UNKNOWN)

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
            self._export_all(right)
        value = self.visit(right)
        self.owner = outer
        self._assign(target, declared or value, bool(declared))
        return value

    def _export_all(self, names: Node) -> None:
        for string in names.named_children:
            if string.type == "string":
                name = self.text(string).strip(b"\"'")
                self.use(string, name, self.expression(f.MENTION, self.lookup(name)), f.IMPORTS)
                self.add(Declaration(name.decode(errors="replace"), "listed", f.FILE, f.LOCAL))
        if names.type not in ("list", "tuple") or any(each.type != "string" for each in parts(names)):
            self.add(Declaration("*", "listed", f.FILE, f.LOCAL))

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
            self._export_all(node.named_children[-1])
        return self.assignment(node)

    def on_global_statement(self, node: Node) -> int:
        self.global_names |= {self.text(name) for name in parts(node)}
        return self.children(node)

    # Control flow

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
        parameters = [self._parameter(each) for each in parts(node.child_by_field_name("parameters"))]
        declaration.value = self.typed(node.child_by_field_name("return_type"))
        if class_body is not None and name and parameters and "staticmethod" not in declaration.decorators:
            takes_class = "classmethod" in declaration.decorators or declaration.name in (
                "__new__",
                "__init_subclass__",
            )
            parameters[0] = (parameters[0][0], self.expression(f.TYPE_OF, self.this) if takes_class else self.this)
        if name and self.frame:
            self.postpone(lambda: self._body(node, position, parameters))
        else:
            self._body(node, position, parameters)
        self.leave(saved)
        self._defined(name, position)
        return self.expression(f.DECLARED, position) if name is None else f.UNKNOWN

    on_lambda = on_function_definition

    def _body(self, function: Node, position: int, parameters: list[tuple[Node | None, int]]) -> None:
        outer, saved = (self.class_body, self.global_names), self.enter(position)
        self.class_body = None
        frame = self.begin_function(function, position)
        for parameter, value in parameters:
            self.bind_node(parameter, value)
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

"""Python's assignments and control flow: which scope a name belongs to, and what it holds after each branch."""

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.languages.python.generics import PythonGenerics
from code_context.parsing.walker import child_of_type, first_part, parts

_TUPLES = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list")


class PythonStatements(PythonGenerics):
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

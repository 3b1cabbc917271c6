"""What PHP's variables hold, through assignments, references and every kind of statement."""

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.languages.php.names import PhpNames
from code_context.parsing.locals import Local
from code_context.parsing.walker import child_of_type, first_part, parts

_LONGEST_PATH = 200


class PhpVariables(PhpNames):
    def on_variable_name(self, node: Node) -> Expr:
        self.last_use = None
        local = self.locals.get(self.note_local(node))
        if local is None:
            return self.this if self.text(node) == b"$this" else UNKNOWN
        return local.value

    def on_by_ref(self, node: Node) -> Expr:
        """Whoever has the reference can give the variable any value."""
        variable = node if node.type == "variable_name" else first_part(node)
        value = self.visit(variable)
        if variable and variable.type == "variable_name":
            self.assign(variable, value := self.inferred(value))
        return value

    def on_global_declaration(self, node: Node) -> Expr:
        for each in parts(node):
            if each.type == "variable_name":
                self.assign(each, UNKNOWN)
        return UNKNOWN

    def on_static_variable_declaration(self, node: Node) -> Expr:
        self.bind_node(node.child_by_field_name("name"), self.inferred(self.field(node, "value")))
        return UNKNOWN

    def on_assignment_expression(self, node: Node) -> Expr:
        given, target = node.child_by_field_name("right"), node.child_by_field_name("left") or node.children[0]
        if given and node.type == "reference_assignment_expression":
            value = self.inferred(self.on_by_ref(given) if given.type == "variable_name" else self.visit(given))
        else:
            value = self.visit(given)
        if node.type != "augmented_assignment_expression":
            self._assign(target, value)
        elif child_of_type(node, "??="):
            value = self.either(self.visit(target), value)
            self._store(target, value)
        else:
            self.mark(self.visit(target), "write")
        return value

    on_reference_assignment_expression = on_augmented_assignment_expression = on_assignment_expression

    def _assign(self, target: Node, value: Expr) -> None:
        if target.type == "by_ref":
            self._assign(first_part(target) or target.children[0], self.inferred(value))
        elif target.type == "list_literal":
            for each in parts(target):
                if each.next_sibling and each.next_sibling.type == "=>":
                    self.visit(each)
                else:
                    self._assign(each, UNKNOWN)
        else:
            if target.type != "variable_name":
                self.mark(self.visit(target), "write")
            self._store(target, value)

    def _store(self, target: Node, value: Expr) -> None:
        name, holder = target.child_by_field_name("name"), target.child_by_field_name("object")
        if target.type == "variable_name":
            self.assign(target, value)
        elif name and name.type == "name" and holder and self.text(holder) == b"$this":
            self.assign_property(name, value)

    def assign_property(self, name: Node, value: Expr) -> None:
        """Note an assignment to `$this->name`."""
        raise NotImplementedError

    def may_be(self, node: Node, value: Expr, tested: Expr) -> None:
        """After `instanceof`, a variable or a path such as `$this->a` may be of that type too."""
        path = self.text(node)[:_LONGEST_PATH]
        held = self.locals[path].held if path in self.locals else ()
        self.put(self.locals, path, Local(self.either(tested, value), held=held))

    def narrowed(self, node: Node, value: Expr) -> Expr:
        """The value of a path, with what `instanceof` has said of it."""
        tested = self.locals.get(self.text(node)) if node.end_byte - node.start_byte < _LONGEST_PATH else None
        return self.either(tested.value, value) if tested else value

    # Statements

    def on_expression_statement(self, node: Node) -> Expr:
        """An `@var` comment may describe what the statement reads, or what it assigns."""
        documented = self.documented(node)
        target = (first_part(node) or node).child_by_field_name("left")
        if "var" in documented and target:
            documented[self.string(target)] = documented["var"]
        self._believe(documented)
        self.children(node)
        self._believe(documented)
        return UNKNOWN

    def _believe(self, documented: dict[str, Expr]) -> None:
        for name, value in documented.items():
            if name.startswith("$") and value:
                earlier = self.locals.get(name.encode(), Local(UNKNOWN))
                self.put(self.locals, name.encode(), Local(value, held=earlier.held))

    def on_return_statement(self, node: Node) -> Expr:
        self._believe(self.documented(node))
        return self.returns(self.last_value(node))

    def on_if_statement(self, node: Node) -> Expr:
        self._believe(self.documented(node))
        self.field(node, "condition")
        return self.branches([node.child_by_field_name("body"), *node.children_by_field_name("alternative")])

    def on_switch_block(self, node: Node) -> Expr:
        return self.branches(parts(node))

    def on_try_statement(self, node: Node) -> Expr:
        self.field(node, "body")
        return self.branches(parts(node)[1:])

    def on_catch_clause(self, node: Node) -> Expr:
        caught, name = self.typed(node.child_by_field_name("type")), node.child_by_field_name("name")
        if name:
            self.assign(name, caught)
        return self.field(node, "body")

    def on_foreach_statement(self, node: Node) -> Expr:
        source, target, *body = parts(node)
        documented = self.documented(node)
        self._believe(documented)
        element = self.derived(e.ElementOf, self.visit(source))
        if target.type == "pair":
            self._assign(target.named_children[0], UNKNOWN)
        self._assign(target.named_children[-1] if target.type == "pair" else target, element)
        self._believe(documented)
        return self.branches(body)

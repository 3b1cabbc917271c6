"""How values move in Ruby: assignments, branches, patterns and literals."""

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.facts.uses import UseKind
from code_context.parsing.walker import Walker, child_of_type, first_part, parts

_PATTERNS = (
    "alternative_pattern", "array_pattern", "as_pattern", "find_pattern", "hash_pattern", "hash_splat_parameter",
    "parenthesized_pattern", "splat_parameter",
)  # fmt: skip
_CLAUSES = ("rescue", "else", "ensure")


class RubyFlowWalker(Walker):
    def walk(self, root: Node) -> None:
        self.variables: dict[tuple[int, bytes], Declaration] = {}
        self.attributes: dict[tuple[int, bytes], int] = {}  # What `attr_*` declares, by class and variable.
        self._variable_uses: list[tuple[Node, int, int, UseKind]] = []
        super().walk(root)
        # Only now are all attributes known. Renaming one renames its variable.
        for node, scope, owner, kind in self._variable_uses:
            if (position := self.attributes.get((scope, name := self.text(node)))) is not None:
                self.owner = owner
                self.use_inside(node, 1, name[1:], self.declared(position), kind)

    def note_variable(self, node: Node, kind: UseKind) -> None:
        if self.frame and self.this and not isinstance(self.rows[self.this], e.TypeOf):
            self._variable_uses.append((node, self.scope, self.owner, kind))

    def store(self, target: Node, value: Expr, is_new: bool = False, reads: bool = False) -> None:
        name = self.text(target)
        if target.type == "identifier" and is_new:
            self.hold(target, value)
        elif target.type == "identifier":
            self.assign(target, value)
        elif target.type == "constant" and self.symbol(target) is not None:
            self.variable(target, value)
        elif target.type in ("instance_variable", "class_variable") and self.scope != FILE:
            if (key := (self.scope, name)) not in self.variables:
                self.variables[key] = self.declarations[self.adopt(target, "field", self.scope)]
                self.variables[key].flag("assigned")
            self.widen(self.variables[key], value)
            self.note_variable(target, "write")
        elif target.type == "call" and (method := target.child_by_field_name("method")):
            receiver, setter = self.field(target, "receiver"), self.text(method) + b"="
            self.use(method, setter, self.member_of(receiver, setter), "write")
            # `attr_accessor :a` is one symbol for `a` and `a=`, and `a += 1` calls both.
            self.use(method, setter[:-1], self.member_of(receiver, setter[:-1] if reads else setter), "write")
        elif is_new or target.type.endswith(("assignment_list", "left_assignment", "rest_assignment", "variable")):
            for each in parts(target):
                self.store(each, UNKNOWN, is_new)
        else:
            self.visit(target)

    def on_body_statement(self, node: Node) -> Expr:
        values = [self.visit(each) for each in parts(node) if each.type not in _CLAUSES]
        clauses = [each for each in parts(node) if each.type in _CLAUSES]
        self.branches(clauses)
        value = values[-1] if values else UNKNOWN
        return self.inferred(value) if clauses else value

    on_begin = on_body_statement

    def on_rescue(self, node: Node) -> Expr:
        caught = self.either(*(self.typed(each) for each in parts(node.child_by_field_name("exceptions"))))
        for variable in parts(node.child_by_field_name("variable")):
            self.store(variable, caught)
        return self.field(node, "body")

    def on_if(self, node: Node) -> Expr:
        """Also `case`, and the modifiers, whose condition is written last."""
        subject = node.child_by_field_name("condition") or node.child_by_field_name("value")
        self.visit(subject)
        values = self.branch_values(each for each in parts(node) if each != subject)
        return UNKNOWN if node.type in ("while", "until") else self.inferred(self.any_of(values))

    on_unless = on_elsif = on_case = on_case_match = on_if_modifier = on_unless_modifier = on_while = on_until = on_if
    on_when = Walker.last_value

    def on_for(self, node: Node) -> Expr:
        self.store(node.named_children[0], self.derived(e.ElementOf, self.field(node, "value")))
        return self.field(node, "body")

    def on_in_clause(self, node: Node) -> Expr:
        """Also `value => pattern` and `value in pattern`."""
        self.field(node, "value")
        self._match(node.child_by_field_name("pattern"))
        self.field(node, "guard")
        return self.field(node, "body")

    on_match_pattern = on_test_pattern = on_in_clause

    def _match(self, pattern: Node | None) -> None:
        if pattern is None:
            return
        if pattern.type == "identifier":
            self.assign(pattern, UNKNOWN)
        elif pattern.type == "keyword_pattern":
            key, *inner = parts(pattern)
            if key.type == "hash_key_symbol":
                self.keyword(UNKNOWN, key)  # It reads a field of that name, if it is given a `Struct`.
            if inner:
                self._match(inner[0])
            elif key.type == "hash_key_symbol":
                self.assign(key, UNKNOWN)
        elif pattern.type in _PATTERNS:
            for part in parts(pattern):
                self._match(part)
        else:
            self.visit(pattern)

    def on_return(self, node: Node) -> Expr:
        self.returns(self.visit(first_part(node)) if node.named_child_count else self.null)
        return self.null

    def on_binary(self, node: Node) -> Expr:
        values = self.values(node)
        return self.either(*values) if child_of_type(node, "||", "or") else UNKNOWN

    def on_element_reference(self, node: Node) -> Expr:
        # With a range or a length, it gives a part of the collection.
        return self.inferred(self.derived(e.Applied, self.values(node)[0]))

    def on_array(self, node: Node) -> Expr:
        return self.container("Array", self.any_of(self.values(node)))

    def on_hash(self, node: Node) -> Expr:
        self.children(node)
        return self.literal(node.type.title())

    on_string = on_hash
    on_conditional = Walker.conditional

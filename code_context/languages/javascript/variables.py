"""JavaScript's variables: the scopes of `var` and `let`, patterns, and what assignments leave in them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.parsing.locals import Local
from code_context.parsing.walker import Walker, child_of_type, first_part, parts

Declarer = Literal["var", "let", "const"]  # A parameter is scoped as a `var` is.

_DECLARERS: dict[str, Declarer] = {"var": "var", "let": "let", "const": "const", "using": "const"}
_NAMES = ("identifier", "shorthand_property_identifier_pattern")
# What may stand around a name that is assigned to, as in `(total as any) = 1`.
_TRANSPARENT = ("parenthesized_expression", "non_null_expression", "as_expression", "satisfies_expression")


def declarer_of(statement: Node | None) -> Declarer:
    keyword = statement.child(0) if statement else None
    return _DECLARERS.get(keyword.type if keyword else "", "const")


class VariableWalker(Walker):
    IS_DYNAMIC = True

    def walk(self, root: Node) -> None:
        self.top_level = {each.name: each for each in self.declarations if each.parent == FILE}
        self._fields = {(each.parent, each.name): each for each in self.declarations if each.kind == "field"}
        self._shadowed: dict[bytes, Local | None] = {}  # What the names that this block declares meant outside it.
        self._vars: set[bytes] = set()  # Those of this function.
        self._assigned_early: set[bytes] = set()  # Assigned where no declaration had been seen.
        super().walk(root)

    # Scopes

    def on_statement_block(self, node: Node) -> Expr:
        with self._block_scope():
            self.children(node)
        return UNKNOWN

    on_switch_body = on_statement_block

    def on_for_statement(self, node: Node) -> Expr:
        with self._block_scope():
            for position in self.local_symbols.get(node.id, ()):
                self._shadow(self.definitions[position].name.encode())
            self.hoist(node)
            self.children(node)
        return UNKNOWN

    on_class_static_block = on_for_statement

    def on_for_in_statement(self, node: Node) -> Expr:
        element = self.derived(e.ElementOf, self.field(node, "right"))
        keyword = child_of_type(node, *_DECLARERS)
        with self._block_scope():
            value = element if child_of_type(node, "of") else UNKNOWN
            self.pattern(node.child_by_field_name("left"), value, _DECLARERS[keyword.type] if keyword else None)
            self.field(node, "body")
        return UNKNOWN

    def on_catch_clause(self, node: Node) -> Expr:
        self.field(node, "type")
        with self._block_scope():
            self.pattern(node.child_by_field_name("parameter"), UNKNOWN, "let")
            self.field(node, "body")
        return UNKNOWN

    @contextmanager
    def _block_scope(self) -> Iterator[None]:
        """What a block assigns to outer variables, and what it declares with `var`, outlives it."""
        outer, self._shadowed = self._shadowed, {}
        with self.closures_last():
            yield
        for name, earlier in self._shadowed.items():
            self.put(self.locals, name, earlier)
        self._shadowed = outer

    @contextmanager
    def function_scope(self) -> Iterator[None]:
        outer = self._shadowed, self._vars
        self._shadowed, self._vars = {}, set()
        with self.closures_last():
            yield
        self._shadowed, self._vars = outer

    def _shadow(self, name: bytes) -> None:
        self._shadowed.setdefault(name, self.locals.get(name))

    # Declaring

    def declare_variable(self, name: Node, declarer: Declarer, value: Expr | None, annotation: Expr) -> None:
        """`name` may be a pattern. `value` is None if none is written."""
        position = self.symbol(name) if name.type == "identifier" else None
        if position is None and value is None and not annotation:
            # It holds whatever is assigned to it anywhere, as when one closure sets it and another reads it.
            value = self.declared(self.add(Declaration("", "variable", self.scope, ("local",), self.null)))
        self.pattern(name, annotation or (self.null if value is None else value), declarer, bool(annotation))
        if position is None:
            return
        declaration = self.declarations[position]
        if not annotation:
            declaration.value = self.derived(e.Held if declarer == "const" else e.Inferred, declaration.value)
        if annotation or declarer == "const":
            declaration.flag("typed")

    def pattern(self, node: Node | None, value: Expr, declarer: Declarer | None, is_typed: bool = False) -> None:
        """Declare the names in a pattern; or, without a declarer, assign to them."""
        if node is None:
            return
        if node.type in _NAMES and declarer:
            self._declare_name(node, value, declarer, is_typed)
        elif node.type == "object_pattern":
            for child in parts(node):
                part = value if child.type == "rest_pattern" else self._picked(value, child)
                self.pattern(child.child_by_field_name("value") or child, part, declarer, is_typed)
        elif node.type == "array_pattern":
            position = 0
            for child in node.children:
                if child.type == ",":
                    position += 1
                elif child.is_named and not child.is_extra:
                    part = value if child.type == "rest_pattern" else self.part_of(value, position)
                    self.pattern(child, part, declarer, is_typed)
        elif node.type in ("assignment_pattern", "object_assignment_pattern"):
            default = self.expecting(node.child_by_field_name("right"), value)
            given = value if is_typed else self.either(value, default)
            self.pattern(node.child_by_field_name("left"), given, declarer, is_typed)
        elif node.type == "rest_pattern":
            self.pattern(first_part(node), value, declarer, is_typed)
        else:
            earlier = self.name(node) if node.type in _NAMES else self.visit(node)
            self.store(node, self.mark(earlier, "write"), value)

    def _picked(self, whole: Expr, part: Node) -> Expr:
        """The member that one part of an object pattern reads."""
        key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
        if key.type == "string" and key.named_child_count == 1:
            return self.member(whole, first_part(key))
        if key.type in ("property_identifier", "shorthand_property_identifier_pattern"):
            return self.member(whole, key)
        return self.children(key)

    def _declare_name(self, node: Node, value: Expr, declarer: Declarer, is_typed: bool) -> None:
        name = self.text(node)
        if self.symbol(node) is not None:
            self.variable(node, value)
            return
        is_repeated = declarer == "var" and name in self._vars
        if declarer == "var":
            self._vars.add(name)
        else:
            self._shadow(name)
        if is_typed:
            self.bind_node(node, value)
        elif is_repeated and (earlier := self.variable_named(name)):
            self._assign_local(node, earlier.value, value)
        elif name in self._assigned_early:
            self.bind_node(node, self.inferred(value))
        else:
            self.hold(node, value)

    # Assigning

    def store(self, target: Node, earlier: Expr, value: Expr) -> None:
        """Record an assignment to what has just been visited, and was `earlier`."""
        while target.type in _TRANSPARENT and (inner := first_part(target)):
            target = inner
        receiver, member = target.child_by_field_name("object"), target.child_by_field_name("property")
        if target.type in _NAMES:
            self.assign_name(target, earlier, value)
        elif receiver and member and receiver.type == "this" and self.this_type is not None:  # noqa: SIM102
            if field := self._fields.get((self.this_type, self.string(member))):
                self.widen(field, value)

    def assign_name(self, name: Node, earlier: Expr, value: Expr) -> None:
        if self.variable_named(self.text(name)):
            self._assign_local(name, earlier, value)
            return
        self._assigned_early.add(self.text(name))
        declaration = self.top_level_named(name)
        if declaration and declaration.kind in ("variable", "constant") and "typed" not in declaration.flags:
            declaration.value = self.either(declaration.value, value)

    def _assign_local(self, name: Node, earlier: Expr, value: Expr) -> None:
        row = self.rows[self.plain(earlier)]
        holder = self.declarations[row.position] if isinstance(row, e.Declared) and row.position != FILE else None
        if holder and holder.kind == "variable" and not holder.name:  # It was declared without a value.
            holder.value = self.either(holder.value, value)
            self.note_local(name)
        else:
            self.assign(name, self.either(self.plain(earlier), value))

    def top_level_named(self, name: Node) -> Declaration | None:
        return None if self.text(name) in self.locals else self.top_level.get(self.string(name))

"""Scala's calls, in all their forms, and the functions that are passed to them."""

import re
from dataclasses import dataclass, field

from tree_sitter import Language, Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.languages.scala.library import ALL_PASSED
from code_context.languages.scala.names import NAMES
from code_context.languages.scala.patterns import ScalaPatterns
from code_context.parsing.outline import Outline
from code_context.parsing.walker import child_of_type, first_part, parts

_COMPARISONS = frozenset({b"==", b"!=", b"eq", b"ne"})
_GIVE_THEIR_TYPE = frozenset({b"asInstanceOf", b"summon", b"implicitly"})
_ASSIGNMENT = re.compile(rb"(?![<>!]=$|=)\W+=")  # `a += b` may stand for `a = a + b`.
_INFORMING_ARGUMENTS = 3


@dataclass(slots=True)
class Slot:
    """Where an expression stands. Few are functions, so what is expected there is worked out only on demand."""

    declared: Expr = UNKNOWN
    callee: Expr = UNKNOWN
    position: int = 0
    earlier: tuple[Expr, ...] = ()  # The first few arguments, which may settle type parameters.
    placeholders: list[Expr] = field(default_factory=list)  # The `_`s that make the expression a function.


class ScalaCalls(ScalaPatterns):
    def __init__(self, path: str, grammar: Language, source: bytes, outline: Outline) -> None:
        super().__init__(path, grammar, source, outline)
        self.slot = Slot()
        self.tests = {each.node.id: each.position for each in self.definitions if each.kind == "test"}

    # Functions as values

    def filling(self, slot: Slot, node: Node | None) -> Expr:
        """Visit an expression that any `_` inside it belongs to."""
        if node is None or node.type == "wildcard":
            return self.visit(node)
        outer, self.slot = self.slot, slot
        value = self.visit(node)
        self.slot = outer
        return self.function_type(slot.placeholders, value) if slot.placeholders else value

    def _expected(self) -> Expr:
        slot = self.slot
        return slot.declared or self.expected_by(slot.callee, slot.position, earlier=slot.earlier)

    def _passed(self, position: int) -> Expr:
        expected = self._expected()
        return expected and self.expression(e.ParameterOf(expected, position))

    def on_wildcard(self, _node: Node) -> Expr:
        value = self._passed(len(self.slot.placeholders))
        self.slot.placeholders.append(value)
        return value

    def on_lambda_expression(self, node: Node) -> Expr:
        mark, scope = len(self.undo), self.scope
        self.type_parameters(self.declare(None, "function"), node.child_by_field_name("type_parameters"))
        head = [each for each in node.children_by_field_name("parameters") if each.is_named]
        value = self._function(head, [it for it in parts(node) if it not in head and it.type != "type_parameters"])
        self.unbind(mark)
        self.scope = scope
        return value

    def on_colon_argument(self, node: Node) -> Expr:
        head = [each for each in node.children_by_field_name("lambda_start") if each.is_named]
        if not head:
            return self.last_value(node)
        mark = len(self.undo)
        value = self._function(head, [each for each in parts(node) if each not in head])
        self.unbind(mark)
        return value

    def _function(self, head: list[Node], body: list[Node]) -> Expr:
        parameters: list[Expr] = []
        if head and head[0].type == "bindings":
            named = [(it.child_by_field_name("name"), it.child_by_field_name("type")) for it in parts(head[0])]
        else:
            named = [(head[0], head[1] if len(head) > 1 else None)] if head else []
        for name, spelled in named:
            # Several parameters may take one tuple apart.
            passed = self._passed(len(parameters)) if len(named) == 1 else self._among(len(parameters), len(named))
            parameters.append(self.typed(spelled) if spelled else passed)
            self.bind_node(name if name and name.type in NAMES else None, parameters[-1])
        outer, self.slot = self.slot, Slot()
        result = self.statements(body)
        self.slot = outer
        return self.function_type(parameters, result)

    def _among(self, position: int, count: int) -> Expr:
        return self.part_of(self._all_passed(count), position)

    def _all_passed(self, count: int) -> Expr:
        """The tuple of what a function is passed, be that one tuple or several arguments."""
        return self.result_of(self.expression(e.Builtin(ALL_PASSED)), tuple(map(self._passed, range(count))))

    def on_case_block(self, node: Node) -> Expr:
        """Cases that no `match` stands before are a function."""
        patterns = (each.child_by_field_name("pattern") for each in node.named_children)
        count = max((it.named_child_count for it in patterns if it and it.type == "tuple_pattern"), default=1)
        subject = self._all_passed(count) if count > 1 else self._passed(0)
        function = self.function_type([subject], self.cases(node, subject))
        self.declarations[-1].flag("variadic")  # They take several arguments as a tuple.
        return function

    on_indented_cases = on_case_block

    def on_method_value(self, node: Node) -> Expr:
        self.visit(first_part(node))
        return self.literal("lambda")

    # Calls

    def on_field_expression(self, node: Node) -> Expr:
        return self.selected(node.child_by_field_name("value"), node.child_by_field_name("field"))

    def on_postfix_expression(self, node: Node) -> Expr:
        return self.selected(first_part(node), node.named_children[-1])

    def on_generic_function(self, node: Node) -> Expr:
        """With no arguments after them, type arguments alone make a call."""
        function, given = node.child_by_field_name("function"), parts(node.child_by_field_name("type_arguments"))
        name = self._last_name(function)
        word = self.text(name) if name else b""
        if word == b"super" and given:
            return self.typed(given[0])
        if word in _GIVE_THEIR_TYPE and given:
            self.visit(function)
            return self.typed(given[0])
        return self._call(node, [])

    def on_call_expression(self, node: Node) -> Expr:
        outer, self.owner = self.owner, self.tests.get(node.id, self.owner) if self.tests else self.owner
        function, given = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if function is None or given is None:
            value = self.children(node)
        elif given.type != "arguments":
            value = self._call(function, [given])
        elif child_of_type(given, "using"):  # Such a list is no part of a signature here.
            value = self.visit(function)
            self.arguments(UNKNOWN, parts(given))
        else:
            value = self._call(function, parts(given))
        self.owner = outer
        return value

    def _call(self, function: Node, given: list[Node]) -> Expr:
        type_arguments: list[Node] = []
        if function.type == "generic_function":
            type_arguments = parts(function.child_by_field_name("type_arguments"))
            function = function.child_by_field_name("function") or function.children[0]
        name = self._last_name(function)
        word = self.word(name) if name else b""
        if word == b"this" and name and name == function and self._is_in_constructor():
            return self.invoke(self.use(name, word, self.derived(e.TypeOf, self.this)), given, e.New)
        named = self.visit(function)
        if word in _GIVE_THEIR_TYPE and type_arguments:
            self.arguments(UNKNOWN, given)
            return self.typed(type_arguments[0])
        is_symbol = name is not None and self.use_of(named) is not None
        if not is_symbol:
            self.last_use = None
        result = self.invoke(self.apply(named if is_symbol else self.derived(e.ValueOf, named), type_arguments), given)
        # Any other name is most likely a method's.
        if name and (word[:1].isupper() or not is_symbol) and isinstance(row := self.rows[result], e.CallOf):
            self.implied(name, named, b"apply", row.arguments)
        return result

    def _is_in_constructor(self) -> bool:
        """Anywhere else, `this(...)` calls `apply`."""
        return self.owner != FILE and self.declarations[self.owner].kind == "constructor"

    def _last_name(self, node: Node | None) -> Node | None:
        if node is not None and node.type == "field_expression":
            return node.child_by_field_name("field")
        return node if node is not None and node.type in NAMES else None

    def invoke(self, callee: Expr, given: list[Node], operation: type[e.CallOf | e.New] = e.CallOf) -> Expr:
        """Call what was just visited."""
        use = self.use_of(callee)
        values = self.arguments(callee, given)
        result = callee and self.expression(operation(callee, values))
        if use:
            use.kind, use.expression = "call", result
        self.last_use = None
        return result

    def arguments(self, callee: Expr, given: list[Node]) -> tuple[Expr, ...]:
        """A named argument's value is left unknown, as its position says nothing."""
        values: list[Expr] = []
        for position, each in enumerate(given):
            # The grammar reads `a = b match {}` as `(a = b) match {}`.
            is_matched = each.type == "match_expression"
            named = (each.child_by_field_name("value") or each) if is_matched else each
            label = named.child_by_field_name("left") if named.type == "assignment_expression" else None
            if label is not None and label.type in NAMES and not child_of_type(each, "wildcard"):
                name = self.word(label)
                self.record(label, name, self.expression(e.Keyword(callee, self.spelling(name))), "write")
                value = self.filling(Slot(), named.child_by_field_name("right"))
                if is_matched:
                    self.cases(each.child_by_field_name("body"), value)
                values.append(UNKNOWN)
            else:
                slot = Slot(UNKNOWN, callee, position, tuple(values[:_INFORMING_ARGUMENTS]))
                values.append(self.filling(slot, each))
        return tuple(values)

    def on_vararg(self, node: Node) -> Expr:
        return self.derived(e.ElementOf, self.visit(first_part(node)))

    def on_infix_expression(self, node: Node) -> Expr:
        left, sign, right = (node.child_by_field_name(each) for each in ("left", "operator", "right"))
        if left is None or sign is None or right is None:
            return self.children(node)
        outer, self.owner = self.owner, self.tests.get(node.id, self.owner) if self.tests else self.owner
        value = self._infix(left, sign, right)
        self.owner = outer
        return value

    def _infix(self, left: Node, sign: Node, right: Node) -> Expr:
        operator = self.text(sign)
        if operator.endswith(b":"):
            left, right = right, left
        receiver = self.visit(left)
        if _ASSIGNMENT.fullmatch(operator):
            self.implied(sign, receiver, operator[:-1], None)
        callee = self.member(receiver, sign)
        if operator in _COMPARISONS or operator == b"->":
            self.mark(callee, "call")
            other = self.visit(right)
            return self.container("tuple", receiver, other) if operator == b"->" else self.literal("bool")
        if right.type in ("tuple_expression", "parenthesized_expression"):
            return self.invoke(callee, parts(right))
        if right.type in ("block", "case_block", "colon_argument"):
            return self.invoke(callee, [right])
        use = self.use_of(callee)  # A `_` in a bare operand belongs to the whole.
        result = self.result_of(callee, (self.visit(right),))
        if use:
            use.kind, use.expression = "call", result
        return result

    def on_prefix_expression(self, node: Node) -> Expr:
        operand, sign = self.visit(first_part(node)), node.children[0]
        method = b"unary_" + self.text(sign)
        self.implied(sign, operand, method, None)
        return self.member_of(operand, method, Space.VALUE) if operand else UNKNOWN

"""Ruby's parameters have no types, so calls are listed with what they pass, for `binding/callers.py`."""

from typing import NamedTuple

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.languages.ruby.flow import RubyFlowWalker
from code_context.parsing.walker import parts

_SPLATS = ("splat_argument", "splat_parameter", "forward_argument", "forward_parameter")


class Arguments(NamedTuple):
    placed: list[Expr]
    labelled: dict[str, Expr]


class RubyArguments(RubyFlowWalker):
    own_arguments = Arguments([], {})  # The parameters of the method being walked, which a bare `super` passes on.

    def received(self, parameter: Node, function: int, default: Expr) -> Expr:
        placed, labelled = self.own_arguments
        if parameter.type == "keyword_parameter":
            label = self.string(parameter.named_children[0])
            value = labelled[label] = self.expression(e.Received(function, 0, label))
        elif parameter.type in ("identifier", "optional_parameter") and UNKNOWN not in placed:
            placed.append(value := self.expression(e.Received(function, len(placed))))
        else:
            placed.append(value := UNKNOWN)  # Those after a splat have no certain place.
        return self.either(value, self.inferred(default)) if self._may_be_ours(default) else value

    def arguments(self, callee: Expr, given: Node | None) -> Arguments:
        found, is_placed = Arguments([], {}), True
        for argument in parts(given):
            key = argument.child_by_field_name("key")
            if key and key.type == "hash_key_symbol":
                self.keyword(callee, key)
                found.labelled[self.string(key)] = self.visit(argument)
                continue
            value = self.visit(argument)
            is_placed = is_placed and argument.type not in (*_SPLATS, "pair", "block_argument", "hash_splat_argument")
            if is_placed:
                found.placed.append(value)
        return found

    def note_call(self, callee: Expr, operation: type[e.CallOf | e.New], arguments: Arguments) -> None:
        values = (*arguments.placed, *arguments.labelled.values())
        if not callee or not any(map(self._may_be_ours, values)):
            return
        row = self.rows[callee]
        name = self.head_name(row.fallback if isinstance(row, e.MemberOr) else callee)
        is_own_constructor = name == "initialize" or (operation is e.New and isinstance(row, e.TypeOf))
        if is_own_constructor and self.scope != FILE:  # `super`, or `new` in a method of the class.
            name = self.declarations[self.scope].name
        if name:
            kept = tuple(each if self._may_be_ours(each) else UNKNOWN for each in values)
            call = Declaration("", "function", FILE, ("local",), self.expression(operation(callee)), kept)
            call.labels = tuple(arguments.labelled)
            self.register("passed", name, self.add(call))

    def _may_be_ours(self, value: Expr) -> bool:
        return bool(value) and not isinstance(self.rows[self.plain(value)], e.LiteralOf | e.Null | e.Text)

"""MyBatis: what the names in a mapper mean, given the parameters of the method that each statement belongs to."""

import re
from typing import NamedTuple

from code_context.binding import bindings as b
from code_context.binding import members, relatives
from code_context.binding import values as v
from code_context.binding.bindings import Binding
from code_context.binding.interface import Customs, Evaluator
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Space
from code_context.facts.kinds import TYPE_KINDS
from code_context.frameworks.naming import Naming
from code_context.languages.mybatis.scanner import FRAMEWORK
from code_context.parsing.additions import Addition

_LABEL = re.compile(r"""@(?:[\w.]+\.)?Param\(\s*(?:value\s*=\s*)?"(\w+)\"""")
_NESTING = re.compile(r"[(<]|[)>]|,")
_NAME = re.compile(r"(\w+)\s*(?::|$)")  # Java writes it last, and Kotlin before the type.
_WHOLE_COLLECTION = ("list", "collection", "array")


class _Parameter(NamedTuple):
    name: str
    is_labelled: bool
    value: Value


class MyBatisCustoms(Customs):
    name, family = FRAMEWORK, "jvm"

    def bind(self, r: Evaluator, unit: Unit, row: e.Customary) -> Binding:
        if row.rule == "alias":
            classes = [it for it in relatives.namesakes(r, row.names[0], self.family) if it.kind in TYPE_KINDS]
            found = b.to_declarations(classes)
            return found if len(classes) == 1 else found.doubted()
        name, sought, statement = row.names
        receiver = r.evaluate(unit, row.operand)
        if row.rule == "parameter":
            parameters = r.once((unit, statement, "parameters"), list[_Parameter](), _parameters, r, unit, statement)
            if (whole := _parameter_called(parameters, name)) is not None:
                return Binding(values=(whole,), is_parameter=True) if sought == name else b.UNBOUND
            if len(parameters) == 1 and not isinstance(receiver, v.InstanceValue):
                receiver = parameters[0].value
        return _property(r, unit, receiver, name, sought)


def _parameter_called(parameters: list[_Parameter], name: str) -> Value | None:
    """None if the name is a property of the only parameter instead."""
    if len(parameters) == 1 and not parameters[0].is_labelled:
        only = parameters[0].value
        is_collection = name in _WHOLE_COLLECTION and isinstance(only, v.LibraryObject)
        # A lone number or string answers to any name.
        return only if name == "_parameter" or is_collection or _is_plain(only) else None
    if not parameters:
        return UNKNOWN if name == "_parameter" else None
    return next((each.value for each in parameters if each.name == name), UNKNOWN)


def _is_plain(value: Value) -> bool:
    return isinstance(value, v.LibraryObject) and value.is_standard and value.name != "Object"


def _property(r: Evaluator, unit: Unit, receiver: Value, name: str, sought: str) -> Binding:
    """`sought` is the property's name, or that of one of its accessors."""
    if not isinstance(receiver, v.InstanceValue) or receiver.declaration.kind == "type_parameter":
        return b.UNBOUND if _is_plain(receiver) else b.ANY_MEMBER
    if sought != name:
        found = r.declared(unit, receiver, sought, Space.CALLED)
        return found if all(each.kind == "method" for each in found.declarations) else b.UNBOUND
    if (found := members.declared(r, unit, receiver, name, Space.VALUE)).hits:
        return found
    return b.to_value(r.call_member(unit, receiver, f"get{name[:1].upper()}{name[1:]}") or UNKNOWN)


def _parameters(r: Evaluator, unit: Unit, statement: str) -> list[_Parameter]:
    """Empty unless the statement belongs to exactly one method."""
    own = [each for each in unit.children(unit.declarations[0], statement) if "apart" in each.flags]
    methods = [it for it in relatives.counterparts(r, own[0]) if "apart" not in it.flags] if own else []
    if len(methods) != 1:
        return []
    found = []
    for text, parameter in zip(_written_parameters(r, methods[0]), methods[0].parameters, strict=False):
        label = _LABEL.search(text)
        name = label or _NAME.search(text.strip())
        found.append(_Parameter(name[1] if name else "", bool(label), r.evaluate_at(methods[0], parameter)))
    return found


def _written_parameters(r: Evaluator, method: Decl) -> list[str]:
    """Facts keep no annotations of parameters, so these are read from the text."""
    symbol = r.sources.symbol(method.symbol_id)
    lines = r.sources.text(method.file_id).split("\n")[symbol.line - 1 : symbol.end_line]
    text = re.split(rf"\b{re.escape(method.name)}\s*\(", "\n".join(lines), maxsplit=1)[-1]
    found, start, depth = [], 0, 0
    for mark in _NESTING.finditer(text):
        if depth == 0 and mark[0] in ",)":
            found.append(text[start : mark.start()])
            start = mark.end()
            if mark[0] == ")":
                break
        elif mark[0] != ",":
            depth += 1 if mark[0] in "(<" else -1
    return found


# The mapper's own scanner records its names, so no other file needs a pass.
MYBATIS_NAMES = Naming(
    languages=(), version=1, addition=Addition(annotate=lambda _walker, _root: None), customs=MyBatisCustoms()
)

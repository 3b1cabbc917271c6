"""One step of evaluation for each kind of expression."""

from collections.abc import Callable
from functools import partial
from typing import assert_never

from code_context.binding import bindings as b
from code_context.binding import (
    callers,
    calls,
    computed,
    containers,
    extensions,
    keywords,
    macros,
    members,
    scopes,
    types,
)
from code_context.binding import values as v
from code_context.binding.bindings import Binding
from code_context.binding.interface import Evaluator
from code_context.binding.units import Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Expr, Space

Step = Callable[[Evaluator, Unit, Value], Value]


def bind(r: Evaluator, unit: Unit, expression: Expr, is_called: bool) -> Binding:
    match row := unit.rows[expression]:
        case e.Member():
            return extensions.member(r, unit, r.evaluate(unit, row.receiver), row.name, _space(row, is_called))
        case e.Name():
            return scopes.look_up(r, unit, unit.declarations[row.scope], row.name, _space(row, is_called))
        case e.CallOf() | e.New():
            named = r.bind(unit, row.callee, isinstance(row, e.CallOf))
            if isinstance(row, e.CallOf):
                named = r.rules(unit).through_arguments(r, unit, row, named)
            return calls.callee(r, unit, named, row.arguments)
        case e.Declared():
            return b.to_declarations([unit.declarations[row.position]])
        case e.Applied():
            return r.bind(unit, row.operand, is_called)
        case e.WithLabels():
            return r.bind(unit, row.callee, is_called)
        case e.Keyword():
            return r.rules(unit).keyword(r, unit, row) or keywords.keyword(r, unit, row)
        case e.Loose():
            found = r.bind(unit, row.named, is_called)
            return found if found.hits else found.opened(b.TOP_LEVEL | b.MEMBERS)
        case e.MacroArgument():
            return macros.argument(r, unit, row)
        case e.Unqualified():
            return r.bind(unit, row.named, is_called)
        case e.Doubtful():
            return r.bind(unit, row.named).doubted()
        case e.MemberOr():
            return members.member_or(r, unit, r.evaluate(unit, row.receiver), row.fallback, is_called)
        case e.Within():
            return extensions.within(r, unit, row, is_called)
        case e.Qualifier():
            return members.qualifier(r, unit, row)
        case e.Either():
            return b.merged(r.bind(unit, each, is_called) for each in row.options)
        case e.Customary():
            customs = next((each for each in r.customs(unit) if each.name == row.framework), None)
            return customs.bind(r, unit, row) if customs else b.UNBOUND
        case e.Required():
            return scopes.required(r, r.evaluate(unit, row.module))
    return b.to_value(r.evaluate(unit, expression))


def _space(row: e.Name | e.Member, is_called: bool) -> Space:
    return Space.CALLED if is_called and row.space == Space.VALUE else row.space


def evaluate(r: Evaluator, unit: Unit, expression: Expr) -> Value:
    match row := unit.rows[expression]:
        case e.Name() | e.Member() | e.Declared():
            return r.rules(unit).read(r, unit, members.value_of(r, r.bind(unit, expression)))
        case (
            e.MemberOr()
            | e.Within()
            | e.Qualifier()
            | e.Loose()
            | e.Doubtful()
            | e.MacroArgument()
            | e.Unqualified()
            | e.Required()
            | e.Customary()
        ):
            return members.value_of(r, r.bind(unit, expression))
        case e.CallOf():
            return calls.call(r, unit, calls.applied(r, unit, row.callee, r.bind(unit, expression)), row.arguments)
        case e.Keyword():
            return keywords.expected(r, unit, row)
        case e.SelfOf():
            return types.own_instance(unit, unit.declarations[row.position], v.This)
        case e.Held():
            return v.with_any_content(r.evaluate(unit, row.operand))
        case e.Inferred():
            return v.or_anything(r.evaluate(unit, row.operand))
        case e.InstanceOf():
            return _each(r, unit, row.operand, types.instance_of)
        case e.Imported():
            return r.imported(unit, row)
        case e.Either():
            return v.union([r.evaluate(unit, each) for each in row.options])
        case e.Narrowed():
            return types.narrowed(r, r.evaluate(unit, row.declared), r.evaluate(unit, row.tested))
        case e.LiteralOf():
            return v.LibraryObject(row.type_name)
        case e.Text():
            string = r.rules(unit).library.string
            return v.SpeltText(string, text=row.text) if r.is_wide else v.LibraryObject(string)
        case e.Indexed():
            return computed.indexed(r, unit, row, _each(r, unit, row.holder, containers.element))
        case e.Matched():
            return computed.matched(r, unit, row)
        case e.Builtin():
            return v.LibraryName(row.name)
        case e.Namespace():
            return v.NamespaceValue(row.path)
        case e.Null():
            return v.NULL
        case e.New():
            return _each(r, unit, row.callee, partial(calls.construct, arguments=row.arguments))
        case e.Applied():
            return _each(r, unit, row.operand, partial(containers.apply, arguments=row.arguments))
        case e.WithLabels():
            return r.evaluate(unit, row.callee)
        case e.ArgumentOf():
            return r.rules(unit).argument(r, unit, row) or calls.argument(r, unit, row)
        case e.ParameterOf():
            return _each(r, unit, row.function, partial(calls.parameter, position=row.position))
        case e.Received():
            return callers.received(r, unit, row)
        case e.ReceiverOf():
            return _each(r, unit, row.operand, extensions.receiver_of)
        case e.ElementOf():
            return _each(r, unit, row.operand, containers.element)
        case e.PartOf():
            return _each(r, unit, row.operand, partial(containers.part, position=row.position))
        case e.Awaited():
            return _each(r, unit, row.operand, containers.awaited)
        case e.Unwrapped():
            return _each(r, unit, row.operand, containers.unwrapped)
        case e.Pointee():
            return _each(r, unit, row.operand, containers.pointee)
        case e.TypeOf():
            return v.type_of(r.evaluate(unit, row.operand))
        case e.SuperOf():
            return v.union(map(types.super_of, r.evaluate(unit, row.operand).options))
        case e.Exactly():
            return v.Exact(r.evaluate(unit, row.operand))
        case e.ValueOf():
            return r.evaluate(unit, row.operand)
        case e.Arithmetic():
            return calls.arithmetic(r.rules(unit).library, r.evaluate(unit, row.left), r.evaluate(unit, row.right))
        case e.NothingKnown():
            return UNKNOWN
        case _:
            assert_never(row)


def _each(r: Evaluator, unit: Unit, operand: Expr, step: Step) -> Value:
    """Take a step from each value that the operand may have."""
    value = r.evaluate(unit, operand)
    if isinstance(value, v.Alternatives):
        return v.union([step(r, unit, each) for each in value.values])
    return value if value is UNKNOWN else step(r, unit, value)

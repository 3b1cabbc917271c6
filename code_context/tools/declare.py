"""Declare a tool as one function: its signature gives the arguments, its docstring the description."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError, create_model
from pydantic_core import ErrorDetails

from code_context import cancellation
from code_context.errors import CodeContextError, InvalidArgument, LimitExceeded, NotFound
from code_context.tools.call import Call
from code_context.tools.replies import Result

# "reads" leaves the user's things as they are; it may still bring the index up to date.
Effect = Literal["reads", "adds", "destroys"]
_PAST_A_LIMIT = ("string_too_long", "too_long", "less_than_equal")
_NOT_FOR_AGENTS = ("title", "maxLength", "minLength", "minimum", "maximum", "additionalProperties")


@dataclass(frozen=True)
class Tool:
    function: Callable[..., Result]
    effect: Effect

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @cached_property
    def arguments(self) -> type[BaseModel]:
        _, *parameters = inspect.signature(self.function).parameters.values()
        fields: dict[str, Any] = {
            each.name: (each.annotation, ... if each.default is each.empty else each.default) for each in parameters
        }
        # A misspelt argument that was ignored would give an answer to another question.
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)

    @cached_property
    def input_schema(self) -> dict[str, Any]:
        """Agents pay for every character, and an error names a bound when they meet it, so bounds are left out."""
        schema: dict[str, Any] = _compact(self.arguments.model_json_schema())
        return schema

    def run(self, call: Call, arguments: Mapping[str, Any]) -> Result:
        try:
            # Clients send null for an optional argument that they leave out.
            checked = self.arguments.model_validate({name: it for name, it in arguments.items() if it is not None})
        except ValidationError as error:
            raise self._refusal(error.errors()) from None
        values = dict(checked)
        with cancellation.ended_by(call.abandoned):
            cancellation.check()
            result = call.projects.healing(lambda: self.function(call, **values))
        return result.within(values["token_budget"]) if "token_budget" in values else result

    def _refusal(self, problems: list[ErrorDetails]) -> CodeContextError:
        causes = "; ".join(f"{'.'.join(map(str, each['loc']))[:80]}: {each['msg']}" for each in problems[:5])
        names = [name + ("" if it.is_required() else "?") for name, it in self.arguments.model_fields.items()]
        kind = LimitExceeded if all(each["type"] in _PAST_A_LIMIT for each in problems) else InvalidArgument
        return kind(f"{causes}. Call {self.name}({', '.join(names)}).")


def tool(effect: Effect = "reads") -> Callable[[Callable[..., Result]], Tool]:
    return lambda function: Tool(function, effect)


def named(name: str, tools: Sequence[Tool]) -> Tool:
    if found := next((each for each in tools if each.name == name), None):
        return found
    raise NotFound(f"No tool is called {name[:80]!r} here. Choose from {', '.join(each.name for each in tools)}.")


def _compact(schema: Any, *, is_names: bool = False) -> Any:
    if not isinstance(schema, dict):
        return [_compact(each) for each in schema] if isinstance(schema, list) else schema
    if is_names:
        return {name: _compact(value) for name, value in schema.items()}
    choices = [each for each in schema.get("anyOf", ()) if each != {"type": "null"}]
    if len(choices) == 1:
        schema = {**choices[0], **{key: value for key, value in schema.items() if key != "anyOf"}}
    return {
        key: _compact(value, is_names=key in ("properties", "$defs"))
        for key, value in schema.items()
        if key not in _NOT_FOR_AGENTS and value is not None
    }

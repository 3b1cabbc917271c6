"""The minimal profile's way to the other tools, for clients that pay for every tool they list."""

import json
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field, SerializeAsAny

from code_context.errors import Forbidden
from code_context.search.words import terms
from code_context.tools.arguments import Name, Query
from code_context.tools.call import Call
from code_context.tools.declare import Tool, named, tool
from code_context.tools.replies import Record, Result

_DESCRIBED = 3


class ToolCard(Record):
    name: str
    description: str
    input_schema: dict[str, Any]


class Discovered(Result):
    tools: list[ToolCard]
    others: list[str]

    def body(self) -> list[str]:
        cards = [
            f"{it.name}: {it.description}\n  {json.dumps(it.input_schema, separators=(',', ':'))}" for it in self.tools
        ]
        return [*cards, f"Run one with execute_tool. Others: {', '.join(self.others)}"]


class Executed(Result):
    result: SerializeAsAny[Result]

    def render(self) -> str:
        return self.result.render()


def discovery_tools(tools: Sequence[Tool]) -> tuple[Tool, Tool]:
    readers = [each for each in tools if each.effect == "reads"]

    @tool()
    def discover_tools(call: Call, task: Query) -> Discovered:
        """Find the tool for a task, with its arguments: definitions, references, callers, impact, history."""
        ranked = _ranked(readers, task)
        cards = [ToolCard(name=it.name, description=it.description, input_schema=it.input_schema) for it in ranked]
        return Discovered(tools=cards[:_DESCRIBED], others=[card.name for card in cards[_DESCRIBED:]])

    @tool()
    def execute_tool(
        call: Call, name: Name, arguments: Annotated[dict[str, Any], Field(description="As discover_tools lists them")]
    ) -> Executed:
        """Run a read-only tool that discover_tools named."""
        chosen = named(name, tools)
        if chosen not in readers:
            raise Forbidden(f"{name} changes things, and execute_tool only reads. Call it at /mcp/full.")
        return Executed(result=chosen.run(call, arguments))

    return discover_tools, execute_tool


def _ranked(tools: list[Tool], task: str) -> list[Tool]:
    """A word of the task counts for less the more tools mention it, and double in a tool's name."""
    words = {each.name: set(terms(f"{each.name} {each.description}")) for each in tools}
    weights = {
        word: 1 / sum(word in it for it in words.values()) for word in set(terms(task)) & set().union(*words.values())
    }

    def score(candidate: Tool) -> float:
        in_name = set(terms(candidate.name))
        return sum(
            weight * (1 + (word in in_name)) for word, weight in weights.items() if word in words[candidate.name]
        )

    return sorted(tools, key=score, reverse=True)

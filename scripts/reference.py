"""Write docs/reference.md from the declared tools, settings, errors and limits. Run it with `.venv/bin/python`."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from pydantic import BaseModel

from code_context import errors, limits
from code_context.settings import PREFIX, Settings
from code_context.tools.catalogue import ALL, PROFILES
from code_context.tools.declare import Tool

PAGE = Path(__file__).resolve().parent.parent / "docs" / "reference.md"

OPENING = """\
# Reference

<!-- Written by scripts/reference.py. Edit the declarations, and run it. -->

[Tools](#tools) · [JSON API](#json-api) · [Settings](#settings) · [Limits](#limits)

Tool names, arguments, JSON fields, routes, error codes, commands and settings keep working in every later release.
Reply text, scores and the spelling of chunk ids may change. There is no public Python API.

## Tools

- `project_id` is an id or an absolute path. A path means the deepest registered project that holds it, never past a
  nearer `.git`; if there is none, its git work tree is registered and indexed. Where noted, `*` means every project.
- `symbol` is `name`, `Class.method`, `a::b`, `path:name` or `path:line:name`. An ambiguous one lists its candidates.
- Paths are relative to the project's root, with `/`. Lines count from 1, ends included.
- `token_budget` bounds a reply's text form, at four characters a token. `omitted` counts what was left out, and
  `next_cursor`, passed as `cursor`, fetches it. A cursor whose earlier results have changed is refused. `get_context`,
  `get_overview` and `get_dependencies` give summaries, so they have no cursor: raise the budget or the limit.
- `pending_files` counts changed files that the answer does not reflect yet.
- An unknown argument is an error. `null` is the same as leaving an argument out.

Over MCP a reply is plain text. The fields below are those of the [JSON API](#json-api).
"""

API = """\
## JSON API

`POST /api/v1/tools/<name>` takes any tool's arguments as a JSON object, with `Content-Type: application/json`, and
returns its fields. With `Accept: text/plain` it returns the text that an agent would read. `GET /health` needs no token
and reveals no project. An error is `{"error": {"code": ..., "message": ...}}`. Finding nothing is not an error.
`GET /api/v1/events` streams [changes to projects, jobs and vectors](console.md#events).
"""


def page() -> str:
    error_types = [errors.CodeContextError, *errors.CodeContextError.__subclasses__()]
    statuses = {each.code: each.status for each in error_types if each.__module__ == errors.__name__}
    parts = [
        OPENING,
        *map(tool_section, ALL),
        API,
        table(("Status", "Code"), sorted((status, f"`{code}`") for code, status in statuses.items())),
        "## Settings\n\nThese are environment variables of the daemon, which `setup` "
        "[saves](clients.md#saved-settings). No file in a repository can set them.\n",
        table(("Name", "Default", "Meaning"), setting_rows()),
        "## Limits\n",
        table(("Limit", "Value"), limit_rows()),
    ]
    return "\n".join(parts)


def tool_section(tool: Tool) -> str:
    routes = ", ".join(f"`{profile.route}`" for profile in PROFILES.values() if tool in profile.tools)
    arguments = [
        (f"`{name}`", type_name(schema), default_of(tool, name), schema.get("description", ""))
        for name, schema in tool.input_schema.get("properties", {}).items()
    ]
    result = get_type_hints(tool.function)["return"]
    return "\n".join(
        [
            f"### {tool.name}\n",
            f"{tool.description}\n",
            f"At {routes}.{' Read-only.' if tool.effect == 'reads' else ''}\n",
            *([table(("Argument", "Type", "Default", "Note"), arguments)] if arguments else []),
            f"Fields: {fields(result, ()) or 'those of the tool that ran'}.\n",
        ]
    )


def default_of(tool: Tool, name: str) -> str:
    field = tool.arguments.model_fields[name]
    return "required" if field.is_required() else "" if field.default is None else f"`{json.dumps(field.default)}`"


def type_name(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return ", ".join(f"`{choice}`" for choice in schema["enum"])
    if "anyOf" in schema:
        return " or ".join(map(type_name, schema["anyOf"]))
    return f"list of {type_name(schema['items'])}s" if "items" in schema else schema.get("type", "object")


def fields(model: type[BaseModel], around: tuple[type, ...]) -> str:
    """A nested record's fields stand in brackets, once."""
    names = []
    for name, field in model.model_fields.items():
        inner = next((each for each in nested(field.annotation) if each not in (model, *around)), None)
        is_list = any(get_origin(each) is list for each in (field.annotation, *get_args(field.annotation)))
        names.append(f"`{name}{'[]' if is_list else ''}`" + (f" ({fields(inner, (model, *around))})" if inner else ""))
    return ", ".join(names)


def nested(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for each in get_args(annotation):
        yield from nested(each)


def setting_rows() -> Iterator[tuple[object, ...]]:
    for name, field in Settings.model_fields.items():
        default = int(field.default) if isinstance(field.default, bool) else field.default
        yield f"`{PREFIX}{name.upper()}`", "unset" if default is None else f"`{default}`", field.description


def limit_rows() -> Iterator[tuple[str, str]]:
    """Each limit is described by the comment above it."""
    source = Path(limits.__file__).read_text()
    for comment, name in re.findall(r"^(?:# (.+)\n)?([A-Z_]+) = ", source, re.MULTILINE):
        if not comment:
            raise SystemExit(f"Describe {name} in a comment above it, in limits.py.")
        value, unit = getattr(limits, name), name.rpartition("_")[2]
        if unit == "BYTES":
            yield comment, f"{value >> 20} MB" if value >> 20 else f"{value >> 10} KB"
        else:
            yield (
                comment,
                f"{value:,}"
                + {"SECONDS": " s", "HOURS": " h", "DAYS": " days", "CHARACTERS": " characters"}.get(unit, ""),
            )


def table(columns: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> str:
    lines = [columns, ("---",) * len(columns), *rows]
    return "".join("| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |\n" for line in lines)


if __name__ == "__main__":
    PAGE.write_text(page())

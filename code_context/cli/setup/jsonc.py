"""Change one value in JSON that may have comments and trailing commas, and leave every other character as it is."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from code_context.sources.jsonc import as_strict, without_comments
from code_context.sources.jsonc import parse as parse

Keys = Sequence[str | int]

_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Item(NamedTuple):
    """A member of an object, or an element of an array."""

    key: str | int
    start: int
    value_start: int
    end: int


class _Container(NamedTuple):
    start: int
    close: int
    items: list[_Item]


def put(text: str, keys: Keys, value: object) -> str:
    """The container that the keys lead to must exist. In an array, an index past the end appends."""
    if not without_comments(text).strip():
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
    container = _container(text, keys[:-1])
    step = _indent_step(text)
    if found := _find(container, keys[-1]):
        spelt = _spelt(value, _indent_at(text, found.start), step if _starts_line(text, found.start) else None)
        return text[: found.value_start] + spelt + text[found.end :]
    name = f"{json.dumps(keys[-1])}: " if isinstance(keys[-1], str) else ""
    outer = _indent_at(text, container.start)
    after = len(text[: container.close].rstrip())
    if not container.items:
        tail = text[after:] if "\n" in text[after : container.close] else f"\n{outer}{text[container.close :]}"
        return f"{text[:after]}\n{outer}{step}{name}{_spelt(value, outer + step, step)}{tail}"
    last = container.items[-1]
    if "\n" in text[container.start : container.close]:
        indent = _indent_at(text, last.start) if _starts_line(text, last.start) else outer + step
        item = f"\n{indent}{name}{_spelt(value, indent, step)}"
    else:
        item = f" {name}{_spelt(value, '', None)}"
    if "," in without_comments(text)[last.end : after]:
        return f"{text[:after]}{item},{text[after:]}"
    return f"{text[: last.end]},{text[last.end : after]}{item}{text[after:]}"


def drop(text: str, keys: Keys) -> str:
    """The inverse of a `put` that added something. Comments around the item stay."""
    container, code = _container(text, keys[:-1]), without_comments(text)
    item = _find(container, keys[-1])
    assert item
    start = len(text[: item.start].rstrip())
    # A line comment before the item still needs the line end that closed it.
    if code[start - 1] == " " and text[item.end : container.close + 1].lstrip(" \t,")[0] not in "\r\n":
        start = item.start
    following = _GAP.match(code, item.end)
    assert following
    if "," in following[0]:
        comma = code.index(",", item.end)
        kept = text[:start] + text[item.end : comma] + text[comma + 1 :]
    elif item != container.items[0]:
        comma = code.rindex(",", 0, item.start)
        kept = text[:comma] + text[comma + 1 : start] + text[item.end :]
    else:
        kept = text[:start] + text[item.end :]
    close = container.close - (len(text) - len(kept))
    return kept if kept[container.start + 1 : close].strip() else kept[: container.start + 1] + kept[close:]


def has_comments(text: str, keys: Keys) -> bool:
    container = _container(text, keys)
    inside = text[container.start : container.close]
    return inside != without_comments(inside)


def _container(text: str, keys: Keys) -> _Container:
    strict = as_strict(text)
    container = _items(strict, len(strict) - len(strict.lstrip()))
    for key in keys:
        found = _find(container, key)
        assert found
        container = _items(strict, found.value_start)
    return container


def _items(strict: str, start: int) -> _Container:
    items: list[_Item] = []
    position = _next_token(strict, start + 1)
    while strict[position] not in "]}":
        key, value_start = len(items), position
        if strict[start] == "{":
            key, after_key = _DECODER.raw_decode(strict, position)
            value_start = _next_token(strict, after_key)
        _, end = _DECODER.raw_decode(strict, value_start)
        items.append(_Item(key, position, value_start, end))
        position = _next_token(strict, end)
    return _Container(start, position, items)


def _next_token(strict: str, position: int) -> int:
    gap = _GAP.match(strict, position)
    assert gap
    return gap.end()


def _find(container: _Container, key: str | int) -> _Item | None:
    """Of two members with one name, readers take the last."""
    return next((item for item in reversed(container.items) if item.key == key), None)


def _starts_line(text: str, position: int) -> bool:
    return not text[text.rfind("\n", 0, position) + 1 : position].strip()


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent_step(text: str) -> str:
    first = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return first[1] if first else "  "


def _spelt(value: object, indent: str, step: str | None) -> str:
    return json.dumps(value, indent=step).replace("\n", f"\n{indent}")

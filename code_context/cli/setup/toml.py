"""Change one value in TOML, and leave the rest as it is.

tomlkit counts a comment as part of the table above it, though people write it above the table that it is about.
So a whole table is added at the end of the file, and is removed without the comments that follow it.
"""

import contextlib
import tomllib
from collections.abc import Sequence
from typing import Any

import tomlkit
from tomlkit.items import Comment, Table, Whitespace

Keys = Sequence[str | int]


def parse(text: str) -> Any:
    """Raises ValueError."""
    return tomllib.loads(text)


def put(text: str, keys: Keys, value: object) -> str:
    if isinstance(value, dict):
        nested: Any = value
        for key in reversed(keys):
            nested = {key: nested}
        appended = (f"{text}\n" if text else "") + tomlkit.dumps(nested)
        # This fails where the table is there already, or its parent is written inline.
        with contextlib.suppress(ValueError):
            parse(appended)
            return appended
    document = tomlkit.parse(text)
    _at(document, keys[:-1])[keys[-1]] = value
    return document.as_string()


def drop(text: str, keys: Keys) -> str:
    document = tomlkit.parse(text)
    table = _at(document, keys)
    if isinstance(table, Table) and (kept := _without_table(text, keys, table)) is not None:
        return kept
    del _at(document, keys[:-1])[keys[-1]]
    return document.as_string()


def _without_table(text: str, keys: Keys, table: Table) -> str | None:
    """None unless the table is written in one piece under its own header."""
    whole = table.as_string()
    if text.count(whole) != 1:
        return None
    body = text.index(whole)
    header = text.rfind("\n", 0, body - 1) + 1
    with contextlib.suppress(ValueError, LookupError):
        _at(parse(text[header:body]), keys)
        rest = _closing_comments(table) + text[body + len(whole) :]
        # With it goes the line end that `put` wrote before it.
        before = text[:header]
        return (before.removesuffix("\n") if before.endswith("\n\n") or not rest else before) + rest
    return None


def _closing_comments(table: Table) -> str:
    closing = ""
    for _, item in reversed(table.value.body):
        if not isinstance(item, Comment | Whitespace):
            return (_closing_comments(item) if isinstance(item, Table) else "") + closing
        closing = item.as_string() + closing
    return closing


def _at(data: Any, keys: Keys) -> Any:
    for key in keys:
        data = data[key]
    return data

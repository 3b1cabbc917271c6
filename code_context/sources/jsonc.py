"""Read JSON that may have comments and trailing commas."""

import contextlib
import json
import re
from typing import Any

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*(?s:.*?)(?:\*/|(\Z)))")
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*+[\]}}])")


def parse(text: str) -> Any:
    """Raises ValueError. A file with no value in it is an empty object."""
    with contextlib.suppress(ValueError):
        return json.loads(text)  # Most files are plain, and blanking is far slower.
    strict = as_strict(text)
    return json.loads(strict) if strict.strip() else {}


def as_strict(text: str) -> str:
    """Plain JSON, with every value where it was."""
    return _blank(_TRAILING_COMMA, without_comments(text))


def without_comments(text: str) -> str:
    return _blank(_COMMENT, text)


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """Put spaces where the first group matches, so that positions hold. A comment that never ends stays, and fails."""

    def blanked(found: re.Match[str]) -> str:
        is_unclosed = found.re.groups == 2 and found[2] is not None
        return found[0] if found[1] is None or is_unclosed else re.sub(r"[^\n]", " ", found[0])

    return pattern.sub(blanked, text)

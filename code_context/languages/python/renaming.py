"""Renaming in Python."""

import keyword
import re

from code_context.languages.renaming import Renaming

_PROMPT = re.compile(rb"\s*(?:>>>|\.\.\.) ")


def _is_doctest(source: bytes, offset: int) -> bool:
    return _PROMPT.match(source, source.rfind(b"\n", 0, offset) + 1) is not None


RENAMING = Renaming(
    reserved=frozenset(keyword.kwlist),
    fixed_members=re.compile(r"__\w+__|_missing_|_generate_next_value_"),
    fixed_names=re.compile(r"__(?:all|getattr|dir|path|name|doc|file|debug)__"),
    override_mark=re.compile(r"^(?:\w+\.)?override$"),
    type_private=re.compile(r"__(?!\w*__$)"),
    hoisting=re.compile(r"^\s*(?:(?:async )?for )?[\w, (*]*$|\bas $"),
    has_snake_case=True,
    is_example=_is_doctest,
)

"""Renaming in Python."""

import importlib
import keyword
import re
from collections.abc import Sequence

from code_context.binding.library import words
from code_context.languages.renaming import Renaming

_PROMPT = re.compile(rb"\s*(?:>>>|\.\.\.) ")
_NAMES_ATTRIBUTES = re.compile(
    rb"""(?:__(?:slots|match_args)__[^=\n]*=\s*[(\[{]?|__(?:[gs]etattr|delattr|getattribute)__\()[\w\s,"']*\Z"""
)
_LOOK_BACK = 2000
# The standard modules whose classes are commonly extended. To import one has no effect but that.
_EXTENDED = words(
    """argparse ast asyncio builtins cmd collections collections.abc configparser contextlib datetime html.parser
    http.server io json logging queue socketserver string textwrap threading unittest"""
)


def _standard_base(name: str, _signature: str, bases: Sequence[str]) -> str | None:
    """This program's own Python stands in for the project's."""
    for base in bases:
        module, _, type_name = base.rpartition(".")
        if (module or "builtins") in _EXTENDED:
            found = getattr(importlib.import_module(module or "builtins"), type_name, None)
            if isinstance(found, type) and name in dir(found):
                return base
    return None


def _is_looked_up(source: bytes, start: int, end: int) -> bool:
    """An attribute's name in `__slots__` or `__setattr__`, or a field of a format that is filled from `globals()`."""
    if source.endswith((b"{", b"%("), 0, start):
        return b"globals()" in source or b"vars(" in source
    is_whole = source[start - 1 : start] + source[end : end + 1] in (b'""', b"''")
    return is_whole and _NAMES_ATTRIBUTES.search(source[max(0, start - _LOOK_BACK) : start]) is not None


def _is_doctest(source: bytes, offset: int) -> bool:
    return _PROMPT.match(source, source.rfind(b"\n", 0, offset) + 1) is not None


RENAMING = Renaming(
    reserved=frozenset(keyword.kwlist),
    fixed_members=re.compile(r"__\w+__|_missing_|_generate_next_value_"),
    fixed_names=re.compile(r"__(?:all|getattr|dir|path|name|doc|file|debug)__"),
    override_mark=re.compile(r"^(?:\w+\.)?override$"),
    standard_interface=_standard_base,
    type_private=re.compile(r"__(?!\w*__$)"),
    hoisting=re.compile(r"^\s*(?:(?:async )?for )?[\w, (*]*$|\bas $"),
    has_snake_case=True,
    is_looked_up=_is_looked_up,
    is_example=_is_doctest,
)

"""Renaming in components, whose attributes have shorthands as their scripts' objects do."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from code_context.facts.pairs import Pair
from code_context.languages.components.markup import ComponentMarkup
from code_context.languages.javascript.renaming import RENAMING, script_pairs
from code_context.languages.renaming import Renaming

# A key here is a tag's name, so it changes with the component.
_REGISTRY = re.compile(rb"\bcomponents\s*:\s*\{[^{}]*")


def renaming_with(markup: type[ComponentMarkup]) -> Renaming:
    def pairs(root: Node, source: bytes) -> Iterator[Pair]:
        registries = [it.span() for it in _REGISTRY.finditer(source)]
        yield from (it for it in script_pairs(root, source) if not any(a <= it.start < b for a, b in registries))
        for span in markup(source).attribute_spans:
            for form in markup.SHORTHANDS:
                if found := _pattern(form.long).fullmatch(source, *span):
                    names = found["key"].decode(), found["value"].decode()
                    yield Pair(*span, found.start("key"), found.start("value"), *names, form)
                elif found := _pattern(form.short).fullmatch(source, *span):
                    name = found["key"].decode()
                    yield Pair(*span, found.start("key"), found.start("key"), name, name, form)

    return replace(RENAMING, pairs=pairs)


def _pattern(form: str) -> re.Pattern[bytes]:
    return re.compile(re.sub(r"%\\\((\w+)\\\)s", r"(?P<\1>[\\w$]+)", re.escape(form)).encode())

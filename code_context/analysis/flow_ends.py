"""What a question about a flow names outright: the handler of a URL, and definitions written as code."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from code_context.analysis.calls import COMPOUND_NAME, Walk, is_not_test
from code_context.analysis.requests import handler_in_text, urls_in_text
from code_context.facts.kinds import CALLABLE_KINDS, TYPE_KINDS
from code_context.frameworks import urls
from code_context.frameworks.framework import VERBS
from code_context.search import lookup
from code_context.store.index import SymbolRow

_MOST_NAMES = 12
_MOST_HANDLERS_READ = 60
_NAME = re.compile(r"(?<![\w/{-])[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*")
_QUOTED_PATH = re.compile(r"""["'](/[^"'\s]{1,200})["']""")
_VERB = re.compile(rf"\b(?:{'|'.join(VERBS).upper()})\b")


class Ends(NamedTuple):
    handler: SymbolRow | None
    route_line: int | None  # Where the handler's own annotations give its path.
    named: list[SymbolRow]  # In the question's order.


def ends_of(walk: Walk, text: str, relevance: Mapping[int, float]) -> Ends:
    annotated = max(_annotated(walk, text, relevance), key=lambda it: it[0], default=None)
    _, guess, line = annotated or (0, None, None)
    handler = handler_in_text(walk.snapshot, text) or guess
    return Ends(handler, line if handler == guess else None, list(dict.fromkeys(_named(walk, text, relevance))))


def _named(walk: Walk, text: str, relevance: Mapping[int, float]) -> Iterator[SymbolRow]:
    names = [it for it in dict.fromkeys(_NAME.findall(text)) if COMPOUND_NAME.search(it) or not it.isalnum()]
    for name in names[:_MOST_NAMES]:
        found = [it for it in lookup.definitions(walk.index, name) if it.kind in CALLABLE_KINDS | TYPE_KINDS]
        found = [it for it in found if is_not_test(walk.file_of(it))]
        # Of namesakes, only one that the search found can be said to be meant.
        if len(found) == 1 or any(it.id in relevance for it in found):
            yield max(found, key=lambda it: relevance.get(it.id, 0))


def _annotated(walk: Walk, text: str, relevance: Mapping[int, float]) -> Iterator[tuple[int, SymbolRow, int]]:
    """Hits with a path above their name that fits the URL, whatever the framework. Each follows how well it fits."""
    for typed in urls_in_text(text)[:1]:
        *verb, url = typed.split()
        path = urls.url_path(url).strip("/")
        for symbol in map(walk.symbol, list(relevance)[:_MOST_HANDLERS_READ]):
            above = walk.lines(symbol.file_id)[symbol.start_line - 1 : symbol.line - 1]
            for number, line in enumerate(above if symbol.kind in CALLABLE_KINDS else (), symbol.start_line):
                allowed = _VERB.findall(line)
                if verb and allowed and verb[0].upper() not in allowed:
                    continue
                for route in _QUOTED_PATH.findall(line):
                    if urls.fixed_words(route) and urls.url_pattern(route).fullmatch(path):
                        yield urls.fixed_length(route), symbol, number

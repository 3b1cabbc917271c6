"""Razor pages and Blazor's, whose route is their file's place or what `@page` says."""

import re
from collections.abc import Iterator

from code_context.frameworks.framework import VERBS
from code_context.frameworks.marks import MarkedCode, MarkedRoute
from code_context.frameworks.prefixes import joined
from code_context.store.index import FileRow, Index

_DIRECTIVE = re.compile(r'\s*@page\b[ \t]*(?:"([^"]*)")?')
_PLACE = re.compile(r"(?:/Areas(?P<area>/[^/]+))?/Pages(?P<page>/.*)\.cshtml$")
_HANDLER = re.compile(rf"On({'|'.join(verb.title() for verb in VERBS)})(?![a-z])")


def razor_pages(code: MarkedCode) -> Iterator[MarkedRoute]:
    for file in (it for it in code.files if it.path.endswith((".cshtml", ".razor"))):
        for number, line in enumerate(code.index.lines(file.id), 1):
            if directive := _DIRECTIVE.match(line):
                for path in _paths(file, directive[1] or ""):
                    yield from _handled(code.index, MarkedRoute("GET", path, file.id, range(number, number + 1), None))


def _paths(file: FileRow, template: str) -> list[str]:
    if template.startswith(("/", "~/")):
        return [template.removeprefix("~")]
    if not (place := _PLACE.search(f"/{file.path}")):
        return []
    page = (place["area"] or "") + place["page"]
    return [joined(each, template) for each in dict.fromkeys((page.removesuffix("/Index"), page))]


def _handled(index: Index, page: MarkedRoute) -> Iterator[MarkedRoute]:
    """The page's model, in the file beside it, has a method for each verb. GET needs none."""
    model = index.paths.get(f"{index.files[page.file_id].path}.cs")
    methods = (it for it in index.symbols_in(model.id) if it.kind == "method") if model else ()
    handlers = [(named[1].upper(), each) for each in methods if (named := _HANDLER.match(each.name))]
    if all(verb != "GET" for verb, _ in handlers):
        yield page
    for verb, each in handlers:
        yield MarkedRoute(verb, page.path, each.file_id, range(each.line, each.line + 1), each)

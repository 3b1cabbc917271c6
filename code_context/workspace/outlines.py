"""The outlines of old versions of files, which the index does not hold."""

from code_context.indexing.parsers import Parsers, TextOrder
from code_context.languages.catalogue import LANGUAGES, language_of
from code_context.records import Symbol
from code_context.workspace.symbol_diff import FileVersion, outline_of


def outlines_of(parsers: Parsers, versions: list[tuple[str, str]]) -> list[FileVersion | None]:
    """The outline of each path and text, or None where it defeats the parser."""
    symbols: dict[tuple[str, str], list[Symbol] | None] = {}
    unknown = []
    for path, text in dict.fromkeys(versions):
        symbols[path, text] = parsers.recent_outlines.get(path, text) if language_of(path, text) in LANGUAGES else []
        if symbols[path, text] is None:
            unknown.append(TextOrder(path, text))
    for order, parsed in zip(unknown, parsers.outline(unknown), strict=True):
        if not parsed.problem:
            symbols[order.path, order.text] = parsed.symbols
            parsers.recent_outlines.put(order.path, order.text, parsed.symbols)
    return [None if (found := symbols[each]) is None else outline_of(*each, found) for each in versions]

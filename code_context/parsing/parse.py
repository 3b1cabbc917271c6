"""From the text of a file in a given syntax to all that it says by itself."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tree_sitter import Node

from code_context import limits
from code_context.facts.declarations import FILE
from code_context.facts.sketch import Sketch
from code_context.parsing import zones
from code_context.parsing.additions import Addition
from code_context.parsing.chunks import code_chunks
from code_context.parsing.outline import OutlineReader
from code_context.parsing.regions import Regions
from code_context.parsing.repairs import ErasedName, Repair, Span
from code_context.parsing.respelling import Respelling
from code_context.parsing.sketcher import Shapes, Sketcher
from code_context.parsing.trees import Grammar, load_grammar, parse_tree
from code_context.parsing.walker import Walker
from code_context.records import ParsedFile

# One repair may uncover the need for another, as with a macro inside a macro.
_MOST_REPAIRS = 4

# The walkers recurse, a few calls for each level of syntax.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 10 * limits.SYNTAX_NESTING))


@dataclass(frozen=True, slots=True)
class Syntax:
    """How one language is read."""

    grammar: Grammar
    queries: tuple[Path, ...]  # They capture its definitions. Where two patterns match one name, the first wins.
    outline: type[OutlineReader]
    walker: type[Walker]
    shapes: Shapes
    # Given a tree and its source, a source that would parse better, or None if there is nothing more to mend.
    # A respelling is the last step.
    repair: Callable[[Node, bytes], Repair | Respelling | None] | None
    # Given a source, how to spell it so that the grammar reads it rightly.
    respell: Callable[[bytes], Respelling] | None = None
    # Given the source of a file in another language, the parts of it that are written in this one.
    regions: Callable[[bytes], Regions] | None = None
    additions: tuple[Addition, ...] = ()  # Those of the language's frameworks.


def parse_code(
    language: str, syntax: Syntax, path: str, text: str, deadline: float, symbols_only: bool = False
) -> ParsedFile:
    grammar, data = load_grammar(syntax.grammar), text.encode(errors="replace")
    root, source, erased = repaired_tree(syntax, data, deadline)
    added = [definition for each in syntax.additions if each.define for definition in each.define(root, source)]
    reader = syntax.outline(grammar, syntax.queries, root, source)
    outline = reader.read(added)
    if symbols_only:
        return ParsedFile(language, [], outline.symbols)
    walker = syntax.walker(path, grammar, source, outline)
    for each in syntax.additions:
        if any(word in source for word in each.evidence):
            walker.telling_calls |= each.telling_calls
    walker.walk(root)
    for each in syntax.additions:
        each.annotate(walker, root)
    walker.owner = FILE
    walker.salvage(root)
    for name in erased:
        walker.use_erased(name)
    facts, uses = walker.pack()
    spans: dict[zones.Zone, list[Span]] = {
        "comment": _spans(reader.comments),
        "string": _spans(reader.quoted),
        "template": _spans(reader.markup) + (syntax.regions(data).markup() if syntax.regions else []),
        "unparsed": _spans(zones.syntax_errors(root)),
    }
    return ParsedFile(
        language,
        code_chunks(text.split("\n"), root, outline),
        outline.symbols,
        outline.doc,
        facts,
        uses,
        zones=zones.pack(spans),
        error_lines=zones.error_lines(data, spans["unparsed"]),
    )


def _spans(nodes: list[Node]) -> list[Span]:
    return [node.byte_range for node in nodes]


def sketch_code(syntax: Syntax, text: str, deadline: float) -> Sketch:
    root, source, _ = repaired_tree(syntax, text.encode(errors="replace"), deadline)
    return Sketcher(syntax.shapes, source).read(root)


def repaired_tree(syntax: Syntax, source: bytes, deadline: float) -> tuple[Node, bytes, list[ErasedName]]:
    """The best tree that can be had, the source that it was made from, and the names that repairs took out."""
    if syntax.regions:
        source = syntax.regions(source).code()
    root = _tree(syntax, source, deadline)
    erased: list[ErasedName] = []
    for _ in range(_MOST_REPAIRS):
        repair = syntax.repair(root, source) if syntax.repair else None
        if repair is None:
            break
        if isinstance(repair, Respelling):
            respelt = parse_tree(load_grammar(syntax.grammar), repair.text(), deadline, repair.edits())
            return root if respelt.has_error and not root.has_error else respelt, source, erased
        erased += repair.erased
        source = repair.source
        root = _tree(syntax, source, deadline)
    return root, source, erased


def _tree(syntax: Syntax, source: bytes, deadline: float) -> Node:
    grammar = load_grammar(syntax.grammar)
    if syntax.respell is None:
        return parse_tree(grammar, source, deadline)
    respelling = syntax.respell(source)
    return parse_tree(grammar, respelling.text(), deadline, respelling.edits())

"""From the text of a file in a given syntax to all that it says by itself."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from tree_sitter import Node

from code_context import limits
from code_context.facts.declarations import FILE
from code_context.facts.sketch import Sketch
from code_context.parsing import zones
from code_context.parsing.additions import Addition
from code_context.parsing.chunks import code_chunks
from code_context.parsing.outline import Definition, OutlineReader
from code_context.parsing.regions import Regions
from code_context.parsing.repairs import ErasedName, Repair, Span
from code_context.parsing.respelling import Respelling
from code_context.parsing.sketcher import Shapes, Sketcher
from code_context.parsing.trees import TOO_DEEP, Grammar, Unreadable, load_grammar, parse_tree
from code_context.parsing.walker import Walker
from code_context.records import Depth, ParsedFile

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
    shapes: Shapes | None  # Without them there are no routes, and no flow between locals.
    # Given a tree and its source, a source that would parse better, or None if there is nothing more to mend.
    # A respelling is the last step.
    repair: Callable[[Node, bytes], Repair | Respelling | None] | None
    # Given a source, how to spell it so that the grammar reads it rightly.
    respell: Callable[[bytes], Respelling] | None = None
    # Given the source of a file in another language, the parts of it that are written in this one.
    regions: Callable[[bytes], Regions] | None = None
    # Given a path and its tree, the definition that the file is as a whole.
    whole: Callable[[str, Node], Definition] | None = None
    additions: tuple[Addition, ...] = ()  # Those of the language's frameworks.
    is_library: bool = False  # Whether the file is an installed package's.


def parse_code(language: str, syntax: Syntax, path: str, text: str, deadline: float, depth: Depth) -> ParsedFile:
    grammar, data = load_grammar(syntax.grammar), text.encode(errors="replace")
    regions = _regions_in(syntax, data)
    root, source, erased = repaired_tree(syntax, data, deadline, regions)
    added = [definition for each in syntax.additions if each.define for definition in each.define(root, source)]
    if syntax.whole:
        added.append(syntax.whole(path, root))
    reader = syntax.outline(grammar, syntax.queries, root, source)
    outline = reader.read(added, syntax.is_library)
    if depth == "symbols":
        return ParsedFile(language, [], outline.symbols)
    spans: dict[zones.Zone, list[Span]] = {
        "comment": _spans(reader.comments),
        "string": reader.string_spans(),
        "template": _spans(reader.markup),
        "unparsed": _spans(zones.syntax_errors(root)),
    }
    if regions:
        spans["comment"] += regions.comments
        spans["template"] += regions.markup()
        spans["unparsed"] += regions.unread
    # Nothing here waits for the walk, so that it is the same whether or not that follows.
    parsed = ParsedFile(
        language,
        code_chunks(text.split("\n"), root, outline),
        outline.symbols,
        outline.doc,
        zones=zones.pack(spans),
        error_lines=zones.error_lines(data, spans["unparsed"]),
    )
    if depth == "search":
        return replace(parsed, lacks_uses=True)
    walker = syntax.walker(path, grammar, source, outline)
    walker.regions, walker.inert = regions, spans["comment"] + spans["string"]
    facts, uses = _walk(walker, syntax.additions, root, erased)
    return replace(parsed, facts=facts, uses=uses)


def _walk(
    walker: Walker, additions: tuple[Addition, ...], root: Node, erased: list[ErasedName]
) -> tuple[bytes, dict[str, bytes]]:
    for each in additions:
        if any(word in walker.source for word in each.evidence):
            walker.telling_calls |= each.telling_calls
    walker.erased += sorted(erased, key=lambda name: name.offset)
    walker.walk(root)
    for each in additions:
        each.annotate(walker, root)
    walker.owner = FILE
    walker.salvage(root)
    for name in walker.erased:
        walker.use_erased(name)
    for line, template in walker.regions.templates() if walker.regions else ():
        walker.note_template(line, template.written, *template.names)
    return walker.pack()


def _spans(nodes: list[Node]) -> list[Span]:
    return [node.byte_range for node in nodes]


def sketch_code(syntax: Syntax, text: str, deadline: float) -> Sketch:
    if syntax.shapes is None:
        return Sketch()
    data = text.encode(errors="replace")
    root, source, _ = repaired_tree(syntax, data, deadline, _regions_in(syntax, data))
    return Sketcher(syntax.shapes, source).read(root)


def whole_tree(syntax: Syntax, data: bytes, deadline: float) -> Node:
    return repaired_tree(syntax, data, deadline, _regions_in(syntax, data))[0]


def _regions_in(syntax: Syntax, source: bytes) -> Regions | None:
    try:
        return syntax.regions(source) if syntax.regions else None
    except RecursionError:
        raise Unreadable(TOO_DEEP) from None


def repaired_tree(
    syntax: Syntax, source: bytes, deadline: float, regions: Regions | None = None
) -> tuple[Node, bytes, list[ErasedName]]:
    """The best tree that can be had, the source that it was made from, and the names that repairs took out."""
    if regions:
        source = regions.code()
    root = _tree(syntax, source, deadline, regions)
    erased: list[ErasedName] = []
    for _ in range(_MOST_REPAIRS):
        repair = syntax.repair(root, source) if syntax.repair else None
        if repair is None:
            break
        if isinstance(repair, Respelling):
            respelt = _respelt_tree(syntax, repair, deadline, regions)
            if respelt.has_error and not root.has_error:
                break
            return respelt, source, [*erased, *repair.erased_names()]
        erased += repair.erased
        source = repair.source
        root = _tree(syntax, source, deadline, regions)
    return root, source, erased


def _tree(syntax: Syntax, source: bytes, deadline: float, regions: Regions | None) -> Node:
    if syntax.respell is None and regions is None:
        return parse_tree(load_grammar(syntax.grammar), source, deadline)
    respelling = syntax.respell(source) if syntax.respell else Respelling(source, source)
    return _respelt_tree(syntax, respelling, deadline, regions)


def _respelt_tree(syntax: Syntax, respelling: Respelling, deadline: float, regions: Regions | None) -> Node:
    if regions:
        regions.complete(respelling)
    return parse_tree(load_grammar(syntax.grammar), respelling.text(), deadline, respelling.edits())

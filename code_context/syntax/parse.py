"""From a file's text to all that it says by itself."""

import time
from dataclasses import replace

from tree_sitter import Node

from code_context import limits
from code_context.records import ParsedFile
from code_context.syntax import macros
from code_context.syntax.chunks import code_chunks, text_chunks
from code_context.syntax.docs import DOC_CHARACTERS, first_paragraph
from code_context.syntax.extract import extract_facts
from code_context.syntax.headings import markdown_headings, rst_headings
from code_context.syntax.languages import GRAMMARS, OPTIONAL_GRAMMARS, language_of
from code_context.syntax.outline import read_outline
from code_context.syntax.repairs import repaired
from code_context.syntax.trees import Unreadable, load_grammar, load_optional_grammar, parse_tree

# Raise this whenever the same text would give a different ParsedFile: stored files are then parsed again.
EXTRACTOR_VERSION = 10

_MACRO_DEPTH = 4


def parse_file(path: str, text: str) -> ParsedFile:
    """Read `text`, whose lines end in "\\n". Broken syntax yields what can be read."""
    language = language_of(path, text)
    deadline = time.thread_time() + limits.PARSE_SECONDS
    try:
        if language in GRAMMARS:
            return _parse_code(path, language, text, deadline)
        if language in OPTIONAL_GRAMMARS and (grammar := load_optional_grammar(language)):
            root = parse_tree(grammar, text.encode(errors="replace"), deadline)
            return ParsedFile(language, text_chunks(text.split("\n"), root=root))
    except Unreadable as problem:
        return parse_as_text(path, text, str(problem))
    return _parse_prose(path, language, text)


def parse_as_text(path: str, text: str, problem: str) -> ParsedFile:
    """Chunk `text` without running any grammar on it."""
    return replace(_parse_prose(path, language_of(path, text), text), problem=problem)


def _parse_code(path: str, language: str, text: str, deadline: float) -> ParsedFile:
    root, source, erased = _parse_around_macros(language, text.encode(errors="replace"), deadline)
    outline = read_outline(language, root, source)
    facts, uses = extract_facts(path, language, root, source, outline, erased)
    return ParsedFile(language, code_chunks(text.split("\n"), root, outline), outline.symbols, outline.doc, facts, uses)


def _parse_around_macros(language: str, source: bytes, deadline: float) -> tuple[Node, bytes, list[macros.ErasedMacro]]:
    grammar = load_grammar(language)
    root = parse_tree(grammar, source, deadline)
    if root.has_error and (mended := repaired(language, source)) != source:
        source, root = mended, parse_tree(grammar, mended, deadline)
    erased: list[macros.ErasedMacro] = []
    for _ in range(_MACRO_DEPTH):
        spans = macros.obstructions(language, root, source)
        if not spans:
            break
        erased += macros.erased_by(language, source, spans)
        source = macros.blank(source, spans)
        root = parse_tree(grammar, source, deadline)
    return root, source, erased


def _parse_prose(path: str, language: str, text: str) -> ParsedFile:
    lines = text.split("\n")
    if language == "markdown":
        headings = markdown_headings(lines)
    elif language == "rst" or (language == "text" and path.lower().endswith(".txt")):
        headings = rst_headings(lines)
    else:
        headings = []
    return ParsedFile(language, text_chunks(lines, headings), doc=_opening(lines, headings))


def _opening(lines: list[str], headings: list[tuple[int, str]]) -> str:
    """A document's title and its first paragraph of prose."""
    if not headings:
        return ""
    line, title = headings[0]
    paragraphs = "\n".join(lines[line : line + 40]).split("\n\n")
    prose = next((each for each in paragraphs if each.lstrip("\n")[:1].isalpha() and not each.startswith(title)), "")
    return f"{title}. {first_paragraph(prose)}"[:DOC_CHARACTERS] if prose else title

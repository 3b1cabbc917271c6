"""Read a file in whichever language it is written."""

import time
import zlib
from collections.abc import Callable, Mapping
from dataclasses import replace

from code_context import limits
from code_context.facts.pairs import Pair
from code_context.facts.sketch import Sketch
from code_context.languages.catalogue import LANGUAGES, language_of
from code_context.languages.manifests import manifest_problem
from code_context.languages.notebook import NOTEBOOK
from code_context.languages.notebook.layout import offsets_with_outputs, without_outputs
from code_context.languages.plain import OPTIONAL_GRAMMARS
from code_context.parsing.additions import Addition
from code_context.parsing.chunks import text_chunks
from code_context.parsing.docs import DOC_CHARACTERS, first_paragraph
from code_context.parsing.headings import markdown_headings, rst_headings
from code_context.parsing.parse import parse_code, sketch_code, whole_tree
from code_context.parsing.scanning import Scanning, scan_code
from code_context.parsing.trees import Unreadable, load_optional_grammar, parse_tree
from code_context.records import Depth, ParsedFile

# Raise this when a change outside a language's package would give a different ParsedFile for the same text.
_SHARED_VERSION = 16
# What was stored as plain text is read again once there is a new language, or a new suffix, that it may be.
_KNOWN_NAMES = zlib.crc32(repr(sorted((it.file_names, it.interpreters) for it in LANGUAGES.values())).encode())


def extractor_version(language: str) -> str:
    """A stored file is parsed again when this changes."""
    if language in LANGUAGES:
        return f"{_SHARED_VERSION}.{language}{LANGUAGES[language].version}"
    return f"{_SHARED_VERSION}.text{_KNOWN_NAMES}"


def most_bytes(path: str) -> int:
    """The size of the largest file that is worth opening. What `kept_of` leaves must fit the usual limit."""
    return limits.NOTEBOOK_BYTES if path.lower().endswith(NOTEBOOK.file_names) else limits.FILE_BYTES


def has_outputs(language: str) -> bool:
    """Whether `kept_of` leaves a part of such files out."""
    return language == NOTEBOOK.name


def kept_of(path: str, data: bytes) -> bytes:
    """The part of a file that is indexed and shown, on the same lines: all of it, but for a notebook's outputs."""
    return without_outputs(data) if path.lower().endswith(NOTEBOOK.file_names) else data


def whole_offsets(path: str, data: bytes) -> Callable[[int], int]:
    """Gives the offset in a file's bytes of each one in what `kept_of` leaves."""
    return offsets_with_outputs(data) if path.lower().endswith(NOTEBOOK.file_names) else lambda offset: offset


def parse_file(
    path: str,
    text: str,
    additions: Mapping[str, tuple[Addition, ...]] | None = None,
    *,
    depth: Depth = "uses",
    is_library: bool = False,
) -> ParsedFile:
    """Read `text`, whose lines end in "\\n", with its frameworks' `additions`. Broken syntax yields what it can."""
    language = language_of(path, text)
    deadline = time.thread_time() + limits.PARSE_SECONDS
    try:
        if language in LANGUAGES:
            syntax = LANGUAGES[language].syntax
            if isinstance(syntax, Scanning):
                return scan_code(language, syntax, path, text, deadline)
            syntax = replace(syntax, additions=additions[language] if additions else (), is_library=is_library)
            return parse_code(language, syntax, path, text, deadline, depth)
        if language in OPTIONAL_GRAMMARS and (grammar := load_optional_grammar(language)):
            root = parse_tree(grammar, text.encode(errors="replace"), deadline)
            return ParsedFile(language, text_chunks(text.split("\n"), root=root))
        if language == "markdown":
            lines = text.split("\n")
            return _document(language, lines, markdown_headings(lines, deadline))
    except Unreadable as problem:
        return parse_as_text(path, text, str(problem))
    return replace(_parse_prose(path, language, text), problem=manifest_problem(path, text))


def sketch_file(language: str, text: str) -> Sketch:
    """Empty for a language without a grammar, and for syntax that is past a limit."""
    if language not in LANGUAGES or isinstance(syntax := LANGUAGES[language].syntax, Scanning):
        return Sketch()
    try:
        return sketch_code(syntax, text, time.thread_time() + limits.PARSE_SECONDS)
    except Unreadable:
        return Sketch()


def pairs_in(language: str, text: str) -> list[Pair]:
    """The places that have a shorthand, or could have."""
    syntax, find, data = LANGUAGES[language].syntax, LANGUAGES[language].renaming.pairs, text.encode(errors="replace")
    if find is None or isinstance(syntax, Scanning):
        return []
    try:
        pairs = find(whole_tree(syntax, data, time.thread_time() + limits.PARSE_SECONDS), data)
        return [each for each in pairs if data.find(b"\n", each.start, each.end) < 0]
    except Unreadable:
        return []


def parse_as_text(path: str, text: str, problem: str) -> ParsedFile:
    """Chunk `text` without running any grammar on it."""
    return replace(_parse_prose(path, language_of(path, text), text), problem=problem)


def _parse_prose(path: str, language: str, text: str) -> ParsedFile:
    lines = text.split("\n")
    may_be_rst = language == "rst" or (language == "text" and path.lower().endswith(".txt"))
    return _document(language, lines, rst_headings(lines) if may_be_rst else [])


def _document(language: str, lines: list[str], headings: list[tuple[int, str]]) -> ParsedFile:
    return ParsedFile(language, text_chunks(lines, headings), doc=_opening(lines, headings))


def _opening(lines: list[str], headings: list[tuple[int, str]]) -> str:
    """A document's title and its first paragraph of prose."""
    if not headings:
        return ""
    line, title = headings[0]
    paragraphs = "\n".join(lines[line : line + 40]).split("\n\n")
    prose = next((each for each in paragraphs if each.lstrip("\n")[:1].isalpha() and not each.startswith(title)), "")
    return f"{title}. {first_paragraph(prose)}"[:DOC_CHARACTERS] if prose else title

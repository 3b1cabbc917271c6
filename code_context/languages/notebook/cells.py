"""Make Python of a notebook's cells without moving a byte."""

import re

import msgspec

from code_context.languages.notebook.layout import cells
from code_context.parsing.regions import Regions
from code_context.parsing.repairs import Span
from code_context.parsing.trees import Unreadable

_LINE = re.compile(rb"(?P<code>(?:[^\\]++|\\[^n])*+)(?P<end>\\n|\Z)")
# Of a run of like escapes, the characters must stay together, as those of three quotes must.
_ESCAPES = re.compile(rb'(?:\\\\)+|(?:\\")+|(?:\\/)+|\\[trfb]')
_MAGIC = re.compile(rb"\s*+(?:[\w, ]++=\s*+)?(%[A-Za-z%]|![^=]|\?)|\s*+([\w.*]++\?\??\s*+$)")
_TIMED = re.compile(rb"%(?:time|timeit|prun)\s+(?![\s-])")
_OTHER_LANGUAGE = re.compile(rb"\s*%%(?!time|prun|capture|debug|cache)")
_GAP = re.compile(rb'"[^\n"]*\n[^"]*"')


class _Language(msgspec.Struct):
    name: str = "python"


class _Kernel(msgspec.Struct):
    language: str | None = None


class _Metadata(msgspec.Struct):
    kernelspec: _Kernel | None = None
    language_info: _Language | None = None


class _Notebook(msgspec.Struct):
    cells: list[msgspec.Raw]
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)


class CellRegions(Regions):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        if not (language := _language_of(source)).lower().startswith("python"):
            raise Unreadable(f"its cells are in {language[:40]}, and only Python's are read")
        for kind, strings in cells(source):
            if kind != b"code":
                self.comments += strings
            elif strings and not _OTHER_LANGUAGE.match(source, *strings[0]):
                self._cell(strings)

    def _cell(self, strings: list[Span]) -> None:
        is_in_magic = False
        for start, end in strings:
            # A form feed takes Python's indentation back to nothing, whatever that of the JSON.
            self.write(start - 1, b"\f")
            ends_line = _GAP.match(self.source, end) is not None
            for line in _LINE.finditer(self.source, start, end):
                code = _ESCAPES.sub(_unescaped, line["code"])
                goes_on = code.endswith(b"\\")
                if not is_in_magic and code:
                    self.keep(*line.span("code"))
                    self.write(line.start(), _without_magic(code))
                is_in_magic = (is_in_magic or _MAGIC.match(code) is not None) and goes_on
                if line.end() == end:
                    self._end_string(line, goes_on and not is_in_magic, ends_line)
                    break
                self.break_line(line.start("end"))
                self.write(line.end() - 1, b"\f")

    def _end_string(self, line: re.Match[bytes], goes_on: bool, ends_line: bool) -> None:
        if not ends_line:
            self.break_line(line.start("end"))
        elif goes_on:  # The backslash has to stand just before the file's own line break.
            self.write(line.start("end") - 1, b" ")
            self.write(self.line_end(line.end()) - 1, b"\\")


def _language_of(source: bytes) -> str:
    try:
        metadata = msgspec.json.decode(source, type=_Notebook).metadata
    except msgspec.DecodeError as error:
        raise Unreadable(f"it is not a notebook's JSON: {error}") from None
    return (metadata.kernelspec and metadata.kernelspec.language) or (metadata.language_info or _Language()).name


def _unescaped(run: re.Match[bytes]) -> bytes:
    """Spaces make up the length: after a quote, which a prefix must touch, and before a backslash."""
    characters, length = run[0][1::2], len(run[0])
    if characters.isalpha():
        return b" " * length
    return characters.rjust(length) if characters.startswith(b"\\") else characters.ljust(length)


def _without_magic(code: bytes) -> bytes:
    """A magic or a shell command becomes a number, so that a block or an assignment around it stays whole."""
    magic = _MAGIC.match(code)
    if magic is None:
        return code
    start = magic.start(magic.lastindex or 0)
    if timed := _TIMED.match(code, start):
        return code[:start] + b"0;".ljust(len(timed[0])) + code[timed.end() :]
    return (code[:start] + b"0").ljust(len(code))

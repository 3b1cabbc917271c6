"""Read a language with a small lexer in place of a grammar. It records definitions and uses by their offsets."""

import time
from abc import ABC, abstractmethod
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import Expr
from code_context.facts.kinds import Kind
from code_context.facts.uses import Import, ImportTiming, NameSpan, Use, UseKind
from code_context.parsing import zones
from code_context.parsing.chunks import symbol_chunks
from code_context.parsing.outline import NAME_CHARACTERS, SIGNATURE_CHARACTERS, Outline
from code_context.parsing.recorder import Recorder
from code_context.parsing.repairs import Span
from code_context.parsing.trees import TOO_SLOW, Unreadable
from code_context.records import ParsedFile, Symbol


class Scanner(Recorder, ABC):
    """Offsets count the bytes of `source`."""

    def __init__(self, path: str, source: bytes, deadline: float) -> None:
        super().__init__(source, Outline([], [], ""))
        self.path = path
        self.symbols: list[Symbol] = []
        # What is in none of these is code. Status reports the lines of what is "unparsed".
        self.zones: dict[zones.Zone, list[Span]] = {"comment": [], "string": [], "template": [], "unparsed": []}
        self._deadline = deadline
        self._name_spans: list[NameSpan] = []
        self._line_starts = [0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]

    @abstractmethod
    def scan(self) -> None:
        """Record all that the file says."""

    def check_time(self) -> None:
        if time.thread_time() > self._deadline:
            raise Unreadable(TOO_SLOW)

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def _span_at(self, offset: int, length: int) -> NameSpan:
        line = self.line_at(offset)
        return NameSpan(line, offset - self._line_starts[line - 1], length)

    def define(
        self, name: Span, kind: Kind, whole: Span, signature: str, doc: str = "", parent: int = FILE, owner: str = ""
    ) -> int:
        """Add a symbol, and give its position. Symbols come in source order, and before any call of `add`."""
        assert len(self.declarations) == len(self.symbols)
        spelling = self.spelling(self.source[name[0] : name[1]]).partition("\n")[0][:NAME_CHARACTERS]
        owner = owner if parent == FILE else self.symbols[parent].qualified_name
        self.symbols.append(
            Symbol(
                name=spelling,
                qualified_name=f"{owner}.{spelling}" if owner and kind != "test" else spelling,
                kind=kind,
                line=self.line_at(name[0]),
                start_line=self.line_at(whole[0]),
                end_line=self.line_at(whole[1] - 1),
                signature=" ".join(signature.split())[:SIGNATURE_CHARACTERS],
                doc=doc,
                parent=None if parent == FILE else parent,
            )
        )
        self._name_spans.append(self._span_at(name[0], len(spelling.encode())))
        return self.add(Declaration(spelling, kind, parent))

    def use_at(self, span: Span, expression: Expr, kind: UseKind = "value", stands_for: bytes = b"") -> Expr:
        """Record a use, by `self.owner`, of the name that is written at `span`, or of the one that it stands for."""
        written = self.source[span[0] : span[1]]
        name = stands_for or written
        self.uses[name].append(
            Use(*self._span_at(span[0], len(written)), kind, expression, self.owner, name != written)
        )
        return expression

    def local_at(self, span: Span) -> None:
        """Record that the name here is a local's. That counts as proof only outside the zones."""
        self.local_offsets[self.source[span[0] : span[1]]].append(span[0])

    def import_at(self, offset: int, text: str, expression: Expr, timing: ImportTiming = "load") -> None:
        self.imports.append(Import(self.line_at(offset), text, expression, timing))

    def name_spans(self) -> list[NameSpan]:
        return self._name_spans


@dataclass(frozen=True, slots=True)
class Scanning:
    """How a language without a grammar is read."""

    scanner: type[Scanner]


def scan_code(language: str, scanning: Scanning, path: str, text: str, deadline: float) -> ParsedFile:
    scanner = scanning.scanner(path, text.encode(errors="replace"), deadline)
    scanner.scan()
    facts, uses = scanner.pack()
    return ParsedFile(
        language,
        symbol_chunks(text.split("\n"), scanner.symbols),
        scanner.symbols,
        facts=facts,
        uses=uses,
        zones=zones.pack(scanner.zones),
        error_lines=zones.error_lines(scanner.source, scanner.zones["unparsed"]),
    )

"""Make a `Language` of a few facts."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from code_context.languages import plain
from code_context.languages.conventions import NOTHING
from code_context.languages.language import Language
from code_context.languages.renaming import Renaming
from code_context.languages.unbound.outline import QueryOutline
from code_context.languages.unbound.rules import UnboundRules
from code_context.languages.unbound.words import Vocabulary, WordWalker, vocabulary
from code_context.parsing.parse import Syntax
from code_context.parsing.respelling import Respelling
from code_context.parsing.scanning import Scanner, Scanning
from code_context.parsing.trees import Grammar

_QUERIES = Path(__file__).parent / "queries"
_PLAIN_WORDS = vocabulary()


@dataclass(frozen=True, slots=True)
class LanguageRow:
    """Lists are words with spaces between. `Language` explains the fields that it shares."""

    name: str
    file_names: str
    reader: Grammar | type[Scanner]  # A grammar goes with `queries/NAME.scm`.
    version: int = 1
    bodies: str = ""  # The types of the nodes at which a signature ends.
    wrappers: str = ""  # Those of the nodes around a definition that belong to it.
    words: Vocabulary = _PLAIN_WORDS
    nicknames: str = ""
    interpreters: str = ""
    test_paths: str = ""  # A pattern, for tests that the usual folders and suffixes miss.
    also_sees: str = ""  # `UnboundRules` explains these two.
    spreads_types: bool = False
    claims: Callable[[str, str], bool] | None = None
    respell: Callable[[bytes], Respelling] | None = None


def language_from(row: LanguageRow) -> Language[Syntax | Scanning]:
    class RowRules(UnboundRules):
        family = row.name
        ALSO_SEES, IGNORES_CASE, SPREADS_TYPES = row.also_sees.split(), row.words.ignores_case, row.spreads_types

    usual = plain.CONVENTIONS
    return Language(
        name=row.name,
        version=row.version,
        file_names=tuple(row.file_names.split()),
        interpreters=tuple(row.interpreters.split()),
        claims=row.claims,
        manifests={},
        installs=None,
        syntax=_syntax(row, row.reader) if isinstance(row.reader, Grammar) else Scanning(row.reader),
        rules=RowRules,
        packaging=None,
        conventions=replace(
            usual,
            nicknames=tuple(row.nicknames.split()),
            tests=replace(usual.tests, paths=re.compile(row.test_paths) if row.test_paths else NOTHING),
            builds=replace(usual.builds, files=()),
        ),
        renaming=Renaming(name=re.compile(row.words.word.pattern.decode())),
    )


def _syntax(row: LanguageRow, grammar: Grammar) -> Syntax:
    class RowOutline(QueryOutline):
        BODIES, WRAPPERS = frozenset(row.bodies.split()), frozenset(row.wrappers.split())

    class RowWalker(WordWalker):
        WORDS = row.words

    return Syntax(grammar, (_QUERIES / f"{row.name}.scm",), RowOutline, RowWalker, None, None, row.respell)

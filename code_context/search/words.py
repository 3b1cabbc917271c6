"""Turn code and questions into the same search terms: identifiers both whole and split, stemmed.

The word index holds one token per chunk, term and field, such as `pars_b3`: "pars" stands three times in the body.
Ranking thus reads one row per chunk and term, however often the term is repeated, and no other table.
"""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from itertools import chain
from typing import NamedTuple

import Stemmer

from code_context.languages.catalogue import ALL_CONVENTIONS, FOLDER_STEMS
from code_context.languages.roles import role_of
from code_context.records import Chunk, ParsedFile
from code_context.search.quotes import message_keys

# Stored words depend on this module: raise this when it changes them, and every file is indexed again.
WORDS_VERSION = 4

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
STOP_WORDS = frozenset(
    """a about above after again also am an and any are aren as at be because been being both but by can cannot could
    couldn did didn do does doesn doing don each either for from further had has have having he her here him his how i
    if in into is isn it its itself just like ll may me might more most much must my no nor not of on one only or other
    our own please re same shall she should shouldn so some such than that the their them then there these they this
    those through thus to too us ve very via was wasn we were what when where whether which while who whom whose why
    will with within won would wouldn you your""".split()  # noqa: SIM905
)
_TOKEN = re.compile(r"\w+")
_PART = re.compile(rf"[{CJK}]+|[A-Z]+s?(?![a-z])\d*|[A-Z]?[^\W_A-Z{CJK}]+")
_IS_CJK = re.compile(f"[{CJK}]")
_LONGEST_TERM = 64
_MOST_KNOWN_RUNS = 80_000
# Cutting bytes at these is several times quicker than finding words with a pattern.
_BLANK_PUNCTUATION = bytes(byte if byte > 127 or _TOKEN.match(chr(byte)) else ord(" ") for byte in range(256))
_ROOT_STEMS = frozenset(stem for each in ALL_CONVENTIONS for stem in each.files.root_stems)

_stemmer = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()


class Field(StrEnum):
    """Where a term stands. Its number is a count in the body, and elsewhere the number of words in that field."""

    BODY = "b"
    NAME = "n"  # Of the chunk's symbol, or its heading.
    OWNER = "o"  # The class that the symbol belongs to.
    DOC = "d"
    # These describe the whole file, and are stored with its first chunk.
    FILE_NAME = "f"
    FOLDER = "p"


class Word(NamedTuple):
    parts: tuple[str, ...]
    whole: str | None  # The parts as one term, if there are several.


def terms(text: str) -> list[str]:
    return list(_terms(text))


def split(token: str) -> Word:
    """`parseHTTPHeaders` has the parts pars, http and header, and is also the single term parsehttphead."""
    pieces = _PART.findall(token)
    parts: list[str] = []
    for piece in pieces:
        if _IS_CJK.match(piece):
            # These scripts have no spaces between words, so overlapping pairs stand in for them.
            parts += [piece[start : start + 2] for start in range(max(1, len(piece) - 1))]
        elif 1 < len(piece) <= _LONGEST_TERM:
            parts.append(stem(piece))
    return Word(tuple(parts), stem("".join(pieces)) if len(pieces) > 1 and len(token) <= _LONGEST_TERM else None)


def stem(word: str) -> str:
    with _stemming:
        return str(_stemmer.stemWord(word.lower()))


def file_words(path: str, parsed: ParsedFile, lines: list[str]) -> Iterator[tuple[str, int]]:
    """For each chunk: its tokens for the word index, and the length of its body in terms."""
    of_file = _file_tokens(path)
    has_messages = role_of(path) == "source"
    for chunk in parsed.chunks:
        own_lines = lines[chunk.start_line - 1 : chunk.end_line]
        counts = Counter(_terms("\n".join(own_lines)))
        body = [f"{term}_b{count}" for term, count in counts.items()]
        body += map(message_token, message_keys(own_lines) if has_messages else ())
        yield " ".join(body + _symbol_tokens(parsed, chunk) + of_file), counts.total()
        of_file = []


def message_token(key: str) -> str:
    """The underscore in front keeps it apart from every word's tokens."""
    return f"_{key}"


def _file_tokens(path: str) -> list[str]:
    *folders, name = path.split("/")
    name = name.rpartition(".")[0] or name
    if folders and name in FOLDER_STEMS:
        name = folders[-1]
    elif folders and name in _ROOT_STEMS:
        name = f"{folders[-1]} {name}"
    return _tokens(Field.FILE_NAME, name) + _tokens(Field.FOLDER, " ".join(folders))


def _symbol_tokens(parsed: ParsedFile, chunk: Chunk) -> list[str]:
    if chunk.symbol is None:
        return _tokens(Field.NAME, chunk.title)
    symbol = parsed.symbols[chunk.symbol]
    if symbol.kind == "namespace":
        return []
    owner = symbol.qualified_name.removesuffix(symbol.name).removesuffix(".").rpartition(".")[2]
    doc = symbol.doc if chunk.start_line <= symbol.line else ""
    return _tokens(Field.NAME, symbol.name) + _tokens(Field.OWNER, owner) + _tokens(Field.DOC, doc)


def _tokens(field: Field, text: str) -> list[str]:
    if not text:
        return []
    runs = list(map(_terms_of_run, _runs(text)))
    # Of a run's several terms, the last is the whole of the others.
    size = len({part for run in runs for part in run[:-1] or run} - STOP_WORDS)
    suffix = f"_{field}{max(1, size)}"
    return [term + suffix for term in dict.fromkeys(chain.from_iterable(runs))]


def _terms(text: str) -> Iterator[str]:
    return chain.from_iterable(map(_terms_of_run, _runs(text)))


def _runs(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_BLANK_PUNCTUATION).split()


def _read_run(run: bytes) -> tuple[str, ...]:
    text = run.decode()
    # Most runs are one plain word.
    if text.isalpha() and text.islower() and 1 < len(text) <= _LONGEST_TERM and max(text) < CJK[0]:
        return (stem(text),)
    found: list[str] = []
    for token in _TOKEN.findall(text):
        parts, whole = split(token)
        found += (*parts, whole) if whole else parts
    return tuple(found)


class _KnownRuns(dict[bytes, tuple[str, ...]]):
    """Asked for every word of a project, and twice as quick to answer as `functools.lru_cache`."""

    def __missing__(self, run: bytes) -> tuple[str, ...]:
        if len(self) >= _MOST_KNOWN_RUNS:
            self.clear()
        found = self[run] = _read_run(run)
        return found


_terms_of_run = _KnownRuns().__getitem__

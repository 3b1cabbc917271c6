"""Turn code and questions into the same search terms: identifiers both whole and split, stemmed.

The word index holds one token per chunk, term and field, such as `pars_b3`: "pars" stands three times in the body.
Ranking thus reads one row per chunk and term, however often the term is repeated, and no other table.
"""

import re
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, TypeVar

import Stemmer

from code_context.languages.catalogue import ALL_CONVENTIONS, FOLDER_STEMS
from code_context.languages.roles import role_of
from code_context.records import Chunk, ParsedFile
from code_context.search.quotes import message_keys

K = TypeVar("K")
V = TypeVar("V")

# Raise this when this module or `trigrams` changes what is stored, and every file is indexed again.
WORDS_VERSION = 5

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
_MOST_KNOWN_PIECES = 20_000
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
    return Word(tuple(chain.from_iterable(map(_parts_of_piece, pieces))), _whole(token, pieces))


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
        messages = " ".join(map(message_token, message_keys(own_lines))) if has_messages else ""
        yield _body_tokens(counts) + _symbol_tokens(parsed, chunk) + of_file + messages, counts.total()
        of_file = ""


def message_token(key: str) -> str:
    """The underscore in front keeps it apart from every word's tokens."""
    return f"_{key}"


# Each of these gives its tokens as one string, with a space after each.


def _body_tokens(counts: Counter[str]) -> str:
    # A project has millions of these, and making a string of each would take three times as long.
    pieces = [""] * (2 * len(counts))
    pieces[::2], pieces[1::2] = counts, map(_body_tag, counts.values())
    return "".join(pieces)


def _file_tokens(path: str) -> str:
    *folders, name = path.split("/")
    name = name.rpartition(".")[0] or name
    if folders and name in FOLDER_STEMS:
        name = folders[-1]
    elif folders and name in _ROOT_STEMS:
        name = f"{folders[-1]} {name}"
    return _tokens(Field.FILE_NAME, name) + _tokens(Field.FOLDER, " ".join(folders))


def _symbol_tokens(parsed: ParsedFile, chunk: Chunk) -> str:
    if chunk.symbol is None:
        return _tokens(Field.NAME, chunk.title)
    symbol = parsed.symbols[chunk.symbol]
    if symbol.kind == "namespace":
        return ""
    owner = symbol.qualified_name.removesuffix(symbol.name).removesuffix(".").rpartition(".")[2]
    doc = symbol.doc if chunk.start_line <= symbol.line else ""
    return _tokens(Field.NAME, symbol.name) + _tokens(Field.OWNER, owner) + _tokens(Field.DOC, doc)


# Neighbouring chunks share their owner, and neighbouring files their folder.
@lru_cache(maxsize=256)
def _tokens(field: Field, text: str) -> str:
    runs = list(map(_terms_of_run, _runs(text)))
    # Of a run's several terms, the last is the whole of the others.
    size = len({part for run in runs for part in run[:-1] or run} - STOP_WORDS)
    return f"_{field}{size or 1} ".join([*dict.fromkeys(chain.from_iterable(runs)), ""])


def _terms(text: str) -> Iterator[str]:
    return chain.from_iterable(map(_terms_of_run, _runs(text)))


def _runs(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_BLANK_PUNCTUATION).split()


def _read_run(run: bytes) -> tuple[str, ...]:
    text = run.decode()
    # Most runs are one plain word.
    is_plain = run[1:].islower() if run.isalpha() else text.isalpha() and text.islower() and not _IS_CJK.search(text)
    if is_plain and 1 < len(text) <= _LONGEST_TERM:
        return (stem(text),)
    found: list[str] = []
    for token in (text,) if text.isascii() else _TOKEN.findall(text):
        pieces = _PART.findall(token)
        found += chain.from_iterable(map(_parts_of_piece, pieces))
        if whole := _whole(token, pieces):
            found.append(whole)
    return tuple(found)


def _read_piece(piece: str) -> tuple[str, ...]:
    if _IS_CJK.match(piece):
        # These scripts have no spaces between words, so overlapping pairs stand in for them.
        return tuple(piece[start : start + 2] for start in range(max(1, len(piece) - 1)))
    return (stem(piece),) if 1 < len(piece) <= _LONGEST_TERM else ()


def _whole(token: str, pieces: list[str]) -> str | None:
    return stem("".join(pieces)) if len(pieces) > 1 and len(token) <= _LONGEST_TERM else None


class _Known(dict[K, V]):
    """Asked for every word of a project, and twice as quick to answer as `functools.lru_cache`."""

    def __init__(self, read: Callable[[K], V], most: int) -> None:
        self._read, self._most = read, most

    def __missing__(self, key: K) -> V:
        if len(self) >= self._most:
            self.clear()
        found = self[key] = self._read(key)
        return found


_terms_of_run = _Known(_read_run, _MOST_KNOWN_RUNS).__getitem__
_parts_of_piece = _Known(_read_piece, _MOST_KNOWN_PIECES).__getitem__
_body_tag = _Known[int, str](f"_{Field.BODY}{{}} ".format, _MOST_KNOWN_PIECES).__getitem__

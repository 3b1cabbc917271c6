"""Turn code and questions into the same search terms: identifiers both whole and split, stemmed."""

import functools
import re
import threading

import Stemmer

from code_context.records import Chunk, ParsedFile

# Stored words depend on this module: raise this when it changes them, and every file is indexed again.
WORDS_VERSION = 1

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(r"\w{2,}")
_PART = re.compile(rf"[{_CJK}]+|[A-Z]+s?(?![a-z])\d*|[A-Z]?[^\W_A-Z{_CJK}]+")
_IS_CJK = re.compile(f"[{_CJK}]")
_LONGEST_TERM = 64

_stemmer = Stemmer.Stemmer("english")
_stemming = threading.Lock()


def terms(text: str) -> list[str]:
    return " ".join(map(_terms_of_token, _TOKEN.findall(text))).split()


def chunk_words(parsed: ParsedFile, chunk: Chunk, lines: list[str]) -> tuple[str, str, int]:
    """The `names` and `body` columns of the word index, and the body's length in terms."""
    name = chunk.title if chunk.symbol is None else parsed.symbols[chunk.symbol].qualified_name
    body = " ".join(map(_terms_of_token, _TOKEN.findall("\n".join(lines[chunk.start_line - 1 : chunk.end_line]))))
    return " ".join(terms(name)), body, body.count(" ") + 1


@functools.lru_cache(maxsize=50_000)
def _terms_of_token(token: str) -> str:
    found = []
    parts = _PART.findall(token)
    for part in parts:
        if _IS_CJK.match(part):
            # These scripts have no spaces between words, so overlapping pairs stand in for them.
            found += [part[start : start + 2] for start in range(max(1, len(part) - 1))]
        elif 1 < len(part) <= _LONGEST_TERM:
            with _stemming:
                found.append(_stemmer.stemWord(part.lower()))
    if len(parts) > 1 and len(token) <= _LONGEST_TERM:
        found.append("".join(parts).lower())
    return " ".join(found)

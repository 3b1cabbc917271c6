"""Rule out files that cannot hold a string, with one Bloom filter of case-folded byte trigrams per file.

Building these costs a tenth of what a trigram FTS5 table does, and NumPy tests one trigram in all files at once.
A large file has most trigrams of any name, so the filter also holds the file's whole words.
"""

import string
import zlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

_BITS_PER_ENTRY = 3
_FEWEST_BITS = 64
_MOST_TESTED = 100  # Trigrams of one query. Further ones would rule out next to nothing.
_MIXER = np.uint32(0x9E3779B1)
# Each gives a word one bit.
_WORD_MIXERS = np.array([0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35], np.uint32)
# Other letters end a word, as for git: Chinese prose puts no space around a name.
WORD_BYTES = frozenset(f"{string.ascii_letters}{string.digits}_".encode())
_ONLY_WORDS = bytes(byte if byte in WORD_BYTES else ord(" ") for byte in range(256))


def signature(text: str) -> bytes:
    hashes = _hashes(text)
    hashes.sort()
    distinct = np.concatenate([hashes[:1], hashes[1:].compress(hashes[1:] != hashes[:-1]), _word_hashes(text)])
    return _bits(distinct, max(_FEWEST_BITS, 1 << (len(distinct) * _BITS_PER_ENTRY).bit_length()))


class Filters:
    """Many files' signatures, end to end."""

    def __init__(self, signatures: Sequence[bytes | memoryview]) -> None:
        sizes = np.array([len(each) for each in signatures], np.int64)
        self._data = b"".join(signatures)
        self._edges = np.concatenate([[0], np.cumsum(sizes)])
        # A size is a power of two, and a hash's top bits choose one of its bits.
        self._shifts = 32 - np.log2(sizes * 8).round().astype(np.int64)

    def signatures(self) -> list[memoryview]:
        data = memoryview(self._data)
        return [data[start:end] for start, end in pairwise(self._edges.tolist())]

    def may_hold(self, strings: list[str], *, whole_words: bool = False) -> list[int]:
        """The positions of the files that may have all these strings; with `whole_words`, as they are spelt."""
        data, left = np.frombuffer(self._data, np.uint8), np.arange(len(self._shifts))
        hashes = np.unique(np.concatenate([_hashes(each) for each in ("", *strings)]))
        if whole_words:
            hashes = np.concatenate([_word_hashes(" ".join(strings)), hashes])
        for each in hashes[:_MOST_TESTED].tolist():
            bits = each >> self._shifts[left]
            left = left[data[self._edges[left] + (bits >> 3)] >> (bits & 7) & 1 == 1]
            if not len(left):
                break
        positions: list[int] = left.tolist()
        return positions


def _hashes(text: str) -> np.ndarray:
    data = text.casefold().encode(errors="replace") + b"\0"
    # Four bytes from each offset, of which the shift drops the last.
    hashes = np.ndarray(max(0, len(data) - 3), ">u4", data, strides=1).astype(np.uint32)
    hashes >>= 8
    hashes *= _MIXER
    return hashes


def _word_hashes(text: str) -> np.ndarray:
    words = set(text.encode(errors="replace").translate(_ONLY_WORDS).split())
    return np.outer(np.fromiter(map(zlib.crc32, words), np.uint32, len(words)), _WORD_MIXERS).ravel()


def _bits(hashes: np.ndarray, count: int) -> bytes:
    bits = np.zeros(count, bool)
    bits[hashes >> np.uint32(33 - count.bit_length())] = True
    return np.packbits(bits, bitorder="little").tobytes()

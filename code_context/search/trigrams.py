"""Rule out files that cannot hold a string, with one Bloom filter of case-folded byte trigrams per file.

Building these costs a tenth of what a trigram FTS5 table does, and testing one is a single big-integer `and`.
"""

from collections.abc import Callable

import numpy as np

_BITS_PER_TRIGRAM = 3
_FEWEST_BITS = 64
_MIXER = np.uint32(0x9E3779B1)


def signature(text: str) -> bytes:
    hashes = np.sort(_hashes(text))
    distinct = int(np.count_nonzero(np.diff(hashes)))
    return _bits(hashes, max(_FEWEST_BITS, 1 << (distinct * _BITS_PER_TRIGRAM).bit_length()))


def tester(strings: list[str]) -> Callable[[int, int], bool]:
    """Return `may_hold(size, bits)`, for a signature of `size` bytes read as a little-endian integer."""
    hashes = np.concatenate([_hashes(string) for string in ("", *strings)])
    masks: dict[int, int] = {}

    def may_hold(size: int, bits: int) -> bool:
        if (mask := masks.get(size)) is None:
            mask = masks[size] = int.from_bytes(_bits(hashes, size * 8), "little")
        return bits & mask == mask

    return may_hold


def _hashes(text: str) -> np.ndarray:
    data = np.frombuffer(text.casefold().encode(errors="replace"), np.uint8).astype(np.uint32)
    return (data[:-2] << 16 | data[1:-1] << 8 | data[2:]) * _MIXER


def _bits(hashes: np.ndarray, count: int) -> bytes:
    bits = np.zeros(count, bool)
    bits[hashes >> np.uint32(33 - count.bit_length())] = True
    return np.packbits(bits, bitorder="little").tobytes()

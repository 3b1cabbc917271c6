"""Read the word index, and the columns of `chunks` that ranking needs, as arrays."""

import json
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from code_context.records import POSITION_BITS, item_id
from code_context.store.index import Index

Integers = NDArray[np.int64]

# A term's tokens are the term, "_" and a tag; "`" is the character after "_".
_TOKENS_OF_TERM = "term > ?1 || '_' AND term < ?1 || '`'"


class ChunkOutline(NamedTuple):
    file_id: int
    start_line: int
    end_line: int
    # The rest are its symbol's, and empty or 0 if it has none.
    kind: str
    name: str
    qualified_name: str
    line: int
    last_line: int


def postings(index: Index, term: str) -> Iterator[tuple[str, Integers]]:
    """Each tag that a term has, with the ids of the chunks where it does."""
    select = f"SELECT term, group_concat(doc) FROM word_places WHERE {_TOKENS_OF_TERM} GROUP BY term"
    for token, ids in index.connection.execute(select, (term,)).fetchall():
        yield str(token)[len(term) + 1 :], _integers(str(ids))


def posting_count(index: Index, term: str) -> int:
    """How many ids `postings` would give, at a fraction of its cost."""
    return int(index.connection.execute(f"SELECT total(doc) FROM word_counts WHERE {_TOKENS_OF_TERM}", (term,)).get)


def chunks_with_any(index: Index, tokens: list[str]) -> Integers:
    """The tokens are made of word characters, and there is at least one."""
    select = "SELECT group_concat(rowid) FROM chunk_words WHERE chunk_words MATCH ?"
    return _integers(index.connection.execute(select, (" OR ".join(f'"{token}"' for token in tokens),)).get)


def chunk_columns(index: Index, after_file_id: int) -> Integers:
    """Three rows, with a column for each chunk of the later files: its id, first line and length in terms."""
    select = "SELECT group_concat(id), group_concat(start_line), group_concat(word_count) FROM chunks WHERE id >= ?"
    return np.stack(
        [_integers(each) for each in index.connection.execute(select, (item_id(after_file_id + 1, 0),)).get]
    )


def chunk_outlines(index: Index, chunk_ids: Integers) -> list[ChunkOutline]:
    """In the order of the ids."""
    select = f"""
        SELECT chunks.id >> {POSITION_BITS}, chunks.start_line, chunks.end_line,
            coalesce(kind, ''), coalesce(name, ''), coalesce(qualified_name, ''),
            coalesce(line, 0), coalesce(symbols.end_line, 0)
        FROM json_each(?) AS wanted JOIN chunks ON chunks.id = wanted.value
        LEFT JOIN symbols ON symbols.id = symbol_id ORDER BY wanted.key"""
    return list(map(ChunkOutline._make, index.connection.execute(select, (json.dumps(chunk_ids.tolist()),))))


def _integers(listed: str | None) -> Integers:
    return np.fromstring(listed or "", np.int64, sep=",")

"""The tables of one project's index.

A changed file gets a new id, and no id is used twice in one epoch, so whatever is derived from a file id stays true
for as long as that id exists. Symbols, chunks and uses carry their file in their id (`records.item_id`).
"""

from code_context.store.database import Schema

FORMAT_1 = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value ANY) STRICT, WITHOUT ROWID;
INSERT INTO meta VALUES ('epoch', lower(hex(randomblob(8)))), ('generation', 0);

CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL UNIQUE,
    language TEXT NOT NULL,
    role TEXT NOT NULL,
    line_count INTEGER NOT NULL,
    problem TEXT,
    doc TEXT NOT NULL,
    stamp INTEGER NOT NULL,
    digest BLOB NOT NULL,
    extractor TEXT NOT NULL
);
-- Files that were opened and then skipped, so that they are not read again until they change.
CREATE TABLE rejected (path TEXT PRIMARY KEY, stamp INTEGER NOT NULL, reason TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE contents (file_id INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE trigrams (file_id INTEGER PRIMARY KEY, bits BLOB NOT NULL);
CREATE TABLE facts (file_id INTEGER PRIMARY KEY, data BLOB NOT NULL);

CREATE TABLE symbols (
    id INTEGER PRIMARY KEY,
    key INTEGER NOT NULL,
    name TEXT NOT NULL,
    qualified_name TEXT NOT NULL,
    kind TEXT NOT NULL,
    line INTEGER NOT NULL,
    start_line INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    signature TEXT NOT NULL,
    doc TEXT NOT NULL,
    parent_id INTEGER
);
CREATE INDEX symbols_by_name ON symbols (name);
CREATE INDEX symbols_by_key ON symbols (key);

CREATE TABLE chunks (
    id INTEGER PRIMARY KEY,
    key INTEGER NOT NULL,
    start_line INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    symbol_id INTEGER,
    title TEXT NOT NULL,
    word_count INTEGER NOT NULL
);
CREATE INDEX chunks_by_key ON chunks (key);

-- The words arrive split and stemmed, so the tokenizer only cuts at spaces. The rowid is the chunk's id.
CREATE VIRTUAL TABLE chunk_words USING fts5 (
    tokens, content='', contentless_delete=1, detail=none, tokenize="ascii tokenchars '_'"
);
CREATE VIRTUAL TABLE word_counts USING fts5vocab (chunk_words, row);
CREATE VIRTUAL TABLE word_places USING fts5vocab (chunk_words, instance);

CREATE TABLE uses (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    data BLOB NOT NULL,
    file_id INTEGER AS (id >> 20)
);
CREATE INDEX uses_by_name ON uses (name);

-- Which vectors of the shared store stand for a file, at one level: pairs of an item's id and a vector's key.
CREATE TABLE embedded (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file_id INTEGER NOT NULL,
    level TEXT NOT NULL,
    pairs BLOB NOT NULL,
    UNIQUE (file_id, level)
);
"""

# Rows of format 1 are by an older extractor, so each is read again before any answer.
FORMAT_2 = """
-- NULL for ASCII and Unicode.
ALTER TABLE files ADD COLUMN legacy_encoding TEXT;
-- NULL unless the grammar met syntax errors, and went on.
ALTER TABLE files ADD COLUMN error_lines TEXT;
-- Only for files whose syntax was read.
CREATE TABLE zones (file_id INTEGER PRIMARY KEY, data BLOB NOT NULL);
"""

PROJECT_SCHEMA = Schema((FORMAT_1, FORMAT_2))

# These are absent until the first index is complete, which a later format's step must allow for.
LATE_INDEXES = {
    "symbols_by_name": "symbols (name)",
    "symbols_by_key": "symbols (key)",
    "chunks_by_key": "chunks (key)",
    "uses_by_name": "uses (name)",
}

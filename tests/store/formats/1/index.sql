PRAGMA page_size=4096;
PRAGMA writable_schema=ON;
BEGIN TRANSACTION;
DELETE FROM sqlite_schema WHERE name='chunk_words' AND type='table';
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql) VALUES('table','chunk_words','chunk_words',0,'CREATE VIRTUAL TABLE chunk_words USING fts5 (
    tokens, content='''', contentless_delete=1, detail=none, tokenize="ascii tokenchars ''_''"
)');
DROP TABLE IF EXISTS chunk_words_config;
CREATE TABLE 'chunk_words_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO chunk_words_config VALUES('version',4);
DROP TABLE IF EXISTS chunk_words_data;
CREATE TABLE 'chunk_words_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO chunk_words_data VALUES(1,X'020A');
INSERT INTO chunk_words_data VALUES(10,X'00000000FF00000101010100010101010101000002');
INSERT INTO chunk_words_data VALUES(137438953473,X'0000007B0830636F64655F66328180800003086D6D616E645F62318180800003086E746578745F66328180800001066465665F6231C080000107726174655F6231C0800006026E31C080000208657475726E5F6231C0800001067461785F6631C0800002066573745F62318180800002067275655F623181808000040D0E0E0B0C070D0B0C');
DROP TABLE IF EXISTS chunk_words_docsize;
CREATE TABLE 'chunk_words_docsize'(id INTEGER PRIMARY KEY, sz BLOB, origin INTEGER);
INSERT INTO chunk_words_docsize VALUES(1048576,X'05',1);
INSERT INTO chunk_words_docsize VALUES(2097152,X'05',1);
DROP TABLE IF EXISTS chunk_words_idx;
CREATE TABLE 'chunk_words_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
INSERT INTO chunk_words_idx VALUES(1,X'',2);
DROP TABLE IF EXISTS chunks;
CREATE TABLE chunks (
    id INTEGER PRIMARY KEY,
    key INTEGER NOT NULL,
    start_line INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    symbol_id INTEGER,
    title TEXT NOT NULL,
    word_count INTEGER NOT NULL
);
INSERT INTO chunks VALUES(1048576,2721908740276,1,2,1048576,'',3);
INSERT INTO chunks VALUES(2097152,162281309613,1,2,NULL,'',3);
CREATE INDEX chunks_by_key ON chunks (key);
DROP TABLE IF EXISTS contents;
CREATE TABLE contents (file_id INTEGER PRIMARY KEY, text TEXT NOT NULL);
INSERT INTO contents VALUES(1,'def rate():
    return 1
');
INSERT INTO contents VALUES(2,'[commands]
test = ["true"]
');
DROP TABLE IF EXISTS embedded;
CREATE TABLE embedded (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file_id INTEGER NOT NULL,
    level TEXT NOT NULL,
    pairs BLOB NOT NULL,
    UNIQUE (file_id, level)
);
INSERT INTO embedded VALUES(1,1,'files',X'0000100000000000CF3D559017C6FD76');
INSERT INTO embedded VALUES(2,2,'files',X'00002000000000001E9506BB9CB04D35');
INSERT INTO embedded VALUES(3,1,'symbols',X'0000100000000000E2F7A95D0290DAA6');
INSERT INTO embedded VALUES(4,1,'bodies',X'00001000000000006796B2A250A414EB');
INSERT INTO embedded VALUES(5,2,'bodies',X'0000200000000000EB2948D8F6723042');
DROP TABLE IF EXISTS facts;
CREATE TABLE facts (file_id INTEGER PRIMARY KEY, data BLOB NOT NULL);
INSERT INTO facts VALUES(1,X'97A091A3696E74C4180000000000000000000000000C0000000000000000000000919CA472617465A866756E6374696F6EFF0001900090909000A0018090');
INSERT INTO facts VALUES(2,X'');
DROP TABLE IF EXISTS files;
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
INSERT INTO files VALUES(1,'tax.py','python','source',2,NULL,'',1636872756836324039,X'DD6C4F6ECC68CAD0E19B4AFAA8A9F126','6.4+languages');
INSERT INTO files VALUES(2,'.code-context.toml','toml','config',2,NULL,'',2625799869897988487,X'0B6B60E34E8D357667D6F06CCFC96C4D','6.4+languages');
DROP TABLE IF EXISTS meta;
CREATE TABLE meta (name TEXT PRIMARY KEY, value ANY) STRICT, WITHOUT ROWID;
INSERT INTO meta VALUES('complete',1);
INSERT INTO meta VALUES('epoch','bd84efae50a3e8d5');
INSERT INTO meta VALUES('generation',1);
INSERT INTO meta VALUES('vector_basis','hash words@1 128 store 68e40cf417525ec7 passages 1');
INSERT INTO meta VALUES('vector_changes',4);
INSERT INTO meta VALUES('vectors_computed_bd84efae50a3e8d5',5);
DROP TABLE IF EXISTS rejected;
CREATE TABLE rejected (path TEXT PRIMARY KEY, stamp INTEGER NOT NULL, reason TEXT NOT NULL) WITHOUT ROWID;
DROP TABLE IF EXISTS symbols;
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
INSERT INTO symbols VALUES(1048576,2721908740276,'rate','rate','function',1,1,2,'def rate()','',NULL);
CREATE INDEX symbols_by_key ON symbols (key);
CREATE INDEX symbols_by_name ON symbols (name);
DROP TABLE IF EXISTS trigrams;
CREATE TABLE trigrams (file_id INTEGER PRIMARY KEY, bits BLOB NOT NULL);
INSERT INTO trigrams VALUES(1,X'0380282041848A1B');
INSERT INTO trigrams VALUES(2,X'10214804800102A00484000009218089');
DROP TABLE IF EXISTS uses;
CREATE TABLE uses (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    data BLOB NOT NULL,
    file_id INTEGER AS (id >> 20)
);
CREATE INDEX uses_by_name ON uses (name);
DELETE FROM sqlite_schema WHERE name='word_counts' AND type='table';
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql) VALUES('table','word_counts','word_counts',0,'CREATE VIRTUAL TABLE word_counts USING fts5vocab (chunk_words, row)');
DELETE FROM sqlite_schema WHERE name='word_places' AND type='table';
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql) VALUES('table','word_places','word_places',0,'CREATE VIRTUAL TABLE word_places USING fts5vocab (chunk_words, instance)');
DELETE FROM main.sqlite_sequence WHERE name='embedded';
INSERT INTO main.sqlite_sequence VALUES ('embedded', 5);
DELETE FROM main.sqlite_sequence WHERE name='files';
INSERT INTO main.sqlite_sequence VALUES ('files', 2);
pragma user_version=1;
COMMIT TRANSACTION;
PRAGMA writable_schema=OFF;
BEGIN;
CREATE TABLE no_such_table(x,y,z);
ROLLBACK;

PRAGMA page_size=4096;
BEGIN TRANSACTION;
DROP TABLE IF EXISTS anchors;
CREATE TABLE anchors (note_id INTEGER NOT NULL, path TEXT NOT NULL, symbol TEXT, digest BLOB NOT NULL);
INSERT INTO anchors VALUES(1,'tax.py','rate',X'FEAFF889315210474588E2418D6B07BD');
INSERT INTO anchors VALUES(1,'tax.py',NULL,X'DD6C4F6ECC68CAD0E19B4AFAA8A9F126');
CREATE INDEX anchors_by_note ON anchors (note_id);
DROP TABLE IF EXISTS notes;
CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    repository TEXT NOT NULL,
    folder TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    created_at REAL NOT NULL,
    evidence TEXT
);
INSERT INTO notes VALUES(1,'{root}','','note','Rates are flat.',1798232315.0054717,NULL);
CREATE INDEX notes_by_repository ON notes (repository);
DELETE FROM main.sqlite_sequence WHERE name='notes';
INSERT INTO main.sqlite_sequence VALUES ('notes', 1);
pragma user_version=1;
COMMIT TRANSACTION;

PRAGMA page_size=4096;
BEGIN TRANSACTION;
DROP TABLE IF EXISTS projects;
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    automatic INTEGER NOT NULL,
    repository TEXT
) WITHOUT ROWID;
INSERT INTO projects VALUES('shop','{root}',0,NULL);
pragma user_version=1;
COMMIT TRANSACTION;

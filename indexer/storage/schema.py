"""The catalogue's tables. Each migration is one format version; a released one never changes."""

from sqlite_utils import Database, Migrations

migrations = Migrations("tagfill")

# Paths are BLOBs because a file name need not be valid Unicode.
_FORMAT_1 = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
INSERT INTO counters VALUES ('revision', 0), ('tags', 0), ('identity', random());

CREATE TABLE folders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL UNIQUE,
    exclude TEXT NOT NULL DEFAULT '[]',
    inode TEXT,
    offline INTEGER NOT NULL DEFAULT 0,
    videos INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    fingerprint INTEGER NOT NULL,
    path BLOB NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('present', 'offline', 'gone')),
    revision INTEGER NOT NULL DEFAULT 0,
    taught INTEGER NOT NULL DEFAULT 0,
    user_tags BLOB NOT NULL DEFAULT x'',
    rejected_tags BLOB NOT NULL DEFAULT x'',
    raw_path BLOB,
    format TEXT, width INTEGER, height INTEGER, taken TEXT, title TEXT, caption TEXT,
    rating INTEGER, label TEXT, camera TEXT, lens TEXT, place TEXT, latitude REAL, longitude REAL,
    orientation INTEGER NOT NULL DEFAULT 1
);
CREATE INDEX photos_fingerprint ON photos (fingerprint);
CREATE INDEX photos_revision ON photos (revision);
CREATE INDEX photos_taught ON photos (taught);

CREATE TABLE files (
    path BLOB PRIMARY KEY,
    stamp TEXT NOT NULL,
    photo_id INTEGER REFERENCES photos,
    sidecars TEXT NOT NULL DEFAULT '[]',
    from_lightroom INTEGER NOT NULL DEFAULT 0,
    skipped INTEGER NOT NULL DEFAULT 0,
    problem TEXT
) WITHOUT ROWID;
CREATE INDEX files_photo ON files (photo_id);
CREATE INDEX files_lightroom ON files (photo_id) WHERE from_lightroom;
CREATE INDEX files_problem ON files (path) WHERE problem IS NOT NULL;

CREATE TABLE scan_problems (path BLOB PRIMARY KEY, problem TEXT NOT NULL);

CREATE TABLE tags (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    parent_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    alias_of INTEGER REFERENCES tags,
    owners INTEGER NOT NULL DEFAULT 1,
    person INTEGER NOT NULL DEFAULT 0,
    override INTEGER,
    verdict INTEGER,
    reason TEXT,
    UNIQUE (parent_id, key)
);

CREATE TABLE keywords (
    photo_id INTEGER NOT NULL REFERENCES photos,
    source TEXT NOT NULL,
    tag_id INTEGER NOT NULL REFERENCES tags,
    stale INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (photo_id, source, tag_id)
) WITHOUT ROWID;

CREATE TABLE decisions (
    photo_id INTEGER NOT NULL REFERENCES photos,
    tag_id INTEGER NOT NULL REFERENCES tags,
    verdict TEXT NOT NULL CHECK (verdict IN ('user', 'rejected')),
    PRIMARY KEY (photo_id, tag_id)
) WITHOUT ROWID;

CREATE TABLE undo (
    edit_id INTEGER NOT NULL,
    photo_id INTEGER NOT NULL REFERENCES photos,
    tag_id INTEGER NOT NULL REFERENCES tags,
    verdict TEXT,
    PRIMARY KEY (edit_id, photo_id, tag_id)
) WITHOUT ROWID;

CREATE TABLE suggestions (
    photo_id INTEGER PRIMARY KEY REFERENCES photos,
    tag_ids BLOB NOT NULL,
    confidences BLOB NOT NULL
);

CREATE TABLE spot_checks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    created TEXT NOT NULL,
    cut REAL NOT NULL,
    results INTEGER NOT NULL,
    about TEXT
);

CREATE TABLE spot_questions (
    check_id INTEGER NOT NULL REFERENCES spot_checks,
    number INTEGER NOT NULL,
    photo_id INTEGER NOT NULL REFERENCES photos,
    tag_id INTEGER NOT NULL REFERENCES tags,
    answer TEXT CHECK (answer IN ('yes', 'no', 'unsure')),
    PRIMARY KEY (check_id, number)
) WITHOUT ROWID;
"""


@migrations()
def format_1(db: Database) -> None:
    db.executescript(_FORMAT_1)
    db.execute("PRAGMA user_version = 1")


_FORMAT_2 = """
ALTER TABLE tags ADD COLUMN judged_kind TEXT;
ALTER TABLE tags ADD COLUMN chosen_kind TEXT;

ALTER TABLE photos ADD COLUMN exposure TEXT;
ALTER TABLE files ADD COLUMN failures INTEGER NOT NULL DEFAULT 0;
ALTER TABLE files ADD COLUMN retry_at REAL;
ALTER TABLE folders ADD COLUMN left_out TEXT NOT NULL DEFAULT '{}';
CREATE INDEX photos_gone ON photos (path) WHERE state = 'gone';

CREATE TABLE keywords_2 (
    photo_id INTEGER NOT NULL REFERENCES photos,
    source TEXT NOT NULL,
    tag_id INTEGER NOT NULL REFERENCES tags,
    stale INTEGER NOT NULL DEFAULT 0,
    written TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (photo_id, source, tag_id, written)
) WITHOUT ROWID;
WITH RECURSIVE paths (id, written) AS (
    SELECT id, key FROM tags WHERE parent_id = 0
    UNION ALL
    SELECT tags.id, written || char(31) || key FROM tags JOIN paths ON parent_id = paths.id
)
INSERT INTO keywords_2
    SELECT keywords.*, coalesce(written, '') FROM keywords LEFT JOIN paths ON id = tag_id;
-- Files may spell a renamed tag otherwise, so they are read again.
UPDATE files SET stamp = '' WHERE photo_id IN
    (SELECT photo_id FROM keywords WHERE tag_id IN (SELECT alias_of FROM tags));
-- Format 1 did not tell a sidecar's unlisted keywords apart. To turn out listed is no deletion.
UPDATE keywords_2 SET source = source || ' (unlisted)'
    WHERE source IN ('sidecar', 'short sidecar', 'raw sidecar', 'raw short sidecar') AND NOT stale;
DROP TABLE keywords;
ALTER TABLE keywords_2 RENAME TO keywords;

CREATE TABLE imported_details (
    photo_id INTEGER NOT NULL REFERENCES photos,
    source TEXT NOT NULL,
    details TEXT NOT NULL,
    PRIMARY KEY (photo_id, source)
) WITHOUT ROWID;
ALTER TABLE tags ADD COLUMN deleted INTEGER NOT NULL DEFAULT 0;
CREATE INDEX decisions_tag ON decisions (tag_id);

INSERT INTO counters VALUES ('edit', 0);
CREATE TABLE edits (
    id INTEGER PRIMARY KEY,
    description TEXT NOT NULL,
    made TEXT,
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE edit_rows (edit_id INTEGER NOT NULL, name TEXT NOT NULL, before TEXT, after TEXT);
CREATE INDEX edit_rows_edit ON edit_rows (edit_id);
CREATE TABLE edit_photos (
    edit_id INTEGER NOT NULL,
    photo_id INTEGER NOT NULL REFERENCES photos,
    before BLOB NOT NULL,
    after BLOB NOT NULL,
    PRIMARY KEY (edit_id, photo_id)
) WITHOUT ROWID;

INSERT INTO edits (id, description) SELECT DISTINCT edit_id, 'An earlier edit.' FROM undo;
INSERT INTO edit_photos SELECT DISTINCT edit_id, photo_id, x'', x'' FROM undo;
INSERT INTO edit_rows
    SELECT edit_id, 'decisions',
        json_object('photo_id', photo_id, 'tag_id', tag_id, 'verdict', verdict), NULL
    FROM undo WHERE verdict IS NOT NULL;
INSERT INTO edit_rows
    SELECT edit_id, 'decisions',
        NULL, json_object('photo_id', photo_id, 'tag_id', tag_id, 'verdict', decisions.verdict)
    FROM undo JOIN decisions USING (photo_id, tag_id);
DROP TABLE undo;

CREATE INDEX keywords_tag ON keywords (tag_id);

-- The owner's word on single faces. One with no tag is hidden.
CREATE TABLE face_marks (
    photo_id INTEGER NOT NULL REFERENCES photos,
    x INTEGER NOT NULL,
    y INTEGER NOT NULL,
    tag_id INTEGER REFERENCES tags,
    PRIMARY KEY (photo_id, x, y)
) WITHOUT ROWID;
CREATE INDEX face_marks_tag ON face_marks (tag_id, photo_id);
CREATE TABLE face_regions (
    photo_id INTEGER NOT NULL REFERENCES photos,
    source TEXT NOT NULL,
    x INTEGER NOT NULL,
    y INTEGER NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (photo_id, source, x, y, name)
) WITHOUT ROWID;

ALTER TABLE photos ADD COLUMN duration REAL;
ALTER TABLE photos ADD COLUMN original_name TEXT;
ALTER TABLE photos ADD COLUMN clip_path BLOB;
CREATE INDEX photos_videos ON photos (path) WHERE duration IS NOT NULL AND state != 'gone';
CREATE INDEX photos_clips ON photos (clip_path, path)
    WHERE clip_path IS NOT NULL AND state != 'gone';
ALTER TABLE files ADD COLUMN live_id TEXT;
CREATE INDEX files_live ON files (live_id) WHERE live_id IS NOT NULL;
ALTER TABLE folders RENAME COLUMN videos TO in_cloud;
UPDATE folders SET in_cloud = 0;
CREATE TABLE other_catalogues (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL UNIQUE,
    reading TEXT NOT NULL DEFAULT '{}',
    unmatched TEXT,
    withheld TEXT
);
"""


@migrations()
def format_2(db: Database) -> None:
    db.executescript(_FORMAT_2)
    db.execute("PRAGMA user_version = 2")

-- A small catalogue in format 1. Never edit it: later versions must open it as it is.
PRAGMA user_version = 1;
PRAGMA journal_mode = WAL;
BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'tagfill','format_1','2027-01-02 05:26:47.724838+00:00');
CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
INSERT INTO "counters" VALUES('revision',16);
INSERT INTO "counters" VALUES('tags',4011201485167569423);
INSERT INTO "counters" VALUES('identity',832562374460227562);
CREATE TABLE decisions (
    photo_id INTEGER NOT NULL REFERENCES photos,
    tag_id INTEGER NOT NULL REFERENCES tags,
    verdict TEXT NOT NULL CHECK (verdict IN ('user', 'rejected')),
    PRIMARY KEY (photo_id, tag_id)
) WITHOUT ROWID;
INSERT INTO "decisions" VALUES(1,8,'user');
INSERT INTO "decisions" VALUES(3,8,'user');
INSERT INTO "decisions" VALUES(4,6,'rejected');
CREATE TABLE files (
    path BLOB PRIMARY KEY,
    stamp TEXT NOT NULL,
    photo_id INTEGER REFERENCES photos,
    sidecars TEXT NOT NULL DEFAULT '[]',
    from_lightroom INTEGER NOT NULL DEFAULT 0,
    skipped INTEGER NOT NULL DEFAULT 0,
    problem TEXT
) WITHOUT ROWID;
INSERT INTO "files" VALUES(X'2F70686F746F732F646F672E6A7067','0x4d32b6d4591741e1',2,'["/photos/dog.jpg.xmp"]',0,0,NULL);
INSERT INTO "files" VALUES(X'2F70686F746F732F656D7074792E6A7067','0x274d8825fedf9253',NULL,'[]',0,1,'the file is empty');
INSERT INTO "files" VALUES(X'2F70686F746F732F706C61696E2E6A7067','0x7501b8f0deae30dd',3,'[]',0,0,NULL);
INSERT INTO "files" VALUES(X'2F70686F746F732F70757070792E6A7067','0x495cccd8ff4aafac',4,'[]',0,0,NULL);
CREATE TABLE folders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL UNIQUE,
    exclude TEXT NOT NULL DEFAULT '[]',
    inode TEXT,
    offline INTEGER NOT NULL DEFAULT 0,
    videos INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "folders" VALUES(1,X'2F70686F746F73','[]','65024:2147693',0,0);
CREATE TABLE keywords (
    photo_id INTEGER NOT NULL REFERENCES photos,
    source TEXT NOT NULL,
    tag_id INTEGER NOT NULL REFERENCES tags,
    stale INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (photo_id, source, tag_id)
) WITHOUT ROWID;
INSERT INTO "keywords" VALUES(2,'file',2,0);
INSERT INTO "keywords" VALUES(2,'file',3,0);
INSERT INTO "keywords" VALUES(2,'file',4,1);
INSERT INTO "keywords" VALUES(2,'sidecar',3,0);
INSERT INTO "keywords" VALUES(3,'csv:file:///photos/tags.csv',7,0);
INSERT INTO "keywords" VALUES(4,'file',2,0);
INSERT INTO "keywords" VALUES(4,'file',6,0);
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
INSERT INTO "photos" VALUES(1,684715838669659500,X'2F70686F746F732F64656C657465642E6A7067','gone',14,14,X'08000000',X'',NULL,'JPEG',96,64,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "photos" VALUES(2,8215709097023989768,X'2F70686F746F732F646F672E6A7067','present',15,15,X'010000000200000003000000',X'',NULL,'JPEG',96,64,'2020-01-31T12:00:00',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "photos" VALUES(3,2742200387672934329,X'2F70686F746F732F706C61696E2E6A7067','present',16,13,X'0700000008000000',X'',NULL,'JPEG',96,64,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "photos" VALUES(4,7311045816870092831,X'2F70686F746F732F70757070792E6A7067','present',9,9,X'0100000002000000',X'06000000',NULL,'JPEG',64,96,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,6);
CREATE TABLE scan_problems (path BLOB PRIMARY KEY, problem TEXT NOT NULL);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('features','"hsv"');
INSERT INTO "settings" VALUES('cut','0.7');
CREATE TABLE spot_checks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    created TEXT NOT NULL,
    cut REAL NOT NULL,
    results INTEGER NOT NULL,
    about TEXT
);
INSERT INTO "spot_checks" VALUES(1,'427854fe2c6f2dbd','2027-01-02T05:26:48.925258+00:00',0.7,9,NULL);
CREATE TABLE spot_questions (
    check_id INTEGER NOT NULL REFERENCES spot_checks,
    number INTEGER NOT NULL,
    photo_id INTEGER NOT NULL REFERENCES photos,
    tag_id INTEGER NOT NULL REFERENCES tags,
    answer TEXT CHECK (answer IN ('yes', 'no', 'unsure')),
    PRIMARY KEY (check_id, number)
) WITHOUT ROWID;
INSERT INTO "spot_questions" VALUES(1,1,3,2,'no');
CREATE TABLE suggestions (
    photo_id INTEGER PRIMARY KEY REFERENCES photos,
    tag_ids BLOB NOT NULL,
    confidences BLOB NOT NULL
);
INSERT INTO "suggestions" VALUES(1,X'',X'');
INSERT INTO "suggestions" VALUES(2,X'',X'');
INSERT INTO "suggestions" VALUES(3,X'0100000002000000',X'A24A313FA24A313F');
INSERT INTO "suggestions" VALUES(4,X'',X'');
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
INSERT INTO "tags" VALUES(1,0,'animals','Animals',NULL,1,0,NULL,1,'Held out, its photos outrank 100% of the others, so it can be seen.');
INSERT INTO "tags" VALUES(2,1,'dog','dog',NULL,1,0,NULL,1,'Held out, its photos outrank 100% of the others, so it can be seen.');
INSERT INTO "tags" VALUES(3,0,'seaside','Seaside',NULL,1,0,NULL,0,'It is on whole days of one trip or event, whatever the photos show.');
INSERT INTO "tags" VALUES(4,0,'old','old',NULL,1,0,NULL,0,'It is on whole days of one trip or event, whatever the photos show.');
INSERT INTO "tags" VALUES(5,0,'puppy','puppy',2,1,0,NULL,0,'All its photos are from one shoot. It needs examples from another.');
INSERT INTO "tags" VALUES(6,0,'blurry','blurry',NULL,1,0,NULL,0,'All its photos are from one shoot. It needs examples from another.');
INSERT INTO "tags" VALUES(7,0,'málaga','Málaga',NULL,1,0,NULL,0,'All its photos are from one shoot. It needs examples from another.');
INSERT INTO "tags" VALUES(8,0,'boat','boat',NULL,1,0,0,0,'All its photos are from one shoot. It needs examples from another.');
INSERT INTO "tags" VALUES(9,0,'beach','beach',3,1,0,NULL,NULL,NULL);
CREATE TABLE undo (
    edit_id INTEGER NOT NULL,
    photo_id INTEGER NOT NULL REFERENCES photos,
    tag_id INTEGER NOT NULL REFERENCES tags,
    verdict TEXT,
    PRIMARY KEY (edit_id, photo_id, tag_id)
) WITHOUT ROWID;
INSERT INTO "undo" VALUES(4,1,8,NULL);
INSERT INTO "undo" VALUES(4,3,8,NULL);
INSERT INTO "undo" VALUES(6,4,6,NULL);
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE INDEX photos_fingerprint ON photos (fingerprint);
CREATE INDEX photos_revision ON photos (revision);
CREATE INDEX photos_taught ON photos (taught);
CREATE INDEX files_photo ON files (photo_id);
CREATE INDEX files_lightroom ON files (photo_id) WHERE from_lightroom;
CREATE INDEX files_problem ON files (path) WHERE problem IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('folders',1);
INSERT INTO "sqlite_sequence" VALUES('tags',9);
INSERT INTO "sqlite_sequence" VALUES('photos',4);
INSERT INTO "sqlite_sequence" VALUES('spot_checks',1);
COMMIT;

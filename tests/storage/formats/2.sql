-- A small catalogue in format 2. Never edit it: later versions must open it as it is.
PRAGMA user_version = 2;
PRAGMA journal_mode = WAL;
BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'tagfill','format_1','2027-01-02 05:26:47.724838+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'tagfill','format_2','2027-01-02 13:49:23.421886+00:00');
CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
INSERT INTO "counters" VALUES('revision',22);
INSERT INTO "counters" VALUES('tags',3745690403002193135);
INSERT INTO "counters" VALUES('identity',832562374460227562);
INSERT INTO "counters" VALUES('edit',0);
CREATE TABLE decisions (
    photo_id INTEGER NOT NULL REFERENCES photos,
    tag_id INTEGER NOT NULL REFERENCES tags,
    verdict TEXT NOT NULL CHECK (verdict IN ('user', 'rejected')),
    PRIMARY KEY (photo_id, tag_id)
) WITHOUT ROWID;
INSERT INTO "decisions" VALUES(1,8,'user');
INSERT INTO "decisions" VALUES(2,10,'user');
INSERT INTO "decisions" VALUES(3,8,'user');
INSERT INTO "decisions" VALUES(4,6,'rejected');
CREATE TABLE edit_photos (
    edit_id INTEGER NOT NULL,
    photo_id INTEGER NOT NULL REFERENCES photos,
    before BLOB NOT NULL,
    after BLOB NOT NULL,
    PRIMARY KEY (edit_id, photo_id)
) WITHOUT ROWID;
INSERT INTO "edit_photos" VALUES(4,1,X'',X'');
INSERT INTO "edit_photos" VALUES(4,3,X'',X'');
INSERT INTO "edit_photos" VALUES(6,4,X'',X'');
INSERT INTO "edit_photos" VALUES(17,3,X'0700000008000000',X'0700000008000000');
INSERT INTO "edit_photos" VALUES(19,2,X'010000000200000003000000',X'0100000002000000030000000A000000');
INSERT INTO "edit_photos" VALUES(21,2,X'0100000002000000030000000A000000',X'010000000200000003000000');
CREATE TABLE edit_rows (edit_id INTEGER NOT NULL, name TEXT NOT NULL, before TEXT, after TEXT);
INSERT INTO "edit_rows" VALUES(4,'decisions',NULL,'{"photo_id":1,"tag_id":8,"verdict":"user"}');
INSERT INTO "edit_rows" VALUES(4,'decisions',NULL,'{"photo_id":3,"tag_id":8,"verdict":"user"}');
INSERT INTO "edit_rows" VALUES(6,'decisions',NULL,'{"photo_id":4,"tag_id":6,"verdict":"rejected"}');
INSERT INTO "edit_rows" VALUES(17,'tags','{"id":7,"parent_id":0,"key":"málaga","name":"Málaga","alias_of":null,"owners":1,"person":0,"override":null,"verdict":0,"reason":"All its photos are from one shoot. It needs examples from another.","judged_kind":null,"chosen_kind":null,"deleted":0}','{"id":7,"parent_id":0,"key":"málaga","name":"Málaga","alias_of":null,"owners":1,"person":0,"override":null,"verdict":0,"reason":"All its photos are from one shoot. It needs examples from another.","judged_kind":null,"chosen_kind":"place","deleted":0}');
INSERT INTO "edit_rows" VALUES(19,'tags',NULL,'{"id":10,"parent_id":0,"key":"draft","name":"draft","alias_of":null,"owners":1,"person":0,"override":null,"verdict":null,"reason":null,"judged_kind":null,"chosen_kind":null,"deleted":0}');
INSERT INTO "edit_rows" VALUES(19,'decisions',NULL,'{"photo_id":2,"tag_id":10,"verdict":"user"}');
INSERT INTO "edit_rows" VALUES(21,'tags','{"id":10,"parent_id":0,"key":"draft","name":"draft","alias_of":null,"owners":1,"person":0,"override":null,"verdict":null,"reason":null,"judged_kind":null,"chosen_kind":null,"deleted":0}','{"id":10,"parent_id":0,"key":"draft","name":"draft","alias_of":null,"owners":1,"person":0,"override":null,"verdict":null,"reason":null,"judged_kind":null,"chosen_kind":null,"deleted":1}');
CREATE TABLE edits (
    id INTEGER PRIMARY KEY,
    description TEXT NOT NULL,
    made TEXT,
    undone INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "edits" VALUES(4,'An earlier edit.',NULL,0);
INSERT INTO "edits" VALUES(6,'An earlier edit.',NULL,0);
INSERT INTO "edits" VALUES(17,'Set the kind of “Málaga” to place.','2027-01-02T13:49:23.478934+00:00',0);
INSERT INTO "edits" VALUES(19,'Added “draft” to 1 photo.','2027-01-02T13:49:23.535814+00:00',0);
INSERT INTO "edits" VALUES(21,'Deleted “draft”.','2027-01-02T13:49:23.581863+00:00',0);
CREATE TABLE face_marks (
    photo_id INTEGER NOT NULL REFERENCES photos,
    x INTEGER NOT NULL,
    y INTEGER NOT NULL,
    tag_id INTEGER REFERENCES tags,
    PRIMARY KEY (photo_id, x, y)
) WITHOUT ROWID;
CREATE TABLE face_regions (
    photo_id INTEGER NOT NULL REFERENCES photos,
    source TEXT NOT NULL,
    x INTEGER NOT NULL,
    y INTEGER NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (photo_id, source, x, y, name)
) WITHOUT ROWID;
CREATE TABLE files (
    path BLOB PRIMARY KEY,
    stamp TEXT NOT NULL,
    photo_id INTEGER REFERENCES photos,
    sidecars TEXT NOT NULL DEFAULT '[]',
    from_lightroom INTEGER NOT NULL DEFAULT 0,
    skipped INTEGER NOT NULL DEFAULT 0,
    problem TEXT
, failures INTEGER NOT NULL DEFAULT 0, retry_at REAL, live_id TEXT) WITHOUT ROWID;
INSERT INTO "files" VALUES(X'2F70686F746F732F646F672E6A7067','',2,'["/photos/dog.jpg.xmp"]',0,0,NULL,0,NULL,NULL);
INSERT INTO "files" VALUES(X'2F70686F746F732F656D7074792E6A7067','0x274d8825fedf9253',NULL,'[]',0,1,'the file is empty',0,NULL,NULL);
INSERT INTO "files" VALUES(X'2F70686F746F732F706C61696E2E6A7067','0x7501b8f0deae30dd',3,'[]',0,0,NULL,0,NULL,NULL);
INSERT INTO "files" VALUES(X'2F70686F746F732F70757070792E6A7067','',4,'[]',0,0,NULL,0,NULL,NULL);
CREATE TABLE folders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL UNIQUE,
    exclude TEXT NOT NULL DEFAULT '[]',
    inode TEXT,
    offline INTEGER NOT NULL DEFAULT 0,
    in_cloud INTEGER NOT NULL DEFAULT 0
, left_out TEXT NOT NULL DEFAULT '{}');
INSERT INTO "folders" VALUES(1,X'2F70686F746F73','[]','65024:2147693',0,0,'{}');
CREATE TABLE imported_details (
    photo_id INTEGER NOT NULL REFERENCES photos,
    source TEXT NOT NULL,
    details TEXT NOT NULL,
    PRIMARY KEY (photo_id, source)
) WITHOUT ROWID;
CREATE TABLE "keywords" (
    photo_id INTEGER NOT NULL REFERENCES photos,
    source TEXT NOT NULL,
    tag_id INTEGER NOT NULL REFERENCES tags,
    stale INTEGER NOT NULL DEFAULT 0,
    written TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (photo_id, source, tag_id, written)
) WITHOUT ROWID;
INSERT INTO "keywords" VALUES(2,'file',2,0,'animalsdog');
INSERT INTO "keywords" VALUES(2,'file',3,0,'seaside');
INSERT INTO "keywords" VALUES(2,'file',4,1,'old');
INSERT INTO "keywords" VALUES(2,'sidecar (unlisted)',3,0,'seaside');
INSERT INTO "keywords" VALUES(3,'csv:file:///photos/tags.csv',7,0,'málaga');
INSERT INTO "keywords" VALUES(4,'file',2,0,'animalsdog');
INSERT INTO "keywords" VALUES(4,'file',6,0,'blurry');
CREATE TABLE other_catalogues (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL UNIQUE,
    reading TEXT NOT NULL DEFAULT '{}',
    unmatched TEXT,
    withheld TEXT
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
, exposure TEXT, duration REAL, original_name TEXT, clip_path BLOB);
INSERT INTO "photos" VALUES(1,684715838669659500,X'2F70686F746F732F64656C657465642E6A7067','gone',14,14,X'08000000',X'',NULL,'JPEG',96,64,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL,NULL);
INSERT INTO "photos" VALUES(2,8215709097023989768,X'2F70686F746F732F646F672E6A7067','present',22,22,X'010000000200000003000000',X'',NULL,'JPEG',96,64,'2020-01-31T12:00:00',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL,NULL);
INSERT INTO "photos" VALUES(3,2742200387672934329,X'2F70686F746F732F706C61696E2E6A7067','present',18,18,X'0700000008000000',X'',NULL,'JPEG',96,64,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL,NULL);
INSERT INTO "photos" VALUES(4,7311045816870092831,X'2F70686F746F732F70757070792E6A7067','present',9,9,X'0100000002000000',X'06000000',NULL,'JPEG',64,96,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,6,NULL,NULL,NULL,NULL);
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
    reason TEXT, judged_kind TEXT, chosen_kind TEXT, deleted INTEGER NOT NULL DEFAULT 0,
    UNIQUE (parent_id, key)
);
INSERT INTO "tags" VALUES(1,0,'animals','Animals',NULL,1,0,NULL,1,'Held out, its photos outrank 100% of the others, so it can be seen.',NULL,NULL,0);
INSERT INTO "tags" VALUES(2,1,'dog','dog',NULL,1,0,NULL,1,'Held out, its photos outrank 100% of the others, so it can be seen.',NULL,NULL,0);
INSERT INTO "tags" VALUES(3,0,'seaside','Seaside',NULL,1,0,NULL,0,'It is on whole days of one trip or event, whatever the photos show.',NULL,NULL,0);
INSERT INTO "tags" VALUES(4,0,'old','old',NULL,1,0,NULL,0,'It is on whole days of one trip or event, whatever the photos show.',NULL,NULL,0);
INSERT INTO "tags" VALUES(5,0,'puppy','puppy',2,1,0,NULL,0,'All its photos are from one shoot. It needs examples from another.',NULL,NULL,0);
INSERT INTO "tags" VALUES(6,0,'blurry','blurry',NULL,1,0,NULL,0,'All its photos are from one shoot. It needs examples from another.',NULL,NULL,0);
INSERT INTO "tags" VALUES(7,0,'málaga','Málaga',NULL,1,0,NULL,0,'All its photos are from one shoot. It needs examples from another.',NULL,'place',0);
INSERT INTO "tags" VALUES(8,0,'boat','boat',NULL,1,0,0,0,'All its photos are from one shoot. It needs examples from another.',NULL,NULL,0);
INSERT INTO "tags" VALUES(9,0,'beach','beach',3,1,0,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "tags" VALUES(10,0,'draft','draft',NULL,1,0,NULL,NULL,NULL,NULL,NULL,1);
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE INDEX photos_fingerprint ON photos (fingerprint);
CREATE INDEX photos_revision ON photos (revision);
CREATE INDEX photos_taught ON photos (taught);
CREATE INDEX files_photo ON files (photo_id);
CREATE INDEX files_lightroom ON files (photo_id) WHERE from_lightroom;
CREATE INDEX files_problem ON files (path) WHERE problem IS NOT NULL;
CREATE INDEX photos_gone ON photos (path) WHERE state = 'gone';
CREATE INDEX decisions_tag ON decisions (tag_id);
CREATE INDEX edit_rows_edit ON edit_rows (edit_id);
CREATE INDEX keywords_tag ON keywords (tag_id);
CREATE INDEX face_marks_tag ON face_marks (tag_id, photo_id);
CREATE INDEX photos_videos ON photos (path) WHERE duration IS NOT NULL AND state != 'gone';
CREATE INDEX photos_clips ON photos (clip_path, path)
    WHERE clip_path IS NOT NULL AND state != 'gone';
CREATE INDEX files_live ON files (live_id) WHERE live_id IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('folders',1);
INSERT INTO "sqlite_sequence" VALUES('tags',10);
INSERT INTO "sqlite_sequence" VALUES('photos',4);
INSERT INTO "sqlite_sequence" VALUES('spot_checks',1);
COMMIT;

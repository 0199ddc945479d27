"""Catalogues of other programs, with the tables and columns that tagfill reads."""

import plistlib
import sqlite3
from contextlib import closing
from pathlib import PurePosixPath

_LIGHTROOM = """
CREATE TABLE Adobe_variablesTable (name, value);
CREATE TABLE AgLibraryRootFolder (id_local, absolutePath, relativePathFromCatalog);
CREATE TABLE AgLibraryFolder (id_local, pathFromRoot, rootFolder);
CREATE TABLE AgLibraryFile (id_local, baseName, extension, folder);
CREATE TABLE Adobe_images (id_local, rootFile, masterImage, captureTime, originalCaptureTime,
    rating, colorLabels DEFAULT '', orientation DEFAULT 'AB');
CREATE TABLE AgLibraryIPTC (image, caption);
CREATE TABLE AgHarvestedExifMetadata (image, hasGPS, gpsLatitude, gpsLongitude);
CREATE TABLE Adobe_AdditionalMetadata (image, xmp);
CREATE TABLE AgLibraryKeyword (id_local, parent, name, keywordType);
CREATE TABLE AgLibraryKeywordImage (image, tag);
CREATE TABLE AgLibraryFace (id_local, image, tl_x, tl_y, br_x, br_y);
CREATE TABLE AgLibraryKeywordFace (face, tag, userPick, userReject);
INSERT INTO Adobe_variablesTable VALUES ('Adobe_DBVersion', '1300025');
INSERT INTO AgLibraryKeyword VALUES (1, NULL, NULL, NULL), (2, 1, 'Animals', NULL),
    (3, 2, 'dog', NULL), (4, 1, 'beach', NULL), (5, 1, 'Ann', 'person'), (6, 1, 'Bob', 'person');
"""
_DIGIKAM = """
CREATE TABLE Settings (keyword, value);
CREATE TABLE AlbumRoots (id, identifier, specificPath);
CREATE TABLE Albums (id, albumRoot, relativePath);
CREATE TABLE Images (id, album, name, status DEFAULT 1);
CREATE TABLE ImageInformation (imageid, rating DEFAULT -1, creationDate, digitizationDate,
    orientation, width, height);
CREATE TABLE ImageComments (id, imageid, type, language, comment);
CREATE TABLE ImagePositions (imageid, latitudeNumber, longitudeNumber);
CREATE TABLE Tags (id, pid, name);
CREATE TABLE TagProperties (tagid, property, value);
CREATE TABLE ImageTags (imageid, tagid);
CREATE TABLE ImageTagProperties (imageid, tagid, property, value);
INSERT INTO Settings VALUES ('DBVersion', '16');
INSERT INTO Tags VALUES (1, 0, '_Digikam_Internal_Tags_'), (2, 0, 'Animals'), (3, 2, 'dog'),
    (4, 0, 'People'), (5, 4, 'Ann'), (6, 4, 'Unknown'), (7, 1, 'Color Label Red');
INSERT INTO TagProperties VALUES (5, 'person', 'Ann'), (6, 'person', ''), (6, 'unknownPerson', '');
"""
_APPLE = """
CREATE TABLE Z_METADATA (Z_PLIST);
CREATE TABLE ZASSET (Z_PK, ZDIRECTORY, ZFILENAME, ZDATECREATED, ZFAVORITE, ZHIDDEN DEFAULT 0,
    ZTRASHEDSTATE DEFAULT 0, ZLATITUDE DEFAULT -180.0, ZLONGITUDE DEFAULT -180.0,
    ZWIDTH DEFAULT 200, ZHEIGHT DEFAULT 100, ZADJUSTMENTSSTATE);
CREATE TABLE ZADDITIONALASSETATTRIBUTES (Z_PK, ZASSET, ZORIGINALFILENAME, ZTITLE,
    ZASSETDESCRIPTION, ZTIMEZONEOFFSET);
CREATE TABLE ZASSETDESCRIPTION (Z_PK, ZLONGDESCRIPTION);
CREATE TABLE ZKEYWORD (Z_PK, ZTITLE);
CREATE TABLE Z_1KEYWORDS (Z_1ASSETATTRIBUTES, Z_47KEYWORDS);
CREATE TABLE ZPERSON (Z_PK, ZFULLNAME, ZDISPLAYNAME);
CREATE TABLE ZDETECTEDFACE (ZASSETFORFACE, ZPERSONFORFACE, ZCENTERX, ZCENTERY, ZSIZE);
INSERT INTO ZKEYWORD VALUES (3, 'dog');
INSERT INTO ZPERSON VALUES (5, 'Ann', 'Ann'), (6, '', '');
"""


def execute(file, script="", *rows):
    """Run SQL, then insert each (table, {column: value}) row."""
    file = file / "database" / "Photos.sqlite" if file.suffix == ".photoslibrary" else file
    file.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(file)) as database, database:
        database.executescript(f"PRAGMA synchronous = 0; {script}")
        for table, row in rows:
            marks = ", ".join("?" * len(row))
            database.execute(
                f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", [*row.values()]
            )


def lightroom(file, root, photos):
    """`photos` maps paths under the root to capture times. Their ids count from 1, and each
    has the keyword Animals|dog."""
    rows = [("AgLibraryRootFolder", {"id_local": 1, "absolutePath": f"{root}/"})]
    for n, (path, taken) in enumerate(photos.items(), 1):
        path = PurePosixPath(path)
        folder = f"{path.parent}/".removeprefix("./")
        name = {"baseName": path.stem, "extension": path.suffix[1:]}
        rows += [
            ("AgLibraryFolder", {"id_local": n, "pathFromRoot": folder, "rootFolder": 1}),
            ("AgLibraryFile", {"id_local": n, "folder": n} | name),
            ("Adobe_images", {"id_local": n, "rootFile": n, "captureTime": taken}),
            ("AgLibraryKeywordImage", {"image": n, "tag": 3}),
        ]
    execute(file, _LIGHTROOM, *rows)
    return file


def digikam(file, root, names):
    """The photos' ids count from 1, and each has the keyword Animals|dog."""
    rows = [
        ("AlbumRoots", {"id": 1, "identifier": "volumeid:?uuid=1", "specificPath": str(root)}),
        ("Albums", {"id": 1, "albumRoot": 1, "relativePath": "/"}),
    ]
    for n, name in enumerate(names, 1):
        rows += [
            ("Images", {"id": n, "album": 1, "name": name}),
            ("ImageInformation", {"imageid": n, "orientation": 6, "width": 200, "height": 100}),
            ("ImageTags", {"imageid": n, "tagid": 3}),
        ]
    execute(file, _DIGIKAM, *rows)
    return file


def apple_photos(bundle, names):
    """Photo n, counting from 1, has the keyword dog and belongs at `originals/A/UUIDn.jpeg`."""
    rows = [("Z_METADATA", {"Z_PLIST": plistlib.dumps({"PLModelVersion": 18600})})]
    for n, name in enumerate(names, 1):
        rows += [
            ("ZASSET", {"Z_PK": n, "ZDIRECTORY": "A", "ZFILENAME": f"UUID{n}.jpeg"}),
            ("ZADDITIONALASSETATTRIBUTES", {"Z_PK": n, "ZASSET": n, "ZORIGINALFILENAME": name}),
            ("Z_1KEYWORDS", {"Z_1ASSETATTRIBUTES": n, "Z_47KEYWORDS": 3}),
        ]
    execute(bundle, _APPLE, *rows)
    return bundle

"""Keywords that live in other programs' catalogues."""

import json
import os
import shutil
import sqlite3
import time
import zlib
from contextlib import closing

import pytest

from indexer.api import Library
from indexer.photos.facts import FaceRegion
from indexer.photos.sources import read_source
from testkit.catalogues import apple_photos, digikam, execute, lightroom
from testkit.samples import packet
from tests.builders import by_name, index, tagfill, user_tags, write_photo

DOG = {"Animals", "Animals|dog"}


@pytest.fixture
def folder(tmp_path):
    for number, name in enumerate("ab"):
        write_photo(tmp_path / f"photos/trip/{name}.jpg", number)
    return tmp_path / "photos"


@pytest.fixture
def lrcat(tmp_path):
    return lightroom(tmp_path / "my.lrcat", "D:/Old", {"trip/a.jpg": None, "trip/c.jpg": None})


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_lightroom_gives_details_titles_and_confirmed_faces(lrcat):
    xmp = packet(dc_title="Rex")
    execute(
        lrcat,
        """UPDATE Adobe_images SET rating = 4.0, colorLabels = 'Red', orientation = 'BC',
            captureTime = '1987-06-05T10:00:00.25', originalCaptureTime = '2020-01-01T00:00:00'
            WHERE id_local = 1;
        INSERT INTO Adobe_images (id_local, rootFile, masterImage) VALUES (9, 1, 1);
        INSERT INTO AgLibraryKeywordImage VALUES (9, 4);
        INSERT INTO AgLibraryIPTC VALUES (1, 'At the sea');
        INSERT INTO AgHarvestedExifMetadata VALUES (1, 1, 52.5, 13.25);
        INSERT INTO AgLibraryFace VALUES (1, 1, 0, 0, 0.25, 0.5), (2, 1, 0.5, 0.5, 0.6, 0.6);
        INSERT INTO AgLibraryKeywordFace VALUES (1, 5, 1, 0), (2, 6, 0, 0);""",
        (
            "Adobe_AdditionalMetadata",
            {"image": 1, "xmp": len(xmp).to_bytes(4) + zlib.compress(xmp)},
        ),
    )
    virtual_copy, master, other = read_source(lrcat).records
    assert (virtual_copy.path, virtual_copy.keywords) == (master.path, (("beach",),))
    assert (master.keywords, master.people) == ((("Animals", "dog"), ("Ann",)), ("Ann",))
    assert master.faces == (FaceRegion("Ann", 0.5, 0, 1, 0.25),)
    assert master.details == {
        "taken": "1987-06-05T10:00:00", "rating": 4, "label": "Red", "title": "Rex",
        "caption": "At the sea", "latitude": 52.5, "longitude": 13.25,
    }  # fmt: skip
    assert other.details == {}


def test_digikam_gives_details_and_named_faces_but_not_its_own_tags_or_trash(tmp_path):
    file = digikam(tmp_path / "digikam4.db", "/", ["a.jpg", "binned.jpg"])
    box = '<rect x="25" y="50" width="50" height="50"/>'
    execute(
        file,
        f"""UPDATE Images SET status = 3 WHERE id = 2;
        UPDATE AlbumRoots SET identifier = 'networkshareid:?mountpath=%2Fmnt%2Fa+b';
        UPDATE ImageInformation SET rating = 3;
        INSERT INTO ImageTags VALUES (1, 5), (1, 6), (1, 7);
        INSERT INTO ImageComments VALUES (1, 1, 1, 'de', 'Hund'), (2, 1, 1, 'x-default', 'A dog');
        INSERT INTO ImageTagProperties VALUES (1, 5, 'tagRegion', '{box}'),
            (1, 6, 'tagRegion', '{box}'), (1, 4, 'autodetectedFace', '{box}');""",
    )
    (record,) = read_source(file).records
    assert record.path.replace("\\", "/") == "/mnt/a+b/a.jpg"
    assert (record.keywords, record.people) == ((("Animals", "dog"), ("People", "Ann")), ("Ann",))
    assert record.faces == (FaceRegion("Ann", 0.25, 0.25, 0.75, 0.5),)
    assert record.details == {"rating": 3, "label": "Red", "caption": "A dog"}


def test_an_apple_library_is_indexed_under_real_names_without_what_it_hides(storage, folder):
    bundle = apple_photos(folder / "My.photoslibrary", ["Regatta.JPG", "hidden.JPG", "binned.JPG"])
    for number in (1, 2, 3):
        write_photo(bundle / f"originals/A/UUID{number}.jpeg", 10 + number)
    write_photo(bundle / "resources/derivatives/UUID1.jpeg", 20)
    execute(
        bundle,
        """UPDATE ZASSET SET ZHIDDEN = Z_PK = 2, ZTRASHEDSTATE = Z_PK = 3, ZDATECREATED = 0.5;
        UPDATE ZADDITIONALASSETATTRIBUTES SET ZTIMEZONEOFFSET = 3600;
        INSERT INTO ZDETECTEDFACE VALUES (1, 5, 0.5, 0.75, 0.25), (1, 6, 0.1, 0.1, 0.1);""",
    )
    assert read_source(bundle).records[0].faces == (FaceRegion("Ann", 0.375, 0, 0.625, 0.5),)
    before = contents(bundle)
    for _ in range(2):
        index(storage, folder)
        assert user_tags(storage) == {"a.jpg": set(), "b.jpg": set(), "UUID1.jpeg": {"dog", "Ann"}}
    with Library(storage.root) as library:
        (photo,) = library.search("regatta")
        assert (photo.name, photo.details.taken) == ("Regatta.JPG", "2001-01-01T01:00:00")
    assert contents(bundle) == before
    execute(bundle, "UPDATE ZASSET SET ZHIDDEN = Z_PK = 1")
    index(storage)
    assert set(by_name(storage)) == {"a.jpg", "b.jpg", "UUID2.jpeg"}


def test_a_catalogue_is_followed_until_it_is_removed(storage, folder, lrcat):
    said = tagfill("index", folder, "--tags", lrcat, "--workers=0").output
    assert "Matched 1 of the 2 photos" in said
    assert "c.jpg" in said
    assert user_tags(storage) == {"a.jpg": DOG, "b.jpg": set()}
    assert index(storage).notes == []

    write_photo(folder / "trip/c.jpg", 3)
    assert "Matched 2 of the 2" in index(storage).notes[0]
    tagfill("export", "--format=xmp")
    execute(lrcat, "UPDATE AgLibraryKeywordImage SET tag = 4 WHERE image = 1")
    index(storage)
    assert user_tags(storage) == {"a.jpg": {"beach"}, "b.jpg": set(), "c.jpg": DOG}

    lrcat.unlink()
    assert "What it said before is kept" in index(storage).notes[0]
    assert user_tags(storage)["a.jpg"] == {"beach"}
    tagfill("remove", lrcat)
    assert user_tags(storage)["a.jpg"] == set()
    assert index(storage).notes == []
    assert "lrcat" not in tagfill("status").output


def test_a_catalogue_in_a_folder_is_offered_and_its_backups_are_not(storage, folder, lrcat):
    (backups := folder / "Backups/2020-01-01 1200").mkdir(parents=True)
    for place in (folder, backups):
        shutil.copy(lrcat, place)
    index(storage, folder)
    assert user_tags(storage)["a.jpg"] == set()
    assert f'tagfill index --tags "{folder / "my.lrcat"}"' in tagfill("status").output
    (offered,) = json.loads(tagfill("status", "--json").output)["catalogues"]
    assert (offered["program"], offered["followed"]) == ("Lightroom", False)


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_an_open_catalogue_gives_what_is_committed_and_is_left_alone(tmp_path, journal):
    file = lightroom(tmp_path / "open/my.lrcat", "/old", {"a.jpg": None})
    with closing(sqlite3.connect(file, isolation_level=None)) as lightrooms:
        lightrooms.executescript(
            f"""PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = {journal};
            UPDATE AgLibraryKeywordImage SET tag = 4; BEGIN; DELETE FROM AgLibraryKeywordImage;"""
        )
        before = contents(file.parent)
        assert read_source(file).records[0].keywords == (("beach",),)
        assert contents(file.parent) == before


def test_an_unknown_version_is_named_and_read_only_if_its_tables_fit(storage, folder, lrcat):
    command = "index", folder, "--workers=0", "--tags", lrcat
    execute(
        lrcat,
        "UPDATE Adobe_variablesTable SET value = 9900001; ALTER TABLE AgLibraryFile RENAME TO x",
    )
    assert "version 99 is unknown" in tagfill(*command, code=1).output
    assert storage.other_catalogues.all() == []
    execute(lrcat, "ALTER TABLE x RENAME TO AgLibraryFile")
    assert "version 99 is unknown" in tagfill(*command).output
    assert user_tags(storage)["a.jpg"] == DOG
    lrcat.write_text("path,tags\n" * 50)
    assert "not a catalogue of Lightroom" in tagfill(*command, code=1).output


def test_the_real_lightroom_catalogue(storage, shared_data, tmp_path):
    file = shutil.copyfile(
        shared_data / "catalogues/lightroom/test_catalog_1.lrcat", tmp_path / "real.lrcat"
    )
    execute(
        file,
        """INSERT INTO AgLibraryKeyword (id_local, id_global, name, parent)
            VALUES (900, 'a', 'Animals', 20), (901, 'b', 'dog', 900);
        INSERT INTO AgLibraryKeywordImage (image, tag) VALUES (63, 901);""",
    )
    write_photo(tmp_path / "moved/_MAX3047.jpg", 1, taken="2013:09:08 06:52:07")
    before = file.read_bytes()
    assert "Matched 1 of the 4" in index(storage, tmp_path / "moved", tags=file).notes[0]
    assert user_tags(storage) == {"_MAX3047.jpg": DOG}
    assert file.read_bytes() == before


def test_the_real_digikam_catalogue(storage, shared_data, tmp_path):
    before = contents(folder := shared_data / "catalogues/digikam")
    write_photo(tmp_path / "moved/Deauville/IMG39991.JPG")
    index(storage, tmp_path / "moved", tags=folder / "digikam4.db")
    assert user_tags(storage) == {"IMG39991.JPG": {"France", "Marina", "Normandy"}}
    assert by_name(storage)["IMG39991.JPG"].details.title == "Deauville Marina"
    assert contents(folder) == before


@pytest.mark.parametrize("macos", ["10.15.7", "15.7.1"])
def test_the_real_apple_libraries(shared_data, tmp_path, macos):
    bundle = shared_data / f"catalogues/apple-photos/Test-PhotoScript-{macos}.photoslibrary"
    before = contents(bundle)
    with Library(tmp_path / "library") as library:
        library.index(bundle, features="hsv", workers=0)
        assert {p.name for p in library.search("user:travel")} == {"IMG_2768.JPG", "IMG_2774.JPG"}
        (wall,) = library.search("IMG_2242")
        assert wall.details.caption == "Wall of plants at Botanical Garden"
        assert wall.details.taken == "2020-07-05T10:07:04"
    assert contents(bundle) == before


def test_a_server_is_told_once_of_each_change(storage, folder, lrcat):
    index(storage, folder, tags=lrcat)
    with Library(storage.root) as library:
        os.utime(lrcat, (0, time.time() - 60))
        assert library.catalogues_changed()
        index(storage)
        assert not library.catalogues_changed()
        lrcat.unlink()
        assert library.catalogues_changed()
        index(storage)
        assert not library.catalogues_changed()

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from indexer.storage.catalogue import FORMAT_VERSION
from indexer.storage.spot_checks import SpotChecks
from indexer.storage.storage import Storage
from testkit.samples import packet
from tests.builders import by_name, index, json_lines, tagfill, user_tags, write_photo

FORMATS = Path(__file__).with_name("formats")


@pytest.fixture(params=sorted(FORMATS.glob("*.sql")), ids=lambda script: script.stem)
def stored(request, tmp_path):
    """The same small library in each format, still in its write-ahead log as 0.2 left it."""
    (tmp_path / "open").mkdir()
    with closing(sqlite3.connect(tmp_path / "open/catalogue.sqlite")) as connection:
        connection.executescript(request.param.read_text(encoding="utf-8"))
        shutil.copytree(tmp_path / "open", tmp_path / "library")
    assert (tmp_path / "library/catalogue.sqlite").stat().st_size == 4096
    return Storage(tmp_path / "library")


def layout(storage):
    return set(storage.catalogue.execute("SELECT name, sql FROM sqlite_master"))


def test_a_stored_library_opens_with_the_tables_of_a_new_one(stored, tmp_path):
    assert layout(stored) == layout(Storage(tmp_path / "new"))
    assert stored.catalogue.value("PRAGMA user_version") == FORMAT_VERSION


def test_a_stored_library_opens_with_every_tag_and_decision(stored):
    assert user_tags(stored) == {
        "dog.jpg": {"Animals", "Animals|dog", "Seaside"},
        "puppy.jpg": {"Animals", "Animals|dog"},
        "plain.jpg": {"Málaga", "boat"},
    }
    tree, photos = stored.tags.tree(), by_name(stored)
    assert photos["puppy.jpg"].rejected == (tree.find(("blurry",)).id,)
    assert photos["dog.jpg"].details.taken == "2020-01-31T12:00:00"
    assert tree.find(("beach",)).name == "Seaside"
    assert (tree.find(("boat",)).chosen_spreading, stored.settings.cut) == (False, 0.7)
    assert [check.answers for check in SpotChecks(stored.catalogue).all()] == [["no"]]
    assert [problem.path for problem in stored.files.problems()] == ["/photos/empty.jpg"]
    assert len(json_lines(tagfill("search", "user:dog", "--json"))) == 2


def test_a_stored_library_still_recognises_a_deleted_photo_that_returns(stored):
    index(stored, FORMATS)
    assert user_tags(stored)["deleted.jpg"] == {"boat"}


def test_a_stored_librarys_edits_can_still_be_undone(stored):
    for edit in stored.history.recent():
        stored.history.undo(edit.id)
    assert user_tags(stored)["plain.jpg"] == {"Málaga"}
    assert "blurry" in user_tags(stored)["puppy.jpg"]


@pytest.mark.parametrize("field", ["dc_subject", "digiKam_TagsList"])
def test_reading_a_stored_librarys_files_again_loses_no_sidecars_keyword(tmp_path, field):
    photo = write_photo(tmp_path / "photos" / "a.jpg").resolve()
    photo.with_suffix(".jpg.xmp").write_bytes(packet(**{field: ["boat"]}))
    (tmp_path / "library").mkdir()
    with closing(sqlite3.connect(tmp_path / "library/catalogue.sqlite")) as old, old:
        old.executescript((FORMATS / "1.sql").read_text(encoding="utf-8"))
        old.execute("UPDATE photos SET path = ? WHERE id = 2", [bytes(photo)])
        old.execute("UPDATE files SET path = ? WHERE photo_id = 2", [bytes(photo)])
        old.execute("DELETE FROM keywords WHERE photo_id = 2")
        old.execute("INSERT INTO keywords SELECT 2, 'sidecar', id, 0 FROM tags WHERE key = 'boat'")
    index(storage := Storage(tmp_path / "library"), photo.parent)
    assert "boat" in user_tags(storage)["a.jpg"]


@pytest.mark.parametrize("stored", [FORMATS / "2.sql"], indirect=True)
def test_format_2_keeps_kinds_deleted_tags_and_the_history_of_edits(stored):
    tree = stored.tags.tree()
    assert (tree.find(("Málaga",)).chosen_kind, tree.find(("draft",))) == ("place", None)
    deletion = stored.history.recent()[0]
    assert deletion.description == "Deleted “draft”."
    stored.history.undo(deletion.id)
    assert "draft" in user_tags(stored)["dog.jpg"]

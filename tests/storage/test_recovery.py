"""Backups, and a catalogue that is copied, damaged or lost."""

import cProfile
import json
import pstats
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from urllib.request import urlopen

import pytest

from indexer.api import Library
from indexer.progress import Progress
from testkit.builders import write_photo
from testkit.owner import Owner

DAMAGES = {
    "garbled": lambda file: file.write_bytes(b"x" * file.stat().st_size),
    "cut": lambda file: file.write_bytes(file.read_bytes()[:20_000]),
    "holed": lambda file: file.write_bytes((data := file.read_bytes())[:4096].ljust(len(data))),
    "emptied": lambda file: file.write_bytes(b""),
    "deleted": lambda file: file.unlink(),
}
DECIDED = {"a": {"Fido", "boat"}, "b": set()}


@pytest.fixture
def decided(owner):
    owner.start_with(a=["puppy"], b=["sky"])
    owner.run("index", "--exclude=drafts", "--starter=off", "--workers=0")
    owner.edit("add", "boat", "a")
    owner.edit("reject", "sky", "b")
    owner.rename("puppy", "Fido")
    owner.stop_server()
    return owner


@pytest.fixture
def backup(tmp_path):
    return tmp_path / "backup.json"


@pytest.fixture
def new(tmp_path):
    new = Owner(tmp_path, "new")
    yield new
    new.stop_server()


def set_up(owner):
    status = json.loads(owner.run("status", "--json"))
    return status["features"], [(each["path"], each["exclude"]) for each in status["folders"]]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_one_file_is_the_whole_catalogue_once_the_server_has_ended(owner, new, ending):
    owner.start_with(a=["sky"])
    command = [sys.executable, "-m", "searchapp", "serve", "--no-browser", "--port=0"]
    options = ["--workers=0", "--library", owner.library]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            urlopen(f"{address}api/edits/add", b"all=1&tag=boat").close()
        finally:
            server.send_signal(ending)
    new.library.mkdir()
    shutil.copy(owner.library / "catalogue.sqlite", new.library)
    assert new.user_tags() == {"a": {"sky", "boat"}}


@pytest.mark.parametrize("damage", DAMAGES)
def test_one_command_recovers_a_catalogue_with_its_folders_and_settings(decided, damage):
    before, catalogue = set_up(decided), decided.library / "catalogue.sqlite"
    DAMAGES[damage](catalogue)
    if damaged := catalogue.exists() and catalogue.read_bytes():
        assert "tagfill restore" in decided.run("index", code=1)
    assert "is back in place" in decided.run("restore")
    assert (decided.user_tags(), set_up(decided)) == (DECIDED, before)
    assert list(decided.find("user:boat")) == ["a"]
    set_aside = [path.read_bytes() for path in decided.library.glob("catalogue.damaged-*.sqlite")]
    assert set_aside == ([damaged] if damaged else [])
    assert "is whole" in decided.run("restore")


def test_a_lost_catalogue_is_not_replaced_by_an_empty_one(decided):
    (decided.library / "catalogue.sqlite").unlink()
    decided.index(decided.photos)
    assert decided.user_tags() == DECIDED


def test_a_backup_recovers_a_garbled_catalogue_that_has_no_copy(decided, backup):
    before = set_up(decided)
    decided.run("backup", backup)
    DAMAGES["garbled"](decided.library / "catalogue.sqlite")
    shutil.rmtree(decided.library / "backups", ignore_errors=True)
    decided.run("restore", backup)
    decided.run("index", "--workers=0")
    assert (decided.user_tags(), set_up(decided)) == (DECIDED, before)


def test_a_server_refuses_edits_once_its_catalogue_is_deleted_and_loses_none(decided):
    photos = decided.find("")
    decided.edit("add", "last", "b")
    for path in decided.library.glob("catalogue.sqlite*"):
        path.unlink()
    assert "deleted" in decided.post("/edits/add", 503, tag="lost", photo=photos["a"])["error"]
    decided.stop_server()
    assert decided.user_tags() == DECIDED | {"b": {"last"}}


def test_an_edit_of_a_garbled_catalogue_says_how_to_recover(decided):
    with closing(sqlite3.connect(catalogue := decided.library / "catalogue.sqlite")) as connection:
        sql = "SELECT rootpage FROM sqlite_master WHERE name = 'decisions'"
        (page,) = connection.execute(sql).fetchone()
    with catalogue.open("r+b") as stream:
        stream.seek(4096 * (page - 1))
        stream.write(b"x" * 4096)
    assert "tagfill restore" in decided.post("/edits/add", 503, tag="lost", photo=1)["error"]


def test_only_the_last_few_days_copies_are_kept(decided):
    (copy,) = (decided.library / "backups").iterdir()
    for day in range(1, 6):
        shutil.copy(copy, copy.with_name(f"catalogue-2020-01-0{day}.sqlite"))
    decided.edit("add", "more", "a")
    decided.stop_server()
    kept = sorted(path.name for path in copy.parent.iterdir())
    assert kept[:2] == ["catalogue-2020-01-04.sqlite", "catalogue-2020-01-05.sqlite"]
    assert len(kept) == 3


@pytest.mark.parametrize("restore_first", [True, False])
def test_a_restore_finds_a_photo_that_was_edited_since(decided, new, backup, restore_first):
    decided.run("backup", backup)
    write_photo(decided.photos / "a.jpg", 7, tags=["puppy"])
    steps = [lambda: new.run("restore", backup), lambda: new.index(new.photos)]
    for step in steps if restore_first else reversed(steps):
        step()
    assert new.user_tags() == DECIDED


@pytest.mark.parametrize("newer", ["always", "auto"])
def test_a_restore_keeps_newer_rulings_and_names(decided, backup, newer):
    decided.spread("boat", "never")
    decided.run("backup", backup)
    decided.spread("boat", newer)
    decided.edit("add", "puppy", "b")
    decided.run("restore", backup)
    assert decided.tag("boat")["override"] is {"always": True, "auto": None}[newer]
    assert decided.user_tags() == DECIDED | {"b": {"puppy"}}


def test_a_rejected_starter_word_is_restored_as_a_starter_word(owner, new, backup):
    owner.start_with(a=["sky"])
    photo = owner.exported()[0]["path"]
    backup.write_text(json.dumps(format_1([{"path": photo, "rejected": [["castle"]]}])))
    owner.run("restore", backup)
    assert owner.get("/library")["tags"] == 1
    owner.run("backup", backup)
    new.run("restore", backup)
    assert new.get("/library")["tags"] == 1


def test_rulings_among_many_tags_are_restored_without_reading_the_tags_for_each(owner, backup):
    owner.start_with(a=["sky"])
    tags = [[f"tag {number}"] for number in range(500)]

    def work(rulings):
        some = {"spreading": [[tag, False] for tag in tags[:rulings]], "tags": tags}
        some["aliases"] = [[[f"old {tag[0]}"], tag] for tag in tags[:rulings]]
        backup.write_text(json.dumps(format_1([]) | some))
        with cProfile.Profile() as profile:
            Owner(backup.parent, f"library {rulings}").run("restore", backup)
        return pstats.Stats(profile).total_calls

    assert work(100) < 2 * work(1)


def format_1(photos):
    empty = {"tags": [], "aliases": [], "spreading": [], "spot_checks": []}
    photos = [{"fingerprint": "1"} | photo for photo in photos]
    return {"tagfill_backup": 1, "cut": 0.5, **empty, "photos": photos}


def test_a_folder_removed_while_it_is_being_read_leaves_no_photo(owner):
    owner.start_with(a=[])
    write_photo(owner.photos / "b.jpg", 5)

    class Interrupting(Progress):
        def start(self, name, *arguments, **options):
            if name == "Reading keywords":
                owner.run("remove", owner.photos)
            super().start(name, *arguments, **options)

    with Library(owner.library) as library:
        library.index(workers=0, progress=Interrupting())
    assert owner.user_tags() == {}


@pytest.mark.parametrize(
    ("change", "cause"), [({"settings": {"cut": 7}}, "cut cannot be 7"), ({"tags": 3}, "$.tags")]
)
def test_a_damaged_backup_is_refused_with_its_cause(decided, backup, tmp_path, change, cause):
    decided.run("backup", backup)
    backup.write_text(json.dumps(json.loads(backup.read_text()) | change))
    assert cause in Owner(tmp_path, "other").run("restore", backup, code=1)

import csv
import io
import json
import stat

import pytest

from indexer.storage.storage import Storage
from tests.builders import COLOURS, by_name, json_lines, tagfill, user_tags, write_photo, xmp


@pytest.fixture
def folder(storage, tmp_path):
    folder = tmp_path / "photos"
    write_photo(folder / "a.jpg", 1, tags=["Animals|dog", "=1+1"], taken="2020:01:31 12:00:00")
    write_photo(folder / "b.jpg", 2, orientation=6)
    tagfill("index", folder, "--workers", 0)
    return folder


def exported(*options):
    lines = json_lines(tagfill("export", "--format", "jsonl", *options))
    return {line["path"].rpartition("/")[2]: line for line in lines}


def test_export_gives_upright_sizes_dates_and_every_level_of_a_path(folder):
    a, b = exported()["a.jpg"], exported()["b.jpg"]
    assert (a["path"], a["taken"], a["title"]) == (
        str(folder / "a.jpg"),
        "2020-01-31T12:00:00",
        None,
    )
    assert {(t["name"], t["source"], t["confidence"]) for t in a["tags"]} == {
        (name, "user", 1) for name in ("Animals", "dog", "=1+1")
    }
    assert (b["width"], b["height"], b["taken"]) == (64, 96, None)


def test_untagged_photos_get_the_tag_of_those_that_look_like_them(storage, tmp_path):
    for offset, colour in enumerate(COLOURS):
        for n in range(25):
            path = tmp_path / f"photos/{offset}-{n}.jpg"
            taken = f"2020:0{offset + 1}:{n + 1:02} 12:00:00"
            write_photo(
                path, 100 * offset + n, colour=colour, tags=[colour] * (n >= 3), taken=taken
            )
    tagfill("index", tmp_path / "photos", "--features", "cpam,hsv", "--workers", 2)
    photos = exported("--min-confidence", 0)
    for offset, colour in enumerate(COLOURS):
        best = photos[f"{offset}-0.jpg"]["tags"][0]
        assert (best["name"], best["source"]) == (colour, "machine")
    found = [line["path"] for line in json_lines(tagfill("search", "red", "--json", "--limit", 0))]
    assert sorted(found) == sorted(str(path) for path in (tmp_path / "photos").glob("0-*"))


def test_a_second_run_does_only_what_is_new(folder):
    assert "read 0 new or changed files, looked at 0" in tagfill("index").stdout
    write_photo(folder / "c.jpg", 3)
    assert "read 1 new or changed file, looked at 1" in tagfill("index", "--workers", 0).stdout


def test_an_unreadable_file_is_listed_with_its_reason_and_does_not_fail_the_run(folder):
    (folder / "empty.jpg").touch()
    assert "empty.jpg: the file is empty" in tagfill("index", "--workers", 0).stderr
    status = json.loads(tagfill("status", "--json").stdout)
    assert (status["photos"], status["tagged"], status["pending"]) == (2, 1, 0)
    assert [problem["path"] for problem in status["problems"]] == [str(folder / "empty.jpg")]


def test_the_csv_export_is_safe_in_a_spreadsheet_and_reads_back_the_same(folder, storage, tmp_path):
    storage.edits.add([by_name(storage)["b.jpg"].id], [("=SUM(A1)",), ("a|b;c",)])
    text = tagfill("export", "--format", "csv").stdout
    assert not any(cell.startswith("=") for row in csv.reader(io.StringIO(text)) for cell in row)
    (tmp_path / "tags.csv").write_text(text, encoding="utf-8")
    other = tmp_path / "other"
    options = "--features", "hsv", "--workers", 0, "--library", other
    tagfill("index", folder, "--tags", tmp_path / "tags.csv", *options)
    assert user_tags(Storage(other)) == user_tags(storage)


def test_csv_rows_match_in_any_case_and_those_that_match_nothing_are_named(folder, storage):
    (folder / "tags.csv").write_text("path,tags\nB.JPG,boat\nlost.jpg,cat\n")
    result = tagfill("index", "--tags", folder / "tags.csv")
    assert "line 3" in result.stderr
    assert user_tags(storage)["b.jpg"] == {"boat"}


def test_a_dry_run_names_the_sidecars_that_the_real_one_writes(folder):
    planned = tagfill("export", "--format", "xmp", "--dry-run").stdout
    assert not list(folder.glob("*.xmp"))
    assert tagfill("export", "--format", "xmp").stdout == planned == f"created {folder}/a.jpg.xmp\n"


def test_a_keyword_deleted_from_a_sidecar_just_exported_goes(folder, storage):
    tagfill("export", "--format", "xmp")
    (folder / "a.jpg.xmp").write_bytes(xmp(["=1+1"]))
    tagfill("index", "--workers", 0)
    assert user_tags(storage)["a.jpg"] == {"=1+1"}


def test_copies_may_not_go_among_the_originals(folder, tmp_path):
    assert (
        "inside a photo folder"
        in tagfill("export", "--format", "xmp", "--copies", folder / "out", code=1).stderr
    )
    tagfill("export", "--format", "xmp", "--copies", tmp_path / "out")
    assert b"Animals|dog" in (tmp_path / "out/photos/a.jpg").read_bytes()


@pytest.mark.parametrize("restore_first", [True, False])
def test_a_backup_brings_every_decision_into_a_new_library(
    folder, storage, tmp_path, restore_first
):
    tree, photos = storage.tags.tree(), by_name(storage)
    storage.edits.add([photos["b.jpg"].id], [("boat",)])
    storage.edits.decide([tree.find(("=1+1",)).id], rejected=[photos["a.jpg"].id])
    storage.vocabulary.rename(tree.find(("Animals",)).id, ("Pets",))
    storage.vocabulary.set_spreading([tree.find(("Animals", "dog")).id], False)
    storage.settings.cut = 0.7
    tagfill("backup", tmp_path / "backup.json")
    moved = folder.rename(tmp_path / "moved")
    steps = [
        ("restore", tmp_path / "backup.json"),
        ("index", moved, "--features=hsv", "--workers=0"),
    ]
    for step in steps if restore_first else reversed(steps):
        tagfill(*step, "--library", tmp_path / "new")
    new = Storage(tmp_path / "new")
    assert user_tags(new) == {"a.jpg": {"Pets", "Pets|dog"}, "b.jpg": {"boat"}}
    assert (new.tags.tree().find(("Pets", "dog")).chosen_spreading, new.settings.cut) == (
        False,
        0.7,
    )


def test_backup_never_replaces_another_kind_of_file_and_restore_refuses_one(folder):
    before = (folder / "a.jpg").read_bytes()
    assert "is not a backup" in tagfill("backup", folder / "a.jpg", code=1).stderr
    assert "not a tagfill backup" in tagfill("restore", folder / "a.jpg", code=1).stderr
    assert (folder / "a.jpg").read_bytes() == before


def test_a_removed_folder_leaves_the_library_and_returns_with_its_decisions(folder, storage):
    storage.edits.add([by_name(storage)["b.jpg"].id], [("boat",)])
    assert tagfill("remove", folder).stdout == "2 photos left the library.\n"
    assert exported() == {}
    assert not list(storage.root.glob("thumbnails/*/*"))
    tagfill("index", folder, "--workers", 0)
    assert user_tags(storage)["b.jpg"] == {"boat"}


def test_the_library_is_private_to_its_owner(storage):
    assert stat.S_IMODE(storage.root.stat().st_mode) == 0o700


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["index", "no-such-folder"], "no-such-folder is not a folder"),
        (["index", ".", "--features", "colour"], "no feature group named 'colour'"),
        (["status", "--library", "nowhere"], "There is no library"),
        (["remove", "."], "not one of the library's folders"),
    ],
)
def test_a_mistake_gets_a_message_and_changes_nothing(
    storage, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    assert message in tagfill(*arguments, code=1).stderr
    assert (storage.folders.all(), storage.settings.features) == ([], "hsv")

"""Exporting sidecars hides nothing from other programs, and changes none of the owner's tags."""

import os
from unittest import mock

import pytest

from testkit.samples import exiftool, exiftool_reads, needs_exiftool, packet, save
from tests.builders import by_name, index, tagfill, user_tags, write_photo, xmp

FACE = "{RegionList=[{Name=Mira,Type=Face,Area={X=0.5,Y=0.4,W=0.1,H=0.1,Unit=normalized}}]}"


def export(*options):
    return tagfill("export", "--format", "xmp", *options)


@pytest.fixture
def photo(storage, tmp_path):
    """Indexed, with the keyword `snow` in the file, and `mine` added in the library."""
    path = write_photo(tmp_path / "photos" / "a.jpg", 1, tags=["snow"])
    index(storage, path.parent)
    storage.edits.add([by_name(storage)["a.jpg"].id], [("mine",)])
    return path


@pytest.fixture
def sidecar(photo):
    return photo.with_suffix(".jpg.xmp")


@pytest.mark.parametrize("merging", [False, True])
def test_a_keyword_moved_under_a_parent_survives_any_number_of_exports(storage, photo, merging):
    export()
    if merging:
        storage.tags.ensure([("Weather", "snow")])
    storage.vocabulary.rename(storage.tags.tree().find(("snow",)).id, ("Weather", "snow"))
    for _ in range(3):
        export()
        index(storage)
        assert user_tags(storage)["a.jpg"] == {"mine", "Weather", "Weather|snow"}


def test_a_flat_keyword_stays_when_its_namesake_under_a_parent_is_added(storage, photo):
    storage.edits.add([by_name(storage)["a.jpg"].id], [("Weather", "snow")])
    for _ in range(2):
        export()
        assert user_tags(storage)["a.jpg"] == {"mine", "snow", "Weather", "Weather|snow"}


def test_undoing_a_rejection_brings_the_keyword_back_though_exported_between(storage, photo):
    export()
    snow = storage.tags.tree().find(("snow",)).id
    edit = storage.edits.decide([snow], rejected=[by_name(storage)["a.jpg"].id])
    export()
    storage.history.undo(edit)
    index(storage)
    assert user_tags(storage)["a.jpg"] == {"mine", "snow"}


@pytest.mark.parametrize("deleted", ["mine", "snow", "listed"])
@pytest.mark.parametrize("indexed_between", [False, True])
def test_a_keyword_that_we_wrote_and_the_owner_deleted_stays_deleted(
    storage, photo, sidecar, deleted, indexed_between
):
    (photo.parent / "tags.csv").write_text("path,tags\na.jpg,listed\n")
    index(storage, tags=photo.parent / "tags.csv")
    export()
    left = {"mine", "snow", "listed"} - {deleted}
    sidecar.write_bytes(xmp(left))
    if indexed_between:
        index(storage)
    export()
    assert user_tags(storage)["a.jpg"] == left
    assert deleted.encode() not in sidecar.read_bytes()


def test_tags_lost_to_a_program_that_overwrote_the_sidecar_come_back_by_undo(
    storage, sidecar, caplog
):
    export()
    sidecar.write_bytes(xmp(["snow"]))
    index(storage)
    assert user_tags(storage)["a.jpg"] == {"snow"}
    assert "sidecars of 1 photo. The Library page can undo that" in caplog.text
    storage.history.undo(storage.history.recent()[0].id)
    export()
    assert user_tags(storage)["a.jpg"] == {"snow", "mine"}
    assert b"mine" in sidecar.read_bytes()


def test_deleting_all_added_tags_from_a_sidecar_sticks_and_can_be_undone(storage, sidecar):
    storage.edits.add([by_name(storage)["a.jpg"].id], [("ours",)])
    export()
    sidecar.write_bytes(xmp(["snow"]))
    index(storage)
    assert user_tags(storage)["a.jpg"] == {"snow"}
    storage.history.undo(storage.history.recent()[0].id)
    assert user_tags(storage)["a.jpg"] == {"snow", "mine", "ours"}


def test_an_export_lists_a_folder_of_raw_files_once(storage, tmp_path):
    for name in "abc":
        save(tmp_path / "photos" / f"{name}.dng")
    index(storage, tmp_path / "photos")
    with mock.patch("os.listdir", wraps=os.listdir) as listdir:
        export()
    assert listdir.call_args_list.count(mock.call(str(tmp_path / "photos"))) == 1


def test_undoing_an_added_tag_removes_it_though_exported_between(storage, sidecar):
    export()
    storage.history.undo(storage.history.recent()[0].id)
    index(storage)
    assert user_tags(storage)["a.jpg"] == {"snow"}
    export()
    assert b"mine" not in sidecar.read_bytes()


@needs_exiftool
def test_deleting_a_keyword_from_only_the_fields_that_a_program_knows_is_enough(
    storage, photo, sidecar
):
    export()
    exiftool("-Subject-=mine", "-HierarchicalSubject-=mine", sidecar)
    index(storage)
    assert user_tags(storage)["a.jpg"] == {"snow"}
    export()
    assert b"mine" not in sidecar.read_bytes()


@needs_exiftool
def test_a_new_sidecar_carries_all_that_it_would_hide(photo, sidecar):
    exiftool(
        *(f"-RegionInfo={FACE}", "-XMP:GPSLatitude=52.5", "-XMP-crs:Exposure2012=+0.35"),
        *("-IPTC:By-line=Ann", "-IPTC:Headline=Thaw", "-EXIF:Copyright=© Ann", photo),
        "-EXIF:UserComment=Später",
    )
    export()
    inside, beside = (exiftool_reads(each, "-XMP:all") for each in (photo, sidecar))
    for name in ("XMP-mwg-rs:RegionInfo", "XMP-exif:GPSLatitude", "XMP-crs:Exposure2012"):
        assert beside[name] == inside[name]
    names = ("XMP-dc:Creator", "XMP-photoshop:Headline", "XMP-dc:Rights", "XMP-exif:UserComment")
    assert [beside[name] for name in names] == [["Ann"], "Thaw", "© Ann", "Später"]


@needs_exiftool
def test_copies_follow_the_file_unless_the_owner_changed_them_in_the_sidecar(
    storage, photo, sidecar
):
    exiftool("-XMP:Title=Old", "-XMP:Rating=2", "-XMP:Label=Red", "-XMP:City=Bern", photo)
    exiftool(f"-RegionInfo={FACE}", photo)
    export()
    exiftool("-XMP:Rating=4", "-XMP:City=", sidecar)
    exiftool("-XMP:Title=New", "-XMP:Rating=1", "-XMP:Label=", "-RegionInfo=", photo)
    index(storage)
    details = by_name(storage)["a.jpg"].details
    assert (details.title, details.rating, details.label) == ("New", 4, None)
    export()
    assert exiftool_reads(sidecar, "-Title", "-Rating", "-Label", "-City", "-RegionInfo") == {
        "XMP-dc:Title": "New",
        "XMP-xmp:Rating": 4,
    }
    assert "0 updated" in export().stderr


def test_a_sidecar_under_the_second_name_carries_what_the_first_holds(storage, tmp_path):
    save(tmp_path / "photos" / "a.dng")
    lightrooms = tmp_path / "photos" / "a.xmp"
    for credit in ("First", "Second"):
        lightrooms.write_bytes(packet(dc_subject=["cat"], photoshop_Credit=credit))
        index(storage, lightrooms.parent)
        export()
        assert f">{credit}<" in lightrooms.with_suffix(".dng.xmp").read_text()


@pytest.mark.parametrize("start", ["", "Photos Library.photoslibrary"])
def test_only_a_bundles_originals_are_indexed_and_nothing_is_written_in_it(
    storage, tmp_path, start
):
    bundle = tmp_path / "Pictures" / "Photos Library.photoslibrary"
    write_photo(bundle / "originals" / "7" / "a.jpeg", 1, tags=["cat"])
    write_photo(bundle / "resources" / "derivatives" / "masters" / "preview.jpeg", 2)
    before = sorted(bundle.rglob("*"))
    index(storage, tmp_path / "Pictures" / start)
    assert list(by_name(storage)) == ["a.jpeg"]
    assert "1 skipped" in export().stderr
    assert "1 created" in export("--copies", tmp_path / "copies").stderr
    assert sorted(bundle.rglob("*")) == before


@pytest.mark.parametrize("command", [("index", "--workers", 0), ("export", "--format", "xmp")])
def test_what_a_killed_export_left_is_cleared_by_the_next_run(photo, command):
    (left := photo.with_name(".tagfill-0123456789ab.tmp")).write_bytes(b"<x:xmp")
    tagfill(*command)
    assert not left.exists()

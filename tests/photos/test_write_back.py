import errno
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from indexer.photos.keywords import deepest
from indexer.photos.tagnames import tidy
from indexer.photos.write_back.copies import write_copy
from indexer.photos.write_back.outcomes import WriteOutcome
from indexer.photos.write_back.retag import Retagging
from indexer.photos.write_back.sidecars import write_sidecars
from testkit.samples import (
    exif,
    exiftool,
    exiftool_reads,
    facts_of,
    found,
    needs_exiftool,
    packet,
    picture,
    save,
    tags_of,
)

DOG, SKY = ("Animals", "dog"), ("sky",)
AWKWARD = ["<script>", "=1+1", '"a|b"', "AC/DC", "a;b", "Paris, France", "1/2|3", "&amp;", "007"]
NAMES = st.sampled_from([*AWKWARD, "Rose", "sky"]) | st.text(min_size=2).map(tidy).filter(bool)
TAGS = st.lists(st.lists(NAMES, min_size=1, max_size=3).map(tuple), max_size=5).map(deepest)


def write(photo, tags=(), remove=(), machine=(), dry_run=False):
    retagging = Retagging(tags, remove, machine)
    return write_sidecars(*found(photo)[:2], facts_of(photo).details, retagging, dry_run=dry_run)


def copy(photo, target, tags=(), remove=(), dry_run=False):
    path, sidecars, _ = found(photo)
    details = facts_of(photo).details
    return write_copy(
        path, sidecars, details, Retagging(tags, remove), str(target), dry_run=dry_run
    )


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def photo(tmp_path):
    save(tmp_path / "a.jpg")
    return tmp_path / "a.jpg"


@pytest.fixture
def sidecar(photo):
    return photo.with_suffix(".jpg.xmp")


@needs_exiftool
def test_a_new_sidecar_has_the_tags_caption_and_rating_where_programs_look(photo, sidecar):
    save(photo, xmp=packet(dc_description="Two\nlines", xmp_Rating="4"))
    assert write(photo, [DOG, ("<script>",)]) == WriteOutcome("created", (str(sidecar),))
    assert exiftool_reads(sidecar, "-XMP:all", "--XMPToolkit", "--Copied") == {
        "XMP-dc:Subject": ["Animals", "dog", "<script>"],
        "XMP-lr:HierarchicalSubject": ["Animals|dog", "<script>"],
        "XMP-digiKam:TagsList": ["Animals/dog", "<script>"],
        "XMP-dc:Description": "Two\nlines",
        "XMP-xmp:Rating": 4,
        "XMP-photoshop:SidecarForExtension": "JPG",
    }


def test_the_copies_in_our_sidecar_do_not_hide_a_later_rating_or_caption(photo):
    save(photo, xmp=packet(dc_description="Old", xmp_Rating="2"))
    write(photo, [DOG])
    save(photo, xmp=packet(dc_description="New", xmp_Rating="5"))
    details = facts_of(photo).details
    assert (details.caption, details.rating) == ("New", 5)


@needs_exiftool
def test_our_sidecar_outranks_the_file_once_another_program_has_saved_it(photo, sidecar):
    save(photo, xmp=packet(xmp_Rating="2"))
    write(photo, [DOG])
    exiftool("-XMP:Rating=4", sidecar)
    write(photo, [DOG, SKY])
    assert facts_of(photo).details.rating == 4


def test_a_dry_run_a_repeat_and_a_photo_with_no_tags_write_nothing(photo):
    before = contents(photo.parent)
    assert write(photo).status == "unchanged"
    assert write(photo, [DOG], dry_run=True).status == "created"
    assert contents(photo.parent) == before
    write(photo, [DOG], machine=[SKY])
    after = contents(photo.parent)
    assert write(photo, [DOG], machine=[SKY]).status == "unchanged"
    assert contents(photo.parent) == after
    assert after["a.jpg"] == before["a.jpg"]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(first=TAGS, second=TAGS, machine=TAGS)
def test_any_tags_come_back_as_written(tmp_path_factory, first, second, machine):
    photo = tmp_path_factory.mktemp("photo") / "a.jpg"
    save(photo)
    write(photo, first, machine=machine)
    assert tags_of(photo) == set(first)
    write(photo, second, remove=first)
    assert tags_of(photo) == set(second)
    assert write(photo, second, remove=first).status == "unchanged"


def test_a_removed_tag_leaves_every_property_and_other_keywords_stay(photo, sidecar):
    sidecar.write_bytes(
        packet(
            dc_subject=["Animals", "dog", "cat", "loose"],
            mediapro_CatalogSets=["Animals|dog", "Animals|cat"],
            MicrosoftPhoto_LastKeywordXMP=["Animals/Dog"],
            acdsee_categories='<Categories><Category Assigned="0">Animals'
            '<Category Assigned="1">dog</Category></Category></Categories>',
        )
    )
    assert write(photo, remove=[DOG]).status == "updated"
    assert tags_of(photo) == {("Animals", "cat"), ("loose",)}
    assert b"dog" not in sidecar.read_bytes().lower()


def test_the_machine_branch_is_replaced_whole(photo, sidecar):
    write(photo, [SKY], machine=[DOG])
    write(photo, [SKY], machine=[("cat",)])
    assert b"tagfill suggestions|tagfill: cat" in sidecar.read_bytes()
    assert b"dog" not in sidecar.read_bytes()
    write(photo, [SKY])
    assert b"tagfill:" not in sidecar.read_bytes()


@needs_exiftool
def test_machine_tags_are_not_the_owners_after_another_program_flattens_them(photo, sidecar):
    write(photo, [SKY], machine=[DOG, ("Paris, France; a/b",), ("long " * 20,)])
    exiftool("-tagsfromfile", sidecar, "-IPTC:Keywords<Subject", "-XPKeywords<Subject", photo)
    exiftool("-HierarchicalSubject=", "-TagsList=", sidecar)
    assert len(exiftool_reads(photo, "-Keywords")["IPTC:Keywords"]) == 6
    assert tags_of(photo) == {SKY}


def test_every_existing_sidecar_is_updated_under_its_own_name(photo):
    for name in ("A.JPG.XMP", "a.xmp"):
        photo.with_name(name).write_bytes(packet(dc_subject=["sky"]))
    write(photo, [DOG], remove=[SKY])
    assert set(contents(photo.parent)) == {"a.jpg", "A.JPG.XMP", "a.xmp"}
    assert tags_of(photo) == {DOG}


@pytest.mark.parametrize(("jpeg_taken", "short_name"), [("10:00:00", True), ("11:00:00", False)])
def test_raw_gets_lightrooms_name_unless_another_photo_shares_it(photo, jpeg_taken, short_name):
    raw = photo.with_suffix(".dng")
    save(raw, taken="2020:01:01 10:00:00")
    save(photo, exif=exif(taken=f"2020:01:01 {jpeg_taken}"))
    write(raw, [DOG])
    write(photo, [SKY])
    assert photo.with_suffix(".xmp").exists() == short_name
    assert photo.with_suffix(".dng.xmp").exists()
    assert (tags_of(raw), tags_of(photo)) == ({DOG}, {SKY})


def test_a_malformed_sidecar_is_left_alone_and_reported(photo):
    photo.with_suffix(".xmp").write_bytes(b"<x:xmpmeta")
    before, outcome = contents(photo.parent), write(photo, [DOG])
    assert outcome[:2] == ("failed", (str(photo.with_suffix(".xmp")),))
    assert "malformed" in outcome.reason
    assert contents(photo.parent) == before


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_read_only_folder_is_reported(photo, monkeypatch, dry_run):
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    outcome = write(photo, [DOG], dry_run=dry_run)
    assert (outcome.status, outcome.reason) == ("failed", "the folder is read-only")


def test_a_full_disk_leaves_the_old_sidecar_and_no_litter(photo, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write(photo, [SKY])
    before = contents(photo.parent)
    monkeypatch.setattr(os, "fsync", full)
    assert write(photo, [DOG]).reason == "No space left on device"
    assert contents(photo.parent) == before


@needs_exiftool
def test_a_jpegs_copy_has_the_same_pixels_and_the_new_tags_inside(photo, sidecar):
    exiftool("-IPTC:Keywords=old", "-IPTC:Keywords=sky", "-XPKeywords=old;sky", "-City=Bern", photo)
    sidecar.write_bytes(packet(dc_description="From the sidecar"))
    target = photo.parent / "copies" / "a.jpg"
    assert copy(photo, target, [DOG, SKY], remove=[("old",)]).status == "created"
    assert Image.open(target).tobytes() == Image.open(photo).tobytes()
    assert exiftool_reads(
        target, "-Subject", "-*Keywords", "-City", "-Description", "-Warning"
    ) == {
        "XMP-dc:Subject": ["Animals", "dog", "sky"],
        "XMP-dc:Description": "From the sidecar",
        "IPTC:Keywords": "sky",
        "IFD0:XPKeywords": "sky",
        "IPTC:City": "Bern",
    }


def test_a_copy_keeps_the_further_pictures_of_an_mpo(tmp_path):
    photo, target = tmp_path / "a.mpo", tmp_path / "copy.mpo"
    save(photo)
    copy(photo, target, [DOG])
    with Image.open(photo) as original, Image.open(target) as copied:
        original.seek(1), copied.seek(1)
        assert copied.tobytes() == original.tobytes()


@pytest.mark.parametrize("ending", ["jpg", "png"])
def test_an_earlier_copy_is_brought_up_to_date(tmp_path, ending):
    photo, target = tmp_path / f"a.{ending}", tmp_path / "copies" / f"a.{ending}"
    save(photo)
    assert copy(photo, target, [DOG], dry_run=True).status == "created"
    assert not target.parent.exists()
    statuses = [copy(photo, target, tags).status for tags in ([DOG], [DOG], [SKY])]
    assert statuses == ["created", "unchanged", "updated"]
    assert tags_of(target) == {DOG, SKY}


@pytest.mark.parametrize("target", ["a.jpg", "duplicate.jpg", "other.jpg"])
def test_a_copy_never_replaces_an_original(photo, target):
    save(photo.with_name("duplicate.jpg"))
    save(photo.with_name("other.jpg"), picture(1))
    before = contents(photo.parent)
    assert copy(photo, photo.with_name(target), [DOG]).status == "failed"
    assert contents(photo.parent) == before

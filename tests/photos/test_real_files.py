"""Files that real programs wrote, against their expected readings."""

import json
import shutil

import pytest

from indexer.photos.decode import decode
from indexer.photos.errors import UnreadablePhoto
from indexer.photos.read import read_facts
from indexer.photos.scan import scan
from indexer.photos.write_back.copies import write_copy
from indexer.photos.write_back.retag import Retagging
from indexer.photos.write_back.sidecars import write_sidecars
from testkit.samples import (
    difference,
    exiftool_reads,
    facts_of,
    found,
    needs_exiftool,
    save,
    tags_of,
)

OUR_FORMAT_NAMES = {"DNG": "RAW", "Extended WEBP": "WEBP"}
KEYWORD_FIELDS = {
    "XMP-dc:Subject",
    "XMP-lr:HierarchicalSubject",
    "XMP-digiKam:TagsList",
    "XMP-microsoft:LastKeywordXMP",
    "XMP-microsoft:LastKeywordIPTC",
    "XMP-mediapro:CatalogSets",
}


@pytest.fixture
def files(shared_data):
    return shared_data / "metadata" / "files"


@pytest.fixture
def expected(shared_data):
    return json.loads((shared_data / "metadata" / "expected.json").read_text(encoding="utf-8"))


def levels(tags):
    return sorted({name for tag in tags for name in tag})


def reading(facts):
    details, tags = facts.details, {tag for tags in facts.keywords.values() for tag in tags}
    position = details.latitude, details.longitude
    return {
        "keywords": levels(tags),
        "keywords_embedded": levels(facts.keywords["file"]),
        "keywords_sidecar": levels(
            tag for source, tags in facts.keywords.items() if source != "file" for tag in tags
        ),
        "hierarchical": sorted(list(tag) for tag in tags if len(tag) > 1),
        "title": details.title,
        "caption": details.caption,
        "date_taken": details.taken,
        "rating": details.rating,
        "gps": None if None in position else [round(degrees, 5) for degrees in position],
        "format": details.format,
        "orientation": details.orientation,
        "width": details.width,
        "height": details.height,
    }


def assert_matches(facts, entry, name):
    got = reading(facts)
    wanted = {key: entry[key] for key in got if key in entry}
    if "format" in wanted:
        wanted["format"] = OUR_FORMAT_NAMES.get(wanted["format"], wanted["format"])
        wanted["orientation"] = wanted["orientation"] or 1  # The flag's 0 is invalid: not turned.
    for key in {"keywords", "keywords_embedded", "keywords_sidecar"} & set(wanted):
        # People's names are tags too, but the expected readings list only keyword fields.
        wanted[key] = sorted({*wanted[key], *set(facts.people).intersection(got[key])})
    assert {key: got[key] for key in wanted} == wanted, name
    assert facts.problems == (), name


def test_the_scan_finds_every_photo_with_its_sidecars(files, expected):
    assert {file.path: list(file.sidecars) for file in scan(str(files)).files} == {
        str(files / name): [str(files / sidecar) for sidecar in entry["sidecars"]]
        for name, entry in expected["images"].items()
    }


def test_every_photo_reads_as_expected(files, expected, tmp_path):
    for name, entry in expected["images"].items():
        path, sidecars, _ = found(files / name)
        if entry["format"] is None:
            with pytest.raises(UnreadablePhoto, match="empty"):
                read_facts(path, sidecars)
            # What its sidecar says is checked beside a picture with no metadata.
            path = save(tmp_path / "stand-in.jpg")
            entry = {k: v for k, v in entry.items() if k not in ("format", "width", "height")}
        assert_matches(read_facts(path, sidecars), entry, name)


def test_every_orphan_sidecar_reads_as_expected_beside_a_blank_photo(files, expected, tmp_path):
    for name, entry in expected["orphan_sidecars"].items():
        assert_matches(read_facts(save(tmp_path / "a.jpg"), [str(files / name)]), entry, name)


def test_every_whole_photo_decodes_in_its_upright_shape(files, expected):
    for name, entry in expected["images"].items():
        if entry["format"]:
            image = decode(str(files / name))
            shape = pytest.approx(entry["width"] / entry["height"], rel=0.01)
            assert (image.mode, image.width / image.height) == ("RGB", shape), name


def test_all_eight_orientations_show_one_scene(files):
    first, *others = (decode(str(path)) for path in sorted((files / "orientation").iterdir()))
    assert len(others) == 7
    assert max(difference(first, other) for other in others) < 8


@needs_exiftool
def test_updating_real_sidecars_changes_nothing_but_keywords(files, tmp_path):
    for number, original in enumerate(sorted(files.rglob("*.xmp"))):
        photo = tmp_path / f"{number}.jpg"
        save(photo)
        sidecar = shutil.copyfile(original, f"{photo}.xmp")
        before, tags = exiftool_reads(sidecar, "-XMP:all"), tags_of(photo)

        outcome = write_sidecars(
            *found(photo)[:2], facts_of(photo).details, Retagging([("Animals", "dog")])
        )

        after = exiftool_reads(sidecar, "-XMP:all")
        assert outcome.status == "updated", original
        assert tags_of(photo) == tags | {("Animals", "dog")}
        assert "Animals|dog" in after["XMP-lr:HierarchicalSubject"]
        for name in KEYWORD_FIELDS & set(before):
            assert after[name][: len(before[name])] == before[name], original
        others = set(before) | set(after)
        assert {k for k in others if before.get(k) != after.get(k)} <= KEYWORD_FIELDS, original


def test_a_copy_of_any_real_photo_has_exactly_the_tags_asked_for(files, expected, tmp_path):
    for number, (name, entry) in enumerate(expected["images"].items()):
        if entry["format"] in ("JPEG", "MPO"):
            facts, old = facts_of(files / name), sorted(tags_of(files / name))
            target, tags = tmp_path / f"{number}.jpg", [*old[1:], ("new", "tag")]

            write_copy(
                *found(files / name)[:2], facts.details, Retagging(tags, old[:1]), str(target)
            )

            copy = facts_of(target)
            named = {(person,) for person in copy.people}
            assert tags_of(target) | named == set(tags) | named, name
            assert copy.fingerprint == facts.fingerprint, name
            assert copy.details.caption == facts.details.caption, name

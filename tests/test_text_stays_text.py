"""Tags that look like markup, formulas or separators, from a file through every command."""

import csv
import io

from indexer.search.syntax import quote
from testkit import samples
from tests.builders import index, json_lines, tagfill, write_photo

AWKWARD = {"=1+1", "<script>", '"a|b"', "AC/DC", "a;b", "Paris, France", "-x OR y", "007"}


def exported_names(*options):
    (photo,) = json_lines(tagfill("export", *options))
    return {tag["name"] for tag in photo["tags"] if tag["source"] == "user"}


def test_awkward_tags_survive_search_and_every_export(storage, tmp_path):
    photo = tmp_path / "photos" / "a.jpg"
    samples.save(photo, xmp=samples.packet(dc_subject=sorted(AWKWARD)))
    index(storage, photo.parent)
    assert exported_names() == AWKWARD
    for name in AWKWARD:
        (hit,) = json_lines(tagfill("search", "--json", "--", f"user:{quote(name)}"))
        assert hit["path"] == str(photo)

    table = tagfill("export", "--format", "csv").stdout
    assert not any(
        cell.startswith(("=", "-")) for row in csv.reader(io.StringIO(table)) for cell in row
    )
    (tmp_path / "tags.csv").write_text(table, encoding="utf-8")
    tagfill("export", "--format", "xmp")

    # Each export alone must bring the tags to a photo that has lost its own.
    write_photo(photo)
    fresh = ["index", photo.parent, "--features", "hsv", "--workers", 0, "--library"]
    tagfill(*fresh, tmp_path / "from xmp")
    assert exported_names("--library", tmp_path / "from xmp") == AWKWARD
    photo.with_suffix(".jpg.xmp").unlink()
    tagfill(*fresh, tmp_path / "from csv", "--tags", tmp_path / "tags.csv")
    assert exported_names("--library", tmp_path / "from csv") == AWKWARD

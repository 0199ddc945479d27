"""The three examples of docs/architecture.md, each with its one line of registration."""

import re
import sys
from pathlib import Path
from types import ModuleType

import pytest
from PIL import Image

import tagfill
from indexer.photos import formats, sources
from indexer.tagging.completion import completer
from tests.builders import write_photo

MANUAL = (Path(__file__).parent.parent / "docs/architecture.md").read_text(encoding="utf-8")


@pytest.fixture
def example(monkeypatch):
    def load(name):
        code, path = re.search(rf"(# (\S+/{name})\.py\n.*?)```", MANUAL, re.DOTALL).groups()
        module = ModuleType(path.replace("/", "."))
        exec(code, vars(module))
        monkeypatch.setitem(sys.modules, module.__name__, module)
        return module

    return load


def indexed(root, folder, **options):
    with tagfill.Library(root) as library:
        library.index(folder, features="hsv", workers=0, **options)
        return {photo.path.name: photo for photo in library.photos(min_confidence=0)}


def test_new_evidence_changes_the_confidences_that_it_speaks_of(example, tmp_path, monkeypatch):
    for n in range(36):
        colour = ("red", "blue", "green")[n % 3]
        tags = [colour] if n > 5 else ["to print"] * (n < 3)
        taken = f"{1980 + n}:03:04 12:00:00"
        write_photo(tmp_path / f"photos/{n}.jpg", n, colour=colour, tags=tags, taken=taken)

    def red(root):
        photos = indexed(tmp_path / root, tmp_path / "photos")
        return [t.confidence for n in (0, 3) for t in photos[f"{n}.jpg"].tags if t.name == "red"]

    tagged, untagged = red("before")
    monkeypatch.setattr(completer, "EVIDENCE", (*completer.EVIDENCE, example("crowded").Crowded))
    after = red("after")
    assert after[0] < tagged
    assert after[1] == untagged


def test_a_new_format_is_scanned_read_and_decoded(example, tmp_path, monkeypatch):
    example("sgi")
    sgi = formats.Format("SGI", "sgi", rb"\x01\xda", "sgi.SgiReader")
    monkeypatch.setattr(formats, "FORMATS", (*formats.FORMATS, sgi))
    monkeypatch.setitem(formats.BY_EXTENSION, "sgi", sgi)
    (tmp_path / "photos").mkdir()
    Image.new("RGB", (40, 30), "teal").save(tmp_path / "photos/a.sgi")
    details = indexed(tmp_path / "library", tmp_path / "photos")["a.sgi"].details
    assert (details.format, details.width) == ("SGI", 40)


def test_a_new_source_gives_its_keywords(example, tmp_path, monkeypatch):
    monkeypatch.setattr(
        sources, "SOURCES", {"list": example("tag_list").__name__} | sources.SOURCES
    )
    (tmp_path / "boat.list").write_text(str(write_photo(tmp_path / "photos/a.jpg")))
    photos = indexed(tmp_path / "library", tmp_path / "photos", tags=tmp_path / "boat.list")
    assert [(tag.name, tag.source) for tag in photos["a.jpg"].tags] == [("boat", "user")]

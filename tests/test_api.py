import io
import json
import os
import re
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tagfill
from tests import builders
from tests.builders import write_photo

MANUAL = (Path(__file__).parent.parent / "docs/python.md").read_text(encoding="utf-8")


def fill(folder):
    for n in range(7):
        tags = ["Animals|dog"] * (n < 4) + ["beach"] * (n == 0)
        write_photo(folder / f"{n}.jpg", n, tags=tags, taken=f"2020:01:{n + 1:02} 12:00:00")
    return folder


def opened(root):
    library = tagfill.Library(root / "library")
    library.index(fill(root / "photos"), features="hsv", workers=0)
    return library


@pytest.fixture
def library(tmp_path):
    with opened(tmp_path) as library:
        yield library


@pytest.fixture(scope="module")
def unchanging(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("api")) as library:
        yield library


def names(photos):
    return sorted(photo.path.stem for photo in photos)


def test_the_manuals_examples_run_as_plain_scripts(tmp_path):
    fill(tmp_path / "Pictures")
    (tmp_path / "tags.csv").write_text("path,tags\nPictures/6.jpg,cat\n")
    with tagfill.Library(tmp_path / "folder") as library:
        library.configure(features="hsv")
    printed = []
    for example in re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL):
        (tmp_path / "example.py").write_text(example)
        home = {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
        done = subprocess.run(
            [sys.executable, "example.py"],
            cwd=tmp_path,
            env=os.environ | home,
            capture_output=True,
            text=True,
        )
        assert (done.returncode, done.stderr) == (0, "")
        printed.append(done.stdout)
    lines = printed[0].splitlines()
    assert len(lines) == 7
    for line in lines:
        assert ("('Rex', 'user', 1.0)" in line) == ("'dog'" in line and "'beach'" not in line)
    assert lines[6].startswith("2020-01-07 12:00:00")
    assert "('cat', 'user', 1.0)" in lines[6]
    assert "path,tags,machine_tags" in printed[1]
    assert (tmp_path / "decisions.json").exists()


def test_every_method_is_in_the_manual():
    public = {name for name, value in vars(tagfill.Library).items() if callable(value)} - {"close"}
    assert {name for name in public if name[0] != "_"} - set(re.findall(r"`(\w+)", MANUAL)) == set()


def test_importing_changes_no_global_state():
    check = """
import atexit, gc, logging, os, signal, warnings
import numpy
from PIL import Image

def state():
    return (
        dict(os.environ), list(warnings.filters), gc.get_threshold(), Image.MAX_IMAGE_PIXELS,
        signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM), logging.root.handlers[:],
    )

before = state()
import tagfill
assert state() == before
"""
    subprocess.run([sys.executable, "-c", check], check=True)


def test_photos_carry_what_export_prints(unchanging):
    unchanging.export(stream := io.StringIO())
    lines = list(map(json.loads, stream.getvalue().splitlines()))
    assert lines == builders.json_lines(builders.tagfill("export", "--library", unchanging.root))
    for photo, line in zip(unchanging.photos(), lines, strict=True):
        assert photo.path == Path(line["path"])
        assert photo.taken == datetime.fromisoformat(line["taken"])
        assert [tag.name for tag in photo.tags] == [tag["name"] for tag in line["tags"]]
        assert unchanging.photo(photo.path) == unchanging.photo(photo.id) == photo


_BOUND = st.none() | st.integers(-9, 9)


@given(part=st.builds(slice, _BOUND, _BOUND, _BOUND.filter(lambda step: step != 0)))
def test_hits_slice_as_a_list_does(unchanging, part):
    hits = unchanging.search()
    assert hits[part] == list(hits)[part]


def test_hits_are_a_sequence_with_scores(unchanging):
    hits = unchanging.search("user:dog -beach")
    assert (names(hits), [hit.score for hit in hits]) == (["1", "2", "3"], [1, 1, 1])
    assert hits[-1] == list(hits)[2]
    assert hits[0] in hits
    with pytest.raises(IndexError):
        hits[3]


def test_an_edit_shows_at_once_and_can_be_undone_and_redone(library):
    added = library.add_tag(library.search("user:dog -beach"), "Pets|Rex; good")
    assert [tag.path for tag in added.tags] == [("Pets", "Rex"), ("good",)]
    rejected = library.reject_tag(library.search("user:Rex", sort="date")[0], "Rex")
    assert names(library.search("user:Rex")) == ["1", "2"]
    library.undo(rejected)
    redo = library.undo(added)
    assert names(library.search("user:good")) == []
    library.undo(redo)
    assert names(library.search("user:Rex")) == ["1", "2", "3"]


@pytest.mark.parametrize(
    "wrong", [{"features": "nonsense"}, {"model": "nowhere"}, {"starter": "nothing.txt"}]
)
def test_one_wrong_option_stores_none(tmp_path, wrong):
    with tagfill.Library(tmp_path / "library") as library:
        with pytest.raises(tagfill.TagfillError):
            library.configure(tmp_path, **{"features": "hsv"} | wrong)
        assert (library.folders(), library.status().features) == ([], "default")


def test_with_no_folder_the_commands_library_is_opened(library):
    with tagfill.Library() as default:
        assert default.root == library.root

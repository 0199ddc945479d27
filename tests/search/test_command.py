"""`tagfill search`."""

import subprocess
import sys

import pytest

from tests.builders import json_lines, tagfill


@pytest.fixture(autouse=True)
def _photos(shelf):
    shelf.add("tagged", "cat")
    shelf.add("likely", machine={"cat": 0.7})
    shelf.add("other", "dog")
    shelf.publish()


def test_json_lines_give_paths_and_scores_best_first(shelf):
    assert json_lines(tagfill("search", "cat", "--json", "--limit", 0)) == [
        {"path": shelf.path("tagged"), "score": 1, "match": "exact"},
        {"path": shelf.path("likely"), "score": 0.7, "match": "exact"},
    ]


def test_remarks_stay_off_standard_output(shelf):
    result = tagfill("search", "cat", "OR", "dogg", "--limit", 1)
    assert result.stdout == f"1.00  {shelf.path('tagged')}\n"
    assert "Did you mean: cat OR dog" in result.stderr
    assert "first 1 of 2" in result.stderr


def test_a_query_may_start_with_a_dash_but_a_mistyped_option_is_refused(shelf):
    assert tagfill("search", "-cat").stdout == f"1.00  {shelf.path('other')}\n"
    assert "--jsn" in tagfill("search", "cat", "--jsn", code=2).stderr


def test_a_malformed_query_is_pointed_at():
    assert tagfill("search", "cat (dog", code=1).stderr.endswith("  cat (dog\n      ^\n")


def test_a_tag_search_loads_no_heavy_library_and_shows_no_warning():
    script = (
        "import sys; from searchapp.cli import main;"
        "main(['search', 'cat'], standalone_mode=False);"
        "heavy = {'scipy', 'sklearn', 'PIL', 'onnxruntime', 'flask'};"
        "sys.exit(' '.join(heavy.intersection(sys.modules)) or 0)"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (run.returncode, run.stderr, len(run.stdout.splitlines())) == (0, "", 2)

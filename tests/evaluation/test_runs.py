import json
import shutil
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

from indexer.errors import NotFoundError, TagfillError
from tagfill import Library
from tests.albums import colour_album

VERSION_1 = Path(__file__).with_name("version_1")
"""A run and a study, as tagfill 0.2.0 saved them."""


def includes(new, old):
    """Whether all of the JSON `old` is still in `new`."""
    if isinstance(old, dict):
        return all(key in new and includes(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(includes, new, old))
    return new == old


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return Library(colour_album(tmp_path_factory.mktemp("album"), 30).root)


@pytest.mark.parametrize("file", sorted(VERSION_1.glob("*.json")), ids=["methods", "study"])
def test_a_run_of_version_1_opens_whole(tmp_path, file):
    shutil.copytree(VERSION_1, tmp_path / "runs")
    run = Library(tmp_path).runs.get(file.stem)
    assert run.version == 1
    assert includes(run.to_dict(), json.loads(file.read_text()))


def test_a_run_is_read_back_as_it_was_saved_and_only_by_its_id(library):
    made = [library.evaluate(methods=[method], given=[0, 1]) for method in ("tagfill", "coit")]
    assert list(map(library.runs.get, library.runs.ids()[:2])) == made[::-1]
    with pytest.raises(NotFoundError):
        library.runs.get(f"../runs/{made[0].id}")


def test_the_figures_do_not_depend_on_the_number_of_threads(tmp_path):
    library, maps = Library(colour_album(tmp_path).root), []
    for threads in 1, 2:
        with threadpool_limits(threads):
            maps.append(library.evaluate(search=False).results[0].map)
    assert maps[0] == pytest.approx(maps[1], abs=1e-4)


@pytest.mark.parametrize("text", ['{"id": ', "[]", "7", '{"results": 3}', '{"version": 2}'])
def test_a_damaged_run_is_refused(tmp_path, text):
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs" / "20240101-000000-abcdef.json").write_text(text)
    with pytest.raises(NotFoundError, match="damaged"):
        Library(tmp_path).runs.get("20240101-000000-abcdef")


def test_two_results_are_compared_on_the_tags_that_they_share(library):
    first, second = library.evaluate(methods=["jec", "coit"], search=False).results
    assert all(a.word == b.word for a, b in first.shared_words(second))
    difference = first.compare(second)["average_precision"]
    assert (difference.first, difference.second) == pytest.approx((first.map, second.map))
    assert difference.significant


@pytest.mark.parametrize(
    "options", [{"methods": "jec"}, {"methods": []}, {"given": [5]}, {"dataset": "absent.csv"}]
)
def test_a_wrong_argument_gets_a_message(library, options):
    with pytest.raises(TagfillError):
        library.evaluate(**options)

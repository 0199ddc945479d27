"""The dashboard's pages agree with each other, and with what indexing gives the owner."""

from pathlib import Path

import pytest

from indexer.evaluation.sources import DatasetReader
from searchapp.web.app import create_app
from tagfill import Library, Progress
from tests.albums import outings_album

KINDS = ["subject", "occasion"]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    library = Library(outings_album(tmp_path_factory.mktemp("outings")).root)
    library.cut = 0.43  # Not one of the slider's steps.
    return library


@pytest.fixture(scope="module")
def run(library):
    return library.evaluate(workers=0)


@pytest.fixture(scope="module")
def page(library, run):
    client = create_app(library).test_client()

    def twin(address, **query):
        address = f"/evaluation/runs/{run.id}{address}"
        assert client.get(address, query_string=query).status_code == 200
        return client.get(f"/api{address}", query_string=query).json

    return twin


def test_each_kind_is_measured_apart_under_its_own_protocol(run):
    subjects, occasions = (run.search.kinds[kind] for kind in KINDS)
    assert (subjects.within_shoots, occasions.within_shoots) == (False, True)
    assert min(subjects.overview.recall, occasions.overview.recall) > 0.7


def test_a_tag_that_does_not_spread_is_named_and_counts_in_no_total(page):
    tags = page("/tags")
    assert "to print" in tags["not_completed"]
    assert "to print" not in {row["word"] for row in tags["tables"]["tags"]["rows"]}


@pytest.mark.parametrize("kind", ["all", *KINDS])
def test_every_pages_totals_agree(page, kind):
    home, tags = page(""), page("/tags", kind=kind)
    by_kind = {row["kind"]: row for row in home["tables"]["kinds"]["rows"]}
    overview, rows = by_kind.get(kind, home["overview"]), tags["tables"]["tags"]["rows"]
    hits, alarms, misses = (sum(r[key] for r in rows) for key in ("hits", "false_alarms", "misses"))
    assert tags["totals"] == {"hits": hits, "false_alarms": alarms, "misses": misses}
    assert overview["found"] == hits + alarms > 0
    assert overview["precision"] == pytest.approx(hits / (hits + alarms))
    assert overview["recall"] == pytest.approx(hits / (hits + misses))

    at_the_cut = page("/cut", kind=kind)["nearest"]
    assert at_the_cut == pytest.approx({key: overview[key] for key in at_the_cut})

    rankings = [row["average_precision"] for row in rows if row["test_photos"]]
    search = page("/search", kind=kind, photos="untagged")["systems"]["tagfill"]
    assert search["queries"] == len(rankings)
    assert search["map"] == pytest.approx(sum(rankings) / len(rankings))


@pytest.mark.parametrize("key", ["found", "tags_per_photo", "user", "machine"])
def test_the_kinds_add_up_to_the_whole(page, key):
    home = page("")
    parts = [row[key] for row in home["tables"]["kinds"]["rows"]]
    assert sum(parts) == pytest.approx(home["overview"][key])


@pytest.mark.parametrize("kind", KINDS)
def test_the_results_are_those_of_indexing_without_the_held_out_tags(library, run, kind, tmp_path):
    data = DatasetReader(library.storage, Progress()).read(None, library.storage.groups())
    data = data.within_shoots() if kind == "occasion" else data
    tested = {Path(data.paths[row]).name for row in data.test_rows}
    hidden = {Path(path).name for row, path in data.paths.items() if row not in data.train_rows}
    owners = Library(outings_album(tmp_path, untagged=hidden).root)
    owners.cut = library.cut
    outcomes = run.results[0].outcomes
    for tag in (tag for tag in outcomes.tags if tag.kind == kind):
        hits = owners.search(f'tag:"{tag.word}"')
        listed = tag.photos["hits"] + tag.photos["false_alarms"]
        assert {Path(outcomes.paths[at]).name for at, _ in listed} == tested & {
            photo.path.name for photo in hits
        }

import json

import numpy as np
import pytest

from indexer.evaluation.dataset import StudyInputs
from indexer.evaluation.studies import STUDIES
from indexer.progress import Progress
from tests.evaluation.datasets import dataset_of
from tests.tagging.scenes import VOCABULARY, scenes


def dataset(count, seed=0):
    paths = [f"scene {row % 8}" for row in range(count)]
    return dataset_of(scenes(count, seed, 2.5), VOCABULARY, np.arange(count * 3 // 4, count), paths)


def run(name, count=400):
    inputs = StudyInputs(dataset(count), Progress(), ["jec"], dataset(count, seed=1))
    return {table.name: table.rows for table in STUDIES[name].run(inputs)}


def column(rows, name, **where):
    return [row[name] for row in rows if where.items() <= row.items()]


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_of_twenty_photos_gives_plain_rectangular_tables(name):
    tables = run(name, 20)
    assert json.loads(json.dumps(tables, allow_nan=False)) == tables
    assert all(len({tuple(row) for row in rows}) <= 1 for rows in tables.values())


def test_equal_weights_are_not_passed_off_as_learnt_on_too_few_photos():
    assert run("groups", 20)["weights"] == []
    assert column(run("transfer", 20)["transfer"], "weights") == ["equal"]


def test_longer_annotations_trade_precision_for_recall():
    rows = run("annotation-length", 120)["annotation-length"]
    recall, precision = (column(rows, name, given=0) for name in ("recall", "precision"))
    assert column(rows, "length", given=2) == list(range(1, 16))
    assert recall == sorted(recall)
    assert precision[2] > 2 * precision[-1]


def test_a_larger_penalty_keeps_fewer_weights():
    rows = run("penalty")["penalty"]
    assert column(rows, "nonzero", regulariser="equal") == [1]
    kept = column(rows, "nonzero", regulariser="l1")
    assert kept[-1] < kept[0] / 3


def test_the_group_of_noise_is_useless_alone_and_gets_little_weight():
    tables = run("groups")
    alone = {row["group"]: row["map"] for row in tables["groups"] if row["use"] == "alone"}
    assert alone["rgb"] < 0.3 < 0.7 < min(alone["cpam"], alone["embedding"])
    assert sum(column(tables["weights"], "share")) == pytest.approx(1)
    assert column(tables["weights"], "share", group="rgb")[0] < 0.05


def test_the_farthest_pairs_lie_beyond_the_near_ones():
    rows = run("pair-distances")["pair-distances"]
    near, farthest = (
        np.average(column(rows, "distance", rule=r), weights=column(rows, "dissimilar", rule=r))
        for r in ("near", "farthest")
    )
    assert farthest > 1.5 * near


def test_weights_learnt_elsewhere_beat_equal_ones():
    equal, _, borrowed = column(run("transfer", 800)["transfer"], "map")
    assert borrowed > equal


def test_a_topic_shows_photos_of_its_own_words():
    for row in run("topics")["topics"]:
        assert set(row["photos"]) == {f"scene {int(row['tags'][0].split()[1]) // 3}"}

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from indexer.tagging.group_sparse import GroupSparse
from indexer.tagging.metric import equal_weights, project
from indexer.tagging.pairs import FARTHEST, NEAREST, mine_pairs
from indexer.tagging.validation import annotation_f1
from indexer.tagging.weighting import Regression, learn_weights
from tests.tagging.scenes import VOCABULARY, scenes, sparse

PHOTOS = scenes(600, blur=1.5)
EQUAL = equal_weights(PHOTOS.features)
POINTS = project(PHOTOS.features, EQUAL)


def test_equal_weights_give_every_group_a_mean_distance_of_one():
    for group in EQUAL:
        points = project(PHOTOS.features, {group: EQUAL[group]})
        assert cdist(points, points, "sqeuclidean").mean() == pytest.approx(1, rel=1e-3)


@pytest.mark.parametrize("rule", ["near", "farthest"])
def test_pairs_obey_both_the_tags_and_the_distances(rule):
    anchors, partners, similar = mine_pairs(POINTS, PHOTOS.tags, rule)
    rank = cdist(POINTS, POINTS).argsort(axis=1).argsort(axis=1)[anchors, partners]
    assert len(anchors) > 2_000
    assert np.array_equal(similar, anchors % 8 == partners % 8)
    assert 1 <= rank[similar].min() <= rank[similar].max() <= NEAREST
    if rule == "near":
        assert rank[~similar].max() <= NEAREST
    else:
        assert rank[~similar].min() >= len(POINTS) - FARTHEST


def test_keyword_pairs_share_four_tags_or_none():
    tags = sparse([[1, 1, 1, 1, 0], [1, 1, 1, 1, 0], [1, 1, 1, 0, 0], [0, 0, 0, 0, 1]])
    found = set(zip(*mine_pairs(np.zeros((4, 1)), tags, "keywords"), strict=True))
    assert found == {(0, 1, True), (0, 3, False), (1, 0, True), (1, 3, False)}


def test_the_group_lasso_prunes_the_noise_and_l1_prunes_more_weights_than_l2():
    regression = Regression(PHOTOS.features, mine_pairs(POINTS, PHOTOS.tags))
    assert set(regression.solve(0.3)) == {"embedding", "cpam"}
    l1, l2 = (
        sum(map(np.count_nonzero, regression.solve(0.6, name).values())) for name in ("l1", "l2")
    )
    assert l1 < 0.7 * l2


def test_learnt_weights_tag_better_than_equal_ones():
    train, test = scenes(600, blur=3), scenes(400, seed=1, blur=3)
    nothing = sparse(np.zeros(test.tags.shape))
    equal, learnt = (
        annotation_f1(tagger.fit(train, VOCABULARY).score(test), test.tags, nothing, 3)
        for tagger in (GroupSparse(weights=equal_weights(train.features)), GroupSparse())
    )
    assert learnt > equal + 0.05


def test_a_pruned_group_is_never_read():
    tagger = GroupSparse(weights={"cpam": EQUAL["cpam"]}).fit(PHOTOS, VOCABULARY)
    bare = replace(PHOTOS, features={"cpam": PHOTOS.features["cpam"]})
    assert np.array_equal(tagger.score(bare), tagger.score(PHOTOS))


def test_too_few_pairs_leave_the_weights_equal():
    assert all(np.ptp(weights) == 0 for weights in learn_weights(scenes(16)).values())

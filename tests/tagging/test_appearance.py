import numpy as np

from indexer.tagging.appearance import confidence

CHANCE = np.random.default_rng(0).normal(0, 0.012, 5000).astype(np.float32)


def test_confidence_keeps_the_order_of_the_cosines_with_no_ties():
    cosines = np.linspace(-0.1, 0.15, 2000, dtype=np.float32)
    confidences = confidence(cosines)
    assert (np.diff(confidences) > 0).all()
    assert 0 < confidences[0] < confidences[-1] < 1


def test_the_best_of_chance_matches_is_not_confident_but_one_true_photo_is():
    assert confidence(CHANCE).max() < 0.5
    assert np.flatnonzero(confidence(np.append(CHANCE, 0.09)) >= 0.5).tolist() == [len(CHANCE)]
    assert confidence(np.array([0.09]))[0] >= 0.5


def test_true_matches_push_their_near_relatives_under_the_cut():
    lynx, tigers = [0.068], [0.12] * 20
    assert confidence(np.r_[lynx, CHANCE])[0] >= 0.5 > confidence(np.r_[lynx, tigers, CHANCE])[0]


def test_a_vague_phrase_needs_a_closer_match():
    cosines = np.r_[0.08, CHANCE]
    assert confidence(cosines, vagueness=0.4)[0] < 0.5 <= confidence(cosines, vagueness=0.1)[0]

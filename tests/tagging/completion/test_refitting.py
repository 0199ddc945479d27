"""An incremental step gives what learning from nothing does."""

from dataclasses import replace

import numpy as np
import pytest

from indexer.tagging.completion.completer import TagCompleter
from tests.tagging.world import JUNE, PHOTOS, PLAIN, ROME, mixed, outing, world

DAY_OUT = mixed(0, 40)


def libraries(seed):
    """One library after each of some random edits, and after photos come and go."""
    rng = np.random.default_rng(seed)
    tags, rejected = PLAIN | {"Rome": DAY_OUT[::6], "Zork": DAY_OUT[:0]}, {}
    for _ in range(6):
        name, rows = rng.choice(list(tags)), rng.choice(PHOTOS, rng.choice([1, 4, 60]))
        said = tags if rng.random() < 0.7 else rejected
        said[name] = np.setxor1d(said.get(name, rows[:0]), rows)
        data = world(dict(tags), outing(DAY_OUT, JUNE, ROME), rejected=rejected)
        gone = rng.choice([3, 230, 235], rng.integers(2))
        yield replace(data.hiding(gone), rows=np.setdiff1d(data.rows, gone))


@pytest.mark.parametrize("seed", range(3))
def test_refitting_equals_a_first_fit_and_the_same_stamps_mean_the_same_confidences(seed):
    state, last = {}, None
    for data in libraries(seed):
        followed, fresh = TagCompleter(state).partial_fit(data), TagCompleter().fit(data)
        confidences = np.zeros((PHOTOS, data.width))
        confidences[data.rows] = followed.candidates(data.rows, np.arange(data.width))
        assert np.array_equal(followed.kinds_, fresh.kinds_)
        assert followed.predict_proba(data.rows) == pytest.approx(
            fresh.predict_proba(data.rows), abs=2e-3
        )
        stamps = followed.stamps()
        if last:
            same = np.ix_(*(now == then for now, then in zip(stamps, last[0], strict=True)))
            assert confidences[same] == pytest.approx(last[1][same], abs=2e-3)
        state, last = followed.state(), (stamps, confidences)

"""The experiments of the HPM paper, beyond its tables."""

import tracemalloc
from dataclasses import replace
from functools import partial
from time import process_time
from timeit import timeit

import numpy as np

from indexer.evaluation.dataset import StudyInputs
from indexer.evaluation.methods import fit
from indexer.evaluation.metrics import WordScores, summarise
from indexer.evaluation.protocols import GIVEN, NothingToMeasure, measurable, measure, trials
from indexer.evaluation.runs import StudyTable
from indexer.tagging.base import PhotoSet, Vocabulary
from indexer.tagging.hpm import Hpm
from indexer.tagging.nmf import Factors, factorise
from indexer.tagging.validation import draw_given

LENGTHS = range(1, 16)
RANKS = (20, 40, 80, 120, 160, 200, 240)
PAPER_RANK = 160
ITERATIONS = (1, 2, 3, 5, 10, 20, 50)
_MIN_WEIGHT = 0.01
"""A topic's members have at least this share of the weight of its strongest tag or photo."""


def annotation_length(inputs: StudyInputs) -> list[StudyTable]:
    """Measure each method as it adds 1 to 15 tags to a photo (the paper's figure 5)."""
    rows = []
    for method in inputs.progress.track("Varying the annotation length", inputs.methods):
        tagger, data = fit(method, inputs.data)
        for given in measurable(data.test.tags):
            judged = [list(map(trial.judge, LENGTHS)) for trial in trials(tagger, data.test, given)]
            for length, by_trial in zip(LENGTHS, zip(*judged, strict=True), strict=True):
                found = summarise(WordScores.stacked(by_trial))
                del found["map"]  # A ranking does not depend on the length.
                rows.append({"method": method, "given": given, "length": length, **found})
    return [StudyTable("annotation-length", "By tags added to each photo", rows)]


def nmf_rank(inputs: StudyInputs) -> list[StudyTable]:
    """Measure HPM at several ranks of NMF (the paper's figure 2)."""
    data = inputs.data
    protocols = measurable(data.test.tags, GIVEN[1:])
    if not protocols:
        raise NothingToMeasure("NMF's rank matters only for photos with two or more tags.")
    rows = []
    ranks = sorted({min(rank, *data.train.tags.shape) for rank in RANKS})
    for rank in inputs.progress.track("Varying NMF's rank", ranks):
        tagger = Hpm(ranks=[rank], independent=True).fit(data.train, data.vocabulary)
        for given in protocols:
            found = summarise(measure(tagger, data.test, given))
            rows.append({"given": given, "rank": rank, **found})
    note = ""
    if len(ranks) == 1:
        note = (
            f"Only rank {ranks[0]} could be tried. Comparing ranks needs more than {RANKS[0]} "
            f"training photos and more than {RANKS[0]} different tags; there are "
            f"{len(data.train):,} and {len(data.words):,}."
        )
    return [StudyTable("nmf-rank", "Accuracy at each rank", rows, note)]


def nmf_convergence(inputs: StudyInputs) -> list[StudyTable]:
    """Measure NMF's error and time by iteration (the paper's figure 6 and table 10)."""
    tags, rows = inputs.data.train.tags, []
    factorise(tags, 1, 1)  # Loads the solver, which should not be timed.
    for iterations in inputs.progress.track("Factorising", ITERATIONS):
        started = process_time()
        factors = factorise(tags, PAPER_RANK, iterations)
        seconds, error = process_time() - started, factors.error(tags)
        rows.append({"iterations": iterations, "error": error, "cpu_seconds": seconds})
    return [StudyTable("nmf-convergence", "Error and time by iteration", rows)]


def scaling(inputs: StudyInputs) -> list[StudyTable]:
    """Measure HPM's time and peak memory by training photos (the paper's figure 7)."""
    data, rows = inputs.data, []
    order = np.random.default_rng(0).permutation(len(data.train))
    sizes = sorted({max(len(order) // share, 1) for share in (8, 4, 2, 1)})
    asked = {t: replace(data.test, tags=draw_given(data.test.tags, t, seed=0)) for t in GIVEN}
    for size in inputs.progress.track("Timing HPM", sizes):
        train = data.train.take(np.sort(order[:size]))
        tagger = Hpm().fit(train, data.vocabulary)
        # Tracing slows the work down, so memory is measured in a run of its own.
        megabytes = _peak_bytes(train, asked[GIVEN[-1]], data.vocabulary) / 1e6
        for given, photos in asked.items():
            cost = 1000 * timeit(partial(tagger.score, photos), timer=process_time, number=1)
            row = {"train_photos": size, "given": given, "cpu_ms_per_photo": cost / len(photos)}
            rows.append(row | {"megabytes": megabytes})
    return [StudyTable("scaling", "The cost of tagging", rows)]


def _peak_bytes(train: PhotoSet, asked: PhotoSet, vocabulary: Vocabulary) -> int:
    tracemalloc.start()
    try:
        Hpm().fit(train, vocabulary).score(asked)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def topics(inputs: StudyInputs) -> list[StudyTable]:
    """List NMF's groups of tags with their typical photos (the paper's figure 3)."""
    data = inputs.data
    inputs.progress.start("Factorising")
    # At a rank near the number of words, every word would be a topic of its own.
    rank = min(PAPER_RANK, max(len(data.words) // 3, 1))
    mixes, tags = factorise(data.train.tags, rank)
    clear = Factors(_without_noise(mixes.T).T, _without_noise(tags))
    rows = []
    for number, (words, photos) in enumerate(clear.topics(6, 6), 1):
        members = data.train_rows[photos]
        rows.append(
            {
                "topic": number,
                "tags": [data.words[word] for word in words],
                "photos": [data.paths[row] for row in members],
                "photo_ids": [] if data.file else members.tolist(),
            }
        )
    return [StudyTable("topics", "Topics, largest first", rows)]


def _without_noise(topics: np.ndarray) -> np.ndarray:
    return topics * (topics >= _MIN_WEIGHT * topics.max(axis=1, keepdims=True))

"""The experiments of the HPM paper, beyond its tables."""

import time
import tracemalloc
from dataclasses import replace

import numpy as np

from indexer.evaluation.methods import fit
from indexer.evaluation.metrics import summarise
from indexer.evaluation.protocols import GIVEN, NothingToMeasure, judge, measurable, measure, trials
from indexer.evaluation.runs import Table
from indexer.evaluation.studies.context import Context
from indexer.tagging.hpm import Hpm
from indexer.tagging.nmf import factorise
from indexer.tagging.validation import draw_given

LENGTHS = range(1, 16)
RANKS = (20, 40, 80, 120, 160, 200, 240)
PAPER_RANK = 160
ITERATIONS = (1, 2, 3, 5, 10, 20, 50)


def annotation_length(context: Context) -> list[Table]:
    """The paper's figure 5, for each method asked for."""
    rows = []
    for method in context.steps("Varying the annotation length", context.methods):
        tagger, data = fit(method, context.data, context.progress)
        for given in (given for given in GIVEN if measurable(data.test, given)):
            judged = [[judge([t], n) for n in LENGTHS] for t in trials(tagger, data.test, given)]
            for length, parts in zip(LENGTHS, zip(*judged, strict=True), strict=True):
                found = summarise(parts[0]._make(map(np.vstack, zip(*parts, strict=True))))
                del found["map"]  # A ranking does not depend on the length.
                rows.append({"method": method, "given": given, "length": length, **found})
            context.progress.advance(0)
    return [Table(name="annotation-length", title="By tags added to each photo", rows=rows)]


def nmf_rank(context: Context) -> list[Table]:
    """The paper's figure 2."""
    data = context.data
    protocols = [given for given in GIVEN[1:] if measurable(data.test, given)]
    if not protocols:
        raise NothingToMeasure("NMF's rank matters only for photos with two or more tags.")
    rows = []
    ranks = sorted({min(rank, *data.train.tags.shape) for rank in RANKS})
    for rank in context.steps("Varying NMF's rank", ranks):
        tagger = Hpm(ranks=[rank], independent=True).fit(data.train, data.vocabulary)
        for given in protocols:
            rows.append(
                {"given": given, "rank": rank, **summarise(measure(tagger, data.test, given))}
            )
    return [Table(name="nmf-rank", title="HPM by NMF's rank", rows=rows)]


def nmf_convergence(context: Context) -> list[Table]:
    """The paper's figure 6 and table 10."""
    tags, rows = context.data.train.tags, []
    factorise(tags, 1, 1)  # Loads the solver, which should not be timed.
    for iterations in context.steps("Factorising", ITERATIONS):
        started = time.process_time()
        factors = factorise(tags, PAPER_RANK, iterations)
        seconds = time.process_time() - started
        rows.append(
            {"iterations": iterations, "error": factors.error(tags), "cpu_seconds": seconds}
        )
    return [Table(name="nmf-convergence", title="NMF's error, ½‖V − WH‖²", rows=rows)]


def scaling(context: Context) -> list[Table]:
    """The paper's figure 7. Memory is the peak of what training and tagging allocate."""
    data, rows = context.data, []
    order = np.random.default_rng(0).permutation(len(data.train))
    sizes = sorted({max(len(order) // share, 1) for share in (8, 4, 2, 1)})
    for size in context.steps("Timing HPM", sizes):
        train = data.train.take(np.sort(order[:size]))
        tagger = Hpm().fit(train, data.vocabulary)
        for given in GIVEN:
            photos = replace(data.test, tags=draw_given(data.test.tags, given, seed=0))
            started = time.process_time()
            tagger.score(photos)
            cost = 1000 * (time.process_time() - started) / len(photos)
            rows.append({"train_photos": size, "given": given, "cpu_ms_per_photo": cost})
        # Tracing slows the work down, so memory is measured in a run of its own.
        tracemalloc.start()
        try:
            Hpm().fit(train, data.vocabulary).score(photos)
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
        for row in rows[-len(GIVEN) :]:
            row["megabytes"] = peak / 1e6
    return [Table(name="scaling", title="HPM's cost by training photos", rows=rows)]


def topics(context: Context) -> list[Table]:
    """The paper's figure 3."""
    data = context.data
    context.progress.start("Factorising")
    # At a rank near the number of words, every word would be a topic of its own.
    rank = min(PAPER_RANK, max(len(data.labels) // 3, 1))
    rows = []
    for number, (words, photos) in enumerate(factorise(data.train.tags, rank).topics(6, 6), 1):
        members = data.train_rows[photos]
        rows.append(
            {
                "topic": number,
                "tags": [data.labels[word] for word in words],
                "photos": [data.paths[row] for row in members],
                "photo_ids": [] if data.photo_ids is None else data.photo_ids[members].tolist(),
            }
        )
    return [Table(name="topics", title="NMF's semantic groups", rows=rows)]

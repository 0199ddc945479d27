"""Running an evaluation: what `tagfill evaluate` and the dashboard both call."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from indexer.evaluation.copies import without_copies
from indexer.evaluation.dataset import Dataset
from indexer.evaluation.labels import read_labels
from indexer.evaluation.methods import fit, groups_of, possible_with
from indexer.evaluation.metrics import WordScores, intervals, mean_of_known, summarise
from indexer.evaluation.protocols import measurable, measure
from indexer.evaluation.runs import Run, Runs, Stamp
from indexer.evaluation.search.finder import OpenSearch
from indexer.evaluation.search.report import SearchReport
from indexer.evaluation.sources import load
from indexer.evaluation.studies.catalogue import study_named
from indexer.evaluation.studies.context import Context
from indexer.features.groups import resolve
from indexer.library.library import Library
from indexer.progress import Progress


@dataclass(frozen=True)
class Request:
    dataset: Path | None = None
    """A `path,split,tags` CSV. None evaluates on the library's own photos."""
    methods: Sequence[str] = ("tagfill",)
    """`all` stands for every method that the features allow."""
    features: str | None = None
    """None takes the library's."""
    given: Sequence[int] = (0,)
    study: str | None = None
    """Run this study in place of the methods."""
    weights_from: Path | None = None
    """The other photos of the `transfer` study, as a CSV."""
    workers: int | None = None


def evaluate(
    library: Library, request: Request, progress: Progress, open_search: OpenSearch | None = None
) -> Run:
    """Run the request, save it in the library, and return it.

    With `open_search`, each result under Given 0 also has what `SearchReport` measures.
    """
    features = request.features or library.settings.features
    chosen = resolve(features)
    methods = possible_with(chosen) if "all" in request.methods else request.methods
    used = {group for method in methods for group in groups_of(method, chosen)}

    def open_dataset(file: Path | None, groups: Sequence[str] = chosen) -> Dataset:
        data = load(library, file, groups, progress, request.workers)
        is_own_split = file is None or read_labels(file).test is None
        return without_copies(data) if is_own_split else data

    results, tables = [], []
    if request.study:
        study = study_named(request.study, has_other_photos=request.weights_from is not None)
        data = open_dataset(request.dataset, chosen if study.uses_features else ())
        other = open_dataset(request.weights_from) if study.needs_other_photos else None
        tables = study.run(Context(data, progress, methods, other))
    else:
        data = open_dataset(request.dataset, [group for group in chosen if group in used])
        search = open_search and SearchReport(library, open_search, progress)
        results = list(compare(data, methods, request.given, progress, search))
    stamp = Stamp.now()
    run = Run(
        id=stamp.id,
        created=stamp.created,
        dataset=data.summary(),
        features=features,
        study=request.study,
        results=results,
        tables=tables,
    )
    Runs(library.root).save(run)
    return run


def compare(
    data: Dataset,
    methods: Sequence[str],
    protocols: Sequence[int],
    progress: Progress,
    search: SearchReport | None = None,
) -> Iterator[dict[str, Any]]:
    """Train each method once, and measure it under each protocol that the photos allow."""
    protocols = [given for given in protocols if measurable(data.test, given)] or protocols
    for method in methods:
        progress.start(f"Evaluating {method}", 1 + len(protocols), "steps")
        started = time.perf_counter()
        tagger, narrowed = fit(method, data, progress)
        training = time.perf_counter() - started
        progress.advance()
        results = {}
        for given in protocols:
            started = time.perf_counter()
            words = measure(tagger, narrowed.test, given)
            seconds = {"training": training, "testing": time.perf_counter() - started}
            results[given] = result_of(method, given, words, narrowed) | {"seconds": seconds}
            progress.advance()
        if search and 0 in results:
            results[0] |= search.measure(tagger, narrowed)
        yield from results.values()


def result_of(method: str, given: int, words: WordScores, data: Dataset) -> dict[str, Any]:
    """The figures of `summarise` with their `intervals`, and each tested word's under `words`."""
    precision, recall, average_precision = (mean_of_known(values, axis=0) for values in words)
    examples, photos = data.train.tags.sum(axis=0), data.test.tags.sum(axis=0)
    return {
        "method": method,
        "given": given,
        **summarise(words),
        "intervals": intervals(words),
        "words": [
            {
                "word": data.labels[word],
                "tag_id": None if data.tag_ids is None else int(data.tag_ids[word]),
                "train_photos": int(examples[word]),
                "test_photos": int(photos[word]),
                "precision": float(precision[word]),
                "recall": float(recall[word]),
                "average_precision": float(average_precision[word]),
            }
            for word in np.flatnonzero(np.isfinite(recall))
        ],
    }

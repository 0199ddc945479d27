"""Running an evaluation: what `tagfill evaluate` and the dashboard both call."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from indexer.evaluation.dataset import Dataset
from indexer.evaluation.methods import fit, groups_of, possible_with
from indexer.evaluation.metrics import WordScores, intervals, mean_of_known, summarise
from indexer.evaluation.protocols import measurable, measure
from indexer.evaluation.runs import Run, Runs, stamp
from indexer.evaluation.search.finder import OpenSearch
from indexer.evaluation.search.report import SearchReport
from indexer.evaluation.sources import load
from indexer.evaluation.studies.catalogue import study_named
from indexer.evaluation.studies.context import Context
from indexer.features.groups import resolve
from indexer.progress import Progress
from indexer.storage.storage import Storage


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
    storage: Storage, request: Request, progress: Progress, open_search: OpenSearch | None = None
) -> Run:
    """Run the request, save it in the library, and return it.

    With `open_search`, each result under Given 0 also has what `SearchReport` measures.
    """
    features = request.features or storage.settings.features
    groups = resolve(features)
    methods = possible_with(groups) if "all" in request.methods else request.methods
    used = {group for method in methods for group in groups_of(method, groups)}
    read = partial(load, storage, progress=progress, workers=request.workers)

    results, tables = [], []
    if request.study:
        study = study_named(request.study, has_other_photos=request.weights_from is not None)
        data = read(request.dataset, groups if study.uses_features else ())
        other = read(request.weights_from, groups) if study.needs_other_photos else None
        tables = study.run(Context(data, progress, methods, other))
    else:
        data = read(request.dataset, [group for group in groups if group in used])
        search = open_search and SearchReport(storage, open_search, progress)
        protocols = measurable(data.photos.tags[data.test_rows], request.given) or request.given
        for method in methods:
            results += _results(method, data, protocols, progress, search)

    run_id, created = stamp()
    run = Run(
        id=run_id,
        created=created,
        dataset=data.summary(),
        features=features,
        study=request.study,
        results=results,
        tables=tables,
    )
    Runs(storage.root).save(run)
    return run


def _results(
    method: str,
    data: Dataset,
    protocols: Sequence[int],
    progress: Progress,
    search: SearchReport | None,
) -> list[dict[str, Any]]:
    """Train the method once, and measure it under each protocol."""
    progress.start(f"Evaluating {method}", 1 + len(protocols), "steps")
    started = time.perf_counter()
    tagger, data = fit(method, data)
    training = time.perf_counter() - started
    progress.advance()
    results = {}
    for given in protocols:
        started = time.perf_counter()
        words = measure(tagger, data.test, given)
        seconds = {"training": training, "testing": time.perf_counter() - started}
        results[given] = _result(method, given, words, data) | {"seconds": seconds}
        progress.advance()
    if search and 0 in results:
        results[0] |= search.measure(tagger, data)
    return list(results.values())


def _result(method: str, given: int, words: WordScores, data: Dataset) -> dict[str, Any]:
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

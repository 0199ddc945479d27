"""Running an evaluation."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from indexer.evaluation.dataset import Dataset, StudyInputs
from indexer.evaluation.methods import fit, groups_of, possible_with
from indexer.evaluation.metrics import WordScores, intervals, mean_of_known, summarise
from indexer.evaluation.protocols import measurable, measure
from indexer.evaluation.results import MethodResult, WordFigures
from indexer.evaluation.runs import EvaluationRequest, Run, SavedRuns
from indexer.evaluation.search.outcomes import annotation_outcomes
from indexer.evaluation.search.report import SearchReport
from indexer.evaluation.sources import DatasetReader
from indexer.evaluation.studies import study_named
from indexer.features.groups import resolve
from indexer.progress import Progress
from indexer.storage.storage import Storage


def evaluate(
    storage: Storage, request: EvaluationRequest, progress: Progress, workers: int | None = None
) -> Run:
    """Carry out the request, save the run in the library, and return it."""
    features = request.features or storage.settings.features
    groups = resolve(features)
    methods = possible_with(groups) if "all" in request.methods else request.methods
    used = {group for method in methods for group in groups_of(method, groups)}
    reader = DatasetReader(storage, progress, workers, request.model)

    results: list[MethodResult] = []
    tables = []
    if request.study:
        study = study_named(request.study, has_other_photos=request.weights_from is not None)
        data = reader.read(request.dataset, groups if study.uses_features else ())
        other = reader.read(request.weights_from, groups) if study.needs_other_photos else None
        tables = study.run(StudyInputs(data, progress, methods, other))
    else:
        data = reader.read(request.dataset, [group for group in groups if group in used])
        for method in methods:
            results += _results(storage, request, method, data, progress)

    run = Run(
        request=request,
        dataset=data.summary(),
        features=features,
        study=request.study,
        results=results,
        tables=tables,
    )
    SavedRuns(storage.root).save(run)
    return run


def _results(
    storage: Storage, request: EvaluationRequest, method: str, data: Dataset, progress: Progress
) -> Iterator[MethodResult]:
    """Train the method once, and measure it under each protocol that the photos allow."""
    asked: Sequence[int] = list(dict.fromkeys(request.given))
    protocols = measurable(data.photos.tags[data.test_rows], asked) or asked
    progress.start(f"Training {method}")
    started = time.perf_counter()
    tagger, data = fit(method, data)
    training = time.perf_counter() - started
    for given in protocols:
        progress.start(f"Testing {method}, Given {given}")
        started = time.perf_counter()
        scores = measure(tagger, data.test, given)
        seconds = {"training": training, "testing": time.perf_counter() - started}
        result = MethodResult(
            method,
            given,
            **summarise(scores),
            intervals=intervals(scores),
            words=_word_figures(scores, data),
            seconds=seconds,
            search=None,
            outcomes=None,
        )
        if given or not request.search:
            yield result
        elif method == "tagfill":
            search, outcomes = SearchReport(storage, data, progress).measure()
            yield replace(result, search=search, outcomes=outcomes)
        else:
            yield replace(result, outcomes=annotation_outcomes(tagger, data, progress))


def _word_figures(scores: WordScores, data: Dataset) -> list[WordFigures]:
    """Return each tested word's means over the trials."""
    means = np.column_stack([mean_of_known(values, axis=0) for values in scores])
    photos = data.test.tags.sum(axis=0).astype(int).tolist()
    return [
        WordFigures(data.words[c], data.tag_id(c), data.examples[c], photos[c], *means[c].tolist())
        for c in np.flatnonzero(np.isfinite(means).all(axis=1)).tolist()
    ]

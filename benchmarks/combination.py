"""Fit the weights that combine the evidence for a subject, and print them for `combination.py`.

    python -m benchmarks.combination --library bench

Only validation photos are used: a fifth of Corel5k's training photos, and the first half of the
Flickr photos. Each is tagged in several ways, so that one set of weights serves any owner.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from benchmarks import DATA
from benchmarks.appearance import CONCEPTS
from benchmarks.data_sets import DataSet, corel5k, mirflickr
from indexer.completion.reading import LibraryReader
from indexer.storage.storage import Storage
from indexer.tagging.base import Vocabulary
from indexer.tagging.completion import combination
from indexer.tagging.completion.completer import TagCompleter
from indexer.tagging.completion.training_set import TrainingSet
from indexer.tagging.kinds import Kind
from indexer.tagging.metric import EMBEDDING

FEATURES = [(term, trait) for term, weights in combination.WEIGHTS.items() for trait in weights]


class Case(NamedTuple):
    """A tagged library, and the (n, c) truth about some of its rows and columns."""

    data: TrainingSet
    rows: np.ndarray
    columns: np.ndarray
    truth: np.ndarray
    weight: float = 1
    complete: bool = True
    """False if the truth is only each photo's few main words, as Corel5k's is."""


def thinned(data: TrainingSet, photos: float = 1, tags: float | np.ndarray = 1) -> TrainingSet:
    """Return the library with only that share of its photos tagged, and of each tag's uses."""
    rng, kept = np.random.default_rng(0), data.photos.tags.copy()
    kept.data *= rng.random(kept.nnz) < np.broadcast_to(tags, data.width)[kept.indices]
    kept.eliminate_zeros()
    data = replace(data, photos=replace(data.photos, tags=kept))
    return data.hiding(data.rows[rng.random(len(data.rows)) >= photos])


def unread(data: TrainingSet, *, embedding: bool = True) -> TrainingSet:
    """Return the library with tags that the text model cannot read."""
    features = {g: v for g, v in data.photos.features.items() if embedding or g != EMBEDDING}
    names = Vocabulary([f"tag {column}" for column in range(data.width)])
    photos = replace(data.photos, features=features)
    # Without the embedding, few such tags are judged subjects, so the owner has to say so.
    kinds = {} if embedding else dict.fromkeys(range(data.width), Kind.SUBJECT)
    return replace(data, photos=photos, vocabulary=names, lexicon=None, kinds=kinds)


def cases(loose: Case, thorough: Case) -> Iterator[Case]:
    """Yield both libraries as they are, and as other owners might have tagged them."""
    held = np.isin(np.arange(len(thorough.data.photos)), thorough.rows)
    some = thinned(thorough.data, tags=0.3).photos.tags * held[:, None].astype(np.float32)
    thorough = thorough._replace(complete=False)
    whole = thorough.data.hiding(thorough.rows)
    given = replace(whole, photos=replace(whole.photos, tags=csr_array(whole.photos.tags + some)))
    yield loose._replace(weight=8)
    yield thorough._replace(data=whole, weight=6)
    for data in thinned(loose.data, 0.15), unread(loose.data), unread(loose.data, embedding=False):
        yield loose._replace(data=data)
    few_words = thinned(loose.data, tags=np.isin(range(loose.data.width), loose.columns))
    for data in few_words, unread(few_words, embedding=False):
        yield loose._replace(data=data)
    sparse = thinned(whole, 0.07), thinned(whole, 0.01), thinned(whole, tags=0.5)
    for data in *sparse, given, unread(thinned(whole, 0.1)), unread(given, embedding=False):
        yield thorough._replace(data=data)
    yield thorough._replace(data=unread(thinned(whole, tags=0.06)), weight=2)  # As pets are tagged.


def pairs(case: Case) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the regressors, answers and weights of a sample of the case's (photo, tag) pairs."""
    completer = TagCompleter().fit(case.data)
    usable = (completer.kinds_ == Kind.SUBJECT) & (case.data.counts > 0)
    columns, truth = case.columns[usable[case.columns]], case.truth[:, usable[case.columns]] > 0
    terms, traits = completer.terms(completer.batch(case.rows), columns)
    terms = combination.regressors(terms, traits)
    # Pairs that are plainly false are nearly all of them, so a few stand for the rest.
    doubtful = (terms["density"] > 1) | (terms["text"] > 1.5) | (terms["linear"] > 1.2)
    chance = np.where(truth, 1, np.where(doubtful, 0.3, 0.03))
    kept = np.random.default_rng(0).random(truth.shape) < chance
    kept &= case.data.photos.tags[case.rows][:, columns].toarray() == 0
    design = [np.broadcast_to(terms[t] * traits[each], kept.shape)[kept] for t, each in FEATURES]
    weights = (1 / (truth.sum(axis=0) + 2) / chance)[kept]  # Every tag counts about the same.
    weights *= 1_000 * case.weight / weights[truth[kept]].sum()
    if not case.complete:  # Each label stands for those left off, and more so for a rare word.
        left_off = 1.2 * np.clip(truth.mean(axis=0) / 0.05, 0.002, 1) ** -0.4
        weights *= np.where(truth, left_off, 1)[kept]
    return np.column_stack(design), truth[kept], weights


def fit(loose: Case, thorough: Case) -> dict[str, dict[str, float]]:
    sample = map(np.concatenate, zip(*map(pairs, cases(loose, thorough)), strict=True))
    model = LogisticRegression(C=0.2, fit_intercept=False, solver="newton-cholesky").fit(*sample)
    fitted = iter(model.coef_[0].astype(float).round(2).tolist())
    return {term: {t: next(fitted) for t in traits} for term, traits in combination.WEIGHTS.items()}


def read(photos: DataSet, records: list, words: list[str], asked: slice) -> Case:
    with photos.storage(records) as storage:
        columns = np.array(list(storage.tags.ensure((word,) for word in words).values()))
        data = LibraryReader(storage).read()
        features = {group: np.array(values) for group, values in data.photos.features.items()}
    data = replace(data, photos=replace(data.photos, features=features))
    return Case(data, photos.ids[asked], columns, photos.shows(words)[asked])


@click.command(help=__doc__)
@click.option("--data", type=click.Path(exists=True, path_type=Path), default=DATA)
@click.option("--library", "root", type=Path, required=True, help="Keep the features here.")
def main(data: Path, root: Path) -> None:
    storage = Storage(root)
    storage.settings.fast = False
    flickr, corel = mirflickr(storage, data), corel5k(storage, data, truth="train")
    loose = read(flickr, flickr.taught, list(CONCEPTS), slice(3_000))
    click.echo(fit(loose, read(corel, corel.taught, corel.vocabulary(), slice(None, None, 5))))


if __name__ == "__main__":
    main()

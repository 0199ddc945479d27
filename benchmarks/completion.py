"""The accuracy of the default completion, on Corel5k and on partly tagged Flickr photos.

    python -m benchmarks.completion --library bench [SECTION ...]

Each figure comes from a real library: tagged from a CSV, learnt, and then exported or searched.
Features are computed once and kept in --library.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np
from scipy.sparse import csr_array

from benchmarks import DATA, report
from benchmarks.appearance import CONCEPTS
from benchmarks.combination import unread
from benchmarks.data_sets import DataSet, corel5k, mirflickr
from indexer.completion.checkpoint import load_model
from indexer.completion.reading import LibraryReader
from indexer.completion.words import starter_words
from indexer.evaluation.metrics import WordScores, average_precision, summarise
from indexer.photos.tag_csv import CsvRow
from indexer.pipeline.run import relearn
from indexer.progress import Progress
from indexer.storage.storage import Storage
from indexer.tagging import neighbours
from indexer.tagging.completion import combination
from indexer.tagging.completion.completer import TagCompleter
from indexer.tagging.completion.evidence import lookalikes
from indexer.tagging.kinds import Kind
from indexer.tagging.validation import annotate, draw_given, precision_recall

UNSEEN = ("nikon", "canon", "explore", "2007", "2008", "abigfave", "bravo", "naturesfinest")
FOLDS = 9
ABLATIONS = {
    "Nothing": (),
    "Text match": ("text", "word"),
    "Linear discriminant": ("linear",),
    "HPM density": ("density",),
    "HPM given tags": ("given",),
    "Local regression": ("regression",),
    "Both neighbour parts": ("density", "regression"),
    "Floor for common tags": ("unseen",),
}


def figures(scores: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """The papers' measures of each photo's five best tags, and mAP."""
    true, nothing = csr_array(truth), csr_array(truth.shape)
    precision, recall = precision_recall(annotate(scores, nothing, 5), true)
    ranked = average_precision(scores, true, nothing)
    return summarise(WordScores(precision[None], recall[None], ranked[None]))


def mean_ap(scores: np.ndarray, truth: np.ndarray) -> float:
    return 100 * figures(scores, truth)["map"]


def some(rows: list[CsvRow], count: int) -> list[CsvRow]:
    """A seeded choice, in which a larger one holds every smaller one."""
    return [rows[each] for each in np.random.default_rng(0).permutation(len(rows))[:count]]


def searched_map(photos: DataSet, rows: list[CsvRow], words: list[str], truth: np.ndarray) -> float:
    with photos.storage(rows) as storage:
        relearn(storage, Progress())
        return mean_ap(photos.search(storage, words, 0), truth)


def corel(photos: DataSet) -> None:
    words = photos.vocabulary()
    truth = photos.shows(words)
    with photos.storage(photos.taught) as storage:
        relearn(storage, Progress())
        five = figures(photos.export(storage, words), truth)
        ranked = mean_ap(photos.search(storage, words, 0), truth)
    report("Corel5k, five tags: P, R", f"{100 * five['precision']:.1f}, {100 * five['recall']:.1f}")
    report("  F1", f"{100 * five['f1']:.1f}", "60 with --no-fast, 58.5 by default")
    report("  N+", f"{five['n_plus']:.0f}", "210")
    report("  mAP", f"{ranked:.1f}", "71")


def folds(photos: DataSet) -> None:
    """Hide the tags of each ninth of the training photos in turn. Choose settings by this."""
    words, rows, scores = photos.vocabulary(), photos.truth, []
    truth, order = photos.shows(words), np.random.default_rng(0).permutation(len(rows))
    for fold in range(FOLDS):
        hidden = order[fold::FOLDS]
        with photos.storage([rows[each] for each in np.setdiff1d(order, hidden)]) as storage:
            relearn(storage, Progress())
            scores.append(100 * figures(photos.export(storage, words)[hidden], truth[hidden])["f1"])
    figure = f"{np.mean(scores):.2f}, {np.std(scores, ddof=1):.2f}"
    report(f"Corel5k F1 over {FOLDS} folds: mean, deviation", figure, "within 1.5 of --no-fast")


def few(photos: DataSet) -> None:
    words = photos.vocabulary()
    truth = photos.shows(words)
    report("Corel5k mAP, the text match alone", f"{mean_ap(photos.text_match(words), truth):.1f}")
    for count in (0, 30, 100, 300, 1000):
        figure = searched_map(photos, some(photos.taught, count), words, truth)
        report(f"  {count} tagged photos", f"{figure:.1f}", "no lower; rising from 100")
    rng = np.random.default_rng(0)
    half = [r._replace(tags=tuple(t for t in r.tags if rng.random() < 0.5)) for r in photos.taught]
    report("  mAP, half the tags hidden", f"{searched_map(photos, half, words, truth):.1f}", "65")
    codes = {word: "".join(rng.choice(list("bcdfghjkqvwxz0123456789"), 6)) for word in words}
    coded = [row._replace(tags=tuple((codes[t[0]],) for t in row.tags)) for row in photos.taught]
    figure = searched_map(photos, coded, list(codes.values()), truth)
    report("  mAP, tags renamed to codes", f"{figure:.1f}", "68")


def approximate(photos: DataSet) -> None:
    """Large libraries find neighbours in an inverted file. Here a small one is made to."""
    words = photos.vocabulary()
    exact = searched_map(photos, photos.taught, words, photos.shows(words))
    with patch.object(lookalikes, "EXACT_PAIRS", 0), patch.object(neighbours, "EXACT_PAIRS", 0):
        indexed = searched_map(photos, photos.taught, words, photos.shows(words))
    report("Corel5k mAP: exact, approximate", f"{exact:.2f}, {indexed:.2f}", "under 1 apart")


def flickr(photos: DataSet) -> None:
    truth = photos.shows(CONCEPTS)
    with photos.storage(photos.taught) as storage:
        relearn(storage, Progress())
        found, ranked = (photos.search(storage, CONCEPTS, least) for least in (None, 0))
        confidences, unseen = (photos.export(storage, each) for each in (CONCEPTS, UNSEEN))
        columns = np.array(list(storage.tags.ensure((word,) for word in CONCEPTS).values()))
        completer = TagCompleter(load_model(storage))
        completer.partial_fit(LibraryReader(storage).read(), columns)
        unpinned = completer.predict_proba(photos.ids, columns)
        cut, tree = storage.settings.cut, storage.tags.tree()
        added = [sum(c >= cut for c in photo.machine.values()) for photo in storage.photos]
        spreading = sum(tag.user_defined and tag.spreads for tag in tree.values())
    half = len(truth) // 2
    for name, part in ("Flickr", slice(None)), ("Flickr, second half", slice(half, None)):
        means = precision_recall(csr_array(np.sign(found[part])), csr_array(truth[part]))
        precision, recall = map(np.nanmean, means)
        report(f"{name}: precision, recall", f"{precision:.3f}, {recall:.3f}", "0.80, 0.56")
        report(
            "  mAP", f"{mean_ap(ranked[part], truth[part]):.1f}", "77 with --no-fast, 76 by default"
        )
    report("Flickr mAP, without the owner's photos first", f"{mean_ap(unpinned, truth):.1f}")
    report("Flickr mAP, the text match alone", f"{mean_ap(photos.text_match(CONCEPTS), truth):.1f}")
    report("  machine tags a photo", f"{np.mean(added):.1f}", "at most 10")
    report("  tags that spread", f"{spreading} of {sum(tag.user_defined for tag in tree.values())}")
    report(f"  added: {', '.join(UNSEEN)}", f"{np.count_nonzero(unseen)}", "0")
    for low, high in (0.9, 1), (0.7, 0.9), (0.5, 0.7), (0.2, 0.5):
        band = truth[(low <= confidences) & (confidences < high)]
        said = confidences[(low <= confidences) & (confidences < high)].mean()
        figure = f"{len(band)}, {said:.1%}, {band.mean():.1%}"
        report(f"  confidence {low} to {high}: count, mean, right", figure, "within 10 points")


def confirming(photos: DataSet) -> None:
    """On untagged photos, confirm right results of starter words, and search for them again."""
    counts = photos.shows(photos.vocabulary()).sum(axis=0)
    starter = set(starter_words("default"))
    words = [
        w for w, n in zip(photos.vocabulary(), counts, strict=True) if w in starter and n >= 20
    ]
    words, rng = words[:: max(len(words) // 30, 1)][:30], np.random.default_rng(0)
    truth = photos.shows(words)

    def searched(storage: Storage) -> tuple[np.ndarray, np.ndarray]:
        relearn(storage, Progress())
        ranked, nothing = photos.search(storage, words, 0), csr_array(truth.shape)
        right = (photos.search(storage, words, None) > 0) & (truth > 0)
        return average_precision(ranked, csr_array(truth), nothing), right

    with photos.storage([]) as storage:
        precision, right = searched(storage)
        results = [rng.permutation(photos.ids[each]).tolist() for each in right.T]
        edits = []
        for count in 1, 3, 10:
            pairs = zip(words, results, strict=True)
            edits += [storage.edits.add(ids[:count], [(word,)]) for word, ids in pairs if ids]
            now, still = searched(storage)
            lost = 1 - (still & right).sum(axis=0) / np.maximum(right.sum(axis=0), 1)
            figure = f"{np.max(precision - now):.3f}, {lost[right.any(axis=0)].max():.1%}"
            report(
                f"{count} confirmed of {len(words)} words: worst fall in AP, loss",
                figure,
                "0.02, 10%",
            )
        for edit in reversed(edits):
            storage.history.undo(edit)
        now, still = searched(storage)
        same = np.allclose(now, precision) and np.array_equal(still, right)
        report("All undone: the same results as before", str(same), "True")


def ablated(
    photos: DataSet, rows: list[CsvRow], words: Sequence[str], *, classic: bool = False
) -> Iterator[dict[str, float]]:
    """Yield the figures with each of `ABLATIONS` left out.

    With `classic`, there is no embedding, and the test photos are given one of their tags.
    """
    with photos.storage(rows) as storage:
        columns = np.array(list(storage.tags.ensure((word,) for word in words).values()))
        data = replace(LibraryReader(storage).read(), starter=frozenset(columns.tolist()))
        truth, given = photos.shows(words), data.photos.tags[photos.ids]
        own = given[:, columns].toarray()
        if classic:
            data, drawn = unread(data, embedding=False), draw_given(csr_array(truth), 1, seed=0)
            given = csr_array((drawn.data, columns[drawn.indices], drawn.indptr), given.shape)
            truth, own = truth - drawn.toarray(), -drawn.toarray()
        completer = TagCompleter().fit(data)
        batch = completer.batch(photos.ids)._replace(given=given)
        subjects = completer.spreads_[columns] & (completer.kinds_[columns] == Kind.SUBJECT)
        parts = completer.terms(batch, columns[subjects])
        for left_out in ABLATIONS.values():
            terms, traits = ({k: v * (k not in left_out) for k, v in p.items()} for p in parts)
            scores = own.astype(np.float32)
            scores[:, subjects] += combination.confidence(terms, traits)
            yield figures(scores, truth)


def ablation(corel: DataSet, flickr: DataSet) -> None:
    words = corel.vocabulary()
    runs = (
        list(ablated(corel, corel.taught, words)),
        list(ablated(corel, some(corel.taught, 300), words)),
        list(ablated(corel, corel.taught, words, classic=True)),
        list(ablated(flickr, flickr.taught, CONCEPTS)),
    )
    click.echo("| Left out | Corel5k F1 | mAP | 300 tagged | Classic, one tag given | Flickr |")
    for name, every, *others in zip(ABLATIONS, *runs, strict=True):
        cells = every["f1"], every["map"], *(each["map"] for each in others)
        click.echo(f"| {name} | {' | '.join(f'{100 * cell:.1f}' for cell in cells)} |")


SECTIONS = {"corel": corel, "few": few, "flickr": flickr, "approximate": approximate}
ON_TRAINING_PHOTOS = {"folds": folds, "confirming": confirming}


@click.command(help=__doc__)
@click.argument(
    "sections", nargs=-1, type=click.Choice([*SECTIONS, *ON_TRAINING_PHOTOS, "ablation"])
)
@click.option("--data", type=click.Path(exists=True, path_type=Path), default=DATA)
@click.option("--library", "root", type=Path, required=True, help="Keep the features here.")
@click.option("--fast/--no-fast", default=None, help="As for `tagfill index`.")
def main(sections: tuple[str, ...], data: Path, root: Path, fast: bool | None) -> None:
    storage = Storage(root)
    storage.settings.fast = fast
    for name in sections or [*SECTIONS, *ON_TRAINING_PHOTOS, "ablation"]:
        if name == "ablation":
            ablation(corel5k(storage, data), mirflickr(storage, data))
        elif name in ON_TRAINING_PHOTOS:
            ON_TRAINING_PHOTOS[name](corel5k(storage, data, truth="train"))
        else:
            SECTIONS[name]((mirflickr if name == "flickr" else corel5k)(storage, data))


if __name__ == "__main__":
    main()

"""The accuracy of the default completion, on Corel5k and on partly tagged Flickr photos.

    python -m benchmarks.completion [corel] [flickr] [few] [approximate] [ablation]

Each figure comes from a real library: tagged from a CSV, learnt, and then exported or searched.
Features are computed once (about six minutes of two cores) and kept in --library.
"""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np
from scipy.sparse import csr_array

from benchmarks.appearance import CONCEPTS
from indexer.completion.reading import LibraryReader
from indexer.evaluation.metrics import WordScores, average_precision, summarise
from indexer.features.groups import EMBEDDING, resolve
from indexer.photos.sources import SourceContents, SourceRecord
from indexer.photos.tag_csv import Row, read_tag_csv
from indexer.pipeline.cache import dataset_library, features_for
from indexer.pipeline.reading import import_source
from indexer.pipeline.run import relearn
from indexer.progress import Progress
from indexer.search.searcher import Searcher
from indexer.search.syntax import quote
from indexer.storage.storage import Storage
from indexer.tagging import neighbours
from indexer.tagging.completion.completer import TagCompleter
from indexer.tagging.completion.evidence import lookalikes
from indexer.tagging.completion.settings import CompletionSettings
from indexer.tagging.validation import annotate, precision_recall

DATA = Path(__file__).parents[2] / "shared" / "data"
UNSEEN = ("nikon", "canon", "explore", "2007", "2008", "abigfave")
ABLATIONS = {
    "Nothing": (),
    "Text match": ("text", "word"),
    "Linear discriminant": ("linear",),
    "HPM density": ("density",),
    "HPM given tags": ("given",),
    "Local regression": ("regression",),
    "Group-sparse transfer": ("transfer",),
    "All three neighbour parts": ("density", "regression", "transfer"),
}


class Photos:
    """A data set's photos, the tags that may be taught, and the truth about some of them."""

    def __init__(self, storage: Storage, file: Path, taught: list[Row], truth: list[Row]) -> None:
        self.file, self.taught, self.truth = file, taught, truth
        self.cache = dataset_library(storage, file)
        paths = list(dict.fromkeys(row.path for row in taught + truth))
        features_for(self.cache, paths, resolve("default"), Progress())
        self.ids = np.array(list(map(self.cache.files.photo_ids().get, (r.path for r in truth))))

    @contextmanager
    def storage(self, rows: Sequence[Row]) -> Iterator[Storage]:
        """A new library of all the photos, with those tags."""
        reader = LibraryReader(self.cache)
        if reader.words:
            reader.words.encode([tag[-1] for row in rows for tag in row.tags])
        with tempfile.TemporaryDirectory() as folder:
            left_out = shutil.ignore_patterns("thumbnails")
            storage = Storage(
                shutil.copytree(self.cache.root, Path(folder, "library"), ignore=left_out)
            )
            records = [SourceRecord(row.path, row.tags) for row in rows]
            import_source(storage, SourceContents(self.file, "csv:given", records, ""))
            yield storage

    def shows(self, words: Sequence[str]) -> np.ndarray:
        return np.array([[(word,) in row.tags for word in words] for row in self.truth], float)

    def search(self, storage: Storage, words: Sequence[str], least: float | None) -> np.ndarray:
        """(n, words) each photo's place from the end of the results, or 0 if it is not found."""
        searcher, places = (
            Searcher(storage),
            np.zeros((max(storage.files.photo_ids().values()) + 1, len(words))),
        )
        for column, word in enumerate(words):
            found = searcher.search(quote(word), min_confidence=least).ids
            places[found, column] = np.arange(len(found), 0, -1)
        return places[self.ids]

    def export(self, storage: Storage, words: Sequence[str]) -> np.ndarray:
        """(n, words) the machine tags' confidences, or 0 where none is stored."""
        tree, rows = storage.tags.tree(), []
        for photo in storage.photos.many(self.ids):
            machine = {tree[tag].name: confidence for tag, confidence in photo.machine.items()}
            rows.append([machine.get(word, 0) for word in words])
        return np.array(rows)

    def text_match(self, words: Sequence[str]) -> np.ndarray:
        encoder = LibraryReader(self.cache).words
        assert encoder
        return self.cache.features.array(EMBEDDING)[self.ids] @ encoder.encode(words).T


def figures(scores: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """The papers' measures of each photo's five best tags, and mAP."""
    true, nothing = csr_array(truth), csr_array(truth.shape)
    precision, recall = precision_recall(annotate(scores, nothing, 5), true)
    ranked = average_precision(scores, true, nothing)
    return summarise(WordScores(precision[None], recall[None], ranked[None]))


def mean_ap(scores: np.ndarray, truth: np.ndarray) -> float:
    return 100 * figures(scores, truth)["map"]


def report(what: str, figure: str, target: str = "") -> None:
    click.echo(f"{what:<52}{figure:>24}   {target and f'target {target}'}")


def vocabulary(photos: Photos) -> list[str]:
    return sorted({tag[0] for row in photos.taught + photos.truth for tag in row.tags})


def some(rows: list[Row], count: int) -> list[Row]:
    """A seeded choice, in which a larger one holds every smaller one."""
    return [rows[each] for each in np.random.default_rng(0).permutation(len(rows))[:count]]


def searched_map(photos: Photos, rows: list[Row], words: list[str], truth: np.ndarray) -> float:
    with photos.storage(rows) as storage:
        relearn(storage, Progress())
        return mean_ap(photos.search(storage, words, 0), truth)


def corel(photos: Photos) -> None:
    words = vocabulary(photos)
    truth = photos.shows(words)
    with photos.storage(photos.taught) as storage:
        relearn(storage, Progress())
        five = figures(photos.export(storage, words), truth)
        ranked = mean_ap(photos.search(storage, words, 0), truth)
    report("Corel5k, five tags: P, R", f"{100 * five['precision']:.1f}, {100 * five['recall']:.1f}")
    report("  F1", f"{100 * five['f1']:.1f}", "58")
    report("  N+", f"{five['n_plus']:.0f}", "210")
    report("  mAP", f"{ranked:.1f}", "71")
    rng = np.random.default_rng(0)
    half = [r._replace(tags=tuple(t for t in r.tags if rng.random() < 0.5)) for r in photos.taught]
    report("  mAP, half the tags hidden", f"{searched_map(photos, half, words, truth):.1f}", "65")
    codes = {word: "".join(rng.choice(list("bcdfghjkqvwxz0123456789"), 6)) for word in words}
    coded = [row._replace(tags=tuple((codes[t[0]],) for t in row.tags)) for row in photos.taught]
    figure = searched_map(photos, coded, list(codes.values()), truth)
    report("  mAP, tags renamed to codes", f"{figure:.1f}", "68")


def few(photos: Photos) -> None:
    words = vocabulary(photos)
    truth = photos.shows(words)
    report("Corel5k mAP, the text match alone", f"{mean_ap(photos.text_match(words), truth):.1f}")
    for count in (0, 30, 100, 300, 1000):
        figure = searched_map(photos, some(photos.taught, count), words, truth)
        report(f"  {count} tagged photos", f"{figure:.1f}", "no lower; rising from 100")


def approximate(photos: Photos) -> None:
    """Large libraries find neighbours in an inverted file. Here a small one is made to."""
    words = vocabulary(photos)
    exact = searched_map(photos, photos.taught, words, photos.shows(words))
    with patch.object(lookalikes, "EXACT_PAIRS", 0), patch.object(neighbours, "EXACT_PAIRS", 0):
        indexed = searched_map(photos, photos.taught, words, photos.shows(words))
    report("Corel5k mAP: exact, approximate", f"{exact:.2f}, {indexed:.2f}", "under 1 apart")


def flickr(photos: Photos) -> None:
    truth = photos.shows(CONCEPTS)
    with photos.storage(photos.taught) as storage:
        relearn(storage, Progress())
        found, ranked = (photos.search(storage, CONCEPTS, least) for least in (None, 0))
        confidences, unseen = (photos.export(storage, each) for each in (CONCEPTS, UNSEEN))
        cut, tree = storage.settings.cut, storage.tags.tree()
        added = [sum(c >= cut for c in photo.machine.values()) for photo in storage.photos]
        spreading = sum(tag.owners and tag.spreads for tag in tree.values())
    half = len(truth) // 2
    for name, part in ("Flickr", slice(None)), ("Flickr, second half", slice(half, None)):
        means = precision_recall(csr_array(np.sign(found[part])), csr_array(truth[part]))
        precision, recall = map(np.nanmean, means)
        report(f"{name}: precision, recall", f"{precision:.3f}, {recall:.3f}", "0.80, 0.50")
        report("  mAP", f"{mean_ap(ranked[part], truth[part]):.1f}", "74")
    report("Flickr mAP, the text match alone", f"{mean_ap(photos.text_match(CONCEPTS), truth):.1f}")
    report("  machine tags a photo", f"{np.mean(added):.1f}", "at most 10")
    report("  tags that spread", f"{spreading} of {sum(tag.owners for tag in tree.values())}")
    report(f"  added: {', '.join(UNSEEN)}", f"{np.count_nonzero(unseen)}", "0")
    for low, high in (0.9, 1), (0.7, 0.9), (0.5, 0.7), (0.2, 0.5):
        band = truth[(low <= confidences) & (confidences < high)]
        figure = f"{len(band)}, {band.sum() / max(len(band), 1):.1%}"
        report(f"  confidence {low} to {high}: count, right", figure, "500, 90%" * (high == 1))


def ablated(photos: Photos, rows: list[Row], words: Sequence[str]) -> Iterator[dict[str, float]]:
    """Figures with each of `ABLATIONS` left out."""
    with photos.storage(rows) as storage:
        columns = np.array(list(storage.tags.ensure((word,) for word in words).values()))
        data = LibraryReader(storage).read()
        state = TagCompleter().fit(data).state()
        for terms in ABLATIONS.values():
            completer = TagCompleter(CompletionSettings(without=frozenset(terms))).restore(state)
            scores = completer.partial_fit(data).predict_proba(photos.ids, columns)
            yield figures(scores + data.photos.tags[photos.ids][:, columns], photos.shows(words))


def ablation(corel5k: Photos, mirflickr: Photos) -> None:
    words = vocabulary(corel5k)
    runs = (
        list(ablated(corel5k, corel5k.taught, words)),
        list(ablated(corel5k, some(corel5k.taught, 300), words)),
        list(ablated(mirflickr, mirflickr.taught, CONCEPTS)),
    )
    click.echo("| Left out | Corel5k F1 | Corel5k mAP | 300 tagged, mAP | Flickr mAP |")
    for name, every, some_tagged, loose in zip(ABLATIONS, *runs, strict=True):
        cells = every["f1"], every["map"], some_tagged["map"], loose["map"]
        click.echo(f"| {name} | {' | '.join(f'{100 * cell:.1f}' for cell in cells)} |")


@click.command(help=__doc__)
@click.argument(
    "sections", nargs=-1, type=click.Choice(["corel", "flickr", "few", "approximate", "ablation"])
)
@click.option("--data", type=click.Path(exists=True, path_type=Path), default=DATA)
@click.option("--library", "root", type=Path, help="Keep the features here between runs.")
@click.option("--every", default=1, help="Use only every Nth photo, for a quick trial.")
def main(sections: tuple[str, ...], data: Path, root: Path | None, every: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        storage = Storage(root or Path(scratch))
        labels, owners = data / "corel5k" / "labels.csv", data / "flickr" / "user_tags.csv"
        rows = read_tag_csv(labels)
        train, test = ([r for r in rows if r.split == s][::every] for s in ("train", "test"))
        corel5k = Photos(storage, labels, train, test)
        typed, true = (read_tag_csv(f)[::every] for f in (owners, owners.with_name("truth.csv")))
        mirflickr = Photos(storage, owners, typed, true)
        for name, run in {
            "corel": lambda: corel(corel5k),
            "few": lambda: few(corel5k),
            "flickr": lambda: flickr(mirflickr),
            "approximate": lambda: approximate(corel5k),
            "ablation": lambda: ablation(corel5k, mirflickr),
        }.items():
            if name in sections or not sections:
                run()


if __name__ == "__main__":
    main()

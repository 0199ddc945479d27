"""Precision and recall of matching by appearance, on photos that it was not calibrated on.

python -m benchmarks.appearance DATA
"""

import tempfile
from pathlib import Path

import click
import numpy as np

from indexer.completion.words import lexicon
from indexer.features.groups import EMBEDDING
from indexer.photos.tag_csv import CsvRow, read_tag_csv
from indexer.pipeline.cache import dataset_library, features_for
from indexer.progress import Progress
from indexer.search.phrases import Phrases
from indexer.storage.storage import Storage
from indexer.tagging.appearance import confidence

CONCEPTS = (
    "animals", "baby", "bird", "car", "clouds", "dog", "flower", "food", "lake", "night", "people",
    "portrait", "river", "sea", "sky", "sunset", "tree", "water",
)  # fmt: skip
NOT_IN_COREL = (
    "tablet,taco,drone,skateboard,trumpet,printer,donut,koala bear,treadmill,vacuum cleaner"
)
NONSENSE = "grxlt,uuuuu,poiuytr,snorfblat,wxyzq,mnbvcx,hjkl,zorbnik,tttt,quuxly"


def measure(phrases: Phrases, flickr: np.ndarray, truth: list[CsvRow], corel: np.ndarray) -> None:
    def found(text: str, photos: np.ndarray) -> np.ndarray:
        phrase = phrases.read(text)
        return confidence(photos @ phrase.direction, phrase.vagueness) >= 0.5

    shows = np.array([[(word,) in row.tags for word in CONCEPTS] for row in truth])
    for size in (len(flickr), 30):
        libraries = np.split(flickr[: len(flickr) // size * size], len(flickr) // size)
        hits = np.array(
            [np.concatenate([found(w, each) for each in libraries]) for w in CONCEPTS]
        ).T
        right = (hits & shows[: len(hits)]).sum(axis=0)
        precision, recall = right / np.maximum(hits.sum(axis=0), 1), right / shows.sum(axis=0)
        click.echo(
            f"{len(CONCEPTS)} concepts, libraries of {size:,} Flickr photos: "
            f"precision {precision.mean():.2f}, recall {recall.mean():.2f}"
        )
    for what, words, photos in (
        ("absent things", NOT_IN_COREL, corel),
        ("nonsense", NONSENSE, flickr),
    ):
        counts = [int(found(word, photos).sum()) for word in words.split(",")]
        click.echo(f"Results for {what}, in {len(photos):,} photos: {counts}")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--library", "root", type=Path, help="Keep the features here for the next run.")
def main(data: Path, root: Path | None) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        storage = Storage(root or Path(folder))

        def embedded(file: Path, rows: list[CsvRow]) -> np.ndarray:
            cache, paths = dataset_library(storage, file), [row.path for row in rows]
            return features_for(cache, paths, [EMBEDDING], Progress())[EMBEDDING]

        flickr, corel = data / "flickr" / "truth.csv", data / "corel5k" / "labels.csv"
        truth = read_tag_csv(flickr)[3000:]
        test = [row for row in read_tag_csv(corel) if row.split == "test"]
        model = storage.model()
        measure(
            Phrases(model, lexicon(model)), embedded(flickr, truth), truth, embedded(corel, test)
        )


if __name__ == "__main__":
    main()

"""Faces: how well names are completed, and what finding the faces costs.

.ci/face-model
python -m benchmarks.faces accuracy|small [--features hsv]
python -m benchmarks.faces speed
"""

import csv
import json
import subprocess
import tempfile
from itertools import cycle
from pathlib import Path

import click
import numpy as np
from PIL import Image
from skimage.data import astronaut

from benchmarks import CAMERA, DATA, ROOT
from benchmarks.indexing import timed
from indexer.api import Library
from testkit.faces import MODEL
from testkit.server import TAGFILL

PEOPLE, SCENES = DATA / "people", DATA / "scenes"
FACE_HEIGHT = 122
"""The median height of the detector's box in `people`."""

features_option = click.option("--features", default="default")


@click.group()
def main() -> None:
    pass


def read_tags(name: str) -> dict[str, set[str]]:
    with (PEOPLE / name).open() as file:
        rows = csv.DictReader(file)
        return {Path(row["path"]).name: set(filter(None, row["tags"].split(";"))) for row in rows}


def score(title: str, work: Path, folder: Path, given: dict[str, set[str]], features: str) -> None:
    """Index with these names, and score the names that the export has on all other photos."""
    with (work / "tags.csv").open("w") as file:
        rows = [(folder / name, ";".join(sorted(tags))) for name, tags in given.items()]
        csv.writer(file).writerows([("path", "tags"), *rows])
    library = ["--library", work / "library"]
    options = ["--tags", work / "tags.csv", "--features", features, "--face-model", MODEL]
    subprocess.run([*TAGFILL, "index", folder, *options, *library], cwd=ROOT, check=True)
    export = subprocess.check_output([*TAGFILL, "export", *library], cwd=ROOT, text=True)
    names, truth = set().union(*given.values()), read_tags("truth.csv")
    found = {
        (name, tag["name"])
        for photo in map(json.loads, export.splitlines())
        for tag in photo["tags"]
        if tag["name"] in names and (name := Path(photo["path"]).name) not in given
    }
    true = {(name, tag) for name, tags in truth.items() if name not in given for tag in tags}
    right = len(found & true)
    print(f"{title}: precision {right / max(len(found), 1):.3f}, recall {right / len(true):.3f}")


@main.command()
@features_option
def accuracy(features: str) -> None:
    """Three examples of each person; then with one of the three given the next person's name."""
    given = read_tags("user_tags.csv")
    names, wrong = sorted(set().union(*given.values())), {k: set(v) for k, v in given.items()}
    for name, other in zip(names, names[1:] + names[:1], strict=True):
        photo = min(each for each in given if name in given[each])
        wrong[photo] = wrong[photo] - {name} | {other}
    with tempfile.TemporaryDirectory() as work:
        score("Right names", Path(work), PEOPLE / "images", given, features)
        score("One in three wrong", Path(work), PEOPLE / "images", wrong, features)


@main.command()
@features_option
def small(features: str) -> None:
    """Each picture shrunk into a 2,000-pixel scene, so that its faces are 40 pixels high."""
    rng, scenes = np.random.default_rng(0), sorted(SCENES.rglob("*.jpg"))
    with tempfile.TemporaryDirectory() as work:
        (folder := Path(work, "photos")).mkdir()
        for file, backdrop in zip(sorted((PEOPLE / "images").iterdir()), cycle(scenes)):
            picture = Image.open(file)
            picture = picture.resize([round(edge * 40 / FACE_HEIGHT) for edge in picture.size])
            scene = Image.open(backdrop).convert("RGB").resize((2000, 1500), Image.BILINEAR)
            scene.paste(picture, tuple(rng.integers(np.subtract(scene.size, picture.size))))
            scene.save(folder / file.name, quality=90)
        score("Small faces", Path(work), folder, read_tags("user_tags.csv"), features)


@main.command()
@click.option("--photos", default=60)
def speed(photos: int) -> None:
    """The first indexing of 9 to 12 megapixel photos with two faces each, and then the pass."""
    portrait = Image.fromarray(astronaut()).resize((1200, 1200))
    with tempfile.TemporaryDirectory() as work:
        (folder := Path(work, "photos")).mkdir()
        for number, file in zip(range(photos), cycle(sorted(CAMERA.glob("*.[jJ][pP][gG]")))):
            scene = Image.open(file)
            for left in 100, 1500:
                scene.paste(portrait, (left + number, 500))
            scene.save(folder / f"{number}.jpg", quality=92)
        index = [*TAGFILL, "index", "--library", Path(work, "library"), "--face-model", MODEL]
        print(f"{'':16}{'seconds':>8}{'a second':>10}{'CPU ms each':>14}")
        timed("--no-fast", [*index, folder, "--no-fast"], photos)
        timed("--faces", [*index, "--faces"], photos)
        print(Library(Path(work, "library")).people.status())


if __name__ == "__main__":
    main()

"""Faces: how well names are completed, what the pass costs, and a library of 200,000 faces.

.ci/face-model
python -m benchmarks.faces accuracy|small [--features hsv]
python -m benchmarks.faces speed|scale
"""

import csv
import json
import resource
import subprocess
import tempfile
import time
from itertools import cycle
from pathlib import Path

import click
import numpy as np
from PIL import Image
from skimage.data import astronaut

from benchmarks.indexing import CAMERA, ROOT, TAGFILL, timed
from benchmarks.synthetic import World
from indexer.api import Library
from indexer.features.faces.model import DIMENSIONS, VERSION
from indexer.pipeline.faces import group_faces
from indexer.progress import Progress
from indexer.search.publish import publish
from searchapp.web.app import create_app
from testkit.faces import MODEL, unit

PEOPLE, SCENES = CAMERA.parent / "people", CAMERA.parent / "scenes"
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


def add_faces(library: Library) -> None:
    """Two faces a photo: a third are strangers, and the rest 2,000 people, by Zipf's law."""
    rng, storage = np.random.default_rng(0), library.storage
    people, weights = unit(rng.normal(size=(2000, DIMENSIONS))), 1 / np.arange(2, 2002)
    boxes = np.array([[0.1, 0.2, 0.3, 0.5], [0.6, 0.2, 0.8, 0.5]])
    storage.faces.prepare(VERSION, DIMENSIONS)
    for ids, fingerprints in np.array_split(np.array(storage.photos.fingerprints()), 20, axis=1):
        who = rng.choice(len(people), (len(ids), 2), p=weights / weights.sum())
        known = rng.random((*who.shape, 1)) > 1 / 3
        vectors = unit(people[who] * known + 0.73 * unit(rng.normal(size=(*who.shape, DIMENSIONS))))
        storage.faces.write(ids, fingerprints, [np.hstack([boxes, each]) for each in vectors])


@main.command()
@click.option("--photos", default=100_000)
@click.option("--library", "root", help="Keep the library here, or use the one that is.")
@click.option("--learn", is_flag=True, help="Also complete all tags, for the peak of memory.")
def scale(photos: int, root: str | None, learn: bool) -> None:
    """Name the largest groups in a made-up library, and search for each at once."""

    def step(title: str, work):
        start, cpu = time.perf_counter(), time.process_time()
        result = work()
        print(f"{title}: {time.perf_counter() - start:.3f} s, CPU {time.process_time() - cpu:.3f}")
        return result

    with tempfile.TemporaryDirectory() as work, Library(root or work, serving=True) as library:
        if not library.storage.photos:
            World().add(library.storage, photos)
        if not library.people.status().faces:
            add_faces(library)
            step("Grouping", lambda: group_faces(library.storage, Progress()))
        publish(library.storage, Progress())
        client = create_app(library).test_client()
        library.search("dog")
        for _ in range(3):
            groups = step("People page", lambda: client.get("/api/people").json)["groups"]
            step("People page again", lambda: client.get("/people"))
            group, name = groups[0], f"Person{groups[0]['id']}"

            def name_and_search(group=group, name=name):
                client.post("/api/people/name", json={"group": group["id"], "name": name})
                return client.get("/api/search", query_string={"q": name}).json["total"]

            found = step(f"Naming {group['photos']:,} photos and searching", name_and_search)
            if found < group["photos"]:
                raise click.ClickException(f"The search found only {found:,}.")
        if learn:
            step("Learning", library.learn)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")


if __name__ == "__main__":
    main()

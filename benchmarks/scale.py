"""Times each feature through Python, its page and its command, on made-up libraries.

    python -m benchmarks.scale [--photos 1000 --photos 100000] [--keep DIR] [--only WORD]

Features, positions, two faces a photo and the vectors of tags' names are synthetic (see
benchmarks.synthetic), and an empty file stands at each photo's path. The rest is the real thing.
"""

import io
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import click
import numpy as np

from benchmarks import CAMERA
from benchmarks.indexing import make_copies
from benchmarks.search import PHRASES
from benchmarks.synthetic import World, add_faces, tag_names
from indexer.api import Library
from indexer.completion.reading import LibraryReader
from indexer.features.embedding.text import TextEncoder
from indexer.photos.scan import scan
from indexer.pipeline.faces import group_faces
from indexer.progress import Progress
from indexer.storage.storage import Storage
from searchapp.web.app import create_app
from testkit.server import TAGFILL

REPEATS = 40
PATIENCE = 1.5
"""Seconds after which a call is not repeated further."""


class Feature(NamedTuple):
    """Each of its `cases` is passed in turn to `python`, and put for the `{}` in the others."""

    name: str
    python: Callable
    page: str | Callable | None = None
    command: Sequence[object] = ()
    cases: Sequence = (None,)
    before: Callable[[], object] = tuple
    """Runs before each call, and is not timed."""


def build(folder: Path, photos: int) -> None:
    """Make a library in which twenty people are named, and nothing has been learnt yet."""
    with Library(folder / "library") as library:
        storage, root = library.storage, folder / "photos"
        storage.settings.fast = False
        world = World(tags=min(5000, photos // 5), scenes=min(4000, photos // 7), towns=600)
        world.add(storage, photos, root=str(root))
        for path in map(Path, storage.files.stamps()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        storage.folders.add(root)
        with storage.catalogue.transaction():
            storage.catalogue.execute_many(
                "UPDATE files SET stamp = ? WHERE path = ?",
                [(found.stamp, os.fsencode(found.path)) for found in scan(str(root)).files],
            )
        add_faces(storage)
        show("Grouping the faces", lambda: group_faces(storage, Progress()))
        for number, group in enumerate(library.people.groups(20, skip=1)):
            library.people.name(group.face_ids[:5], f"People|Person{number}")
        invent_word_vectors(storage)


def invent_word_vectors(storage: Storage) -> None:
    """Spare the text model thousands of made-up names: each gets a blend of a few real vectors."""
    real = TextEncoder(storage.model()).encode(tag_names(32))
    rng = np.random.default_rng(0)

    def encode(_: TextEncoder, texts: Sequence[str]) -> np.ndarray:
        blends = rng.dirichlet([0.05] * len(real), len(texts)) @ real
        return (blends / np.linalg.norm(blends, axis=1, keepdims=True)).astype(np.float32)

    with mock.patch.object(TextEncoder, "encode", encode):
        LibraryReader(storage).read()


def show(what: str, work: Callable[[], object]) -> None:
    before = os.times()
    work()
    user, system, *children, elapsed = np.subtract(os.times(), before)
    print(f"{what}: {elapsed:.1f} s, CPU {user + system + sum(children):.1f} s", flush=True)


def run(library: Library, *arguments: object) -> float:
    """Run a command, and return its peak resident gigabytes, mapped feature files included."""
    command = [*TAGFILL, *map(str, arguments), "--library", library.root]
    with tempfile.TemporaryFile() as output:
        _, code, usage = os.wait4(subprocess.Popen(command, stdout=output, stderr=output).pid, 0)
        if code:
            output.seek(0)
            raise click.ClickException(output.read().decode()[-2000:])
    return usage.ru_maxrss / 2**20


def features(library: Library, ask: Callable, folder: Path) -> Iterator[Feature]:
    def search(query: str, **options: object) -> None:
        hits = library.search(query, **options)
        if not (hits[:100] or hits.results.by_appearance):
            raise click.ClickException(f"{query} found nothing.")
        library.facets(hits)

    def searching(name: str, queries: Sequence[str]) -> Feature:
        return Feature(name, search, "/search?q={}", ["search", "{}"], queries)

    everything, people, rng = library.search(), library.people, np.random.default_rng(0)
    words, ids = tag_names(REPEATS), rng.choice(everything.ids, 100, replace=False).tolist()
    tags, towns = [library.tag(word).id for word in words], library.places().towns
    months = rng.choice([month.rank // 100 for month in everything.months], REPEATS).tolist()
    guess = library.search(f"machine:{words[0]}")[0].id

    yield searching("Search for a tag", words)
    yield searching("A place and a date", [f'place:"{t.place[-1]}" since 2005' for t in towns])
    yield searching("A new phrase", PHRASES)
    yield Feature(
        "Ranking every photo",
        partial(search, min_confidence=0),
        "/search?min_confidence=0&q={}",
        ["search", "{}", "--min-confidence", 0],
        words,
    )
    yield Feature(
        "The timeline at any month",
        lambda page: library.search(sort="date")[100 * page : 100 * page + 100],
        lambda page: ask(f"/?page={page + 1}"),
        cases=months,
    )
    yield Feature("A photo", lambda each: library.photo(each).tags, "/photos/{}", cases=ids)
    yield Feature("Similar photos", library.similar, "/photos/{}/similar", cases=ids)
    why = f"/photos/{guess}/why/{tags[0]}"
    yield Feature("Why this tag", lambda _: library.explain(guess, tags[0]), why)
    yield Feature("Places", lambda _: library.places(), "/places")
    yield Feature("People", lambda _: (people.named(), people.groups(30)), "/people")
    yield Feature("Tags", lambda _: library.tags(), "/tags")
    yield Feature("Topics", lambda _: library.topics(), "/topics")
    yield Feature("Review's list", lambda _: library.tag_counts(), "/review")
    yield Feature("Review of a tag", library.questions, "/review/{}", cases=tags)
    yield Feature("Status", lambda _: library.status(), "/library", ["status"])
    backup = ["backup", folder / "backup.json"]
    yield Feature("Backup", lambda _: library.backup(io.StringIO()), "/library/backup", backup)
    yield Feature("Export", lambda _: library.export(io.StringIO()), None, ["export"])
    yield Feature("Rescan", lambda _: library.index(), None, ["index"])

    def undo() -> None:
        """Take back the last edit if it was a timed one, and let search and People catch up."""
        if "Timed" in (last := library.edits()[0]).description and not last.undone:
            library.undo(last)
        library.search(), people.status()

    def editing(name: str, edit: Callable, address: str, /, **form: object) -> Feature:
        return Feature(
            f"{name}, then a search",
            lambda _: (edit("Timed"), search("Timed")),
            lambda _: (ask(address, **form), ask("/search?q=Timed")),
            before=undo,
        )

    (group,) = people.groups(1)
    face = group.face_ids[0]
    naming = f"Naming {group.photos:,} photos' faces", partial(people.name_group, face)
    yield editing(
        "Tagging 100", partial(library.add_tag, ids), "/edits/add", photo=ids, tag="Timed"
    )
    yield editing(*naming, "/people/name", group=face, name="Timed")
    tagging = "Tagging all", partial(library.add_tag, everything)
    yield editing(*tagging, "/edits/add", all=1, tag="Timed")
    yield Feature(
        "People after an edit",
        lambda _: (people.named(), people.groups(30)),
        "/people",
        before=lambda: (undo(), people.name([face], "People|Timed")),
    )
    undo()


def milliseconds(call: Callable, feature: Feature, cases: Iterator) -> np.ndarray:
    """Return the times of repeated calls, without the first unless it was a long one."""
    times: list[float] = []
    while len(times) <= REPEATS and sum(times[1:]) < PATIENCE:
        feature.before()
        start = time.perf_counter()
        call(next(cases))
        times.append(time.perf_counter() - start)
        if times[0] > 3 * PATIENCE:
            return 1000 * np.array(times)
    return 1000 * np.array(times[1:])


def time_features(library: Library, folder: Path, only: Sequence[str]) -> None:
    client = create_app(library).test_client()

    def ask(address: str, **form: object) -> None:
        response = client.post(f"/api{address}", data=form) if form else client.get(address)
        if response.status_code != 200 or not response.data:
            raise click.ClickException(f"{address} answered {response.status_code}.")

    def page(feature: Feature, case: object) -> None:
        feature.page(case) if callable(feature.page) else ask(feature.page.format(case))

    def command(feature: Feature, case: object) -> None:
        run(library, *(str(word).format(case) for word in feature.command))

    library.warm_up()
    print(f"{'Milliseconds: median, 95th percentile':<44}{'Python':>16}{'Page':>16}{'Command':>16}")
    for feature in features(library, ask, folder):
        if only and not any(word in feature.name for word in only):
            continue
        line, cases = f"{feature.name:<44}", iter([*feature.cases] * 3 * (REPEATS + 1))
        calls = feature.python, partial(page, feature), partial(command, feature)
        for call, exists in zip(calls, feature[1:4], strict=True):
            times = np.percentile(milliseconds(call, feature, cases), [50, 95]) if exists else ()
            line += "".join(f"{each:8.0f}" for each in times).ljust(16)
        print(line, flush=True)


def measure(folder: Path, photos: int, only: Sequence[str]) -> None:
    print(f"{photos:,} photos", flush=True)
    if not folder.exists():
        build(folder, photos)
    with Library(folder / "library", serving=True) as library:
        if not library.storage.suggestions:
            show("Learning", lambda: print(f"Peak memory: {run(library, 'index'):.2f} GB"))
        time_features(library, folder, only)
        if (not only or "Adding" in only) and not (new := folder / "photos" / "new").exists():
            run(library, "index")
            make_copies(CAMERA, new, 10)
            show("Adding ten photos", lambda: run(library, "index"))


@click.command(help=__doc__)
@click.option("--photos", "sizes", multiple=True, type=int, default=(1_000, 100_000))
@click.option("--keep", type=Path, help="Keep the libraries here, or use those that are.")
@click.option("--only", multiple=True, help="Time just the features with this in their name.")
def main(sizes: Sequence[int], keep: Path | None, only: Sequence[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for photos in sizes:
            measure((keep or Path(scratch)).resolve() / str(photos), photos, only)


if __name__ == "__main__":
    main()

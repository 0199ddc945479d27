"""Learning, rescanning and every interface on synthetic libraries of growing size.

    python -m benchmarks.scale [--photos 1000 --photos 27000 ...]

Features are synthetic (see benchmarks.synthetic) and an empty file stands at each photo's path.
Everything else is the real commands and pages. What extracting the features would have cost is
the rate of `tagfill index` on full-size JPEGs, measured first.
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import click
import numpy as np
from PIL import Image

from benchmarks.indexing import CAMERA, TAGFILL, make_copies
from benchmarks.synthetic import World, tag_names
from indexer.api import Library
from indexer.photos.scan import scan
from indexer.storage.storage import Storage
from searchapp.web.app import create_app

SIZES = (1_000, 27_000, 100_000, 270_000)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run(*arguments: object) -> tuple[float, float]:
    """A command's seconds, and its peak resident gigabytes, mapped feature files included."""
    start = time.perf_counter()
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen([*TAGFILL, *map(str, arguments)], stdout=output, stderr=output)
        _, code, usage = os.wait4(process.pid, 0)
        if code:
            output.seek(0)
            raise click.ClickException(output.read().decode()[-2000:])
    return time.perf_counter() - start, usage.ru_maxrss / 2**20


def report(what: str, figure: str, target: str = "") -> None:
    print(f"  {what:<44}{figure:>30}   {target and f'target {target}'}", flush=True)


def extraction_seconds(work: Path, photos: int = 240) -> float:
    """For one more photo: the difference between two runs leaves start-up out."""
    times = []
    for count in (6, 6, 6 + photos):
        folder = Path(tempfile.mkdtemp(dir=work))
        make_copies(CAMERA, folder / "photos", count)
        times.append(run("index", folder / "photos", "--library", folder / "library")[0])
    return (times[2] - times[1]) / photos


def build(folder: Path, photos: int) -> Storage:
    storage, root = Storage(folder / "library"), folder / "photos"
    World(tags=min(5000, photos // 5), scenes=min(4000, photos // 7)).add(
        storage, photos, root=str(root)
    )
    for path in map(Path, storage.files.stamps()):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    storage.folders.add(root)
    with storage.catalogue.transaction():
        storage.catalogue.execute_many(
            "UPDATE files SET stamp = ? WHERE path = ?",
            [(found.stamp, os.fsencode(found.path)) for found in scan(str(root)).files],
        )
    return storage


def bare_walk(folder: str) -> None:
    with os.scandir(folder) as entries:
        for entry in entries:
            bare_walk(entry.path) if entry.is_dir() else entry.stat()


def time_indexing(storage: Storage, start_up: float) -> None:
    index, root = ("index", "--library", storage.root), storage.folders.all()[0].path
    walk = median(seconds(lambda: bare_walk(root)) for _ in range(5))
    rescan = median(run(*index)[0] for _ in range(5))
    figure = f"{rescan:.2f} s; walk {walk:.2f} s: {(rescan - start_up) / walk:.1f}×"
    report("Rescan, less start-up, against a bare walk", figure, "3× at 100,000")
    make_copies(CAMERA, Path(root, "new"), 10)
    report("Adding ten photos", f"{run(*index)[0]:.1f} s", "10 s at 100,000")


def time_commands(storage: Storage, tag: str, folder: Path) -> None:
    for arguments in (
        ["search", tag],
        ["search", tag, "--min-confidence", 0],
        ["search", "a walrus on ice"],
        ["status"],
        ["export", "--format", "jsonl"],
        ["backup", folder / "backup.json"],
    ):
        name = " ".join(str(each) for each in arguments if not isinstance(each, Path))
        report(f"tagfill {name}", f"{run(*arguments, '--storage', storage.root)[0]:.2f} s")


def time_pages(storage: Storage, tag: str) -> None:
    client = create_app(Library(storage.root, serving=True)).test_client()
    tag_id = storage.tags.tree().find((tag,)).id
    photo = next(photo for photo in storage.photos if photo.machine)

    def ask(address: str, **form: object) -> float:
        start = time.perf_counter()
        response = client.post(address, data=form) if form else client.get(address)
        if response.status_code >= 400:
            raise click.ClickException(f"{address} answered {response.status_code}.")
        return 1000 * (time.perf_counter() - start)

    print(f"  {'Milliseconds':<44}{'first':>10}{'page':>10}{'JSON':>10}")
    for address in (
        "/",
        f"/search?q={tag}",
        "/search?q=a+walrus+on+ice",
        f"/photos/{photo.id}",
        f"/photos/{photo.id}/similar",
        f"/photos/{photo.id}/why/{next(iter(photo.machine))}",
        "/review",
        f"/review/{tag_id}",
        "/tags",
        "/topics",
        "/library",
    ):
        first = ask(address)
        page, twin = (median(ask(each) for _ in range(3)) for each in (address, "/api" + address))
        print(f"  {address:<44}{first:10.0f}{page:10.0f}{twin:10.0f}", flush=True)
    times = []
    for _ in range(5):
        asked = client.get(f"/api/review/{tag_id}").json["questions"][0]["id"]
        times.append(ask("/api/edits/add", photo=asked, tag_id=tag_id) + ask(f"/review/{tag_id}"))
    report("An answer in Review, and the re-ranking", f"{max(times):.0f} ms", "1 s at 100,000")


@click.command(help=__doc__)
@click.option("--photos", "sizes", multiple=True, type=int, default=SIZES)
def main(sizes: tuple[int, ...]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        each = extraction_seconds(Path(scratch))
        empty = Path(scratch, "empty")
        empty.mkdir()
        Image.fromarray(np.zeros((8, 8, 3), np.uint8)).save(empty / "one.jpg")
        index = "index", empty, "--library", Path(scratch, "library")
        start_up = min(run(*index)[0] for _ in range(8))
    report("Extraction, a photo", f"{1000 * each:.1f} ms")
    report("Start-up: a rescan of one photo", f"{start_up:.2f} s")
    report("tagfill --help", f"{median(run('--help')[0] for _ in range(7)):.2f} s", "0.2 s")
    learning = {}
    for photos in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            storage = build(Path(scratch), photos)
            print(f"{photos:,} photos, {len(storage.tags.tree()):,} tags", flush=True)
            learning[photos], memory = run("index", "--library", storage.root)
            share = learning[photos] / (each * photos)
            figure = f"{learning[photos]:.0f} s: {share:.1%}, {memory:.1f} GB"
            report("Learn, complete, publish; of extraction", figure, "10%, 4 GB at 270,000")
            if photos == 270_000 and 27_000 in learning:
                report("  against 27,000", f"{learning[photos] / learning[27_000]:.1f}×", "13×")
            time_indexing(storage, start_up)
            tag = tag_names(1)[0]
            time_commands(storage, tag, Path(scratch))
            time_pages(storage, tag)


if __name__ == "__main__":
    main()

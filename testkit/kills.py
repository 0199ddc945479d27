"""Kill indexing, editing and export at random moments, beside an undisturbed control library."""

import multiprocessing
import random
import shutil
import sys
import time
from collections import Counter
from dataclasses import dataclass, field
from itertools import product
from multiprocessing.connection import Connection
from pathlib import Path

from indexer.progress import Progress
from indexer.search.searcher import Searcher
from indexer.storage.storage import Storage
from indexer.storage.write_back import TagWriter
from testkit.builders import COLOURS, index, reject, write_photo, xmp

JOBS = ("index", "edit", "export")
_IMPORTED_LATE = ("indexer.completion.update", "indexer.features.describe")
_EDITS = 100
_NEW_PHOTOS = 8

Edit = tuple[str, str, bool]
"""A file's name, a tag, and whether the tag is confirmed or rejected."""


@dataclass
class KillReport:
    kills: Counter[str] = field(default_factory=Counter)
    """Only those that found the job still running."""
    acknowledged: int = 0
    lost: int = 0
    differences: list[str] = field(default_factory=list)


def run(root: Path, kills: int, seed: int = 0) -> KillReport:
    # A fork server has the imports done, so that no kill is wasted on them.
    context = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
    context.set_forkserver_preload([__name__, *_IMPORTED_LATE])
    control, victim = root / "control", root / "victim"
    report, rng = KillReport(), random.Random(seed)
    for side in (control, victim):
        (side / "photos").mkdir(parents=True)
        storage = Storage(side / "library")
        storage.settings.features = "hsv"
        storage.folders.add(side / "photos")

    def work(
        side: Path, job: str, edits: list[Edit], kill_after: float | None
    ) -> tuple[float, int]:
        ours, theirs = context.Pipe(duplex=False)
        child = context.Process(target=_child, args=(side, job, edits, theirs))
        child.start()
        theirs.close()
        ours.recv()
        started = time.monotonic()
        child.join(kill_after)
        seconds = time.monotonic() - started
        child.kill()
        child.join()
        if child.exitcode == 1 or (child.exitcode and kill_after is None):
            raise RuntimeError(f"{job} failed by itself")
        report.kills[job] += bool(child.exitcode)
        return seconds, _count_messages(ours)

    number = 0
    while report.kills.total() < kills:
        number, job = number + 1, JOBS[report.kills.total() % len(JOBS)]
        edits = []
        for side in (control, victim) if job == "index" else ():
            _change_photos(side / "photos", number)
        if job != "index":
            state = _state(control)
            pairs = rng.sample(list(product(sorted(state), "abcdefghijklmnop")), _EDITS)
            edits = [(name, tag, tag not in state[name][0]) for name, tag in pairs]
        for side in (control, victim) if job == "export" else ():
            _edit(Storage(side / "library"), edits)

        seconds, _ = work(control, job, edits, None)
        _, done = work(victim, job, edits, rng.uniform(0, seconds))

        if job == "edit":
            state = _state(victim)
            report.acknowledged += done
            report.lost += sum(tag not in state[name][not yes] for name, tag, yes in edits[:done])
            _edit(Storage(victim / "library"), edits[done:])
        for side in (control, victim):
            index(Storage(side / "library"))
        if _state(control) != _state(victim):
            report.differences.append(f"round {number} ({job}): photos or tags")
        if job == "export":
            TagWriter(Storage(victim / "library")).write(None, Progress())
        if _files(control) != _files(victim):
            report.differences.append(f"round {number} ({job}): originals or sidecars")
        report.differences += (f"round {number} ({job}): {fault}" for fault in _faults(victim))
    return report


def _child(side: Path, job: str, edits: list[Edit], parent: Connection) -> None:
    parent.send("started")
    storage = Storage(side / "library")
    if job == "index":
        index(storage)
    elif job == "export":
        TagWriter(storage).write(None, Progress())
    else:
        _edit(storage, edits, parent)


def _edit(storage: Storage, edits: list[Edit], parent: Connection | None = None) -> None:
    ids = {Path(photo.path).name: photo.id for photo in storage.photos}
    for name, tag, confirmed in edits:
        if confirmed:
            storage.edits.add([ids[name]], [(tag,)])
        else:
            reject(storage, ids[name], tag)
        if parent:
            parent.send(None)


def _count_messages(connection: Connection) -> int:
    count = 0
    try:
        while True:
            connection.recv()
            count += 1
    except (EOFError, OSError):
        return count


def _change_photos(folder: Path, number: int) -> None:
    """Add some photos; move, retag and delete others. The same for the same number."""
    rng = random.Random(number)
    old = sorted(folder.glob("*.jpg"))
    for turn, path in enumerate(rng.sample(old, min(len(old), 6))):
        sidecar, moved = Path(f"{path}.xmp"), folder / f"{number}-moved-{turn}.jpg"
        if turn % 3 == 0:
            sidecar.write_bytes(xmp([f"Round|{number}"]))
            continue
        for file, target in (path, moved), (sidecar, f"{moved}.xmp"):
            if file.exists():
                shutil.move(file, target) if turn % 3 == 1 else file.unlink()
    for turn in range(_NEW_PHOTOS):
        colour = rng.choice(list(COLOURS))
        tags = [colour] if turn % 2 else []
        write_photo(folder / f"{number}-{turn}.jpg", 100 * number + turn, colour=colour, tags=tags)


def _state(side: Path) -> dict[str, list[set[str]]]:
    """Each photo's user tags and rejections."""
    storage = Storage(side / "library")
    tree = storage.tags.tree()
    return {
        Path(photo.path).name: [
            {"|".join(tree[tag].path) for tag in tags} for tags in (photo.user_tags, photo.rejected)
        ]
        for photo in storage.photos
    }


def _files(side: Path) -> dict[str, list[bytes]]:
    """Lines are sorted, because keywords are written in the order of their ids."""
    files = (side / "photos").glob("[!.]*")
    return {path.name: sorted(path.read_bytes().splitlines()) for path in files}


def _faults(side: Path) -> list[str]:
    storage = Storage(side / "library")
    searcher, tree = Searcher(storage), storage.tags.tree()
    faults = [problem.reason for problem in storage.files.problems()]
    if storage.catalogue.value("PRAGMA integrity_check") != "ok" or len(storage.undescribed()[0]):
        faults.append("the catalogue or the features are incomplete")
    counted = {tag: count.user for tag, count in searcher.tag_counts().items() if count.user}
    if counted != Counter(tree[tag].id for photo in storage.photos for tag in photo.user_tags):
        faults.append("the search index disagrees with the catalogue")
    return faults

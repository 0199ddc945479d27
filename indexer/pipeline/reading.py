"""Read: the details and keywords of new and changed files, and those of imported sources."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from indexer.photos.errors import IsVideo, TemporarilyUnreadable, UnreadablePhoto
from indexer.photos.scan import Found
from indexer.photos.sidecar_names import fold
from indexer.photos.sources import SourceContents, SourceRecord
from indexer.pipeline.jobs import read_files
from indexer.pipeline.workers import Workers
from indexer.progress import Progress
from indexer.storage.files import Reading
from indexer.storage.intake import Entry
from indexer.storage.storage import Storage

_COMMIT_EVERY = 250


def read_changes(
    storage: Storage,
    groups: Sequence[list[Found]],
    workers: Workers,
    progress: Progress,
    *,
    followed_only: bool = False,
) -> None:
    files = [found for group in groups for found in group]
    if not files:
        return
    progress.start("Reading keywords", len(files), "files")
    results = workers.map(read_files, files, 32, progress)
    intake = storage.intake(followed_only=followed_only)
    entries: list[Entry] = []
    for group in groups:
        readings = []
        for found, facts in islice(results, len(group)):
            if isinstance(facts, UnreadablePhoto):
                reason = None if isinstance(facts, IsVideo) else str(facts)
                retry = isinstance(facts, TemporarilyUnreadable)
                storage.files.skip(found.path, reason, found.stamp, retry=retry)
            else:
                readings.append(Reading(found, facts))
        entries += _pair(readings)
        if len(entries) >= _COMMIT_EVERY:
            intake.store(entries)
            entries = []
    intake.store(entries)
    intake.finish()


def _pair(readings: list[Reading]) -> Iterator[Entry]:
    """Of files that share a stem, a RAW and a JPEG or HEIC taken at one time are one photo."""
    raws = [each for each in readings if each.facts.details.format == "RAW"]
    for reading in readings:
        details = reading.facts.details
        if details.format == "RAW":
            continue
        shot = reading.facts.taken_in_file
        in_camera = shot and details.format in ("JPEG", "MPO", "HEIC")
        raw = next((r for r in raws if in_camera and r.facts.taken_in_file == shot), None)
        if raw:
            raws.remove(raw)
        yield Entry(reading, raw)
    yield from map(Entry, raws)


def import_source(storage: Storage, source: SourceContents) -> list[str]:
    """Give photos what a source says of them. Returns a note if some records name no photo."""
    photo_ids = storage.files.photo_ids()
    loosely = defaultdict(set)
    if any(record.path not in photo_ids for record in source.records):
        for path, photo_id in photo_ids.items():
            loosely[fold(path)].add(photo_id)
    matched: dict[int, list[SourceRecord]] = defaultdict(list)
    unmatched = []
    for record in source.records:
        if found := photo_ids.get(record.path) or _match(record.path, photo_ids, loosely):
            matched[found].append(record)
        else:
            unmatched.append(record)
    photos = iter(matched.items())
    while batch := dict(islice(photos, 10 * _COMMIT_EVERY)):
        storage.imports.store(source.name, batch)
    if not unmatched:
        return []
    return [
        f"{len(unmatched):,} of the rows in {source.file} name no photo in the library. The first "
        f"is {unmatched[0].where}, which leads to {unmatched[0].path}. {source.advice}"
    ]


def _match(path: str, photo_ids: dict[str, int], loosely: dict[str, set[int]]) -> int | None:
    """Through links, or in another letter case or Unicode form where only one file fits."""
    folder, name = os.path.split(path)
    for spelling in (path, os.path.join(os.path.realpath(folder), name), os.path.realpath(path)):
        alike = loosely.get(fold(spelling), set())
        if spelling in photo_ids or len(alike) == 1:
            return photo_ids.get(spelling) or min(alike)
    return None

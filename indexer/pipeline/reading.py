"""Read: the details and keywords of new and changed files."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from indexer.photos.errors import TemporarilyUnreadable, UnreadablePhoto
from indexer.photos.facts import start_of
from indexer.photos.formats import extension
from indexer.photos.scan import ScannedFile
from indexer.pipeline.jobs import read_files
from indexer.pipeline.workers import Workers
from indexer.progress import Progress
from indexer.storage.files import PhotoFiles, Reading
from indexer.storage.recording import PhotoRecorder
from indexer.storage.storage import Storage

_COMMIT_EVERY = 250
_LONGEST_CLIP = 6
"""Seconds, of a Live Photo or motion photo."""


def read_changes(
    storage: Storage,
    groups: Sequence[list[ScannedFile]],
    workers: Workers,
    progress: Progress,
    *,
    followed_only: bool = False,
    since: int | None = None,
) -> None:
    """Read and store the files. Each group holds the files that may make up one photo."""
    files = [found for group in groups for found in group]
    if not files:
        return
    progress.start("Reading keywords", len(files), "files")
    results = workers.map(read_files, files, 32, progress)
    recorder = PhotoRecorder(storage, followed_only=followed_only, since=since)
    entries: list[PhotoFiles] = []
    for group in groups:
        readings = []
        for found, facts in islice(results, len(group)):
            if isinstance(facts, UnreadablePhoto):
                retry = isinstance(facts, TemporarilyUnreadable)
                storage.files.skip(found.path, str(facts), found.stamp, retry=retry)
            else:
                readings.append(Reading(found, facts))
        entries += _entries(readings)
        if len(entries) >= _COMMIT_EVERY:
            recorder.store(entries)
            entries = []
    recorder.store(entries)
    recorder.finish()


def _entries(readings: list[Reading]) -> Iterator[PhotoFiles]:
    """Join the files of one shot: a RAW to its JPEG or HEIC, and a Live Photo's clip to it."""
    raws = [each for each in readings if each.facts.details.format == "RAW"]
    videos = [each for each in readings if each.facts.details.duration is not None]
    for still in [each for each in readings if each not in raws and each not in videos]:
        yield PhotoFiles(still, _take(raws, still, _is_its_raw), _take(videos, still, _is_its_clip))
    yield from map(PhotoFiles, raws + videos)


def _take(
    others: list[Reading], still: Reading, belongs: Callable[[Reading, Reading], bool]
) -> Reading | None:
    if found := next((other for other in others if belongs(still, other)), None):
        others.remove(found)
    return found


def _is_its_raw(still: Reading, raw: Reading) -> bool:
    shot = still.facts.taken_in_file
    in_camera = still.facts.details.format in ("JPEG", "MPO", "HEIC")
    return in_camera and shot is not None and shot == raw.facts.taken_in_file


def _is_its_clip(still: Reading, clip: Reading) -> bool:
    """Return whether they share a Live Photo's id, or else the clip is short and of that moment."""
    ours, theirs = still.facts, clip.facts
    if ours.live_id and theirs.live_id:
        return ours.live_id == theirs.live_id
    if (theirs.details.duration or 0) > _LONGEST_CLIP:
        return False
    if extension(clip.found.path) == "mp":  # Google's ending for such a clip.
        return True
    if not (ours.taken_in_file and theirs.taken_in_file):
        return bool(theirs.live_id)
    # The clip's time may be in UTC.
    apart = abs(start_of(ours.taken_in_file) - start_of(theirs.taken_in_file)).total_seconds()
    return apart < 15 * 3600 and abs(math.remainder(apart, 15 * 60)) <= _LONGEST_CLIP

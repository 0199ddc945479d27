"""Scan: compare the folders with the catalogue."""

import os
import re
from collections.abc import Callable, Collection
from dataclasses import replace

from indexer.photos.scan import Scan, ScannedFile, scan
from indexer.photos.sidecar_names import fold, stem
from indexer.progress import Progress
from indexer.storage.folders import Folder, is_within
from indexer.storage.storage import Storage

_NOT_MOUNTED = "its photos are missing, as when its drive is not mounted"
_HALF_OF_A_SHOT = re.compile(r"(?:_hevc|\.mp|(?<=-[0-9a-f]{12})_[34])$")
"""What iCloud, Google and Apple Photos add to the stem of a shot's clip, still or RAW file."""


def find_changes(
    storage: Storage, progress: Progress, withheld: Callable[[list[str]], set[str]]
) -> list[list[ScannedFile]]:
    """Record what has gone or is offline, and return what has to be read.

    Files come in groups that share a stem, since any of those may join up as one photo or cease
    to. Groups with a path that is already known come first. `withheld` is told of the other
    programs' catalogues that were found, and names files to leave out.
    """
    progress.start("Scanning folders", unit="files")
    known = storage.files.stamps()
    files: dict[str, ScannedFile] = {}
    unreadable: dict[str, str] = {}
    problems: dict[str, str] = {}
    mounted: set[str] = set()
    in_cloud: set[str] = set()
    catalogues: list[str] = []
    for folder in storage.folders.all():
        result = _scan(storage, folder, known, progress)
        files.update((found.path, found) for found in result.files)
        unreadable |= result.unreadable
        problems |= result.problems
        mounted |= result.mount_points
        in_cloud |= result.in_cloud
        catalogues += result.catalogues
        storage.files.delete_drafts(result.drafts)
    unreadable |= dict.fromkeys(_unmounted(storage, mounted, known, files), _NOT_MOUNTED)
    storage.files.set_scan_problems(problems | unreadable)
    for group in _groups(withheld(catalogues), files, _shot):
        for found in group:
            del files[found.path]

    changed = [path for path, _, stamp in files.values() if known.get(path) != stamp]
    # Counting spares most rescans a second pass over every path.
    met = len(files) - sum(path not in known for path in changed)
    absent = known.keys() - files.keys() if met < len(known) else set()
    offline = {path for path in absent if any(is_within(path, each) for each in unreadable)}
    offline |= absent & in_cloud
    touched = [*changed, *absent - offline]
    stills = storage.files.stills_of_clips() if touched else {}
    storage.files.set_offline(offline)
    storage.files.forget(absent - offline)

    groups = _groups(touched, files, lambda path: _shot(stills.get(path, path)))
    return sorted(groups, key=lambda group: all(found.path not in known for found in group))


def _scan(storage: Storage, folder: Folder, known: Collection[str], progress: Progress) -> Scan:
    result = scan(folder.path, folder.exclude, [str(storage.root)])
    progress.advance(len(result.files))
    inode = folder.inode
    if folder.path not in result.unreadable:
        status = os.stat(folder.path)
        here = f"{status.st_dev}:{status.st_ino}"
        replaced = inode not in (None, here)
        if replaced and _looks_unmounted(
            folder.path, known, result.in_cloud.union(each.path for each in result.files)
        ):
            result.unreadable[folder.path] = _NOT_MOUNTED
        elif result.files:
            inode = here
    offline = folder.path in result.unreadable
    now = replace(
        folder,
        inode=inode,
        offline=offline,
        in_cloud=len(result.in_cloud),
        left_out=dict(result.left_out),
    )
    if now != folder:
        storage.folders.record_scan(now)
    return result


def _unmounted(
    storage: Storage, mounted: set[str], known: Collection[str], found: Collection[str]
) -> set[str]:
    """Return the places inside the folders where a drive with photos is no longer mounted."""
    before = set(storage.settings.mount_points)
    unmounted = {point for point in before - mounted if _looks_unmounted(point, known, found)}
    if mounted | unmounted != before:
        storage.settings.mount_points = sorted(mounted | unmounted)
    return unmounted


def _looks_unmounted(folder: str, known: Collection[str], found: Collection[str]) -> bool:
    """Return whether the folder's missing photos are at least as many as those that are there.

    A mount point need not be empty: programs save into it while the drive is away.
    """
    missing = sum(is_within(path, folder) for path in known if path not in found)
    return missing >= max(1, sum(is_within(path, folder) for path in found))


def _groups(
    paths: Collection[str], files: dict[str, ScannedFile], shot: Callable[[str], str]
) -> list[list[ScannedFile]]:
    """Return the files of each shot that one of the paths belongs to."""
    groups: dict[str, list[ScannedFile]] = {shot(path): [] for path in paths}
    folders = {os.path.dirname(path).rstrip(os.sep) for path in paths}
    for path, found in files.items() if groups else ():
        if path.rpartition(os.sep)[0] in folders and (key := shot(path)) in groups:
            groups[key].append(found)
    return list(filter(None, groups.values()))


def _shot(path: str) -> str:
    folder, name = os.path.split(path)
    return os.path.join(folder, _HALF_OF_A_SHOT.sub("", fold(stem(name))))

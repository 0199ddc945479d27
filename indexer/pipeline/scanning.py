"""Scan: compare the folders with the catalogue."""

import os
from collections.abc import Collection
from dataclasses import replace

from indexer.photos.scan import Found, Scan, scan
from indexer.photos.sidecar_names import fold, stem
from indexer.progress import Progress
from indexer.storage.folders import Folder, is_within
from indexer.storage.storage import Storage

_NOT_MOUNTED = "its photos are missing, as when its drive is not mounted"


def find_changes(storage: Storage, progress: Progress) -> list[list[Found]]:
    """Record what has gone or is offline, and return what has to be read.

    Files come in groups that share a stem, since any of those may pair up as RAW+JPEG or cease
    to. Groups with a path that is already known come first.
    """
    progress.start("Scanning folders", unit="files")
    known = storage.files.stamps()
    files: dict[str, Found] = {}
    unreadable: dict[str, str] = {}
    problems: dict[str, str] = {}
    mounted: set[str] = set()
    for folder in storage.folders.all():
        result = _scan(storage, folder, known, progress)
        files.update((found.path, found) for found in result.files)
        unreadable |= result.unreadable
        problems |= result.problems
        mounted |= result.mount_points
        storage.files.delete_drafts(result.drafts)
    unreadable |= dict.fromkeys(_unmounted(storage, mounted, known, files), _NOT_MOUNTED)
    storage.files.set_scan_problems(problems | unreadable)

    changed = [path for path, _, stamp in files.values() if known.get(path) != stamp]
    # Counting spares most rescans a second pass over every path.
    met = len(files) - sum(path not in known for path in changed)
    absent = known.keys() - files.keys() if met < len(known) else set()
    offline = {path for path in absent if any(is_within(path, each) for each in unreadable)}
    storage.files.set_offline(offline)
    storage.files.forget(absent - offline)

    groups: dict[str, list[Found]] = {_shot(path): [] for path in (*changed, *absent - offline)}
    folders = {os.path.dirname(path).rstrip(os.sep) for path in (*changed, *absent)}
    for found in _in_folders(files, folders) if groups else ():
        if (group := groups.get(_shot(found.path))) is not None:
            group.append(found)
    return sorted(filter(None, groups.values()), key=lambda g: all(f.path not in known for f in g))


def _scan(storage: Storage, folder: Folder, known: Collection[str], progress: Progress) -> Scan:
    result = scan(folder.path, folder.exclude, [str(storage.root)])
    progress.advance(len(result.files))
    inode = folder.inode
    if folder.path not in result.unreadable:
        status = os.stat(folder.path)
        here = f"{status.st_dev}:{status.st_ino}"
        replaced = inode not in (None, here)
        if replaced and _looks_unmounted(folder.path, known, {each.path for each in result.files}):
            result.unreadable[folder.path] = _NOT_MOUNTED
        elif result.files:
            inode = here
    offline = folder.path in result.unreadable
    now = replace(
        folder, inode=inode, offline=offline, videos=result.videos, left_out=dict(result.left_out)
    )
    if now != folder:
        storage.folders.record_scan(now)
    return result


def _unmounted(
    storage: Storage, mounted: set[str], known: Collection[str], found: Collection[str]
) -> set[str]:
    """Where drives with photos used to be mounted inside the folders, and now nothing is."""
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


def _in_folders(files: dict[str, Found], folders: set[str]) -> list[Found]:
    return [found for path, found in files.items() if path.rpartition(os.sep)[0] in folders]


def _shot(path: str) -> str:
    folder, name = os.path.split(path)
    return os.path.join(folder, fold(stem(name)))

"""Walking a folder for photos and their sidecars, with one `stat` a file."""

import fnmatch
import os
import re
from collections import Counter, deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from indexer.atomic import DRAFTS
from indexer.photos import catalogues, filesystem, formats, ignored
from indexer.photos.errors import reason
from indexer.photos.sidecar_names import fold, match_sidecars

READER_VERSION = 3
"""Part of every stamp. Raise it when reading learns more, and libraries read their files again."""


class ScannedFile(NamedTuple):
    """A photo file that a scan found, and its sidecars."""

    path: str
    sidecars: tuple[str, ...]
    stamp: str
    """Changes whenever the file or one of its sidecars does."""


@dataclass
class Scan:
    files: list[ScannedFile] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    """How many pictures and films are in formats that cannot be read, by extension."""
    in_cloud: set[str] = field(default_factory=set)
    """Photos that are only placeholders, which opening would download."""
    catalogues: list[str] = field(default_factory=list)
    """Other programs' catalogues."""
    unreadable: dict[str, str] = field(default_factory=dict)
    """Folders that could not be listed, with the reason. Their photos may well still exist."""
    problems: dict[str, str] = field(default_factory=dict)
    """Broken links, sidecars with no clear owner and the like, with the reason."""
    mount_points: set[str] = field(default_factory=set)
    """Folders that are on another drive than their parent."""
    drafts: list[str] = field(default_factory=list)
    """Unfinished sidecars, of an export that is running or was killed."""


def scan(folder: str, exclude: Sequence[str] = (), skip: Collection[str] = ()) -> Scan:
    """Return the photos under `folder`, in a repeatable order.

    `exclude` holds glob patterns for a name, the end of a path or a whole path. `skip` holds
    folders to stay out of, however they are reached. Links are followed, and what several
    paths lead to is listed once, under its real path where that is inside `folder`.
    """
    return _Walk(exclude, skip).run(os.path.abspath(folder))


def current_stamp(path: str, sidecars: Sequence[str] = ()) -> str:
    """Return the stamp that a scan would give this photo file now. Raises `OSError`."""
    if filesystem.is_placeholder(status := os.stat(path)):
        raise OSError("it is in the cloud")
    return _joint_stamp(_stamp(path, status), [_stamp(each, os.stat(each)) for each in sidecars])


class _Walk:
    def __init__(self, exclude: Sequence[str], skip: Collection[str]) -> None:
        self.result = Scan()
        self.excluded = _compile(exclude)
        self.seen = {os.path.realpath(folder) for folder in skip}
        self.pending: deque[tuple[str, str]] = deque()
        self.devices: dict[str, int] = {}
        self.linked_files: dict[str, str] = {}

    def run(self, root: str) -> Scan:
        for around in (Path(root), *Path(root).parents):
            self._note_catalogue(str(around), catalogues.APPLE_PHOTOS)
        self.pending.append((root, os.path.realpath(root)))
        while self.pending:
            folder, real = self.pending.popleft()
            if real not in self.seen:
                self.seen.add(real)
                self._list(folder, real)
        if self.linked_files:
            self._drop_linked_copies()
        return self.result

    def _list(self, folder: str, real: str) -> None:
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing}
            device = self.devices[folder] = _device(folder)
        except OSError as error:
            self.result.unreadable[folder] = reason(error)
            return
        if device != self.devices.get(os.path.dirname(folder), device):
            self.result.mount_points.add(folder)
        photos: dict[str, tuple[int, ...]] = {}
        sidecars: dict[str, tuple[int, ...]] = {}
        stubs: list[str] = []
        is_bundle = ignored.is_bundle(os.path.basename(real))
        for name in sorted(entries):
            entry = entries[name]
            is_hidden = name[0] == "." and name not in ignored.PICASA_FILES
            if is_hidden or (self.excluded and self.excluded(_slashed(entry.path))):
                if fnmatch.fnmatchcase(name, DRAFTS):
                    self.result.drafts.append(entry.path)
                elif (hidden := filesystem.name_behind_stub(name)) and formats.named(hidden):
                    self.result.in_cloud.add(os.path.join(folder, hidden))
                    stubs.append(hidden)
                continue
            ending = formats.extension(name)
            try:
                if not entry.is_file():
                    self._note_catalogue(entry.path, catalogues.APPLE_PHOTOS)
                    self._enter(entry, real)
                elif is_bundle:
                    continue
                elif ending in ignored.SIDECAR_EXTENSIONS or name in ignored.PICASA_FILES:
                    sidecars[name] = _stamp(entry.path, entry.stat())
                elif filesystem.is_placeholder(entry.stat()):
                    if ending in formats.BY_EXTENSION:
                        self.result.in_cloud.add(entry.path)
                elif self._is_photo(entry, ending):
                    photos[name] = _stamp(entry.path, entry.stat())
                    if entry.is_symlink():
                        self.linked_files[entry.path] = os.path.realpath(entry.path)
                else:
                    self._note_catalogue(entry.path, catalogues.LIGHTROOM, catalogues.DIGIKAM)
            except OSError as error:
                if entry.is_symlink() or ending not in formats.BY_EXTENSION:
                    self.result.problems[entry.path] = reason(error)
                elif not isinstance(error, FileNotFoundError):  # Else deleted a moment ago.
                    self.result.unreadable[folder] = reason(error)

        owned: dict[str, list[str]] = {}
        if sidecars:
            others = entries.keys() - photos.keys() - sidecars.keys()
            owners = photos.keys() | {name for name in (*others, *stubs) if formats.named(name)}
            owned, unmatched = match_sidecars(folder, owners, sidecars)
            self.result.problems |= {entries[name].path: why for name, why in unmatched.items()}
        for name, stamp in photos.items():
            names = owned.get(name, ())
            paths = tuple(entries[each].path for each in names)
            joint = _joint_stamp(stamp, [sidecars[each] for each in names])
            self.result.files.append(ScannedFile(entries[name].path, paths, joint))

    def _enter(self, entry: os.DirEntry[str], real_parent: str) -> None:
        if ignored.is_ignored_folder(os.path.basename(real_parent), entry.name):
            return
        if entry.is_dir(follow_symlinks=False):
            self.pending.appendleft((entry.path, os.path.join(real_parent, entry.name)))
        elif entry.is_dir():
            # Last in line, so that a folder's own path wins over a link to it.
            self.pending.append((entry.path, os.path.realpath(entry.path)))
        elif entry.is_symlink():
            # It may lead to a drive that is not mounted.
            self.result.problems[entry.path] = self.result.unreadable[entry.path] = "broken link"

    def _note_catalogue(self, path: str, *programs: str) -> None:
        program = catalogues.program_of(os.path.basename(path))
        if program in programs and not catalogues.is_superseded(Path(path)):
            self.result.catalogues.append(path)

    def _is_photo(self, entry: os.DirEntry[str], ending: str) -> bool:
        """Judge a file by its name, or by its content if the name tells nothing."""
        if (found := formats.BY_EXTENSION.get(ending)) is None:
            if ignored.is_ignored_file(entry.name):
                return False
            with open(entry.path, "rb") as stream:
                found = next(iter(formats.sniff(stream.read(formats.HEAD_BYTES))), None)
        if found and not found.reader:
            self.result.left_out[ending.upper() or found.name] += 1
        return bool(found and found.reader)

    def _drop_linked_copies(self) -> None:
        """Leave out links to photos that are listed anyway, unless they have their own sidecar."""
        files = self.result.files
        folders = {folder: os.path.realpath(folder) for folder in {_parent(f) for f in files}}
        listed = {os.path.join(folders[_parent(f)], os.path.basename(f.path)) for f in files}
        self.result.files = [
            found
            for found in files
            if found.sidecars or self.linked_files.get(found.path) not in listed
        ]


def _parent(found: ScannedFile) -> str:
    return os.path.dirname(found.path)


def _device(folder: str) -> int:
    return os.stat(folder).st_dev


def _stamp(path: str, status: os.stat_result) -> tuple[int, ...]:
    # The change time gives away programs that save a keyword and restore the modification time.
    return status.st_size, status.st_mtime_ns, filesystem.change_time(path, status)


def _joint_stamp(photo: tuple[int, ...], sidecars: list[tuple[int, ...]]) -> str:
    return hex(hash((READER_VERSION, photo, *sidecars)))


def _slashed(path: str) -> str:
    return fold(path).replace(os.sep, "/")


def _compile(patterns: Sequence[str]) -> Callable[[str], object] | None:
    endings = (_slashed(pattern).removeprefix("./").strip("/") for pattern in patterns)
    either = "|".join(f"(?:.*/)?{fnmatch.translate(ending)}" for ending in endings)
    return re.compile(either, re.DOTALL).match if patterns else None

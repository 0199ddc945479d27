"""Writing the library's tags to sidecars, or into copies of the photos."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from pathlib import Path, PurePath

from indexer.atomic import DRAFTS
from indexer.errors import TagfillError
from indexer.photos.errors import UnreadablePhoto, as_unreadable
from indexer.photos.ignored import in_bundle, is_bundle
from indexer.photos.keywords import deepest
from indexer.photos.read import read_facts
from indexer.photos.scan import ScannedFile, current_stamp
from indexer.photos.tagnames import TagPath, path_key
from indexer.photos.write_back import resized
from indexer.photos.write_back.copies import write_copy
from indexer.photos.write_back.outcomes import WriteOutcome
from indexer.photos.write_back.retag import Retagging
from indexer.photos.write_back.sidecars import files_by_stem, write_sidecars
from indexer.progress import Progress
from indexer.storage.files import Reading
from indexer.storage.folders import is_within
from indexer.storage.keyword_sources import sources_of
from indexer.storage.keywords import ChangeCause
from indexer.storage.photos import StoredPhoto
from indexer.storage.storage import Storage
from indexer.storage.tags import TagTree

_WRITTEN = ("created", "updated")


@dataclass
class TagWriter:
    """One export: to sidecars, or into a folder of `copies`, which a `size` makes smaller JPEGs."""

    storage: Storage
    machine_from: float | None = None
    """The confidence from which machine tags are written. None writes only the owner's."""
    dry_run: bool = False
    copies: Path | None = None
    size: int | None = None

    def __post_init__(self) -> None:
        if self.size is not None:
            resized.check_size(self.size)
            if not self.copies:
                raise TagfillError("Only copies can be resized. Name a folder for them.")
        folders = [folder.path for folder in self.storage.folders.all()]
        if copies := self.copies:
            if any(is_within(os.path.realpath(copies), folder) for folder in folders):
                raise TagfillError(f"{copies} is inside a photo folder. Put the copies elsewhere.")
            if in_bundle(str(copies / "photo")):
                raise TagfillError(f"{copies} is inside another program's library. Choose another.")
        self._copy_folders = copy_folders(list(map(PurePath, folders)))
        self._swept: set[Path] = set()
        self._listing = lru_cache(64)(files_by_stem)

    def write(self, ids: Sequence[int] | None, progress: Progress) -> list[WriteOutcome]:
        """Return an outcome for each file of these photos, or of all."""
        photos, outcomes = self.storage.photos, []
        wanted = photos.fingerprints()[0] if ids is None else ids
        progress.start("Writing tags", len(wanted))
        for photo in photos.each(wanted):
            progress.advance()
            try:
                outcomes += self._write(photo)
            except UnreadablePhoto as error:
                why = "it is offline" if photo.offline else str(error)
                outcomes.append(WriteOutcome("failed", (photo.path,), why))
        return outcomes

    def _write(self, photo: StoredPhoto) -> list[WriteOutcome]:
        if self.copies and self.size:
            self._sweep(target := resized.resized_name(self._copy_path(photo.path, self.copies)))
            jpeg = resized_copy(self.storage, photo, self.size, self.machine_from)
            return [resized.write_resized(jpeg, target, dry_run=self.dry_run)]
        # Read again, so that a keyword deleted since indexing is not written back.
        readings = self._read(photo, self.storage.files.of_photo(photo.id), "edited")
        if self.copies:
            return [self._write_copy(photo, each, self.copies) for each in readings]
        # In one transaction, or indexing could take what we write for the owner's doing.
        with self.storage.catalogue.transaction():
            outcomes = [self._write_sidecars(photo, each) for each in readings]
            written = [each.paths if each.status in _WRITTEN else () for each in outcomes]
            if any(written) and not self.dry_run:
                files = [
                    found._replace(sidecars=tuple(dict.fromkeys(found.sidecars + sidecars)))
                    for (found, _), sidecars in zip(readings, written, strict=True)
                ]
                self._read(photo, files, "exported")  # So that later deletions are noticed.
        return outcomes

    def _read(
        self, photo: StoredPhoto, files: Sequence[ScannedFile], change: ChangeCause
    ) -> list[Reading]:
        """Read the photo's files, and store their keywords."""
        readings = []
        for path, sidecars, _ in files:
            sidecars = tuple(filter(os.path.exists, sidecars))
            with as_unreadable():
                found = ScannedFile(path, sidecars, current_stamp(path, sidecars))
            readings.append(Reading(found, read_facts(path, sidecars)))
        picture = photo.fingerprint - photo.details.orientation + 1
        if picture not in {reading.facts.fingerprint for reading in readings}:
            raise UnreadablePhoto("the picture has changed since it was indexed; index it again")
        with self.storage.catalogue.transaction():
            self.storage.photos.touch(
                self.storage.keywords.store_read({photo.id: readings}, change)
            )
            for reading in readings if change == "exported" else ():
                self.storage.files.set_sidecars(reading.found)
        return readings

    def _write_sidecars(self, photo: StoredPhoto, reading: Reading) -> WriteOutcome:
        (path, sidecars, _), facts = reading
        self._sweep(path)
        retagging = self._retagging(photo, reading)
        return write_sidecars(
            path, sidecars, facts.details, retagging, dry_run=self.dry_run, listing=self._listing
        )

    def _write_copy(self, photo: StoredPhoto, reading: Reading, copies: Path) -> WriteOutcome:
        (path, sidecars, _), facts = reading
        self._sweep(target := self._copy_path(path, copies))
        retagging = self._retagging(photo, reading)
        return write_copy(
            path,
            sidecars,
            facts.details,
            retagging,
            target,
            dry_run=self.dry_run,
            listing=self._listing,
        )

    def _retagging(self, photo: StoredPhoto, reading: Reading) -> Retagging:
        """Return what one of the photo's files should gain and lose."""
        photo, tree = self.storage.photos.get(photo.id), self.storage.tags.tree()
        current = {(path_key(tree[tag_id].path), tag_id) for tag_id in photo.user_tags}
        remove: list[TagPath] = []
        for source, paths in sources_of(reading).items():
            meanings = self.storage.keywords.meanings(photo.id, source) if paths else {}
            remove += (p for p in paths if (path_key(p), meanings.get(path_key(p))) not in current)
        doubtful = reading.facts.doubtful - {
            tree[tag_id].path for tag_id in self.storage.keywords.confirmed(photo.id)
        }
        tags, machine = _tag_paths(tree, photo, self.machine_from)
        return Retagging([tag for tag in tags if tag not in doubtful], remove, machine)

    def _sweep(self, path: str) -> None:
        """Delete what a killed export left in the folder that we are about to write in."""
        if (folder := Path(path).parent) not in self._swept and not self.dry_run:
            self._swept.add(folder)
            self.storage.files.delete_drafts(folder.glob(DRAFTS))

    def _copy_path(self, path: str, copies: Path) -> str:
        folder = next(each for each in self._copy_folders if is_within(path, str(each)))
        *parents, name = *self._copy_folders[folder], *PurePath(path).relative_to(folder).parts
        plain = (f"{each} copies" if is_bundle(each) else each for each in parents)
        return os.path.join(copies.absolute(), *plain, name)


def resized_copy(
    storage: Storage, photo: StoredPhoto, size: int, machine_from: float | None
) -> bytes:
    """Return a smaller JPEG with the photo's tags and no position. Raises `UnreadablePhoto`."""
    tags, machine = _tag_paths(storage.tags.tree(), photo, machine_from)
    return resized.resized_jpeg(photo.path, photo.details, Retagging(tags, (), machine), size)


def _tag_paths(
    tree: TagTree, photo: StoredPhoto, machine_from: float | None
) -> tuple[Sequence[TagPath], Sequence[TagPath]]:
    """Return the owner's tags, and the machine's from that confidence if there is one."""
    machine = [
        tree[tag_id].path
        for tag_id, confidence in photo.machine.items()
        if machine_from is not None and confidence >= machine_from
    ]
    return deepest(tree[tag_id].path for tag_id in photo.user_tags), machine


def copy_folders(folders: Sequence[PurePath]) -> dict[PurePath, tuple[str, ...]]:
    """Return the subfolder for each folder's copies: its name, after enough parents to be unique.

    Those may reach up to the drive, whose letter or network name then becomes a folder.
    """
    names = {}
    for folder in folders:
        drive = " ".join(re.findall(r"[^\\/:?]+", folder.drive))
        names[folder] = (drive, *folder.parts[1:]) if drive else folder.parts[1:]
    places = {}
    for folder, own in names.items():
        parents = [each[:-1] for each in names.values() if each[-1:] == own[-1:]]
        levels = takewhile(lambda level: len(set(level)) == 1, zip(*parents, strict=False))
        places[folder] = own[len(list(levels)) :]
    return places

"""Writing the library's tags to sidecars, or into copies of the photos."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from indexer.errors import TagfillError
from indexer.photos.errors import UnreadablePhoto
from indexer.photos.keywords import deepest
from indexer.photos.read import read_facts
from indexer.photos.scan import Found
from indexer.photos.tagnames import TagPath, path_key
from indexer.photos.writeback import Outcome, write_copy, write_sidecar
from indexer.progress import Progress
from indexer.storage.files import Reading
from indexer.storage.folders import is_within
from indexer.storage.photos import Photo
from indexer.storage.storage import Storage


def write_back(
    storage: Storage,
    *,
    machine: bool = False,
    min_confidence: float | None = None,
    dry_run: bool = False,
    copies: Path | None = None,
    progress: Progress | None = None,
) -> Iterator[tuple[Photo, Outcome]]:
    """One outcome for each photo file. Machine tags go along only if `machine` is set."""
    folders = [folder.path for folder in storage.folders.all()]
    if copies and any(is_within(os.path.realpath(copies), folder) for folder in folders):
        raise TagfillError(f"{copies} is inside a photo folder. Put the copies somewhere else.")
    cut = storage.settings.cut if min_confidence is None else min_confidence
    writer = _Writer(storage, cut if machine else None, dry_run, copies, folders)
    progress = progress or Progress()
    progress.start("Writing tags", len(storage.photos))
    for photo in storage.photos:
        progress.advance()
        try:
            outcomes = writer.write(photo)
        except UnreadablePhoto as error:
            why = "it is offline" if photo.offline else str(error)
            outcomes = [Outcome("failed", (photo.path,), why)]
        for outcome in outcomes:
            yield photo, outcome


@dataclass(frozen=True)
class _Writer:
    storage: Storage
    machine_from: float | None
    dry_run: bool
    copies: Path | None
    folders: list[str]

    def write(self, photo: Photo) -> list[Outcome]:
        """Keywords are read just before, so that one deleted since indexing is not written,
        and just after, so that deleting one from the new sidecar will be noticed."""
        readings = self._catch_up(photo, self.storage.files.of_photo(photo.id))
        photo = self.storage.photos.get(photo.id)
        outcomes = [self._write_file(photo, reading) for reading in readings]
        written = [each.paths if each.status != "failed" else () for each in outcomes]
        if any(written) and not (self.dry_run or self.copies):
            files = [
                found._replace(sidecars=tuple(dict.fromkeys(found.sidecars + sidecars)))
                for (found, _), sidecars in zip(readings, written, strict=True)
            ]
            self._catch_up(photo, files)
        return outcomes

    def _catch_up(self, photo: Photo, files: Sequence[Found]) -> list[Reading]:
        files = [f._replace(sidecars=tuple(filter(os.path.exists, f.sidecars))) for f in files]
        readings = [Reading(found, read_facts(found.path, found.sidecars)) for found in files]
        if not self.storage.intake().reread(photo.id, readings):
            raise UnreadablePhoto("the picture has changed since it was indexed; index it again")
        return readings

    def _write_file(self, photo: Photo, reading: Reading) -> Outcome:
        (path, sidecars, _), facts = reading
        tree = self.storage.tags.tree()
        tags = deepest(tree[tag_id].path for tag_id in photo.user_tags)
        machine = [
            tree[tag_id].path
            for tag_id, confidence in photo.machine.items()
            if self.machine_from is not None and confidence >= self.machine_from
        ]

        def outdated(keyword: TagPath) -> bool:
            tag = tree.find(keyword)
            current = tag and tag.id in photo.user_tags and path_key(tag.path) == path_key(keyword)
            return not current

        remove = [each for paths in facts.keywords.values() for each in paths if outdated(each)]
        what = path, sidecars, facts.details, tags, remove, machine
        if self.copies:
            return write_copy(*what, self._copy_path(path, self.copies), self.dry_run)
        return write_sidecar(*what, self.dry_run)

    def _copy_path(self, path: str, copies: Path) -> str:
        """The copies keep their folders' names, and as much above as tells those apart."""
        folder = next(each for each in self.folders if is_within(path, each))
        namesakes = [f for f in self.folders if os.path.basename(f) == os.path.basename(folder)]
        top = os.path.commonpath([os.path.dirname(each) for each in namesakes])
        return os.path.join(copies.absolute(), os.path.relpath(path, top))

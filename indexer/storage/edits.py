"""The owner's decisions on photos: adding, confirming and rejecting tags, and undoing that."""

from collections.abc import Iterable

from indexer.errors import NotFoundError
from indexer.photos.tagnames import TagPath
from indexer.storage.catalogue import IN_LIST, Catalogue, id_list
from indexer.storage.photos import Photos
from indexer.storage.tags import Tags

_Changes = dict[tuple[int, int], str | None]
"""(photo id, tag id) to `user`, `rejected`, or None for no decision."""


class Edits:
    """Each method is on disk when it returns, and gives an edit id that `undo` takes."""

    def __init__(self, catalogue: Catalogue, tags: Tags, photos: Photos) -> None:
        self._catalogue = catalogue
        self._tags = tags
        self._photos = photos

    def add(self, photo_ids: Iterable[int], paths: Iterable[TagPath]) -> int:
        """Give the photos tags by name, whether or not those tags exist yet."""
        with self._catalogue.transaction():
            return self.decide(self._tags.ensure(paths).values(), confirmed=photo_ids)

    def decide(
        self, tag_ids: Iterable[int], *, confirmed: Iterable[int] = (), rejected: Iterable[int] = ()
    ) -> int:
        """Make the tags the user's on some photos, and reject them on others, as one edit.

        Rejecting is also how a user tag is removed, so that no rescan brings it back.
        """
        with self._catalogue.transaction():
            confirmed, rejected = self._existing(confirmed), self._existing(rejected)
            changes: _Changes = {}
            for tag in map(self._tags.get, tag_ids):
                if confirmed:
                    self._tags.ensure([tag.path])  # A confirmed starter word becomes the owner's.
                changes |= {(photo_id, tag.id): "user" for photo_id in confirmed}
                changes |= {(photo_id, tag.id): "rejected" for photo_id in rejected}
                for photo_id, tag_id, verdict in self._decisions(confirmed):
                    if verdict == "rejected" and tag_id in tag.lineage:
                        changes.setdefault((photo_id, tag_id), None)
            return self._apply(changes)

    def undo(self, edit_id: int) -> int:
        """Put back the decisions that an edit replaced. Undoing the result redoes the edit."""
        with self._catalogue.transaction():
            rows = self._catalogue.execute(
                "SELECT photo_id, tag_id, verdict FROM undo WHERE edit_id = ?", edit_id
            ).fetchall()
            if not rows:
                raise NotFoundError("There is no such edit to undo.")
            self._catalogue.execute("DELETE FROM undo WHERE edit_id = ?", edit_id)
            return self._apply({(photo_id, tag_id): was for photo_id, tag_id, was in rows})

    def photos_since(self, revision: int) -> list[int]:
        """Ids of the photos that edits have touched after the revision."""
        return self._catalogue.column(
            "SELECT DISTINCT photo_id FROM undo WHERE edit_id > ?", int(revision)
        )

    def _existing(self, photo_ids: Iterable[int]) -> list[int]:
        wanted = set(map(int, photo_ids))
        if len(self._photos.paths(wanted)) < len(wanted):
            raise NotFoundError("There is no such photo.")
        return sorted(wanted)

    def _decisions(self, photo_ids: Iterable[int]) -> list[tuple[int, int, str]]:
        return self._catalogue.execute(
            f"SELECT * FROM decisions WHERE photo_id {IN_LIST}", id_list(photo_ids)
        ).fetchall()

    def _apply(self, changes: _Changes) -> int:
        photo_ids = {photo_id for photo_id, _ in changes}
        before = {(photo, tag): verdict for photo, tag, verdict in self._decisions(photo_ids)}
        edit_id = self._catalogue.next_revision()
        write = self._catalogue.execute_many
        write(
            "INSERT INTO undo VALUES (?, ?, ?, ?)",
            [(edit_id, *pair, before.get(pair)) for pair in changes],
        )
        write("DELETE FROM decisions WHERE photo_id = ? AND tag_id = ?", changes)
        write(
            "INSERT INTO decisions VALUES (?, ?, ?)",
            [(*pair, verdict) for pair, verdict in changes.items() if verdict],
        )
        self._photos.touch(photo_ids)
        return edit_id

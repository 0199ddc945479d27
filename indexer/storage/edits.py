"""The owner's decisions on photos: adding, confirming and rejecting tags."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from indexer.errors import NotFoundError
from indexer.photos.tagnames import TagPath
from indexer.storage.catalogue import IN_LIST, Catalogue, id_list
from indexer.storage.history import History
from indexer.storage.photos import PhotoStore
from indexer.storage.tag_store import TagStore, check_path
from indexer.wording import counted, quoted

_Verdicts = Mapping[tuple[int, int], str | None]
"""(photo id, tag id) to `user`, `rejected`, or None for no decision."""


@dataclass
class Edits:
    """Edits of photos. Each method commits, and returns the id that `History.undo` takes."""

    _catalogue: Catalogue
    _tags: TagStore
    _photos: PhotoStore
    _history: History

    def add(self, photo_ids: Iterable[int], paths: Iterable[TagPath]) -> int:
        """Give the photos tags by name, whether or not those tags exist yet."""
        photo_ids, paths = self._existing(photo_ids), list(map(check_path, paths))
        with self._history.record(_wording(paths, photo_ids, [])):
            return self.decide(self._tags.ensure(paths, typed=True).values(), confirmed=photo_ids)

    def decide(
        self, tag_ids: Iterable[int], *, confirmed: Iterable[int] = (), rejected: Iterable[int] = ()
    ) -> int:
        """Make the tags the user's on some photos, and reject them on others, as one edit.

        Rejecting is also how a user tag is removed, so that no rescan brings it back.
        """
        yes, no = self._existing(confirmed), self._existing(rejected)
        with self._catalogue.transaction():
            tags = list(map(self._tags.get, tag_ids))
            paths, ids = [tag.path for tag in tags], {tag.id for tag in tags}
            with self._history.record(_wording(paths, yes, no)) as edit_id:
                if yes:
                    self._tags.ensure(paths)  # A confirmed starter word becomes the owner's.
                    self.adjust_rejections(
                        {each: had | ids for each, had in self.unrejected(yes).items()}
                    )
                self._write({(photo_id, tag_id): "user" for photo_id in yes for tag_id in ids})
                self._write({(photo_id, tag_id): "rejected" for photo_id in no for tag_id in ids})
                self._photos.touch(yes + no)
        return edit_id

    def photos_since(self, revision: int) -> list[int]:
        """Return the ids of the photos that edits have touched after the revision."""
        return self._catalogue.column(
            "SELECT DISTINCT photo_id FROM edit_photos WHERE edit_id > ?", int(revision)
        )

    def unrejected(self, photo_ids: Iterable[int]) -> dict[int, set[int]]:
        """Return the user tags, without ancestors, of those of the photos that have a rejection."""
        tree = self._tags.tree()
        rejecting = self._catalogue.column(
            f"SELECT DISTINCT photo_id FROM decisions WHERE photo_id {IN_LIST}"
            " AND verdict = 'rejected'",
            id_list(photo_ids),
        )
        return {
            photo_id: claims.claimed & claims.user_tags(tree)
            for photo_id, claims in self._photos.claims(rejecting).items()
        }

    def adjust_rejections(self, wanted: Mapping[int, set[int]]) -> None:
        """Change the photos' rejections so that each photo has just its `wanted` tags.

        A rejection covers a whole branch. So one above a wanted tag is lifted, and what that
        uncovers, or what has moved out from under one, is rejected by itself.
        """
        tree, verdicts = self._tags.tree(), dict[tuple[int, int], str | None]()
        for photo_id, (claimed, rejected) in self._photos.claims(wanted).items():
            kept = set().union(*(tree[tag_id].lineage for tag_id in wanted[photo_id]))
            verdicts |= {(photo_id, tag_id): None for tag_id in rejected & kept}
            for tag_id in claimed - kept:
                if (rejected - kept).isdisjoint(tree[tag_id].lineage):
                    verdicts[photo_id, tag_id] = "rejected"
        self._write(verdicts)

    def _existing(self, photo_ids: Iterable[int]) -> list[int]:
        wanted = set(map(int, photo_ids))
        if len(self._photos.paths(wanted)) < len(wanted):
            raise NotFoundError("There is no such photo.")
        return sorted(wanted)

    def _write(self, verdicts: _Verdicts) -> None:
        write = self._catalogue.execute_many
        rows = [(*pair, verdict) for pair, verdict in verdicts.items()]
        write("DELETE FROM decisions WHERE photo_id = ? AND tag_id = ? AND verdict IS NOT ?", rows)
        write("INSERT OR IGNORE INTO decisions VALUES (?, ?, ?)", [row for row in rows if row[2]])
        refused = [pair for pair, verdict in verdicts.items() if verdict == "rejected"]
        write("DELETE FROM face_marks WHERE photo_id = ? AND tag_id = ?", refused)


def _wording(paths: Iterable[TagPath], confirmed: Sequence[int], rejected: Sequence[int]) -> str:
    names = quoted(map(" › ".join, paths))
    added = f"Added {names} to {counted(len(confirmed), 'photo')}." if confirmed else ""
    refused = f"Rejected {names} on {counted(len(rejected), 'photo')}." if rejected else ""
    return f"{added} {refused}".strip()

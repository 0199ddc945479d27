"""Who is where in a photo, as the owner or the photo's files say.

A mark is a point on a face, so it outlasts finding the faces again. It is stored as it lies in
the picture before any turning, in ten-thousandths of its width and height.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from indexer.photos.facts import FaceRegion
from indexer.photos.tagnames import name_key
from indexer.storage.catalogue import IN_LIST, Catalogue, id_list
from indexer.storage.photos import unpack
from indexer.storage.tag_store import TagStore

HIDDEN = -1
"""In place of a tag's id: the owner does not want to name the face."""
_SCALE = 10_000

Box = Sequence[float]
"""Left, top, right and bottom, as fractions of the upright picture."""


class Mark(NamedTuple):
    photo_id: int
    x: float
    y: float
    """Fractions of the upright picture."""
    tag_id: int


class FaceMarks:
    def __init__(self, catalogue: Catalogue, tags: TagStore) -> None:
        self._catalogue, self._tags = catalogue, tags

    def of(self, ids: Iterable[int] | None = None) -> list[Mark]:
        """Return the marks on some photos, or on all. Later ones overrule earlier ones.

        A name counts only while its photo has that user tag.
        """
        where, given = ("", ()) if ids is None else (f"WHERE id {IN_LIST}", (id_list(ids),))
        tree, marks = self._tags.tree(), list[Mark]()
        former = defaultdict(list)
        for path, tag_id in tree.former_paths:
            former[tag_id].append(path[-1])

        @cache
        def names(tag_id: int) -> set[str]:
            return set(map(name_key, [tree[tag_id].name, *former[tag_id]]))

        # A region gives way where the owner has put its name on another face.
        for table, column in ("face_marks", "tag_id"), ("face_regions", "name"):
            said = {(mark.photo_id, mark.tag_id) for mark in marks}
            for photo_id, x, y, who, orientation, user_tags in self._catalogue.execute(
                f"SELECT id, x, y, {column}, orientation, user_tags"
                f" FROM {table} JOIN photos ON id = photo_id {where}"
                f" ORDER BY {column} IS NULL, photo_id, x, y",
                *given,
            ):
                meant = [tag for tag in unpack(user_tags) if who == tag or who in names(tag)]
                meant = [HIDDEN] if who is None else meant
                if meant and said.isdisjoint((photo_id, tag) for tag in meant):
                    tag_id = max(meant, key=lambda tag: tag != HIDDEN and tree[tag].person)
                    marks.append(Mark(photo_id, *_upright(x, y, orientation), tag_id))
        return marks[::-1]

    def set(self, faces: Sequence[tuple[int, Box]], tag_id: int | None) -> None:
        """Replace the owner's marks in these boxes of these photos. None leaves them unmarked.

        The caller touches the photos.
        """
        ids = {photo_id for photo_id, _ in faces}
        turns = self._orientations(ids)
        marks: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for photo_id, x, y in self._catalogue.execute(
            f"SELECT photo_id, x, y FROM face_marks WHERE photo_id {IN_LIST}", id_list(ids)
        ):
            marks[photo_id].append((x, y))
        self._catalogue.execute_many(
            "DELETE FROM face_marks WHERE photo_id = ? AND x = ? AND y = ?",
            [
                (photo_id, *point)
                for photo_id, box in faces
                for point in marks[photo_id]
                if _is_on(box, *_upright(*point, turns[photo_id]))
            ],
        )
        if tag_id is not None:
            who = None if tag_id == HIDDEN else tag_id
            self._catalogue.execute_many(
                "INSERT OR IGNORE INTO face_marks VALUES (?, ?, ?, ?)",
                [(photo_id, *_stored(box, turns[photo_id]), who) for photo_id, box in faces],
            )

    def set_regions(self, photo_id: int, regions: Sequence[FaceRegion], source: str = "") -> bool:
        """Replace the faces that a photo's files, or a source, name. Returns if they differ."""
        run, where = self._catalogue.execute, "FROM face_regions WHERE photo_id = ? AND source = ?"
        turn = self._orientations([photo_id])[photo_id] if regions else 1
        rows = {(*_stored(region[1:], turn), name_key(region.name)) for region in regions}
        if rows == {*run(f"SELECT x, y, name {where}", photo_id, source)}:
            return False
        run(f"DELETE {where}", photo_id, source)
        self._catalogue.execute_many(
            "INSERT INTO face_regions VALUES (?, ?, ?, ?, ?)",
            [(photo_id, source, *row) for row in rows],
        )
        return True

    def _orientations(self, ids: Iterable[int]) -> dict[int, int]:
        sql = f"SELECT id, orientation FROM photos WHERE id {IN_LIST}"
        return dict(self._catalogue.execute(sql, id_list(ids)).fetchall())


def _is_on(box: Box, x: float, y: float) -> bool:
    """Return whether a point is in the middle of a box, where no neighbouring face's can be."""
    left, top, right, bottom = box
    return max(abs((x - left) / (right - left) - 0.5), abs((y - top) / (bottom - top) - 0.5)) < 0.35


def _stored(box: Box, orientation: int) -> tuple[int, int]:
    x, y = _mirrored((box[0] + box[2]) / 2, (box[1] + box[3]) / 2, orientation)
    x, y = (y, x) if orientation >= 5 else (x, y)
    return round(x * _SCALE), round(y * _SCALE)


def _upright(x: int, y: int, orientation: int) -> tuple[float, float]:
    x, y = (y, x) if orientation >= 5 else (x, y)
    return _mirrored(x / _SCALE, y / _SCALE, orientation)


def _mirrored(x: float, y: float, orientation: int) -> tuple[float, float]:
    return 1 - x if orientation in (2, 3, 6, 7) else x, 1 - y if orientation in (3, 4, 7, 8) else y

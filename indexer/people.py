"""`People`: the faces in a library, who they are, and naming them."""

import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np
from PIL import Image

from indexer.completion.people import PER_PHOTO, FaceIndex, LivePeople
from indexer.errors import NotFoundError, TagfillError
from indexer.photos import decode, thumbnails
from indexer.photos.errors import UnreadablePhoto
from indexer.photos.tagnames import TagPath
from indexer.records import Edit
from indexer.storage.face_marks import HIDDEN
from indexer.storage.storage import Storage
from indexer.storage.tags import Tag, full_path, typed_path
from indexer.wording import counted

_CROP = 192
_SURROUND = 1.5
"""A crop's edge, in units of the face's longer one."""
_LARGEST_DECODE = 2000


class Face(NamedTuple):
    id: int
    photo_id: int
    box: tuple[float, ...]
    """Left, top, right and bottom, as fractions of the upright picture."""
    tag: Tag | None
    """Who it most likely is."""
    confidence: float
    """1 if you, or the photo's file, named this very face."""


class NamedPerson(NamedTuple):
    tag: Tag
    face_id: int | None
    """Their most typical face, or unless `sure` a face that may be theirs."""
    sure: bool


class FaceGroup(NamedTuple):
    """Faces with no name that are probably one person's, the most typical first."""

    face_ids: list[int]
    photos: int


class FaceStatus(NamedTuple):
    enabled: bool
    """Whether faces are looked for: on request, or because there is a person's tag."""
    faces: int
    problem: str | None


class People:
    """Thread-safe. Every answer reflects the latest edits."""

    def __init__(self, storage: Storage) -> None:
        self._storage, self._live = storage, LivePeople(storage)

    def status(self) -> FaceStatus:
        found = int(self._live.read().faces.counts.sum())
        return FaceStatus(self._storage.wants_faces(), found, self._storage.faces.problem)

    def named(self) -> list[NamedPerson]:
        """Return everyone who has a tag."""
        index, tree = self._live.read(), self._storage.tags.tree()
        return [NamedPerson(tree[tag_id], *index.cover(tag_id)) for tag_id in index.examples]

    def groups(self, limit: int = 60, skip: int = 0, *, hidden: bool = False) -> list[FaceGroup]:
        """Return the unnamed groups of recurring faces, or the hidden ones, largest first."""
        index = self._live.read()
        groups = index.unnamed_groups(self._storage.settings.cut, hidden=hidden)
        return [_group(index, members) for members in islice(groups, skip, skip + limit)]

    def group(self, face_id: int) -> FaceGroup:
        """Return the group that a face is in."""
        index = self._live.read()
        if not len(members := index.group_of(index.indices([face_id])[0])):
            raise NotFoundError("That group has been named since, or has changed.")
        return _group(index, members)

    def in_photo(self, photo_id: int) -> list[Face]:
        """Return a photo's faces, from left to right."""
        index = self._live.read()
        return self._faces(index, index.ids[index.faces.of(np.array([photo_id]))[0]].tolist())

    @staticmethod
    def photo_id(face_id: int) -> int:
        return face_id // PER_PHOTO

    def crop(self, face_id: int) -> bytes:
        """Return a small square JPEG of a face. Raises `UnreadablePhoto`."""
        box = self._storage.faces.boxes()[self._live.read().indices([face_id])[0]]
        photo = self._storage.photos.get(face_id // PER_PHOTO)
        image: Image.Image = Image.open(
            io.BytesIO(self._storage.thumbnails.get(photo).read_bytes())
        )
        if (zoom := _CROP / _SURROUND / max((box[2:] - box[:2]) * image.size)) > 1.5:
            size = min(round(zoom * max(image.size)), _LARGEST_DECODE)
            with suppress(UnreadablePhoto):  # The thumbnail will do while a drive is away.
                image = decode.decode(photo.path, size, photo.details.orientation)
        start, end = box[:2] * image.size, box[2:] * image.size
        edge = min(_SURROUND * max(end - start), *image.size)
        corner = np.clip((start + end - edge) / 2, 0, np.subtract(image.size, edge))
        return thumbnails.encode(image.resize((_CROP, _CROP), box=(*corner, *(corner + edge))))

    def name(self, face_ids: Iterable[int], name: str | int) -> Edit:
        """Give faces a name or a tag's id. Their photos get it, and lose any that it corrects."""
        storage, index, path = self._storage, self._live.read(), self._path(name)
        faces = self._faces(index, list(face_ids))
        ids = sorted({face.photo_id for face in faces})
        with storage.history.record(description := _naming(len(faces), path)) as edit_id:
            tag_id = storage.tags.ensure([path], typed=True)[path]
            for wrong, photo_ids in self._corrected(index, faces, tag_id).items():
                storage.edits.decide([wrong], rejected=photo_ids)
            storage.face_marks.set([(face.photo_id, face.box) for face in faces], tag_id)
            storage.tags.mark_people([([path], [path[-1]])])
            storage.edits.decide([tag_id], confirmed=ids)
        return Edit(edit_id, description, [storage.tags.get(tag_id)], ids)

    def name_group(self, face_id: int, name: str | int, without: Iterable[int] = ()) -> Edit:
        """Name a face's group, except in photos on which you have rejected that name.

        The faces in `without` are someone else, so it is rejected on their photos.
        """
        storage, members, others = self._storage, set(self.group(face_id).face_ids), set(without)
        claims = storage.photos.claims({each // PER_PHOTO for each in members})
        tag = storage.tags.tree().find(path := self._path(name))
        ids = [
            each
            for each in sorted(members - others)
            if not (tag and tag.id in claims[each // PER_PHOTO].rejected)
        ]
        with storage.history.record(_naming(len(ids), path)):
            edit = self.name(ids, name)
            tag_id, refused = edit.tags[0].id, {each // PER_PHOTO for each in members & others}
            refused -= {*edit.photo_ids, *(p for p in refused if tag_id in claims[p].claimed)}
            storage.edits.decide([tag_id], rejected=refused)
        return edit

    def hide_group(self, face_id: int, hidden: bool = True) -> Edit:
        """Take a face's group off the People page, or bring it back. No tag changes."""
        faces = self._faces(self._live.read(), self.group(face_id).face_ids)
        description = f"{'Hid' if hidden else 'Brought back'} {counted(len(faces), 'face')}."
        with self._storage.history.record(description) as edit_id:
            boxes = [(face.photo_id, face.box) for face in faces]
            self._storage.face_marks.set(boxes, HIDDEN if hidden else None)
            self._storage.photos.touch(ids := sorted({face.photo_id for face in faces}))
        return Edit(edit_id, description, [], ids)

    def _faces(self, index: FaceIndex, ids: Sequence[int]) -> list[Face]:
        indices, tree = index.indices(ids), self._storage.tags.tree()
        boxes = self._storage.faces.boxes()[indices].tolist()
        return [
            Face(each, each // PER_PHOTO, tuple(box), tree[tag_id] if tag_id else None, confidence)
            for each, box, (tag_id, confidence) in zip(
                ids, boxes, index.names(indices), strict=True
            )
        ]

    def _path(self, name: str | int) -> TagPath:
        """Return the person's tag. `Rose` is `People|Rose` if the tag `rose` is for the flower."""
        if isinstance(name, int):
            return self._storage.tags.get(name).path
        tree = self._storage.tags.tree()
        path = full_path(tree, typed := typed_path(name))
        if len(typed) > 1 or not (tag := tree.named(path)) or tag.is_person:
            return path
        is_judged = tag.kind is not None or not tag.user_defined
        is_other = tag.chosen_kind or (is_judged and not self._live.read().shows_faces(tag.id))
        return ("People", *typed) if is_other else path

    def _corrected(self, index: FaceIndex, faces: list[Face], tag_id: int) -> dict[int, list[int]]:
        """Return, by tag, the photos that have it only because of a face that is someone else's."""
        if not faces:
            raise TagfillError("Choose at least one face.")
        cut, wrong = self._storage.settings.cut, defaultdict(list)
        for face in faces:
            if face.tag and face.tag.id != tag_id and face.confidence >= cut:
                # A keyword on the whole photo may have meant another of its faces.
                keyword = face.tag.id in self._storage.photos.get(face.photo_id).user_tags
                if face.confidence == 1 or not keyword or index.faces.counts[face.photo_id] == 1:
                    wrong[face.tag.id].append(face.photo_id)
        return wrong


def _naming(faces: int, path: TagPath) -> str:
    return f"Named {counted(faces, 'face')} “{' › '.join(path)}”."


def _group(index: FaceIndex, members: np.ndarray) -> FaceGroup:
    ids = index.ids[members]
    return FaceGroup(ids.tolist(), len(np.unique(ids // PER_PHOTO)))

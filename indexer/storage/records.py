"""A photo and its tags as plain data, for export."""

from typing import Any, TextIO

from indexer.photos.keywords import deepest
from indexer.photos.spreadsheet import format_tags, write_csv
from indexer.storage.photos import Photo
from indexer.storage.storage import Storage
from indexer.storage.tags import TagTree

_DETAILS = ("width", "height", "taken", "title", "caption")


def record(photo: Photo, tree: TagTree, cut: float) -> dict[str, Any]:
    """Tags come best first. Each level of a path is a tag of its own."""
    confidences = dict.fromkeys(photo.user_tags, 1.0)
    for tag_id, confidence in photo.machine.items():
        if confidence >= cut:
            for level in reversed(tree[tag_id].lineage):
                confidences.setdefault(level, confidence)
    tags = [
        {
            "name": tree[tag_id].name,
            "path": tree[tag_id].path,
            "source": "user" if tag_id in photo.user_tags else "machine",
            "confidence": float(f"{confidence:.9g}"),
        }
        for tag_id, confidence in confidences.items()
    ]
    return {
        "path": photo.path,
        "raw_path": photo.raw_path,
        "offline": photo.offline,
        **vars(photo.details),
        "tags": tags,
    }


def write_table(storage: Storage, cut: float, stream: TextIO) -> None:
    """One row a photo. `tags` holds only the owner's, so `index --tags` can read the file."""

    def row(photo: Photo) -> list[object]:
        tree = storage.tags.tree()
        machine = {tag_id: sure for tag_id, sure in photo.machine.items() if sure >= cut}
        return [
            photo.path,
            format_tags(deepest(tree[tag_id].path for tag_id in photo.user_tags)),
            format_tags(tree[tag_id].path for tag_id in machine),
            ";".join(f"{confidence:.3f}" for confidence in machine.values()),
            *(getattr(photo.details, name) for name in _DETAILS),
        ]

    header = ("path", "tags", "machine_tags", "confidences", *_DETAILS)
    write_csv(stream, header, map(row, storage.photos))

"""The `.picasa.ini` in which Picasa keeps the faces, and some keywords, of a whole folder."""

import re
from functools import lru_cache

from indexer.photos.facts import FaceRegion
from indexer.photos.metadata import fields
from indexer.photos.metadata.fields import Fields
from indexer.photos.sidecar_names import fold
from indexer.photos.tagnames import tidy

_FACE = re.compile(r"rect64\(([0-9a-f]{1,16})\),(\w+)")
"""Four edges of 16 bits each, without leading zeros, and the id of a contact."""
_SHIFTS = (48, 32, 16, 0)


def read(data: bytes, photo_name: str) -> Fields:
    sections = _sections(data)
    photo, contacts = sections.get(fold(photo_name), {}), sections.get("contacts2", {})
    faces = [
        FaceRegion(name, *((int(edges, 16) >> shift & 0xFFFF) / 0xFFFF for shift in _SHIFTS))
        for edges, contact in _FACE.findall(photo.get("faces", ""))
        if (name := tidy(contacts.get(contact, "").partition(";")[0]))
    ]
    return Fields(
        caption=fields.prose(photo.get("caption")),
        flat=photo.get("keywords", "").split(","),
        people=[face.name for face in faces],
        faces=faces,
    )


@lru_cache(maxsize=1)
def _sections(data: bytes) -> dict[str, dict[str, str]]:
    """Picasa repeats sections and leaves broken lines, at which `configparser` gives up."""
    sections: dict[str, dict[str, str]] = {}
    section: dict[str, str] = {}
    for line in data.decode("utf-8-sig", "ignore").splitlines():
        if line.startswith("[") and line.endswith("]"):
            section = sections.setdefault(fold(line[1:-1]), {})
        else:
            key, _, value = line.partition("=")
            section[key] = value
    return sections

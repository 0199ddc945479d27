"""A photo file and its sidecars, read into `Facts`."""

import os
from collections.abc import Sequence
from typing import Any

from indexer.photos.errors import MalformedMetadata, as_unreadable, check_metadata_size, reason
from indexer.photos.facts import Details, FaceRegion, Facts
from indexer.photos.formats.reader import Size, reading
from indexer.photos.formats.source import fingerprint
from indexer.photos.keywords import owners_keywords, unlisted
from indexer.photos.metadata import copied, picasa, takeout, xmp
from indexer.photos.metadata.embedded import Embedded, read_blocks
from indexer.photos.metadata.fields import Fields
from indexer.photos.metadata.packet import Packet
from indexer.photos.metadata.times import capture_time
from indexer.photos.sidecar_names import WRITABLE_ROLES, role
from indexer.photos.tagnames import name_key

_PLAIN_DETAILS = ("title", "caption", "rating", "label", "camera", "lens", "place", "exposure")


def read_facts(path: str, sidecars: Sequence[str] = ()) -> Facts:
    """Read all but the pixels. Raises `UnreadablePhoto`; a bad sidecar is one of `problems`."""
    with as_unreadable(), open(path, "rb") as stream, reading(stream, path) as reader:
        contents = reader.inspect()
        picture = contents.fingerprint or fingerprint(
            reader.source, contents.picture, sampled=contents.compressed
        )
        embedded = read_blocks(contents.blocks)

    by_role, unread = _read_sidecars(path, sidecars)
    sources = {"file": embedded.blocks} | by_role
    beside = [block for blocks in by_role.values() for block in blocks]
    blocks = beside + embedded.blocks
    turn = (
        _sidecar_orientation(by_role, contents.size) or contents.orientation or embedded.orientation
    )
    size = contents.size[::-1] if turn > 4 else contents.size
    latitude, longitude = _first(blocks, "position") or (None, None)
    keywords = {source: owners_keywords(each) for source, each in sources.items()}
    doubtful = {(word,) for block in blocks for word in block.doubtful}.intersection(
        keywords["file"]
    )
    return Facts(
        fingerprint=picture,
        details=Details(
            contents.format,
            *size,
            taken=_taken(beside, embedded.blocks),
            latitude=latitude,
            longitude=longitude,
            orientation=turn,
            duration=contents.duration,
            **{name: _first(blocks, name) for name in _PLAIN_DETAILS},
        ),
        keywords=keywords,
        unlisted=frozenset(
            (source, path)
            for source in WRITABLE_ROLES
            for block in by_role.get(source, ())
            for path in unlisted(block)
        ),
        doubtful=frozenset(doubtful),
        people=tuple(dict.fromkeys(name for block in blocks for name in block.people)),
        faces=_faces(blocks, contents.size, turn),
        taken_in_file=_taken([], embedded.blocks),
        live_id=_first(blocks, "live_id"),
        from_lightroom=any(block.from_lightroom for block in blocks),
        problems=(*contents.notes, *embedded.problems, *unread, *_doubts(doubtful)),
        sidecar_unread=bool(unread),
    )


def read_embedded(path: str) -> Embedded:
    """Return the metadata inside a photo file. Raises `UnreadablePhoto`."""
    with as_unreadable(), open(path, "rb") as stream, reading(stream, path) as reader:
        return read_blocks(reader.inspect().blocks)


def read_sidecar(path: str) -> Packet:
    """Return an XMP sidecar's packet. Raises `OSError` or `MalformedMetadata`."""
    return Packet(_sidecar_bytes(path))


def _sidecar_bytes(path: str) -> bytes:
    with open(path, "rb") as stream:
        check_metadata_size(os.fstat(stream.fileno()).st_size)
        return stream.read()


def _read_sidecars(path: str, sidecars: Sequence[str]) -> tuple[dict[str, list[Fields]], list[str]]:
    """Return the sidecars' fields by role, and a problem for each that cannot be read."""
    by_role: dict[str, list[Fields]] = {}
    problems = []
    for sidecar in sidecars:
        try:
            if (source := role(path, sidecar)) == "takeout":
                block = takeout.read(_sidecar_bytes(sidecar))
            elif source == "picasa":
                block = picasa.read(_sidecar_bytes(sidecar), os.path.basename(path))
            else:
                block = xmp.read(copied.without_copies(read_sidecar(sidecar)))
            by_role.setdefault(source, []).append(block)
        except (OSError, MalformedMetadata) as error:
            problems.append(f"{os.path.basename(sidecar)} cannot be read: {reason(error)}")
    return by_role, problems


def _taken(beside: list[Fields], inside: list[Fields]) -> str | None:
    """Return the capture time, given the blocks in the sidecars and those in the file."""
    exif = _first(inside, "camera_time")
    # What was written before the time in EXIF cannot be a correction of it.
    current = (b for b in inside if not (exif and b.saved and b.saved.clock < exif.clock))
    time = capture_time(
        [time for block in beside for time in block.taken],
        [time for block in current for time in block.taken],
        exif,
        _first(inside[::-1], "digitised"),
    )
    time = time or _first(beside, "digitised")  # It may be only when the sidecar was made.
    return time and str(time)


def _sidecar_orientation(by_role: dict[str, list[Fields]], stored: Size) -> int | None:
    """Return a sidecar's orientation, unless the pixels have been turned since it was written."""
    blocks = (block for each in WRITABLE_ROLES for block in by_role.get(each, ()))
    return _first([block for block in blocks if not _is_turned(block.size, stored)], "orientation")


def _is_turned(stated: Size | None, stored: Size) -> bool:
    """Return whether one size is portrait and the other landscape."""
    return stated is not None and (stated[0] - stated[1]) * (stored[0] - stored[1]) < 0


def _faces(blocks: list[Fields], stored: Size, turn: int) -> tuple[FaceRegion, ...]:
    """Return the upright faces. Several schemes may list one, so a name's first region is used."""
    faces: dict[str, FaceRegion] = {}
    for block in blocks:
        # Regions belong on the stored pixels, but some programs draw them on the upright picture.
        flag = 1 if _is_turned(block.regions_size, stored) else turn
        for face in block.faces:
            faces.setdefault(name_key(face.name), face.upright(flag))
    return tuple(faces.values())


def _doubts(words: set[tuple[str]]) -> list[str]:
    listed = ", ".join(sorted(word for (word,) in words))
    note = (
        f"its IPTC does not say what its encoding is, so “{listed}” may be misread, and is "
        "written to no sidecar until you confirm or rename it"
    )
    return [note] if words else []


def _first(blocks: list[Fields], name: str) -> Any:
    return next((value for block in blocks if (value := getattr(block, name)) is not None), None)

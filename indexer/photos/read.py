"""A photo file and its sidecars, read into `Facts`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from indexer.photos.containers.layouts import fingerprint, layout_of
from indexer.photos.containers.source import Source
from indexer.photos.embedded import Embedded, embedded_in
from indexer.photos.errors import MalformedMetadata, as_unreadable, reason
from indexer.photos.facts import Details, Facts
from indexer.photos.keywords import owners_keywords, unlisted
from indexer.photos.limits import check_metadata_size
from indexer.photos.metadata import copied, takeout, xmp
from indexer.photos.metadata.fields import Fields
from indexer.photos.metadata.packet import Packet
from indexer.photos.opening import identify
from indexer.photos.sidecar_names import WRITABLE_ROLES, role
from indexer.photos.tagnames import tidy


@dataclass
class _Sidecars:
    xmp: list[Fields] = field(default_factory=list)
    takeout: list[Fields] = field(default_factory=list)
    by_source: dict[str, list[Fields]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def read_facts(path: str, sidecars: Sequence[str] = ()) -> Facts:
    """Decodes no pixels. Raises `UnreadablePhoto`; a bad sidecar is only one of `problems`."""
    with as_unreadable(), open(path, "rb") as stream:
        source = Source(stream)
        kind = identify(source, path)
        layout = layout_of(source, kind)
        picture = fingerprint(source, layout)
        embedded = embedded_in(source, kind, layout)

    beside = _read_sidecars(path, sidecars)
    blocks = beside.xmp + beside.takeout + embedded.blocks
    sources = {"file": embedded.blocks} | beside.by_source
    people = (tidy(name) for block in blocks for name in block.people)
    return Facts(
        fingerprint=picture,
        details=_details(embedded, beside, blocks),
        keywords={source: owners_keywords(each) for source, each in sources.items()},
        unlisted=frozenset(
            (source, path)
            for source in WRITABLE_ROLES
            for block in sources.get(source, ())
            for path in unlisted(block)
        ),
        people=tuple(dict.fromkeys(filter(None, people))),
        from_lightroom=any(block.from_lightroom for block in blocks),
        problems=(*embedded.problems, *beside.problems),
    )


def read_embedded(path: str) -> Embedded:
    """Return the metadata inside a photo file. Raises `UnreadablePhoto`."""
    with as_unreadable(), open(path, "rb") as stream:
        source = Source(stream)
        kind = identify(source, path)
        return embedded_in(source, kind, layout_of(source, kind))


def read_sidecar(path: str) -> Packet:
    """Return an XMP sidecar's packet. Raises `OSError` or `MalformedMetadata`."""
    return Packet(_sidecar_bytes(path))


def _sidecar_bytes(path: str) -> bytes:
    with open(path, "rb") as stream:
        check_metadata_size(os.fstat(stream.fileno()).st_size)
        return stream.read()


def _read_sidecars(path: str, sidecars: Sequence[str]) -> _Sidecars:
    found = _Sidecars()
    for sidecar in sidecars:
        try:
            if (source := role(path, sidecar)) == "takeout":
                found.takeout.append(block := takeout.read(_sidecar_bytes(sidecar)))
            else:
                found.xmp.append(block := xmp.read(copied.without_copies(read_sidecar(sidecar))))
            found.by_source.setdefault(source, []).append(block)
        except (OSError, MalformedMetadata) as error:
            found.problems.append(f"{os.path.basename(sidecar)} cannot be read: {reason(error)}")
    return found


def _details(embedded: Embedded, beside: _Sidecars, blocks: list[Fields]) -> Details:
    """The first of `blocks` to say wins, but Takeout's time is UTC and so a last resort."""
    clocks = beside.xmp[:1], beside.xmp, embedded.blocks, beside.takeout
    taken = next(filter(None, map(_taken, clocks)), None)
    latitude, longitude = _first(blocks, "position") or (None, None)
    names = ("title", "caption", "rating", "label", "camera", "lens", "place")
    return Details(
        embedded.format,
        *embedded.size,
        taken=taken,
        latitude=latitude,
        longitude=longitude,
        orientation=embedded.orientation,
        **{name: _first(blocks, name) for name in names},
    )


def _taken(blocks: list[Fields]) -> str | None:
    # Windows copies EXIF's time into XMP as UTC, so here EXIF, which comes last, is believed first.
    original = _first(blocks[::-1], "original")
    return original or _first(blocks, "created") or _first(blocks, "digitised")


def _first(blocks: list[Fields], name: str) -> Any:
    return next((value for block in blocks if (value := getattr(block, name)) is not None), None)

"""A photo file and its sidecars, read into `Facts`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from indexer.photos.containers.layouts import fingerprint, layout_of
from indexer.photos.containers.source import Source
from indexer.photos.embedded import Embedded, read_embedded
from indexer.photos.errors import MalformedMetadata, as_unreadable, reason
from indexer.photos.facts import Details, Facts
from indexer.photos.formats import extension
from indexer.photos.keywords import owners_keywords
from indexer.photos.limits import check_metadata_size
from indexer.photos.metadata import takeout, xmp
from indexer.photos.metadata.fields import Fields
from indexer.photos.metadata.packet import Packet
from indexer.photos.opening import identify
from indexer.photos.sidecar_names import fold, stem
from indexer.photos.tagnames import tidy


@dataclass
class _Sidecars:
    xmp: list[Fields] = field(default_factory=list)
    takeout: list[Fields] = field(default_factory=list)
    ours: list[Fields] = field(default_factory=list)
    """Saved by tagfill alone. Their captions and ratings are copies, and may have gone stale."""
    by_source: dict[str, list[Fields]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def read_facts(path: str, sidecars: Sequence[str] = ()) -> Facts:
    """Decodes no pixels. Raises `UnreadablePhoto`; a bad sidecar is only one of `problems`."""
    with as_unreadable(), open(path, "rb") as stream:
        source = Source(stream)
        kind = identify(source, path)
        layout = layout_of(source, kind)
        picture = fingerprint(source, layout)
        embedded = read_embedded(source, kind, layout)

    beside = _read_sidecars(path, sidecars)
    blocks = beside.xmp + beside.takeout + embedded.blocks + beside.ours
    people = (tidy(name) for block in blocks for name in block.people)
    return Facts(
        fingerprint=picture,
        details=_details(embedded, beside, blocks),
        keywords=owners_keywords({"file": embedded.blocks} | beside.by_source),
        people=tuple(dict.fromkeys(filter(None, people))),
        from_lightroom=any(block.from_lightroom for block in blocks),
        problems=(*embedded.problems, *beside.problems),
    )


def read_sidecar_bytes(path: str) -> bytes:
    with open(path, "rb") as stream:
        check_metadata_size(os.fstat(stream.fileno()).st_size)
        return stream.read()


def _read_sidecars(path: str, sidecars: Sequence[str]) -> _Sidecars:
    found = _Sidecars()
    for sidecar in sidecars:
        try:
            data = read_sidecar_bytes(sidecar)
            if extension(sidecar) == "json":
                found.takeout.append(takeout.read(data))
            else:
                block = xmp.read(packet := Packet(data))
                (found.ours if packet.is_ours else found.xmp).append(block)
                found.by_source.setdefault(_source_name(path, sidecar), []).append(block)
        except (OSError, MalformedMetadata) as error:
            found.problems.append(f"{os.path.basename(sidecar)} cannot be read: {reason(error)}")
    return found


def _source_name(path: str, sidecar: str) -> str:
    """Different programs keep `a.jpg.xmp` and `a.xmp`, so either may be the stale one."""
    is_short = stem(fold(os.path.basename(sidecar))) != fold(os.path.basename(path))
    return "short sidecar" if is_short else "sidecar"


def _details(embedded: Embedded, beside: _Sidecars, blocks: list[Fields]) -> Details:
    """The first of `blocks` to say wins, but Takeout's time is UTC and so a last resort."""
    clocks = beside.xmp[:1], beside.xmp, embedded.blocks, beside.ours, beside.takeout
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

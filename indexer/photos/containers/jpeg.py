"""JPEG and MPO: marked segments, then the entropy-coded scans."""

import io
import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

from indexer.photos.containers import tiff
from indexer.photos.containers.source import Layout, Source, Span
from indexer.photos.errors import CUT_SHORT, UnreadablePhoto

APP0, APP1, APP2 = 0xE0, 0xE1, 0xE2
START_OF_SCAN = 0xDA
END_OF_IMAGE = b"\xff\xd9"
MORE_PICTURES = b"MPF\0"
_MARKER = re.compile(rb"\xff[^\0\xff]")
_MAX_PADDING = 2**17
_PICTURE_LIST = 0xB002
_LARGE_THUMBNAILS = range(0x010001, 0x010006)


class Segment(NamedTuple):
    marker: int
    start: int
    """Of the marker. The payload starts four bytes later."""
    end: int


def segments(source: Source) -> Iterator[Segment]:
    """The segments up to and including the first scan's header."""
    offset, marker = 2, 0
    while marker != START_OF_SCAN:
        lead, marker, length = source.unpack(">BBH", offset)
        if lead != 0xFF or marker in (0, 0xFF):
            # Padding and stray bytes between segments, which decoders skip too.
            if not (found := _MARKER.search(source.up_to(offset, _MAX_PADDING))):
                raise UnreadablePhoto("a damaged or incomplete JPEG file")
            offset, marker = offset + found.start(), 0
            continue
        yield Segment(marker, offset, offset + 2 + length)
        offset += 2 + length


def layout(source: Source) -> Layout:
    header = list(segments(source))
    tables = [(s.start, s.end - s.start) for s in header if s.marker < APP0]
    scans = header[-1].end
    # Previews and motion-photo videos may follow the picture, and editors drop them.
    limit = min((start for _, (start, _) in _appended(source, header)), default=source.size)
    padded = source.at(max(0, limit - 4096), min(limit, 4096))
    if (last := padded.rstrip(b"\0\xff")).endswith(END_OF_IMAGE):
        end = limit - len(padded) + len(last) - 2
    elif not (end := source.find(END_OF_IMAGE, scans)):
        raise UnreadablePhoto(CUT_SHORT)
    return Layout([*tables, (scans, end - scans)])


def previews(source: Source) -> list[Span]:
    """The screen-sized copies of the picture that many cameras append, smallest first."""
    appended = _appended(source, list(segments(source)))
    return sorted(
        (span for kind, span in appended if kind in _LARGE_THUMBNAILS), key=lambda s: s[1]
    )


def _appended(source: Source, header: list[Segment]) -> list[tuple[int, Span]]:
    """The type and place of each further picture (CIPA DC-007) that is still where it is listed.

    An editor that saves new pixels may keep the list, but not the pictures.
    """
    for segment in header:
        if segment.marker == APP2 and source.at(segment.start + 4, 4) == MORE_PICTURES:
            base = segment.start + 8
            index = Source(io.BytesIO(source.at(base, max(0, segment.end - base))))
            try:
                directory = next(tiff.directories(index))
                order = "<" if directory.prefix == b"II" else ">"
                entries = list(struct.iter_unpack(order + "III4x", directory[_PICTURE_LIST]))
            except Exception:  # A damaged list raises anything, and the main picture needs none.
                return []
            return [
                (attributes & 0xFFFFFF, (base + offset, length))
                for attributes, length, offset in entries[1:]
                if base + offset + length <= source.size
                and source.up_to(base + offset, 3) == b"\xff\xd8\xff"
            ]
    return []

"""JPEG and MPO: marked segments, then the entropy-coded scans."""

from collections.abc import Iterator
from typing import NamedTuple

from indexer.photos.containers.source import Layout, Source

APP0, APP1, APP2, APP13 = 0xE0, 0xE1, 0xE2, 0xED
START_OF_SCAN = 0xDA
END_OF_IMAGE = b"\xff\xd9"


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
            offset, marker = source.find(b"\xff", offset + 1) or source.size, 0
            continue
        yield Segment(marker, offset, offset + 2 + length)
        offset += 2 + length


def layout(source: Source) -> Layout:
    header = list(segments(source))
    tables = [(s.start, s.end - s.start) for s in header if s.marker < APP0]
    scans = header[-1].end
    # Previews and motion-photo videos follow the picture, and editors drop them. Only such
    # files are searched for the picture's end.
    more_pictures = any(s.marker == APP2 and source.at(s.start + 4, 3) == b"MPF" for s in header)
    end = source.size - 2
    if more_pictures or source.at(end, 2) != END_OF_IMAGE:
        end = source.find(END_OF_IMAGE, scans) or source.size
    return Layout([*tables, (scans, end - scans)])

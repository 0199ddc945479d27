"""JPEG and MPO: marked segments, then the entropy-coded scans."""

import io
import math
import re
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from PIL import Image

from indexer.photos.errors import CUT_SHORT, END_MISSING, UnreadablePhoto, as_unreadable
from indexer.photos.formats import tiff
from indexer.photos.formats.reader import (
    Contents,
    Pixels,
    Reader,
    Size,
    exif_orientation,
    open_image,
)
from indexer.photos.formats.source import ByteSource, Span

APP0, APP1, APP2 = 0xE0, 0xE1, 0xE2
START_OF_SCAN = 0xDA
END_OF_IMAGE = b"\xff\xd9"
MORE_PICTURES = b"MPF\0"
_MARKER = re.compile(rb"\xff[^\0\xff]")
_MAX_PADDING = 2**17
_PICTURE_LIST = 0xB002
_LARGE_THUMBNAILS = range(0x010001, 0x010006)
_MAX_MISSING = 0.1
"""Of the rows, in a picture that lacks its last bytes."""
_MISSING_GREY = 128


class Segment(NamedTuple):
    marker: int
    start: int
    """Of the marker. The payload starts four bytes later."""
    end: int


class JpegReader(Reader):
    def inspect(self) -> Contents:
        source, header = self.source, list(segments(self.source))
        tables = [(s.start, s.end - s.start) for s in header if s.marker < APP0]
        scans, notes = header[-1].end, []
        # Previews and motion-photo videos may follow the picture, and editors drop them.
        limit = min((start for _, (start, _) in _appended(source, header)), default=source.size)
        padded = source.at(max(0, limit - 4096), min(limit, 4096))
        if (last := padded.rstrip(b"\0\xff")).endswith(END_OF_IMAGE):
            end = limit - len(padded) + len(last) - 2
        elif not (end := source.find(END_OF_IMAGE, scans)):
            end = len(self._with_end_marker()) - 2
            notes.append(END_MISSING)
        found = self.with_pillows_metadata([*tables, (scans, end - scans)])
        found.notes = notes
        return found

    def decode(self, enough: Callable[[Size], Size]) -> Pixels:
        main = self.open()
        size, orientation = enough(main.size), exif_orientation(main)
        if main.format == "MPO" and (preview := self._preview(main.size, size)):
            preview.info = main.info
            return Pixels(preview, orientation)
        try:
            main.draft(None, size)
            main.load()
        except OSError:
            if self.source.find(END_OF_IMAGE, list(segments(self.source))[-1].end):
                raise
            return Pixels(decode_reduced(self._with_end_marker(), size), orientation)
        return Pixels(main, orientation)

    def _with_end_marker(self) -> bytes:
        """Return the file with an end marker added, if little of its picture is missing."""
        data = self.source.at(0, self.source.size).rstrip(b"\0") + END_OF_IMAGE
        # The decoder fills in what is missing with grey.
        whole = (np.asarray(decode_reduced(data, (1, 1)).convert("L")) != _MISSING_GREY).any(axis=1)
        if not whole[math.floor((len(whole) - 1) * (1 - _MAX_MISSING)) :].any():
            raise UnreadablePhoto(CUT_SHORT)
        return data

    def _preview(self, full: Size, enough: Size) -> Image.Image | None:
        """Return the smallest appended preview that has the picture's shape and is large enough."""
        appended = _appended(self.source, list(segments(self.source)))
        spans = (span for kind, span in appended if kind in _LARGE_THUMBNAILS)
        for span in sorted(spans, key=lambda span: span[1]):
            with suppress(UnreadablePhoto), as_unreadable():
                width, height = open_image(io.BytesIO(data := self.source.at(*span)), "JPEG").size
                same_shape = math.isclose(width / height, full[0] / full[1], rel_tol=0.01)
                if same_shape and width >= enough[0]:
                    return decode_reduced(data, enough)
        return None


def decode_reduced(data: bytes, enough: Size) -> Image.Image:
    """Return a JPEG decoded at the smallest of its scales that is at least this size."""
    image = open_image(io.BytesIO(data), "JPEG")
    image.draft(None, enough)
    image.load()
    return image


def segments(source: ByteSource) -> Iterator[Segment]:
    """Yield the segments up to and including the first scan's header."""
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


def _appended(source: ByteSource, header: list[Segment]) -> list[tuple[int, Span]]:
    """Return the type and place of each further picture (CIPA DC-007) that is where it is listed.

    An editor that saves new pixels may keep the list, but not the pictures.
    """
    for segment in header:
        if segment.marker == APP2 and source.at(segment.start + 4, 4) == MORE_PICTURES:
            base = segment.start + 8
            index = ByteSource(io.BytesIO(source.at(base, max(0, segment.end - base))))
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

"""The layout of a file in any supported format, and the fingerprint of its picture."""

import hashlib
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from indexer.photos.containers import boxes, camera_raw, chunks, jpeg, tiff
from indexer.photos.containers.source import Layout, Source, Span
from indexer.photos.errors import UnreadablePhoto

_SAMPLES = 8
_SAMPLE_BYTES = 16_384


_READERS = {
    "JPEG": jpeg.layout,
    "PNG": chunks.png,
    "WEBP": chunks.webp,
    "GIF": chunks.gif,
    "BMP": chunks.bmp,
    "TIFF": tiff.layout,
    "HEIC": boxes.heif,
    "AVIF": boxes.heif,
    "RAW": camera_raw.layout,
}


def layout_of(source: Source, kind: str) -> Layout:
    return _READERS[kind](source)


def fingerprint(source: Source, layout: Layout) -> int:
    """A signed, non-zero 64-bit hash of the picture's length and bytes, or of samples of them."""
    for span in layout.picture:
        source.require(*span)
    total = sum(length for _, length in layout.picture)
    if not 0 < total <= 4 * source.size:
        raise UnreadablePhoto("the file holds no picture")
    starts = range(0, total, _SAMPLE_BYTES)
    if layout.compressed and len(starts) > _SAMPLES:
        step = (total - _SAMPLE_BYTES) // (_SAMPLES - 1)
        starts = range(0, step * _SAMPLES, step)
    digest = hashlib.sha256(total.to_bytes(8))
    for span in _windows(layout.picture, starts):
        digest.update(source.at(*span))
    return int.from_bytes(digest.digest()[:8], signed=True) or 1


def _windows(spans: list[Span], starts: range) -> Iterator[Span]:
    """Where in the file the samples lie that begin at `starts` of the spans laid end to end."""
    ends = list(accumulate(length for _, length in spans))
    for position in starts:
        stop = min(position + _SAMPLE_BYTES, ends[-1])
        while position < stop:
            index = bisect_right(ends, position)
            offset, length = spans[index]
            taken = min(stop, ends[index]) - position
            yield offset + length - (ends[index] - position), taken
            position += taken

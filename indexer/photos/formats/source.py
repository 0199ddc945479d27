"""Reading parts of a file without reading all of it, and fingerprinting its picture."""

import hashlib
import os
import struct
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, BinaryIO

from indexer.photos.errors import CUT_SHORT, UnreadablePhoto

Span = tuple[int, int]
"""An offset and a length."""

_SAMPLES = 8
_SAMPLE_BYTES = 16_384


class ByteSource:
    """Random access to a stream. Reading past its end means that the file was cut short."""

    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream
        self.size = stream.seek(0, os.SEEK_END)

    def up_to(self, offset: int, length: int) -> bytes:
        self.stream.seek(offset)
        return self.stream.read(length)

    def require(self, offset: int, length: int) -> None:
        if length < 0 or offset + length > self.size:
            raise UnreadablePhoto(CUT_SHORT)

    def at(self, offset: int, length: int) -> bytes:
        self.require(offset, length)
        return self.up_to(offset, length)

    def unpack(self, layout: str, offset: int) -> tuple[Any, ...]:
        return struct.unpack(layout, self.at(offset, struct.calcsize(layout)))

    def find(self, needle: bytes, start: int) -> int:
        """Return the first offset of `needle` after `start`, or 0 if it has none."""
        step = 2**18
        for offset in range(start, self.size, step):
            if (index := self.up_to(offset, step + len(needle)).find(needle)) >= 0:
                return offset + index
        return 0


def fingerprint(source: ByteSource, picture: list[Span], *, sampled: bool) -> int:
    """Return a signed, non-zero 64-bit hash of the picture's length and bytes, or of samples."""
    for span in picture:
        source.require(*span)
    total = sum(length for _, length in picture)
    if not 0 < total <= 4 * source.size:
        raise UnreadablePhoto("the file holds no picture")
    starts = range(0, total, _SAMPLE_BYTES)
    if sampled and len(starts) > _SAMPLES:
        step = (total - _SAMPLE_BYTES) // (_SAMPLES - 1)
        starts = range(0, step * _SAMPLES, step)
    digest = hashlib.sha256(total.to_bytes(8))
    for span in _windows(picture, starts):
        digest.update(source.at(*span))
    return int.from_bytes(digest.digest()[:8], signed=True) or 1


def _windows(spans: list[Span], starts: range) -> Iterator[Span]:
    """Yield the samples' places in the file. `starts` counts along the spans laid end to end."""
    ends = list(accumulate(length for _, length in spans))
    for position in starts:
        stop = min(position + _SAMPLE_BYTES, ends[-1])
        while position < stop:
            index = bisect_right(ends, position)
            offset, length = spans[index]
            taken = min(stop, ends[index]) - position
            yield offset + length - (ends[index] - position), taken
            position += taken

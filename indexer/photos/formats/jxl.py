"""JPEG XL, as a bare codestream or in boxes (ISO/IEC 18181)."""

from collections.abc import Callable, Iterator

import numpy as np
from imagecodecs import brotli_decode, jpegxl_decode

from indexer.photos import colour
from indexer.photos.errors import MAX_METADATA_BYTES
from indexer.photos.formats.heif import boxes
from indexer.photos.formats.reader import Contents, Pixels, Reader, Size, check_size
from indexer.photos.formats.source import Span
from indexer.photos.metadata.embedded import Block

_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))


class JxlReader(Reader):
    def inspect(self) -> Contents:
        skipped = {b"jxlc": 0, b"jxlp": 4}  # A part of the codestream starts with its number.
        picture = [
            (start + skipped[kind], length - skipped[kind])
            for kind, (start, length) in self._boxes()
            if kind in skipped
        ]
        size, orientation = _header(self.source.up_to(picture[0][0], 16))
        return Contents(self.format, size, picture, [*self._blocks()], orientation=orientation)

    def decode(self, enough: Callable[[Size], Size]) -> Pixels:
        orientation = self.inspect().orientation or 1
        samples = jpegxl_decode(self.source.at(0, self.source.size), index=0, numthreads=1)
        planes = np.moveaxis(np.atleast_3d(samples), 2, 0)
        mode = ("L", "LA", "RGB", "RGBA")[len(planes) - 1]
        return Pixels(colour.from_planes(planes, mode), orientation, upright=True)

    def _boxes(self) -> Iterator[tuple[bytes, Span]]:
        if self.source.at(0, 1) == b"\xff":
            return iter([(b"jxlc", (0, self.source.size))])
        return boxes(self.source, 0, self.source.size)

    def _blocks(self) -> Iterator[Block]:
        for kind, span in self._boxes():
            if kind in (b"Exif", b"xml ", b"brob"):
                data = self.source.at(*span)
                if kind == b"brob":
                    kind, data = data[:4], bytes(brotli_decode(data[4:], out=MAX_METADATA_BYTES))
                if kind == b"Exif":
                    yield "exif", data[4 + int.from_bytes(data[:4]) :]
                elif kind == b"xml ":
                    yield "xmp", data


def _header(head: bytes) -> tuple[Size, int]:
    """Return the stored size and the orientation, from the codestream's first bits."""
    bits = int.from_bytes(head[2:], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    def edge() -> int:
        return 8 * (1 + take(5)) if small else 1 + take((9, 13, 18, 30)[take(2)])

    small = take(1)
    height, ratio = edge(), take(3)
    width = height * _RATIOS[ratio - 1][0] // _RATIOS[ratio - 1][1] if ratio else edge()
    check_size(width, height)
    all_default = take(1)
    return (width, height), 1 + take(3) if not all_default and take(1) else 1

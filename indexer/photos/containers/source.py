"""Reading parts of a file without reading all of it."""

import os
import struct
from dataclasses import dataclass, field
from typing import Any, BinaryIO

from indexer.photos.errors import CUT_SHORT, UnreadablePhoto

Span = tuple[int, int]
"""An offset and a length."""


@dataclass
class Layout:
    """The bytes that make the picture, and the metadata that Pillow does not find by itself."""

    picture: list[Span] = field(default_factory=list)
    compressed: bool = True
    """Retouching changes the length of compressed data, so samples of it tell pictures apart."""
    blocks: list[tuple[str, bytes]] = field(default_factory=list)
    """Each with its kind: `exif`, `xmp` or `iptc`."""


class Source:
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
        """The first offset of `needle` after `start`, or 0 if it has none."""
        step = 2**18
        for offset in range(start, self.size, step):
            if (index := self.up_to(offset, step + len(needle)).find(needle)) >= 0:
                return offset + index
        return 0

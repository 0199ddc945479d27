"""TIFF and BigTIFF: directories that point to strips or tiles. Most RAW formats build on it."""

from collections.abc import Callable, Iterator

import numpy as np
from PIL import TiffImagePlugin
from PIL.ExifTags import Base as Tag

from indexer.photos import colour
from indexer.photos.errors import UnreadablePhoto
from indexer.photos.formats.reader import (
    Contents,
    Pixels,
    Reader,
    Size,
    check_size,
    exif_orientation,
)
from indexer.photos.formats.source import ByteSource, Span
from indexer.photos.metadata.embedded import Block
from indexer.photos.metadata.fields import Fields, orientation

Directory = TiffImagePlugin.ImageFileDirectory_v2

_MAX_DIRECTORIES = 16
_MODES = {0: "L", 1: "L", 2: "RGB", 5: "CMYK", 6: "RGB"}
"""By photometric interpretation."""
_MAX_COMPRESSION = 2_000
"""Twice what Deflate can reach. A small file that claims more pixels is damaged."""
_BIG_ENDIAN_BIGTIFF = b"MM\0+"


class TiffReader(Reader):
    def inspect(self) -> Contents:
        first = next(directories(self.source))
        check_size(*(size := (int(first[Tag.ImageWidth]), int(first[Tag.ImageLength]))))
        compressed = first.get(Tag.Compression, 1) != 1
        return Contents(self.format, size, pieces(first), blocks(self.source, first), compressed)

    def decode(self, enough: Callable[[Size], Size]) -> Pixels:
        try:
            image = self.open()
        except UnreadablePhoto:
            return self._decode_unusual()
        turn = exif_orientation(image)  # Loading turns the picture, and clears the flag.
        image.load()
        return Pixels(image, turn, upright=True)

    def _decode_unusual(self) -> Pixels:
        """Decode what Pillow cannot: floating-point colour, and channels that hold masks."""
        import tifffile

        self.source.stream.seek(0)
        with tifffile.TiffFile(self.source.stream, name="photo") as file:
            page = file.pages.first
            check_size(page.imagewidth, page.imagelength)
            check_size(page.tilewidth, page.tilelength)
            usable = page.nbytes <= _MAX_COMPRESSION * self.source.size and page.imagedepth == 1
            if page.photometric not in _MODES or not usable:
                raise UnreadablePhoto("a damaged, incomplete or unusual TIFF file")
            samples = page.asarray(maxworkers=1)
            planes = np.moveaxis(samples, page.axes.find("S"), 0) if "S" in page.axes else [samples]
            image = colour.from_planes(planes, _MODES[page.photometric], page.photometric == 0)
            image.info["icc_profile"] = page.iccprofile
            return Pixels(image, int(page.tags.valueof(Tag.Orientation, 1)))


def directories(source: ByteSource) -> Iterator[Directory]:
    """Yield the first few directories, each followed by its sub-directories."""
    header = source.at(0, 16 if b"+" in source.at(2, 2) else 8)
    prefix = header[:2]
    if header.startswith(_BIG_ENDIAN_BIGTIFF):
        header = b"II+\0" + header[4:]  # Pillow looks for BigTIFF's mark only in this place.
    pending = [Directory(header, prefix).next]
    for _ in range(_MAX_DIRECTORIES):
        if not (pending := [offset for offset in pending if 0 < offset < source.size]):
            return
        directory = Directory(header, prefix)
        source.stream.seek(pending.pop(0))
        directory.load(source.stream)
        yield directory
        pending[:0] = [*_numbers(directory, Tag.SubIFDs), directory.next]


def blocks(source: ByteSource, directory: Directory) -> list[Block]:
    # The bytes as stored: programs declare these fields with every type there is.
    stored = directory._tagdata
    kinds = {Tag.XMLPacket: "xmp", Tag.IPTCNAA: "iptc", Tag.ImageResources: "iptc"}
    found: list[Block] = [(kind, stored[tag]) for tag, kind in kinds.items() if tag in stored]
    if source.at(0, 4) == _BIG_ENDIAN_BIGTIFF:  # Pillow cannot read its EXIF.
        return [*found, ("exif", Fields(orientation=orientation(directory.get(Tag.Orientation))))]
    return [*found, ("exif", source)]


def pieces(directory: Directory) -> list[Span]:
    """Return where the picture's tiles or strips lie."""
    offsets = _numbers(directory, Tag.TileOffsets) or _numbers(directory, Tag.StripOffsets)
    lengths = _numbers(directory, Tag.TileByteCounts) or _numbers(directory, Tag.StripByteCounts)
    return list(zip(offsets, lengths, strict=False))


def _numbers(directory: Directory, tag: int) -> tuple[int, ...]:
    value = directory.get(tag, ())
    return value if isinstance(value, tuple) else (value,)

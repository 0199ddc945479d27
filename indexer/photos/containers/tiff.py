"""TIFF, and the RAW formats built on it: directories that point to strips or tiles."""

from collections.abc import Iterator

from PIL import TiffImagePlugin
from PIL.ExifTags import Base as Tag

from indexer.photos.containers.source import Layout, Source, Span

Directory = TiffImagePlugin.ImageFileDirectory_v2

_SENSOR_DATA = (32803, 34892)
"""Photometric interpretations: a colour filter array, and linear raw."""
_MAX_DIRECTORIES = 16


def directories(source: Source) -> Iterator[Directory]:
    """The first few directories, each followed by its sub-directories."""
    header = source.at(0, 16 if b"+" in source.at(2, 2) else 8)
    pending = [Directory(header).next]
    for _ in range(_MAX_DIRECTORIES):
        if not (pending := [offset for offset in pending if 0 < offset < source.size]):
            return
        directory = Directory(header)
        source.stream.seek(pending.pop(0))
        directory.load(source.stream)
        yield directory
        pending[:0] = [*_numbers(directory, Tag.SubIFDs), directory.next]


def is_raw(source: Source, named_raw: bool) -> bool:
    if source.at(8, 2) == b"CR":
        return True
    return any(
        Tag.DNGVersion in directory
        or directory.get(Tag.PhotometricInterpretation) in _SENSOR_DATA
        or (named_raw and Tag.Make in directory)
        for directory in directories(source)
    )


def layout(source: Source) -> Layout:
    first = next(directories(source))
    return Layout(_pieces(first), first.get(Tag.Compression, 1) != 1, _metadata(first))


def sensor_layout(source: Source) -> Layout:
    """The sensor data and not the previews, which editors replace."""

    def rank(directory: Directory) -> tuple[bool, int]:
        is_sensor = directory.get(Tag.PhotometricInterpretation) in _SENSOR_DATA
        return is_sensor, sum(length for _, length in _pieces(directory))

    found = list(directories(source))
    return Layout(_pieces(max(found, key=rank)), blocks=_metadata(found[0]))


def _metadata(directory: Directory) -> list[tuple[str, bytes]]:
    # The bytes as stored: programs declare these fields with every type there is.
    stored = directory._tagdata
    kinds = {Tag.XMLPacket: "xmp", Tag.IPTCNAA: "iptc", Tag.ImageResources: "iptc"}
    return [(kind, stored[tag]) for tag, kind in kinds.items() if tag in stored]


def _pieces(directory: Directory) -> list[Span]:
    offsets = _numbers(directory, Tag.TileOffsets) or _numbers(directory, Tag.StripOffsets)
    lengths = _numbers(directory, Tag.TileByteCounts) or _numbers(directory, Tag.StripByteCounts)
    return list(zip(offsets, lengths, strict=False))


def _numbers(directory: Directory, tag: int) -> tuple[int, ...]:
    value = directory.get(tag, ())
    return value if isinstance(value, tuple) else (value,)

"""The size of a photo and the metadata inside it, read without decoding pixels."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from PIL import Image
from PIL.ExifTags import Base as Tag

from indexer.photos import raw
from indexer.photos.containers import tiff
from indexer.photos.containers.source import Layout, Source
from indexer.photos.errors import reason
from indexer.photos.formats import sniff
from indexer.photos.metadata import exif, iptc, xmp
from indexer.photos.metadata.fields import Fields
from indexer.photos.metadata.packet import Packet
from indexer.photos.opening import open_image

_RAW_HEADER_BYTES = 2**19


@dataclass
class Embedded:
    format: str
    size: tuple[int, int]
    """Upright."""
    orientation: int = 1
    blocks: list[Fields] = field(default_factory=list)
    """XMP, IPTC and EXIF: the order in which they are believed."""
    problems: list[str] = field(default_factory=list)


def read_embedded(source: Source, kind: str, layout: Layout) -> Embedded:
    if kind == "RAW":
        return _read_raw(source)
    image = open_image(source.stream, kind)
    found = Embedded("MPO" if image.format == "MPO" else kind, image.size)
    _read_blocks(found, _tiff_blocks(source) if kind == "TIFF" else _blocks(image) | layout.blocks)
    if kind == "HEIC":
        found.orientation = image.info.get("original_orientation") or 1
    elif found.orientation > 4 and kind != "TIFF":  # These two report their size upright.
        found.size = image.height, image.width
    return found


def _read_raw(source: Source) -> Embedded:
    with raw.opened(source.stream) as file:
        sizes, orientation = file.sizes, raw.orientation(file)
        size = (sizes.height, sizes.width) if orientation > 4 else (sizes.width, sizes.height)
        found = Embedded("RAW", size)
        if sniff(source.at(0, 4)) == "TIFF":
            blocks = _tiff_blocks(source)
        else:
            preview = raw.preview(file)
            blocks = _blocks(preview) if preview else {}
            blocks["xmp"] = blocks.get("xmp") or _find_packet(source.up_to(0, _RAW_HEADER_BYTES))
    _read_blocks(found, blocks)
    found.orientation = orientation
    return found


def _blocks(image: Image.Image) -> dict[str, Any]:
    return {
        "xmp": image.info.get("xmp"),
        "iptc": image.info.get("photoshop", {}).get(iptc.PHOTOSHOP_RESOURCE),
        "exif": image.info.get("exif"),
    }


def _tiff_blocks(source: Source) -> dict[str, Any]:
    # The bytes as stored: programs declare these fields with every type there is.
    stored = next(tiff.directories(source))._tagdata
    return {
        "xmp": stored.get(Tag.XMLPacket),
        "iptc": stored.get(Tag.IPTCNAA) or stored.get(Tag.ImageResources),
        "exif": source,
    }


def _find_packet(data: bytes) -> bytes | None:
    closing = b"</x:xmpmeta>"
    start, end = data.find(b"<x:xmpmeta"), data.find(closing)
    return data[start : end + len(closing)] if 0 <= start < end else None


def _read_blocks(found: Embedded, blocks: dict[str, Any]) -> None:
    def read_exif(block: bytes | Source) -> Fields:
        tags = Image.Exif()
        if isinstance(block, Source):
            block.stream.seek(0)
            tags.load_from_fp(block.stream)
        else:
            tags.load(block)
        if (orientation := tags.get(Tag.Orientation)) in range(1, 9):
            found.orientation = int(orientation)
        return exif.read(tags)

    readers: dict[str, Callable[[Any], Fields]] = {
        "xmp": lambda block: xmp.read(Packet(block)),
        "iptc": iptc.read,
        "exif": read_exif,
    }
    for name, reader in readers.items():
        try:
            if block := blocks.get(name):
                found.blocks.append(reader(block))
        except Exception as error:  # Damaged metadata raises anything; the picture may be sound.
            found.problems.append(f"its {name.upper()} cannot be read: {reason(error)}")

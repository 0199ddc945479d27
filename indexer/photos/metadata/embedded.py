"""The blocks of metadata inside a photo file, read together."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from PIL import Image

from indexer.photos.errors import reason
from indexer.photos.formats.source import ByteSource
from indexer.photos.metadata import exif, iptc, xmp
from indexer.photos.metadata.fields import Fields
from indexer.photos.metadata.packet import Packet

Block = tuple[str, bytes | ByteSource | Fields | None]
"""`xmp`, `iptc` or `exif`, with its bytes, the TIFF file that is one, or fields already read."""

_MOST_BELIEVED_FIRST = ("xmp", "iptc", "exif")


@dataclass
class Embedded:
    blocks: list[Fields] = field(default_factory=list)
    """The most believed first."""
    packets: list[Packet] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def orientation(self) -> int:
        return next(filter(None, (block.orientation for block in reversed(self.blocks))), 1)


def read_blocks(blocks: Iterable[Block]) -> Embedded:
    found = Embedded()
    for name, block in sorted(blocks, key=lambda pair: _MOST_BELIEVED_FIRST.index(pair[0])):
        try:
            if block:
                found.blocks.append(_read(name, block, found))
        except Exception as error:  # Damaged metadata raises anything; the picture may be sound.
            found.problems.append(f"its {name.upper()} cannot be read: {reason(error)}")
    return found


def _read(name: str, block: bytes | ByteSource | Fields, found: Embedded) -> Fields:
    tags = Image.Exif()
    if isinstance(block, Fields):
        return block
    if isinstance(block, ByteSource):
        tags.endian = "<" if block.at(0, 2) == b"II" else ">"
        tags.bigtiff = block.at(2, 1) == b"+"
        (first,) = block.unpack(tags.endian + ("8xQ" if tags.bigtiff else "4xI"), 0)
        tags.load_from_fp(block.stream, first)
    elif name == "exif":
        tags.load(block)
    elif name == "iptc":
        return iptc.read(block, [word for each in found.blocks for word in each.flat])
    else:
        found.packets.append(Packet(block))
        return xmp.read(found.packets[-1])
    return exif.read(tags)

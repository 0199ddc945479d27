"""The size of a photo and the metadata inside it, read without decoding pixels."""

from dataclasses import dataclass, field

from PIL import Image

from indexer.photos import raw
from indexer.photos.containers.source import Layout, Source
from indexer.photos.errors import reason
from indexer.photos.formats import sniff
from indexer.photos.metadata import exif, iptc, xmp
from indexer.photos.metadata.fields import Fields
from indexer.photos.metadata.packet import Packet
from indexer.photos.opening import open_image

_MOST_BELIEVED_FIRST = ("xmp", "iptc", "exif")


@dataclass
class Embedded:
    format: str
    size: tuple[int, int]
    """Upright."""
    orientation: int = 1
    blocks: list[Fields] = field(default_factory=list)
    packets: list[Packet] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def embedded_in(source: Source, kind: str, layout: Layout) -> Embedded:
    blocks: list[tuple[str, bytes | Source | None]] = [*layout.blocks]
    if sniff(source.at(0, 4)) == "TIFF":
        blocks.append(("exif", source))

    orientation: int | None
    if kind == "RAW":
        with raw.opened(source.stream) as file:
            found = Embedded(kind, (file.sizes.width, file.sizes.height))
            orientation = raw.orientation(file)
    else:
        image = open_image(source.stream, kind)
        found = Embedded("MPO" if image.format == "MPO" else kind, image.size)
        orientation = image.info.get("original_orientation")
        if not blocks:
            resources = image.info.get("photoshop", {})
            blocks += ((name, image.info.get(name)) for name in ("xmp", "exif"))
            blocks.append(("iptc", resources.get(iptc.PHOTOSHOP_RESOURCE)))

    for name, block in sorted(blocks, key=lambda pair: _MOST_BELIEVED_FIRST.index(pair[0])):
        try:
            if name == "xmp" and isinstance(block, bytes) and block:
                found.packets.append(Packet(block))
                found.blocks.append(xmp.read(found.packets[-1]))
            elif block:
                found.blocks.append(_read_block(name, block))
        except Exception as error:  # Damaged metadata raises anything; the picture may be sound.
            found.problems.append(f"its {name.upper()} cannot be read: {reason(error)}")

    flags = (block.orientation for block in reversed(found.blocks))
    found.orientation = orientation or next(filter(None, flags), 1)
    if found.orientation > 4 and kind not in ("TIFF", "HEIC"):  # These report their size upright.
        found.size = found.size[1], found.size[0]
    return found


def _read_block(name: str, block: bytes | Source) -> Fields:
    tags = Image.Exif()
    if isinstance(block, Source):
        block.stream.seek(0)
        tags.load_from_fp(block.stream)
    elif name == "exif":
        tags.load(block)
    else:
        return iptc.read(block)
    return exif.read(tags)

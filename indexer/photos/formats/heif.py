"""HEIC, AVIF and JPEG 2000: nested boxes, some of them picture and some metadata."""

import io
from collections.abc import Callable, Iterator

from PIL import ImageFile
from pillow_heif import HeifImageFile

from indexer.photos.formats.reader import Contents, Pixels, Reader, Size, check_size
from indexer.photos.formats.source import ByteSource, Span
from indexer.photos.metadata.embedded import Block

_UUIDS = {bytes.fromhex("be7acfcb97a942e89c71999491e3afac"): "xmp", b"JpgTiffExif->JP2": "exif"}
_METADATA_ITEMS = (b"Exif", b"mime", b"uri ", b"iptc")


class AvifReader(Reader):
    def inspect(self) -> Contents:
        return self.with_pillows_metadata(_picture_items(self.source))


class HeicReader(Reader):
    """The decoder applies the turn that the container states. EXIF's counts only without one."""

    def open(self) -> ImageFile.ImageFile:
        self.source.stream.seek(0)
        image = HeifImageFile(self.source.stream)
        check_size(*image.size)
        return image

    def inspect(self) -> Contents:
        found = self.with_pillows_metadata(_picture_items(self.source))
        if found.orientation and not self._container_turns():
            # Version 0.2 showed such a picture unturned. Another fingerprint has it decoded again.
            found.picture.append((4, 4))
        elif (found.orientation or 1) > 4:
            found.size = found.size[1], found.size[0]
        return found

    def decode(self, enough: Callable[[Size], Size]) -> Pixels:
        image = super().decode(enough).image
        return Pixels(image, image.info["original_orientation"] or 1, self._container_turns())

    def _container_turns(self) -> bool:
        properties = dict(boxes(self.source, *_meta(self.source)[b"iprp"]))[b"ipco"]
        return any(
            kind == b"imir" or (kind == b"irot" and self.source.at(start, 1)[0] & 3)
            for kind, (start, _) in boxes(self.source, *properties)
        )


class Jpeg2000Reader(Reader):
    def inspect(self) -> Contents:
        source, size = self.source, self.open().size
        if source.at(4, 2) != b"jP":  # A bare codestream.
            return Contents(self.format, size, [(0, source.size)])
        found = list(boxes(source, 0, source.size))
        uuids = (source.at(*span) for kind, span in found if kind == b"uuid")
        blocks: list[Block] = [(_UUIDS[u[:16]], u[16:]) for u in uuids if u[:16] in _UUIDS]
        return Contents(self.format, size, [s for kind, s in found if kind == b"jp2c"], blocks)


def boxes(source: ByteSource, start: int, length: int) -> Iterator[tuple[bytes, Span]]:
    """Yield the type and the payload of each box in a span."""
    end = start + length
    while start + 8 <= end:
        size, kind = source.unpack(">I4s", start)
        header = 16 if size == 1 else 8
        size = source.unpack(">Q", start + 8)[0] if size == 1 else size or end - start
        yield kind, (start + header, size - header)
        start += max(size, header)


def _meta(source: ByteSource) -> dict[bytes, Span]:
    # Not every box: a motion photo's video follows in no box at all.
    start, length = next(span for kind, span in boxes(source, 0, source.size) if kind == b"meta")
    return dict(boxes(source, start + 4, length - 4))


def _picture_items(source: ByteSource) -> list[Span]:
    meta = _meta(source)
    metadata = _metadata_items(source, *meta[b"iinf"])
    items = sorted(_locations(source.at(*meta[b"iloc"])))
    return [span for item, spans in items if item not in metadata for span in spans]


def _metadata_items(source: ByteSource, start: int, length: int) -> set[int]:
    header = 8 if source.at(start, 1)[0] else 6
    items = set()
    for _, (entry, _) in boxes(source, start + header, length - header):
        wide = source.at(entry, 1)[0] > 2
        item, kind = source.unpack(">I2x4s" if wide else ">H2x4s", entry + 4)
        if kind in _METADATA_ITEMS:
            items.add(item)
    return items


def _locations(iloc: bytes) -> Iterator[tuple[int, list[Span]]]:
    """Yield each item that is stored at offsets in the file (ISO/IEC 14496-12, 8.11.3)."""
    stream = io.BytesIO(iloc)

    def take(width: int) -> int:
        if len(data := stream.read(width)) < width:
            raise EOFError("the list of items is cut short")
        return int.from_bytes(data)

    version = take(4) >> 24
    offset_width, length_width = divmod(take(1), 16)
    base_width, index_width = divmod(take(1), 16)
    id_width = 4 if version == 2 else 2
    for _ in range(take(id_width)):
        item, method = take(id_width), take(2) & 15 if version else 0
        take(2)
        base, spans = take(base_width), []
        for _ in range(take(2)):
            take(index_width if version else 0)
            spans.append((base + take(offset_width), take(length_width or 4)))
        if method == 0:
            yield item, spans

"""HEIC, AVIF and Canon's CR3: nested boxes, with the picture and its metadata as items."""

import io
from collections.abc import Iterator

from indexer.photos.containers.source import Layout, Source, Span

_METADATA_ITEMS = (b"Exif", b"mime", b"uri ", b"iptc")


def boxes(source: Source, start: int, length: int) -> Iterator[tuple[bytes, Span]]:
    """The type and the payload of each box in a span."""
    end = start + length
    while start + 8 <= end:
        size, kind = source.unpack(">I4s", start)
        header = 16 if size == 1 else 8
        size = source.unpack(">Q", start + 8)[0] if size == 1 else size or end - start
        yield kind, (start + header, size - header)
        start += max(size, header)


def heif(source: Source) -> Layout:
    # Not every box: a motion photo's video follows in no box at all.
    start, length = next(span for kind, span in boxes(source, 0, source.size) if kind == b"meta")
    meta = dict(boxes(source, start + 4, length - 4))
    metadata = _metadata_items(source, *meta[b"iinf"])
    items = sorted(_locations(source.at(*meta[b"iloc"])))
    return Layout([span for item, spans in items if item not in metadata for span in spans])


def _metadata_items(source: Source, start: int, length: int) -> set[int]:
    header = 8 if source.at(start, 1)[0] else 6
    items = set()
    for _, (entry, _) in boxes(source, start + header, length - header):
        wide = source.at(entry, 1)[0] > 2
        item, kind = source.unpack(">I2x4s" if wide else ">H2x4s", entry + 4)
        if kind in _METADATA_ITEMS:
            items.add(item)
    return items


def _locations(iloc: bytes) -> Iterator[tuple[int, list[Span]]]:
    """Each item that is stored at offsets in the file (ISO/IEC 14496-12, 8.11.3)."""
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

"""Camera RAW containers: TIFF with or without its signature, Canon's CR3, and Fujifilm's RAF."""

from indexer.photos.containers import boxes, tiff
from indexer.photos.containers.source import Layout, Source
from indexer.photos.formats import sniff

_HEADER_BYTES = 2**19
_TAIL_BYTES = 2**17
_ALTERED_TIFF = {b"IIR": b"II*\0", b"IIU": b"II*\0", b"MMO": b"MM\0*"}
"""Olympus and Panasonic write TIFF under a signature of their own."""


def layout(source: Source) -> Layout:
    head = source.at(0, 8)
    if sniff(head) == "TIFF":
        found = tiff.sensor_layout(source)
        found.picture = found.picture or _tail(source)
        return found

    header = source.up_to(0, _HEADER_BYTES)
    blocks = [("xmp", _between(header, b"<x:xmpmeta", b"</x:xmpmeta>"))]
    picture = _tail(source)
    if head.endswith(b"ftyp"):
        picture = [span for kind, span in boxes.boxes(source, 0, source.size) if kind == b"mdat"]
        # EXIF's main, shot and GPS directories, each as a TIFF file in a box.
        starts = (header.find(name) for name in (b"CMT1", b"CMT2", b"CMT4"))
        blocks += (("exif", header[start + 4 :]) for start in starts if start >= 0)
    elif head[:3] in _ALTERED_TIFF:
        blocks.append(("exif", _ALTERED_TIFF[head[:3]] + header[4:]))
    elif head == b"FUJIFILM":
        picture = [source.unpack(">II", 100)]
        # EXIF is in the preview JPEG, which comes first.
        blocks.append(("exif", header.partition(b"Exif\0\0")[2]))
    return Layout(picture, blocks=blocks)


def _tail(source: Source) -> list[tuple[int, int]]:
    """Where the other makers put the sensor data: after the metadata, to the end."""
    length = min(source.size // 4, _TAIL_BYTES)
    return [(source.size - length, length)]


def _between(data: bytes, opening: bytes, closing: bytes) -> bytes:
    start, end = data.find(opening), data.find(closing)
    return data[start : end + len(closing)] if 0 <= start < end else b""

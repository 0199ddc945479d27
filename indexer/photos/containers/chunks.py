"""PNG, WebP, GIF and BMP: a run of chunks, some of them picture and some metadata."""

import zlib

from indexer.photos.containers.source import Layout, Source
from indexer.photos.errors import CUT_SHORT, UnreadablePhoto
from indexer.photos.limits import MAX_METADATA_BYTES

_PNG_TEXTS = {
    b"XML:com.adobe.xmp": "xmp",
    b"Raw profile type xmp": "xmp",
    b"Raw profile type exif": "exif",
    b"Raw profile type APP1": "exif",
    b"Raw profile type iptc": "iptc",
    b"Raw profile type 8bim": "iptc",
}
_MAX_BLOCKS = 8
_GIF_XMP = b"\xff\x0bXMP DataXMP"
_GIF_XMP_TRAILER = 258


def png(source: Source) -> Layout:
    """Pillow would decode every pixel to reach the metadata that may follow them."""
    layout, offset, kind = Layout(), 8, b""
    while kind != b"IEND":
        length, kind = source.unpack(">I4s", offset)
        _check_named(kind)
        if kind in (b"IHDR", b"PLTE", b"IDAT"):
            layout.picture.append((offset + 8 + length, 4))  # The chunk's own checksum.
        elif kind in (b"eXIf", b"tEXt", b"zTXt", b"iTXt") and len(layout.blocks) < _MAX_BLOCKS:
            data = source.at(offset + 8, length)
            layout.blocks += [("exif", data)] if kind == b"eXIf" else _png_text(kind, data)
        offset += 12 + length
    return layout


def _png_text(kind: bytes, data: bytes) -> list[tuple[str, bytes]]:
    keyword, _, text = data.partition(b"\0")
    if keyword not in _PNG_TEXTS:
        return []
    try:
        compressed = kind == b"zTXt" or (kind == b"iTXt" and text[0] == 1)
        if kind != b"tEXt":
            text = text[1:] if kind == b"zTXt" else text[2:].split(b"\0", 2)[2]
        if compressed:
            text = zlib.decompressobj().decompress(text, MAX_METADATA_BYTES)
        if keyword.startswith(b"Raw profile"):  # ImageMagick's: a name, a length, then hex.
            text = bytes.fromhex(text.split(b"\n", 3)[3].decode())
    except (IndexError, ValueError, zlib.error):
        return []
    return [(_PNG_TEXTS[keyword], text)]


def _check_named(kind: bytes) -> None:
    """Copying may reserve a file's whole length and fill it with zeros first."""
    if not any(kind):
        raise UnreadablePhoto(CUT_SHORT)


def webp(source: Source) -> Layout:
    layout, offset = Layout(), 12
    (riff_length,) = source.unpack("<I", 4)
    while offset < riff_length:
        kind, length = source.unpack("<4sI", offset)
        _check_named(kind)
        if kind in (b"VP8 ", b"VP8L", b"ALPH", b"ANMF"):
            layout.picture.append((offset + 8, length))
        offset += 8 + length + length % 2
    return layout


def gif(source: Source) -> Layout:
    def palette_length(flags_at: int) -> int:
        (flags,) = source.at(flags_at, 1)
        return 3 << (flags & 7) + 1 if flags & 0x80 else 0

    def after_blocks(offset: int) -> int:
        while length := source.at(offset, 1)[0]:
            offset += 1 + length
        return offset + 1

    offset = 13 + palette_length(10)
    layout = Layout([(6, offset - 6)])
    while (introducer := source.up_to(offset, 1)) in (b",", b"!"):
        if introducer == b",":
            end = after_blocks(offset + 11 + palette_length(offset + 9))
            layout.picture.append((offset, end - offset))
        else:
            end = after_blocks(offset + 2)
            if source.up_to(offset + 1, len(_GIF_XMP)) == _GIF_XMP:
                start = offset + 1 + len(_GIF_XMP)
                layout.blocks.append(("xmp", source.at(start, end - start)[:-_GIF_XMP_TRAILER]))
        offset = end
    return layout


def bmp(source: Source) -> Layout:
    return Layout([(0, source.size)], compressed=False)

"""PNG, WebP and GIF: a run of chunks, some of them picture and some metadata."""

import zlib

from indexer.photos.errors import CUT_SHORT, MAX_METADATA_BYTES, UnreadablePhoto
from indexer.photos.formats.reader import Contents, Reader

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


class PngReader(Reader):
    def inspect(self) -> Contents:
        # Pillow would decode every pixel to reach the metadata that may follow them.
        found, offset, kind = Contents(self.format, self.open().size, []), 8, b""
        while kind != b"IEND":
            length, kind = self.source.unpack(">I4s", offset)
            _check_not_zeros(kind)
            if kind in (b"IHDR", b"PLTE", b"IDAT"):
                found.picture.append((offset + 8 + length, 4))  # The chunk's own checksum.
            elif kind in (b"eXIf", b"tEXt", b"zTXt", b"iTXt") and len(found.blocks) < _MAX_BLOCKS:
                data = self.source.at(offset + 8, length)
                found.blocks += [("exif", data)] if kind == b"eXIf" else _png_text(kind, data)
            offset += 12 + length
        return found


class WebpReader(Reader):
    def inspect(self) -> Contents:
        picture, offset = [], 12
        (riff_length,) = self.source.unpack("<I", 4)
        while offset < riff_length:
            kind, length = self.source.unpack("<4sI", offset)
            _check_not_zeros(kind)
            if kind in (b"VP8 ", b"VP8L", b"ALPH", b"ANMF"):
                picture.append((offset + 8, length))
            offset += 8 + length + length % 2
        return self.with_pillows_metadata(picture)


class GifReader(Reader):
    def inspect(self) -> Contents:
        source, offset = self.source, 13 + self._palette_length(10)
        found = Contents(self.format, self.open().size, [(6, offset - 6)])
        while (introducer := source.up_to(offset, 1)) in (b",", b"!"):
            if introducer == b",":
                end = self._after_blocks(offset + 11 + self._palette_length(offset + 9))
                found.picture.append((offset, end - offset))
            else:
                end = self._after_blocks(offset + 2)
                if source.up_to(offset + 1, len(_GIF_XMP)) == _GIF_XMP:
                    start = offset + 1 + len(_GIF_XMP)
                    found.blocks.append(("xmp", source.at(start, end - start)[:-_GIF_XMP_TRAILER]))
            offset = end
        return found

    def _palette_length(self, flags_at: int) -> int:
        (flags,) = self.source.at(flags_at, 1)
        return 3 << (flags & 7) + 1 if flags & 0x80 else 0

    def _after_blocks(self, offset: int) -> int:
        while length := self.source.at(offset, 1)[0]:
            offset += 1 + length
        return offset + 1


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


def _check_not_zeros(kind: bytes) -> None:
    """Raise for a chunk type of zeros, with which a file that is being copied may be filled."""
    if not any(kind):
        raise UnreadablePhoto(CUT_SHORT)

"""Camera RAW files, through LibRaw. The picture is the camera's own preview where there is one."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

import rawpy
from PIL import Image
from PIL.ExifTags import Base as Tag

from indexer.photos import formats
from indexer.photos.errors import UnreadablePhoto, as_unreadable
from indexer.photos.formats import heif, jpeg, tiff
from indexer.photos.formats.reader import Contents, Pixels, Reader, Size, check_size, open_image
from indexer.photos.formats.source import ByteSource, Span
from indexer.photos.metadata.embedded import Block, read_blocks

_ORIENTATION_OF_FLIP = (1, 2, 4, 3, 5, 8, 6, 7)
_SENSOR_DATA = (32803, 34892)
"""Photometric interpretations: a colour filter array, and linear raw."""
_ALTERED_TIFF = {b"IIR": b"II*\0", b"IIU": b"II*\0", b"MMO": b"MM\0*"}
"""Olympus and Panasonic write TIFF under a signature of their own."""
_HEADER_BYTES = 2**19
_TAIL_BYTES = 2**17
_PREVIEWS_WITHIN = 2**24
_MAX_PREVIEWS = 8
_MAX_PIXELS_A_BYTE = 100
_LARGE_PREVIEW = 1000
"""Pixels along the long edge. A render is not worth its time beside a preview this large."""


class RawReader(Reader):
    """A file that LibRaw cannot read, as from a newer camera, is shown by a JPEG found in it."""

    def accepts(self) -> bool:
        if not _is_tiff(self.source) or self.source.at(8, 2) == b"CR":
            return True
        named_raw = formats.named(self.file_name) is formats.RAW
        return any(
            Tag.DNGVersion in directory
            or directory.get(Tag.PhotometricInterpretation) in _SENSOR_DATA
            or (named_raw and Tag.Make in directory)
            for directory in tiff.directories(self.source)
        )

    def inspect(self) -> Contents:
        picture, blocks = layout(self.source)
        with suppress(rawpy.LibRawError), self._libraw() as raw:
            size = raw.sizes.width, raw.sizes.height
            return Contents(self.format, size, picture, blocks, orientation=_orientation(raw))
        return Contents(self.format, self._embedded_jpeg(lambda size: size).size, picture, blocks)

    def decode(self, enough: Callable[[Size], Size]) -> Pixels:
        orientation = None
        with suppress(rawpy.LibRawError), self._libraw() as raw:
            orientation, image = _orientation(raw), _preview(raw)
            wanted = min(max(enough((raw.sizes.width, raw.sizes.height))), _LARGE_PREVIEW)
            # LibRaw renders noise from a file that has lost its sensor data.
            is_whole = raw.sizes.width * raw.sizes.height < _MAX_PIXELS_A_BYTE * self.source.size
            if image is None or (max(image.size) < wanted and is_whole):
                samples = raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0)
                image = Image.fromarray(samples.squeeze())
            image.draft(None, enough(image.size))
            image.load()
            return Pixels(image, orientation)
        orientation = orientation or read_blocks(layout(self.source)[1]).orientation
        return Pixels(self._embedded_jpeg(enough), orientation)

    @contextmanager
    def _libraw(self) -> Iterator[Any]:
        """Yield LibRaw's view of the file, with the sensor data not yet unpacked."""
        with rawpy.RawPy() as raw:
            # By name LibRaw reads only what it needs, but rawpy takes only names that are UTF-8.
            if self.file_name and self.file_name.isprintable():
                raw.open_file(self.file_name)
            else:
                self.source.stream.seek(0)
                raw.open_buffer(self.source.stream)
            check_size(raw.sizes.width, raw.sizes.height)
            yield raw

    def _embedded_jpeg(self, enough: Callable[[Size], Size]) -> Image.Image:
        """Return the largest JPEG in the file that decodes."""
        data, sizes = self.source.up_to(0, _PREVIEWS_WITHIN), {}
        for start in islice(re.finditer(rb"\xff\xd8\xff[\xdb\xe0-\xef]", data), _MAX_PREVIEWS):
            with suppress(UnreadablePhoto), as_unreadable():
                sizes[start.start()] = open_image(io.BytesIO(data[start.start() :]), "JPEG").size
        for offset in sorted(sizes, key=sizes.__getitem__, reverse=True):
            with suppress(UnreadablePhoto), as_unreadable():
                return jpeg.decode_reduced(data[offset:], enough(sizes[offset]))
        raise UnreadablePhoto("a damaged, incomplete or unsupported RAW file")


def layout(source: ByteSource) -> tuple[list[Span], list[Block]]:
    """Return where the sensor data lies, and the metadata. Editors replace the previews."""
    if _is_tiff(source):
        found = list(tiff.directories(source))
        return tiff.pieces(max(found, key=_rank)) or _tail(source), tiff.blocks(source, found[0])
    header = source.up_to(0, _HEADER_BYTES)
    _, opening, rest = header.partition(b"<x:xmpmeta")
    blocks: list[Block] = [("xmp", opening + rest if b"</x:xmpmeta>" in rest else None)]
    picture = _tail(source)
    if header[4:8] == b"ftyp":
        spans = (span for kind, span in heif.boxes(source, 0, source.size) if kind == b"mdat")
        picture = [(start, min(length, source.size - start)) for start, length in spans] or picture
        # EXIF's main, shot and GPS directories, each as a TIFF file in a box.
        starts = (header.find(name) for name in (b"CMT1", b"CMT2", b"CMT4"))
        blocks += (("exif", header[start + 4 :]) for start in starts if start >= 0)
    elif header[:3] in _ALTERED_TIFF:
        blocks.append(("exif", _ALTERED_TIFF[header[:3]] + header[4:]))
    elif header.startswith(b"FUJIFILM"):
        picture = [source.unpack(">II", 100)]
        # EXIF is in the preview JPEG, which comes first.
        blocks.append(("exif", header.partition(b"Exif\0\0")[2]))
    return picture, blocks


def _is_tiff(source: ByteSource) -> bool:
    return source.at(0, 4) in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def _rank(directory: tiff.Directory) -> tuple[bool, int]:
    is_sensor = directory.get(Tag.PhotometricInterpretation) in _SENSOR_DATA
    return is_sensor, sum(length for _, length in tiff.pieces(directory))


def _tail(source: ByteSource) -> list[Span]:
    """Return where most makers put the sensor data: after the metadata, to the end."""
    length = min(source.size // 4, _TAIL_BYTES)
    return [(source.size - length, length)]


def _orientation(raw: Any) -> int:
    return _ORIENTATION_OF_FLIP[raw.sizes.flip & 7]


def _preview(raw: Any) -> Image.Image | None:
    """Return the largest preview, as the sensor saw it, and not yet decoded if it is a JPEG."""
    try:
        thumb = raw.extract_thumb()
    except (rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError):
        return None
    if thumb.format == rawpy.ThumbFormat.JPEG:
        return open_image(io.BytesIO(thumb.data), "JPEG")
    return Image.fromarray(thumb.data.squeeze())

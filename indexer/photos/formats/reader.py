"""What the reader of a file format provides, and opening a file with the right one."""

import logging
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from typing import BinaryIO, NamedTuple

from PIL import ExifTags, Image, ImageFile, PngImagePlugin, UnidentifiedImageError
from pillow_heif import options as heif_options

from indexer.photos import formats
from indexer.photos.errors import MAX_METADATA_BYTES, MAX_PIXELS, UnreadablePhoto, as_unreadable
from indexer.photos.formats.source import ByteSource, Span
from indexer.photos.metadata import iptc
from indexer.photos.metadata.embedded import Block

_TOO_LARGE = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"

Size = tuple[int, int]


@dataclass
class Contents:
    """What a file holds, found without decoding its pixels."""

    format: str
    size: Size
    """As the pixels are stored, before they are turned upright."""
    picture: list[Span]
    """The bytes that make the picture, and that rewriting metadata leaves alone."""
    blocks: list[Block] = field(default_factory=list)
    compressed: bool = True
    """If so, the fingerprint hashes only samples, since any retouching changes the length."""
    orientation: int | None = None
    """EXIF's flag, where the container and not the blocks decides it."""
    notes: list[str] = field(default_factory=list)
    duration: float | None = None
    fingerprint: int | None = None
    """Given in place of `picture` where its bytes cannot be listed, as in a video."""


class Pixels(NamedTuple):
    image: Image.Image
    """In any mode, with its colour profile in `info`."""
    orientation: int = 1
    upright: bool = False
    """Whether the decoder has already applied `orientation`."""


class Reader:
    """Reads one file. This base class suits a format that Pillow opens and that has no metadata.

    Its methods may raise anything on a damaged file.
    """

    def __init__(self, source: ByteSource, format_name: str, file_name: str) -> None:
        self.source = source
        self.format = format_name
        self.file_name = file_name

    def accepts(self) -> bool:
        """Return whether the file is of this format, where formats share a signature."""
        return True

    def inspect(self) -> Contents:
        return Contents(self.format, self.open().size, [(0, self.source.size)], compressed=False)

    def size(self) -> Size:
        """Return about how many pixels `decode` works on."""
        return self.inspect().size

    def decode(self, enough: Callable[[Size], Size]) -> Pixels:
        """Return the picture. Given its full size, `enough` tells the smallest that will do."""
        image = self.open()
        image.draft(None, enough(image.size))
        image.load()
        return Pixels(image, exif_orientation(image))

    def frames(self, enough: Callable[[Size], Size]) -> Iterator[Pixels]:
        """Yield the picture that `decode` returns, then any further frames of a video."""
        yield self.decode(enough)

    def open(self) -> ImageFile.ImageFile:
        """Return Pillow's image, with its header read and no pixel decoded."""
        return open_image(self.source.stream, self.format)

    def with_pillows_metadata(self, picture: list[Span]) -> Contents:
        """Return the contents of a file whose metadata Pillow finds."""
        image = self.open()
        blocks: list[Block] = [(name, image.info.get(name)) for name in ("xmp", "exif")]
        blocks.append(("iptc", image.info.get("photoshop", {}).get(iptc.PHOTOSHOP_RESOURCE)))
        name = "MPO" if image.format == "MPO" else self.format
        orientation = image.info.get("original_orientation")
        return Contents(name, image.size, picture, blocks, orientation=orientation)


@contextmanager
def reading(stream: BinaryIO, name: str = "") -> Iterator[Reader]:
    """Yield the reader for the file's content. The block raises only `UnreadablePhoto`."""
    with as_unreadable(), _PILLOW_SETTINGS:
        if not (source := ByteSource(stream)).size:
            raise UnreadablePhoto("the file is empty")
        for found in formats.sniff(source.up_to(0, formats.HEAD_BYTES), name):
            if found.reader:
                module, _, class_name = f"{formats.__name__}.{found.reader}".rpartition(".")
                reader = getattr(import_module(module), class_name)(source, found.name, name)
                if reader.accepts():
                    yield reader
                    return
        raise UnreadablePhoto("not a photo in a supported format")


def open_image(stream: BinaryIO, format_name: str) -> ImageFile.ImageFile:
    try:
        image = Image.open(stream, formats=[format_name])
    except UnidentifiedImageError as error:
        raise UnreadablePhoto(f"a damaged, incomplete or unusual {format_name} file") from error
    except Image.DecompressionBombError as error:
        raise UnreadablePhoto(_TOO_LARGE) from error
    check_size(*image.size)
    return image


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UnreadablePhoto(_TOO_LARGE)


def exif_orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Damaged EXIF raises anything, and is no reason to lose the picture.
        return 1


class _PillowSettings:
    """Applies our values of Pillow's process-wide settings while any thread is reading a file."""

    _VALUES = (
        (Image, "MAX_IMAGE_PIXELS", MAX_PIXELS),
        (PngImagePlugin, "MAX_TEXT_CHUNK", MAX_METADATA_BYTES),
        (heif_options, "DEPTH_IMAGES", False),
        (heif_options, "AUX_IMAGES", False),
        (heif_options, "DECODE_THREADS", 1),
        (logging.getLogger("tifffile"), "disabled", True),
    )

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._readers = 0
        self._restore = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            self._readers += 1
            if self._readers == 1:
                self._restore.enter_context(warnings.catch_warnings())
                warnings.filterwarnings("ignore", module=r"PIL\.")
                for module, name, value in self._VALUES:
                    self._restore.callback(setattr, module, name, getattr(module, name))
                    setattr(module, name, value)

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._readers -= 1
            if not self._readers:
                self._restore.close()


_PILLOW_SETTINGS = _PillowSettings()

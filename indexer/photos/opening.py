"""Opening a photo by its content, with only the decoders that we mean to use."""

import warnings
from typing import BinaryIO

import pillow_heif
from PIL import Image, ImageFile, PngImagePlugin, UnidentifiedImageError

from indexer.photos import formats
from indexer.photos.containers import tiff
from indexer.photos.containers.source import Source
from indexer.photos.errors import IsVideo, UnreadablePhoto
from indexer.photos.limits import MAX_METADATA_BYTES, MAX_PIXELS

# Pillow takes these settings only for the whole process.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
PngImagePlugin.MAX_TEXT_CHUNK = MAX_METADATA_BYTES
warnings.filterwarnings("ignore", module=r"PIL\.")
pillow_heif.register_heif_opener(depth_images=False, aux_images=False, decode_threads=1)

_TOO_LARGE = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"


def identify(source: Source, name: str) -> str:
    """The photo's format. The name only helps to tell TIFF from the RAW formats built on it."""
    if not source.size:
        raise UnreadablePhoto("the file is empty")
    kind = formats.sniff(source.up_to(0, formats.HEAD_BYTES))
    if kind == "VIDEO":
        raise IsVideo("a video, not a photo")
    if kind is None:
        raise UnreadablePhoto("not a photo in a supported format")
    if kind == "TIFF" and tiff.is_raw(source, formats.extension(name) in formats.RAW_EXTENSIONS):
        return "RAW"
    return kind


def open_image(stream: BinaryIO, kind: str) -> ImageFile.ImageFile:
    """The image with its header read and no pixel decoded."""
    try:
        image = Image.open(stream, formats=["HEIF" if kind == "HEIC" else kind])
    except UnidentifiedImageError as error:
        raise UnreadablePhoto(f"a damaged, incomplete or unusual {kind} file") from error
    except Image.DecompressionBombError as error:
        raise UnreadablePhoto(_TOO_LARGE) from error
    check_size(*image.size)
    return image


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise UnreadablePhoto(_TOO_LARGE)

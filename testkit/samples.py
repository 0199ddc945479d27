"""Generated photos in every format, sidecars for them, and exiftool as a second opinion."""

import io
import json
import shutil
import struct
import subprocess
from functools import partial
from xml.sax.saxutils import escape

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image

from indexer.photos.keywords import copies_across
from indexer.photos.metadata.packet import NAMESPACES
from indexer.photos.read import read_facts
from indexer.photos.scan import scan

pillow_heif.register_heif_opener()

FORMATS = {
    "jpg": "JPEG",
    "mpo": "MPO",
    "png": "PNG",
    "webp": "WEBP",
    "gif": "GIF",
    "bmp": "BMP",
    "tif": "TIFF",
    "avif": "AVIF",
    "heic": "HEIC",
    "dng": "RAW",
}

needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="exiftool is not on PATH")


def picture(seed=0, size=(96, 64)):
    """Smooth blobs of colour, unlike under any turn or flip."""
    cells = np.random.default_rng(seed).integers(0, 256, (4, 6, 3), dtype=np.uint8)
    return Image.fromarray(cells).resize(size, Image.Resampling.BICUBIC)


def exif(orientation=1, taken=None, **tags):
    block = Image.Exif()
    block[0x0112] = orientation
    if taken:
        block.get_ifd(0x8769)[0x9003] = taken
    for name, value in tags.items():
        block[Image.ExifTags.Base[name]] = value
    return block.tobytes()


def encoded(ending, image=None, **options):
    image, stream = image or picture(), io.BytesIO()
    if ending == "dng":
        return dng(image, **options)
    if ending == "mpo":
        options = {"save_all": True, "append_images": [picture(99)], **options}
    image.save(stream, "HEIF" if ending == "heic" else FORMATS[ending], **options)
    return stream.getvalue()


def dng(image, orientation=1, taken=None, preview=True):
    """A Bayer mosaic of the image, behind an uncompressed preview."""
    pixels = np.asarray(image)
    rows, columns = np.indices(pixels.shape[:2])
    mosaic = (pixels[rows, columns, rows % 2 + columns % 2] / 255) ** 2.2 * 65535
    tags = [
        (271, "s", 0, "Maker"),
        (272, "s", 0, "Model"),
        (274, "H", 1, orientation),
        (50706, "B", 4, (1, 4, 0, 0)),
        *([(36867, "s", 0, taken)] if taken else []),
    ]
    sensor = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    stream = io.BytesIO()
    with tifffile.TiffWriter(stream) as file:
        if preview:
            file.write(pixels, subfiletype=1, subifds=1, extratags=tags, metadata=None)
        extra = sensor if preview else tags + sensor
        file.write(mosaic.astype(np.uint16), photometric="cfa", extratags=extra, metadata=None)
    return stream.getvalue()


def with_iptc(data, *keywords):
    block = b"".join(b"\x1c\x02\x19" + len(word).to_bytes(2) + word for word in keywords)
    payload = b"Photoshop 3.0\x008BIM\x04\x04\0\0" + len(block).to_bytes(4) + block
    return data[:2] + b"\xff\xed" + (len(payload) + 2).to_bytes(2) + payload + data[2:]


def save(path, image=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encoded(path.suffix[1:].lower(), image, **options))
    return str(path)


def packet(**properties):
    """XMP from arguments such as `dc_subject=["a", "b"]` and `xmp_Rating="3"`."""
    body = ""
    for key, value in properties.items():
        if isinstance(value, list):
            items = "".join(f"<rdf:li>{escape(item)}</rdf:li>" for item in value)
            content = f"<rdf:Bag>{items}</rdf:Bag>"
        else:
            content = escape(value)
        body += "<{0}>{1}</{0}>".format(key.replace("_", ":"), content)
    used = {"rdf", *(key.partition("_")[0] for key in properties)}
    declared = " ".join(f'xmlns:{prefix}="{NAMESPACES[prefix]}"' for prefix in sorted(used))
    return (
        f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF {declared}>'
        f'<rdf:Description rdf:about="">{body}</rdf:Description></rdf:RDF></x:xmpmeta>'
    ).encode()


def found(path):
    """The photo as a scan of its folder finds it."""
    return next(file for file in scan(str(path.parent)).files if file.path == str(path))


def facts_of(path):
    return read_facts(*found(path)[:2])


def tags_of(path):
    return tags_in(facts_of(path))


def tags_in(facts):
    copies = copies_across(facts.keywords)
    return {t for source, tags in facts.keywords.items() for t in tags if (source, t) not in copies}


def difference(first, second):
    """The mean absolute difference of two images, from 0 to 255."""
    assert first.size == second.size
    return np.abs(np.asarray(first, dtype=int) - np.asarray(second, dtype=int)).mean()


def exiftool(*arguments):
    command = ["exiftool", "-q", "-m", "-overwrite_original", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True).stdout


def exiftool_reads(path, *names):
    (values,) = json.loads(exiftool("-j", "-G1", "-a", "-b", "-struct", *names, path))
    del values["SourceFile"]
    return values


def unusual_tiff(dtype, masks=0, **options):
    pixels = np.asarray(picture()) / 255 * (1 if np.dtype(dtype).kind == "f" else 65535)
    samples = np.dstack([pixels, *[np.zeros(pixels.shape[:2])] * masks]).astype(dtype)
    if options.get("planarconfig") == "separate":
        samples = np.moveaxis(samples, 2, 0)
    tifffile.imwrite(
        stream := io.BytesIO(), samples, photometric="rgb", extrasamples=[0] * masks, **options
    )
    return stream.getvalue()


def psd(dtype="u1", *, large=False, packed=False, xmp=b""):
    """A flattened Photoshop file with one mask, or a PSB if `large`."""
    pixels = (
        np.moveaxis(np.asarray(picture()), 2, 0) * {"u1": 1, ">u2": 257.0, ">f4": 1 / 255}[dtype]
    )
    rows = [row.tobytes() for row in np.vstack([*pixels, pixels[0] * 0]).astype(dtype)]
    if packed:
        rows = [bytes(imagecodecs.packbits_encode(row)) for row in rows]
        rows[:0] = [len(row).to_bytes(2 + 2 * large) for row in rows]
    resource = b"8BIM\x04\x24\0\0" + len(xmp).to_bytes(4) + xmp + bytes(len(xmp) % 2)
    header = struct.pack(">H6xHIIHHI", 1 + large, 4, 64, 96, 8 * np.dtype(dtype).itemsize, 3, 0)
    sections = len(resource).to_bytes(4) + resource + bytes(4 + 4 * large)
    return b"8BPS" + header + sections + int(packed).to_bytes(2) + b"".join(rows)


def jxl_of_jpeg(**options):
    """A JPEG recompressed without loss, which keeps its metadata in boxes."""
    return bytes(imagecodecs.jpegxl_encode_jpeg(encoded("jpg", **options)))


def saved_by_pillow(name):
    picture().save(stream := io.BytesIO(), name)
    return stream.getvalue()


UNUSUAL = {
    "float16.tif": lambda: unusual_tiff("f2"),
    "float32.tif": lambda: unusual_tiff("f4", compression="zlib", predictor=3, tile=(32, 32)),
    "masks.tif": lambda: unusual_tiff("u2", masks=2, compression="lzw"),
    "planes.tif": lambda: unusual_tiff("f4", planarconfig="separate"),
    "big.tif": lambda: unusual_tiff("u2", bigtiff=True),
    "big-endian.tif": lambda: unusual_tiff("u2", bigtiff=True, byteorder=">"),
    "8.psd": lambda: psd(packed=True, xmp=packet(dc_subject=["dog"])),
    "16.psd": lambda: psd(">u2"),
    "32.psb": lambda: psd(">f4", large=True, packed=True),
    "bare.jxl": lambda: bytes(imagecodecs.jpegxl_encode(np.asarray(picture()), effort=1)),
    "boxed.jxl": lambda: jxl_of_jpeg(xmp=packet(dc_subject=["dog"])),
    "a.jp2": lambda: saved_by_pillow("JPEG2000"),
    **{
        f"a.{name.lower()}": partial(saved_by_pillow, name) for name in ("PPM", "QOI", "PCX", "TGA")
    },
}
"""Files of `picture()`, by name, in the formats that cameras do not write."""

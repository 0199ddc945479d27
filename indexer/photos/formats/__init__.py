"""The file formats that tagfill knows. Imports nothing heavy, since every scan uses it.

To add a format, write a subclass of `reader.Reader` and give it a line in `FORMATS`.
"""

import re
from typing import NamedTuple

HEAD_BYTES = 64


class Format(NamedTuple):
    name: str
    extensions: str
    """Separated by spaces."""
    signature: bytes | None
    """A pattern for the file's first `HEAD_BYTES`. A format with none is known by its extension,
    and so are the rarer kinds of video."""
    reader: str | None = None
    """`module.Class` in this package. Files of a format with none are only counted."""


def _brands(brands: bytes) -> bytes:
    """Return a pattern for an ISO media file that lists one of the brands."""
    return rb"....ftyp(?:....){0,8}?(?:" + brands + b")"


_TIFF = rb"II[*+]\0|MM\0[*+]"

RAW = Format(
    "RAW",
    "3fr arw cr2 cr3 crw dcr dng erf fff gpr iiq kdc mef mos mrw nef nrw orf ori pef raf raw rw2"
    " rwl sr2 srf srw x3f",
    rb"IIR[OS]|MMOR|IIU\0|II\x1a\0\0\0HEAP|\0MRM|FOVb|FUJIFILMCCD-RAW|....ftypcrx |" + _TIFF,
    "raw.RawReader",
)
VIDEO = Format(
    "VIDEO",
    "360 3g2 3gp asf avi divx dv flv insv m2t m2ts m2v m4v mkv mod mov mp mp4 mpeg mpg mts mxf ogv"
    " qt rm tod vob vro webm wmv",
    rb"....(?:ftyp|moov|mdat)|RIFF....AVI |\x1aE\xdf\xa3",
    "video.VideoReader",
)
FORMATS = (
    Format("JPEG", "jpg jpeg jpe jfif mpo", rb"\xff\xd8\xff", "jpeg.JpegReader"),
    Format("PNG", "png", rb"\x89PNG\r\n\x1a\n", "chunks.PngReader"),
    Format("WEBP", "webp", rb"RIFF....WEBP", "chunks.WebpReader"),
    Format("GIF", "gif", rb"GIF8[79]a", "chunks.GifReader"),
    RAW,
    Format("TIFF", "tif tiff btf tf8", _TIFF, "tiff.TiffReader"),
    Format("AVIF", "avif", _brands(b"avi[fs]"), "heif.AvifReader"),
    Format("HEIC", "heic heif hif", _brands(b"hei[cx]|m[is]f1"), "heif.HeicReader"),
    Format("PSD", "psd psb", rb"8BPS\0[\1\2]", "psd.PsdReader"),
    Format("JXL", "jxl", rb"\xff\x0a|\0\0\0\x0cJXL ", "jxl.JxlReader"),
    Format("JPEG2000", "jp2 j2k jpf jpx", rb"\0\0\0\x0cjP  |\xffO\xffQ", "heif.Jpeg2000Reader"),
    Format("BMP", "bmp", rb"BM....\0\0\0\0", "reader.Reader"),
    Format("PPM", "ppm pgm pbm pnm", rb"P[1-6]\s+(?:#|\d+\s+\d)", "reader.Reader"),
    Format("QOI", "qoi", rb"qoif", "reader.Reader"),
    Format("PCX", "pcx", None, "reader.Reader"),
    Format("PCD", "pcd", None, "reader.Reader"),
    Format("TGA", "tga", None, "reader.Reader"),
    VIDEO,
    Format("other picture", "afphoto bpg cin dpx eip eps exr fits flif fpx hdp hdr jxr kra", None),
    Format("other picture", "lfp lfr ora pct pdd pict pspimage pxd wdp xcf", None),
    Format("other film", "braw crm nev r3d", None),
)
"""A file is of the first format whose signature it has and whose reader accepts it."""

BY_EXTENSION = {ending: each for each in FORMATS for ending in each.extensions.split()}


def extension(name: str) -> str:
    """Return the name's extension in lower case and without the dot, or "" if it has none."""
    _, dot, ending = name.rpartition(".")
    return ending.lower() if dot else ""


def named(name: str) -> Format | None:
    """Return the format that a file's name announces."""
    return BY_EXTENSION.get(extension(name))


def sniff(head: bytes, name: str = "") -> list[Format]:
    """Return the formats that a file with these first bytes and this name may have."""
    found = [each for each in FORMATS if each.signature and re.match(each.signature, head, re.S)]
    if not found and (by_name := named(name)) and (not by_name.signature or by_name is VIDEO):
        return [by_name]
    return found

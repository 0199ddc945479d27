"""Telling photos from videos and other files, by name and by content. Imports nothing heavy."""

HEAD_BYTES = 64

RAW_EXTENSIONS = frozenset({
    "3fr", "arw", "cr2", "cr3", "crw", "dcr", "dng", "erf", "fff", "iiq", "kdc", "mef", "mos",
    "mrw", "nef", "nrw", "orf", "pef", "raf", "raw", "rw2", "rwl", "sr2", "srf", "srw", "x3f",
})  # fmt: skip
PHOTO_EXTENSIONS = RAW_EXTENSIONS | {
    "avif", "bmp", "gif", "heic", "heif", "hif", "jfif", "jpe", "jpeg", "jpg", "mpo", "png", "tif",
    "tiff", "webp",
}  # fmt: skip
VIDEO_EXTENSIONS = frozenset({
    "3g2", "3gp", "avi", "flv", "insv", "m2ts", "m4v", "mkv", "mod", "mov", "mp", "mp4", "mpeg",
    "mpg", "mts", "vob", "webm", "wmv",
})  # fmt: skip

_SIGNATURES = {
    b"\xff\xd8\xff": "JPEG",
    b"\x89PNG\r\n\x1a\n": "PNG",
    b"GIF87a": "GIF",
    b"GIF89a": "GIF",
    b"II*\0": "TIFF",
    b"MM\0*": "TIFF",
    b"II+\0": "TIFF",
    b"MM\0+": "TIFF",
    b"IIRO": "RAW",
    b"IIRS": "RAW",
    b"MMOR": "RAW",
    b"IIU\0": "RAW",
    b"II\x1a\0\0\0HEAP": "RAW",
    b"\0MRM": "RAW",
    b"FOVb": "RAW",
    b"FUJIFILMCCD-RAW": "RAW",
    b"\x1aE\xdf\xa3": "VIDEO",
}
_RIFF_FORMS = {b"WEBP": "WEBP", b"AVI ": "VIDEO"}
_BRANDS = {
    b"crx ": "RAW",
    b"avif": "AVIF",
    b"avis": "AVIF",
    b"heic": "HEIC",
    b"heix": "HEIC",
    b"mif1": "HEIC",
    b"msf1": "HEIC",
}


def extension(name: str) -> str:
    """In lower case and without the dot; empty when there is none."""
    _, dot, ending = name.rpartition(".")
    return ending.lower() if dot else ""


def sniff(head: bytes) -> str | None:
    """The format that a file's first `HEAD_BYTES` announce, `VIDEO`, or None.

    Most camera RAW files announce `TIFF`; only their directories tell them apart.
    """
    if head.startswith(b"RIFF"):
        return _RIFF_FORMS.get(head[8:12])
    if head[4:8] == b"ftyp":
        brands = head[8 : int.from_bytes(head[:4])]
        return next((name for brand, name in _BRANDS.items() if brand in brands), "VIDEO")
    if head.startswith(b"BM") and head[6:10] == bytes(4):
        return "BMP"
    return next((name for start, name in _SIGNATURES.items() if head.startswith(start)), None)

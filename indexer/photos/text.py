"""Bytes that do not say what their encoding is, as IPTC, EXIF and CSV text often does not."""

from charset_normalizer import from_bytes


def to_text(data: bytes) -> str:
    """Read as UTF-8, UTF-16 or Windows-1252; empty if it is none of them."""
    encodings = ["utf_8", "utf_16", "cp1252"]
    return str(from_bytes(data, cp_isolation=encodings, threshold=100).best() or "")

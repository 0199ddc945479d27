"""Bytes that do not say what their encoding is, as IPTC, EXIF and CSV text often does not."""

from charset_normalizer import from_bytes


def to_text(data: bytes) -> str:
    """Read as UTF-8, UTF-16 or Windows-1252; empty if it is none of them."""
    readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100)
    # What is valid as UTF-8 is UTF-8, however odd the library finds so short a text.
    return str(min(readings, key=lambda reading: reading.encoding != "utf_8", default=""))

"""Bytes that do not say what their encoding is, as IPTC, EXIF and CSV text often does not."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

from indexer.photos.tagnames import tidy

_WESTERN = "cp1252"
_WESTERN_ODDS = 1.2
"""A few Western words among many paths score a little higher as Slovak or Polish."""
_UNICODE = ("utf-8", "utf-16", "utf-16-le", "utf-16-be")
_CODE_PAGES = (
    _WESTERN, "cp1250", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "gb18030",
)  # fmt: skip
"""Without Turkish and Baltic, for which Danish and Dutch would be mistaken."""

_logger = logging.getLogger(__name__)


def field_text(data: bytes) -> str:
    """An IPTC or EXIF value, which is too short to tell more than UTF-8 from Windows-1252."""
    encoding = "ascii" if data.isascii() else _likeliest(data, ("utf-8", _WESTERN))
    return data.decode(encoding, "ignore")


def file_text(data: bytes, file: Path) -> str:
    """A text file's content. A code page can only be guessed, so the guess is logged."""
    text = data.decode(encoding := _likeliest(data, _UNICODE + _CODE_PAGES))
    if encoding in _CODE_PAGES and not text.isascii():
        words = dict.fromkeys(word for word in re.split(r"[\s,;]+", text) if not word.isascii())
        _logger.warning(
            "%s does not say what its encoding is. It was read as %s, which gives “%s”. "
            'If that is wrong, save it as UTF-8 (in a spreadsheet, "CSV UTF-8") and run again.',
            tidy(str(file)),
            encoding.replace("cp", "Windows-"),
            tidy(", ".join(list(words)[:5]))[:100],
        )
    return text


def _likeliest(data: bytes, encodings: Sequence[str]) -> str:
    import chardet  # Slow to load, and most photos hold only ASCII.

    guesses = chardet.detect_all(
        data,
        include_encodings=encodings,
        max_bytes=len(data) + 1,
        ignore_threshold=True,
        compat_names=False,
    )
    odds = {guess["encoding"] or _WESTERN: guess["confidence"] for guess in guesses}
    return max(odds, key=lambda name: odds[name] * (_WESTERN_ODDS if name == _WESTERN else 1))

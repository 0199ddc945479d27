"""Bytes that do not say what their encoding is, as IPTC, EXIF and CSV text often does not."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

from indexer.photos.tagnames import tidy

_WESTERN = "cp1252"
_WESTERN_ODDS = 2
"""A few Western words often score a little higher as Slovak or Polish."""
_UNICODE = ("utf-8", "utf-16", "utf-16-le", "utf-16-be")
_CODE_PAGES = (
    _WESTERN, "cp1250", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "gb18030",
)  # fmt: skip
"""Without Turkish and Baltic, for which Danish and Dutch would be mistaken."""
_WORD_BEYOND_ASCII = re.compile(rb"(?<![@-~])[@-~]*+[\x80-\xff][@-\xff]*")

_logger = logging.getLogger(__name__)


def field_text(data: bytes) -> str:
    """An IPTC or EXIF value, which is too short to tell more than UTF-8 from Windows-1252."""
    if data.isascii():
        return data.decode()
    return data.decode(_likeliest(b" ".join(_telling_words(data)), ("utf-8", _WESTERN)), "ignore")


def file_text(data: bytes, file: Path) -> str:
    """A text file's content. A code page can only be guessed, so the guess is logged."""
    words = _telling_words(data)
    is_wide = b"\0" in data[:100]
    encoding = _likeliest(data if is_wide else b" ".join(words), _UNICODE + _CODE_PAGES)
    if words and encoding in _CODE_PAGES:
        _logger.warning(
            "%s does not say what its encoding is. It was read as %s, which gives “%s”. "
            'If that is wrong, save it as UTF-8 (in a spreadsheet, "CSV UTF-8") and run again.',
            tidy(str(file)),
            encoding.replace("cp", "Windows-"),
            tidy(b", ".join(words[:5]).decode(encoding, "replace"))[:100],
        )
    return data.decode(encoding)


def _telling_words(data: bytes) -> list[bytes]:
    """Those that encodings read differently. Among paths and numbers they would go unheard."""
    return list(dict.fromkeys(_WORD_BEYOND_ASCII.findall(data)))


def _likeliest(sample: bytes, encodings: Sequence[str]) -> str:
    import chardet  # It takes a tenth of a second, and most photos hold only ASCII.

    guesses = chardet.detect_all(
        sample, include_encodings=encodings, ignore_threshold=True, compat_names=False
    )
    odds = {guess["encoding"] or _WESTERN: guess["confidence"] for guess in guesses}
    return max(odds, key=lambda name: odds[name] * (_WESTERN_ODDS if name == _WESTERN else 1))

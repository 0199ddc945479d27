"""Decoding text that does not state its encoding, as in IPTC, EXIF and CSV files."""

import codecs
import logging
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from indexer.photos.tagnames import tidy

_WESTERN = "cp1252"
_WESTERN_ODDS = 1.2
"""A few Western words among many paths score a little higher as Slovak or Polish."""
_WESTERN_ODDS_IN_FIELDS = 1.5
_CLEAR_LEAD = 1.6
"""A guess at a field's code page is in doubt unless it is this much likelier than any other."""
_IPTC_LENGTHS = (32, 64, 128, 256, 2000)
_UNICODE = ("utf-8", "utf-16", "utf-16-le", "utf-16-be")
_CODE_PAGES = (
    _WESTERN, "cp1250", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "gb18030",
)  # fmt: skip
"""Without Turkish and Baltic, for which Danish and Dutch would be mistaken."""

_logger = logging.getLogger(__name__)


def field_text(data: bytes) -> str:
    """Return an EXIF or IPTC value as text."""
    return field_texts([data])[0][0]


def field_texts(
    values: Sequence[bytes], known_words: Collection[str] = ()
) -> tuple[list[str], set[str]]:
    """Return the values of one block as text, and those of the texts that may be misread.

    What is not UTF-8 is read in one code page: that which gives a known word, else the likeliest.
    """
    unicode = [_as_utf8(value) for value in values]
    coded = [value for value, text in zip(values, unicode, strict=True) if text is None]
    if not coded:
        return [text or "" for text in unicode], set()
    known = set(known_words)
    proven = (p for p in _CODE_PAGES for value in coded if value.decode(p, "replace") in known)
    page = next(proven, None)
    odds = {page: 1.0} if page else _odds(b"\n".join(coded), _CODE_PAGES, _WESTERN_ODDS_IN_FIELDS)
    best = max(odds, key=odds.__getitem__)
    rivals = [each for each in odds if odds[each] * _CLEAR_LEAD > odds[best]]
    texts = [
        text or value.decode(best, "ignore") for value, text in zip(values, unicode, strict=True)
    ]
    return texts, {
        value.decode(best, "ignore")
        for value in coded
        if len({value.decode(each, "ignore") for each in rivals}) > 1
    }


def _as_utf8(value: bytes) -> str | None:
    """Return the text if it is UTF-8. IPTC may have cut it in the middle of a character."""
    with suppress(UnicodeError):
        return codecs.utf_8_decode(value, "strict", len(value) not in _IPTC_LENGTHS)[0]
    return None


def file_text(data: bytes, file: Path) -> str:
    """Return a text file's content. A code page can only be guessed, so the guess is logged."""
    odds = _odds(data, _UNICODE + _CODE_PAGES, _WESTERN_ODDS)
    text = data.decode(encoding := max(odds, key=odds.__getitem__))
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


def _odds(data: bytes, encodings: Sequence[str], western: float) -> dict[str, float]:
    import chardet  # Slow to load, and most photos hold only ASCII.

    guesses = chardet.detect_all(
        data,
        include_encodings=encodings,
        max_bytes=len(data) + 1,
        ignore_threshold=True,
        compat_names=False,
    )
    odds = {guess["encoding"] or _WESTERN: guess["confidence"] for guess in guesses}
    return {name: odds[name] * (western if name == _WESTERN else 1) for name in odds}

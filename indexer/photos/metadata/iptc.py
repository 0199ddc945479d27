"""IPTC-IIM, the older home of keywords and captions."""

import struct
from collections import defaultdict
from collections.abc import Collection, Iterator

from indexer.photos.metadata import fields
from indexer.photos.metadata.fields import Fields
from indexer.photos.metadata.times import Time
from indexer.photos.tagnames import tidy
from indexer.photos.text import field_texts

PHOTOSHOP_RESOURCE = 0x0404
TITLE, KEYWORDS, DATE, TIME, CAPTION = 5, 25, 55, 60, 120
_PLACES = (92, 90, 95, 101)
"""Sub-location, city, state and country."""
_XMP_NAMES = {
    5: "dc:title", 10: "photoshop:Urgency", 15: "photoshop:Category",
    20: "photoshop:SupplementalCategories", 40: "photoshop:Instructions", 80: "dc:creator",
    85: "photoshop:AuthorsPosition", 90: "photoshop:City", 92: "Iptc4xmpCore:Location",
    95: "photoshop:State", 100: "Iptc4xmpCore:CountryCode", 101: "photoshop:Country",
    103: "photoshop:TransmissionReference", 105: "photoshop:Headline", 110: "photoshop:Credit",
    115: "photoshop:Source", 116: "dc:rights", 120: "dc:description",
    122: "photoshop:CaptionWriter",
}  # fmt: skip
_WANTED = {KEYWORDS, DATE, TIME, *_XMP_NAMES}


def read(block: bytes, known_words: Collection[str] = ()) -> Fields:
    """`known_words` are the file's XMP keywords, which may show what the encoding is."""
    found = [(n, data) for record, n, data in datasets(block) if record == 2 and n in _WANTED]
    texts, doubtful = field_texts([data for _, data in found], known_words)
    values = defaultdict(list)
    for (number, _), text in zip(found, texts, strict=True):
        values[number].append(text)
    first = {number: texts[0] for number, texts in values.items()}
    taken = Time.parse(f"{first.get(DATE)} {first.get(TIME, '')}")
    return Fields(
        title=fields.prose(first.get(TITLE)),
        caption=fields.prose(first.get(CAPTION)),
        taken=[taken] if taken else [],
        place=fields.place(*map(first.get, _PLACES)),
        legacy=values[KEYWORDS],
        doubtful=[tidy(w) for text in doubtful for w in text.split(";") if not w.isascii()],
        as_xmp=fields.as_xmp(
            {name: [t for t in values[n] if t not in doubtful] for n, name in _XMP_NAMES.items()}
        ),
    )


def resources(block: bytes, offset: int) -> Iterator[tuple[int, bytes, bytes]]:
    """Yield each Photoshop resource's number, its heading up to the length, and its data."""
    while offset + 12 <= len(block) and block.startswith(b"8BIM", offset):
        kind, name_length = struct.unpack_from(">HB", block, offset + 4)
        start = offset + 6 + (name_length + 2) // 2 * 2 + 4
        length = int.from_bytes(block[start - 4 : start])
        yield kind, block[offset : start - 4], block[start : start + length]
        offset = start + length + length % 2


def datasets(block: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Yield each record, dataset number and value, from bare IPTC or Photoshop's resources."""
    if not block.startswith(b"\x1c") and (start := block.find(b"8BIM\x04\x04")) >= 0:
        block = next((data for _, _, data in resources(block, start)), b"")
    offset = 0
    while len(header := block[offset : offset + 5]) == 5 and header[0] == 0x1C:
        offset, length = offset + 5, int.from_bytes(header[3:])
        if length & 0x8000:  # An extended length: this many bytes hold the real one.
            width = length & 0x7FFF
            offset, length = offset + width, int.from_bytes(block[offset : offset + width])
        yield header[1], header[2], block[offset : offset + length]
        offset += length

"""Tagged copies of photos. A JPEG's copy differs from the original only in its metadata."""

import filecmp
import io
import os
import shutil
import struct
from collections.abc import Callable, Sequence
from pathlib import Path

from PIL import Image
from PIL.ExifTags import Base as Tag

from indexer.atomic import replacing
from indexer.errors import TagfillError
from indexer.photos.errors import MalformedMetadata, UnreadablePhoto, reason
from indexer.photos.facts import Details
from indexer.photos.formats import jpeg
from indexer.photos.formats.source import ByteSource
from indexer.photos.metadata import iptc
from indexer.photos.metadata.packet import Packet
from indexer.photos.read import read_facts
from indexer.photos.text import field_text
from indexer.photos.write_back import properties
from indexer.photos.write_back.outcomes import IN_THE_WAY, WriteOutcome, check_writable, write_file
from indexer.photos.write_back.retag import Retagging
from indexer.photos.write_back.sidecars import Listing, files_by_stem, write_sidecars

_JPEG_FORMATS = ("JPEG", "MPO")
_DETAILS = {
    "title": "dc:title",
    "caption": "dc:description",
    "rating": "xmp:Rating",
    "label": "xmp:Label",
}
_XMP = b"http://ns.adobe.com/xap/1.0/\0"
_EXIF = b"Exif\0\0"
_PHOTOSHOP = b"Photoshop 3.0\0"
_IPTC_DIGEST = 0x0425
_UNUSED_APP = 0xEF
_MAX_PAYLOAD = 65_533
_COPY_MARK = "tagfill:Copy"


def write_copy(
    path: str,
    sidecars: Sequence[str],
    details: Details,
    retagging: Retagging,
    target: str,
    *,
    dry_run: bool = False,
    listing: Listing = files_by_stem,
) -> WriteOutcome:
    """Put a copy at `target`: a JPEG with the tags inside it, any other format with a sidecar.

    A file that is already there is changed only if it is an earlier tagged copy of this picture.
    """
    try:
        exists = os.path.lexists(target)
        if exists and not _is_copy(path, target, details):
            return WriteOutcome("failed", (target,), IN_THE_WAY)
        if details.format in _JPEG_FORMATS:
            # An earlier copy is the starting point, so that what Lightroom has saved in it stays.
            old = Path(target if exists else path).read_bytes()
            new = _retagged(old, None if exists else details, retagging)
            return write_file(target, new, dry_run=dry_run)
        if not exists:
            check_writable(target)
            if not dry_run:
                with open(path, "rb") as original, replacing(target) as stream:
                    shutil.copyfileobj(original, stream)
    except (OSError, TagfillError) as error:
        return WriteOutcome("failed", (target,), reason(error))
    outcome = write_sidecars(
        path, sidecars, details, retagging, beside=target, dry_run=dry_run, listing=listing
    )
    if exists or outcome.status == "failed":
        return outcome
    return WriteOutcome("created", (target, *outcome.paths))


def _is_copy(path: str, target: str, details: Details) -> bool:
    if os.path.samefile(path, target):
        return False
    if details.format not in _JPEG_FORMATS:
        return filecmp.cmp(path, target, shallow=False)
    try:
        same_picture = read_facts(path).fingerprint == read_facts(target).fingerprint
    except UnreadablePhoto:
        return False
    return same_picture and bool(_packet(_header(Path(target).read_bytes())).text(_COPY_MARK))


def _retagged(data: bytes, details: Details | None, retagging: Retagging) -> bytes:
    """Return the JPEG with the tags in its XMP, and no removed tag in its IPTC or XPKeywords."""
    header = _header(data)
    packet = _packet(header)
    retagging.apply(packet)
    for field, name in _DETAILS.items():
        if (value := getattr(details, field, None)) is not None:
            properties.set_values(packet, name, [str(value)])
    properties.set_text(packet, _COPY_MARK, "True")

    drops = retagging.dropping(retagging.tags, joined=True)
    first, moved, rest = [], [_segment(jpeg.APP1, _XMP + properties.to_bytes(packet))], []
    pinned = False
    for segment, payload in header:
        whole = data[segment.start : segment.end]
        if payload.startswith((_XMP, _PHOTOSHOP)):
            if payload.startswith(_PHOTOSHOP):
                moved.append(_segment(segment.marker, _without_iptc_keywords(payload, drops)))
            if pinned:
                rest.append(_segment(_UNUSED_APP, bytes(len(payload))))
        elif not rest and (segment.marker == jpeg.APP0 or payload.startswith(_EXIF)):
            first.append(_segment(segment.marker, _without_xp_keywords(payload, drops)))
        else:
            rest.append(whole)
            # Further pictures are found by their distance from this segment, which must not change.
            pinned = pinned or payload.startswith(jpeg.MORE_PICTURES)
    return b"".join([data[:2], *first, *moved, *rest, data[header[-1][0].end :]])


def _header(data: bytes) -> list[tuple[jpeg.Segment, bytes]]:
    return [(s, data[s.start + 4 : s.end]) for s in jpeg.segments(ByteSource(io.BytesIO(data)))]


def _packet(header: list[tuple[jpeg.Segment, bytes]]) -> Packet:
    block = next((payload[len(_XMP) :] for _, payload in header if payload.startswith(_XMP)), b"")
    return Packet(block) if block else properties.empty_packet()


def _segment(marker: int, payload: bytes) -> bytes:
    if len(payload) > _MAX_PAYLOAD:
        raise MalformedMetadata("its XMP would outgrow the 64 KiB that a JPEG has room for")
    return struct.pack(">BBH", 0xFF, marker, len(payload) + 2) + payload


def _without_xp_keywords(payload: bytes, drops: Callable[[str], bool]) -> bytes:
    """Return EXIF with keywords blanked out in place, since moving data breaks makers' notes."""
    if not payload.startswith((_EXIF + b"II*\0", _EXIF + b"MM\0*")):
        return payload
    exif = Image.Exif()
    exif.load(payload)
    if not isinstance(old := exif.get(Tag.XPKeywords), bytes) or payload.count(old) != 1:
        return payload
    words = old.decode("utf-16-le", "ignore").rstrip("\0").split(";")
    kept = ";".join(word for word in words if not drops(word))
    return payload.replace(old, kept.encode("utf-16-le").ljust(len(old), b"\0"))


def _without_iptc_keywords(payload: bytes, drops: Callable[[str], bool]) -> bytes:
    resources = list(iptc.resources(payload, len(_PHOTOSHOP)))
    block = next((data for kind, _, data in resources if kind == iptc.PHOTOSHOP_RESOURCE), b"")
    kept = block
    for record, number, word in iptc.datasets(block):
        if (record, number) == (2, iptc.KEYWORDS) and len(word) < 2**15 and drops(field_text(word)):
            kept = kept.replace(struct.pack(">3BH", 0x1C, record, number, len(word)) + word, b"")
    if kept == block:
        return payload
    rebuilt = [_PHOTOSHOP]
    for kind, heading, data in resources:
        data = kept if kind == iptc.PHOTOSHOP_RESOURCE else data
        # A digest that no longer matches would make Lightroom believe IPTC over XMP.
        if kind != _IPTC_DIGEST:
            rebuilt.append(heading + len(data).to_bytes(4) + data + bytes(len(data) % 2))
    return b"".join(rebuilt)

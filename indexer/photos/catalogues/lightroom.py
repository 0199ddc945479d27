"""Lightroom Classic's `.lrcat`."""

import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from indexer.photos.catalogues import LIGHTROOM, program_of
from indexer.photos.catalogues.database import (
    CatalogueCopy,
    capture_time,
    faces,
    keyword_paths,
    keywords,
    opened_copy,
    stated,
)
from indexer.photos.errors import MAX_METADATA_BYTES, MalformedMetadata
from indexer.photos.facts import FaceRegion
from indexer.photos.metadata import fields
from indexer.photos.metadata.packet import Packet
from indexer.photos.sources import SourceRecord

ADVICE = "Index the folder that holds them, wherever it is now."

_VERSIONS = range(3, 16)
_ORIENTATIONS = {"AB": 1, "BC": 6, "CD": 3, "DA": 8}
"""Lightroom's names for EXIF's four rotations."""

# Virtual copies come before their master, whose details then win.
_PHOTOS = """
SELECT image.id_local, folder.rootFolder, folder.pathFromRoot, file.baseName, file.extension,
    captureTime, originalCaptureTime, rating, colorLabels, caption,
    iif(hasGPS, gpsLatitude, 0), iif(hasGPS, gpsLongitude, 0), orientation, xmp
FROM Adobe_images AS image
JOIN AgLibraryFile AS file ON file.id_local = image.rootFile
JOIN AgLibraryFolder AS folder ON folder.id_local = file.folder
LEFT JOIN AgLibraryIPTC AS iptc ON iptc.image = image.id_local
LEFT JOIN AgHarvestedExifMetadata AS exif ON exif.image = image.id_local
LEFT JOIN Adobe_AdditionalMetadata AS more ON more.image = image.id_local
WHERE (masterImage IS NULL) = {masters}
"""
# Without `userPick`, the name is only Lightroom's guess.
_FACES = """
SELECT image, tag, tl_x, tl_y, br_x, br_y
FROM AgLibraryKeywordFace JOIN AgLibraryFace ON AgLibraryFace.id_local = face
WHERE userPick AND NOT coalesce(userReject, 0)
"""


def recognises(file: Path) -> bool:
    return program_of(file.name) == LIGHTROOM


def read(file: Path, warn: Callable[[str], None]) -> Iterator[SourceRecord]:
    with opened_copy(file, LIGHTROOM, _version, _VERSIONS, warn) as database:
        roots = _roots(database, file)
        paths = keyword_paths(database.rows("SELECT id_local, parent, name FROM AgLibraryKeyword"))
        persons = _persons(database)
        tags = database.grouped("SELECT image, tag FROM AgLibraryKeywordImage")
        named = database.grouped(_FACES) if database.columns("AgLibraryKeywordFace") else {}
        for masters in (0, 1):
            for row in database.rows(_PHOTOS.format(masters=masters)):
                image, root, folder, stem, ending, taken, uncorrected, rating, label = row[:9]
                caption, latitude, longitude, orientation, xmp = row[9:]
                if root not in roots:
                    continue
                regions = [each for each in named.get(image, ()) if each[0] in paths]
                ids = [tag for tag, *_ in (*tags.get(image, ()), *regions) if tag in paths]
                people = [tag for tag in ids if tag in persons] + [tag for tag, *_ in regions]
                yield SourceRecord(
                    path=os.path.normpath(os.path.join(roots[root], f"{folder}{stem}.{ending}")),
                    keywords=keywords(ids, paths),
                    people=tuple(dict.fromkeys(paths[tag][-1] for tag in people)),
                    faces=faces(
                        FaceRegion(paths[tag][-1], *edges).upright(_ORIENTATIONS[orientation])
                        for tag, *edges in regions
                        if orientation in _ORIENTATIONS and all(map(_is_number, edges))
                    ),
                    details=stated(
                        fields.position(latitude or 0, longitude or 0),
                        taken=capture_time(taken) if uncorrected else None,
                        rating=fields.stars(rating),
                        label=fields.line(label),
                        title=_title(xmp),
                        caption=fields.prose(caption),
                    ),
                    root=roots[root],
                    times=tuple(filter(None, map(capture_time, (taken, uncorrected)))),
                )


def _version(database: CatalogueCopy) -> int:
    """Return the major version: `1300025` was written by Lightroom 13."""
    sql = "SELECT value FROM Adobe_variablesTable WHERE name = 'Adobe_DBVersion'"
    return int(database.value(sql)) // 100_000


def _roots(database: CatalogueCopy, catalogue: Path) -> dict[int, str]:
    """Return the top folders. Like Lightroom, look for a missing one relative to the catalogue."""
    roots = {}
    for id_, absolute, relative in database.rows(
        "SELECT id_local, absolutePath, relativePathFromCatalog FROM AgLibraryRootFolder"
    ):
        beside = [os.path.join(catalogue.resolve().parent, relative)] if relative else []
        roots[id_] = os.path.normpath(next(filter(os.path.isdir, [absolute, *beside]), absolute))
    return roots


def _persons(database: CatalogueCopy) -> set[int]:
    if "keywordType" not in database.columns("AgLibraryKeyword"):
        return set()
    sql = "SELECT id_local FROM AgLibraryKeyword WHERE keywordType = 'person'"
    return {id_ for (id_,) in database.rows(sql)}


def _title(xmp: str | bytes | None) -> str | None:
    """Return the title from the photo's XMP, which newer versions store compressed."""
    with suppress(zlib.error, MalformedMetadata):
        if isinstance(xmp, bytes):
            data = zlib.decompressobj().decompress(xmp[4:], MAX_METADATA_BYTES)
        else:
            data = (xmp or "").encode()
        if b"dc:title" in data:
            return fields.prose(Packet(data).text("dc:title"))
    return None


def _is_number(value: object) -> bool:
    return isinstance(value, int | float)

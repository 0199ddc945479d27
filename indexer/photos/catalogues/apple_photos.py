"""Apple Photos' `.photoslibrary`, from macOS 10.15 on.

Its originals are named by UUID, and only its database knows their real names. Core Data renames
some tables and columns from one release to the next, so those are looked up.
"""

import os
import plistlib
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

from indexer.photos.catalogues import APPLE_PHOTOS, database_files, program_of
from indexer.photos.catalogues.database import (
    BadCatalogue,
    CatalogueCopy,
    faces,
    keyword_paths,
    keywords,
    opened_copy,
    stated,
)
from indexer.photos.facts import FaceRegion
from indexer.photos.metadata import fields
from indexer.photos.sources import SourceRecord

ADVICE = "Originals that are only in iCloud can be fetched in Photos > Settings > iCloud."

_VERSIONS = range(13, 20)
"""The thousands of `PLModelVersion`: 13 in macOS 10.15, and 18 in macOS 15."""
_EPOCH = datetime(2001, 1, 1)
_NO_POSITION = -180
_FAVOURITE = 5

_PHOTOS = """
SELECT asset.Z_PK, more.Z_PK, ZDIRECTORY, ZFILENAME, ZORIGINALFILENAME, ZTITLE, ZLONGDESCRIPTION,
    ZDATECREATED + ZTIMEZONEOFFSET, ZFAVORITE, ZHIDDEN OR ZTRASHEDSTATE,
    nullif(ZLATITUDE, {nowhere}), ZLONGITUDE, ZWIDTH, ZHEIGHT, {edited}
FROM {assets} AS asset
JOIN ZADDITIONALASSETATTRIBUTES AS more ON more.ZASSET = asset.Z_PK
LEFT JOIN ZASSETDESCRIPTION AS description ON description.Z_PK = more.ZASSETDESCRIPTION
WHERE ZFILENAME IS NOT NULL AND ZDIRECTORY IS NOT NULL
"""
_FACES = """
SELECT face.{asset}, coalesce(nullif(ZFULLNAME, ''), ZDISPLAYNAME), ZCENTERX, ZCENTERY, ZSIZE
FROM ZDETECTEDFACE AS face JOIN ZPERSON AS person ON person.Z_PK = face.{person}
"""


def recognises(file: Path) -> bool:
    return program_of(file.name) == APPLE_PHOTOS


def read(file: Path, warn: Callable[[str], None]) -> Iterator[SourceRecord]:
    if (file / "Masters").is_dir() and not database_files(file)[0].exists():
        raise BadCatalogue(
            f"Cannot read {file}: its version is from before macOS 10.15. "
            "Opening it in a later Photos upgrades it."
        )
    originals = os.path.abspath(file / "originals")
    with opened_copy(file, APPLE_PHOTOS, _version, _VERSIONS, warn) as database:
        paths = keyword_paths(database.rows("SELECT Z_PK, NULL, ZTITLE FROM ZKEYWORD"))
        tags = database.grouped(_keywords_query(database))
        named = database.grouped(_faces_query(database))
        for row in database.rows(_photos_query(database)):
            asset, attributes, folder, name, real_name, title, caption, seconds = row[:8]
            favourite, withheld, latitude, longitude, width, height, edited = row[8:]
            found = [(who, box) for each, *box in named[asset] if (who := fields.line(each))]
            # The folder is absolute for a photo that was imported without being copied.
            yield SourceRecord(
                path=os.path.join(originals, folder, name),
                keywords=keywords((tag for (tag,) in tags[attributes]), paths),
                people=tuple(dict.fromkeys(who for who, _ in found)),
                # After an edit, faces are placed on the edited picture, which may be a crop.
                faces=faces(
                    _face(who, box, width, height)
                    for who, box in found
                    if all((*box, width, height)) and not edited
                ),
                details=stated(
                    fields.position(latitude, longitude) if latitude is not None else None,
                    original_name=fields.line(real_name),
                    taken=_time(seconds),
                    rating=_FAVOURITE if favourite else None,
                    title=fields.prose(title),
                    caption=fields.prose(caption),
                ),
                withheld=bool(withheld) and not os.path.isabs(folder),
            )


def _version(database: CatalogueCopy) -> int:
    try:
        metadata = plistlib.loads(database.value("SELECT Z_PLIST FROM Z_METADATA"))
        return metadata["PLModelVersion"] // 1000
    except Exception as error:  # A damaged property list raises anything.
        raise ValueError("it states no version") from error


def _keywords_query(database: CatalogueCopy) -> str:
    # The link table's second column is numbered, as in `Z_47KEYWORDS`.
    columns = database.columns("Z_1KEYWORDS")
    keyword = next((name for name in columns if name.endswith("KEYWORDS")), "KEYWORDS")
    return f"SELECT Z_1ASSETATTRIBUTES, [{keyword}] FROM Z_1KEYWORDS"


def _faces_query(database: CatalogueCopy) -> str:
    ending = "FORFACE" if "ZASSETFORFACE" in database.columns("ZDETECTEDFACE") else ""
    return _FACES.format(asset=f"ZASSET{ending}", person=f"ZPERSON{ending}")


def _photos_query(database: CatalogueCopy) -> str:
    assets = "ZASSET" if database.columns("ZASSET") else "ZGENERICASSET"
    older = "ZHASADJUSTMENTS" in database.columns(assets)
    edited = "ZHASADJUSTMENTS" if older else "ZADJUSTMENTSSTATE"
    return _PHOTOS.format(assets=assets, edited=edited, nowhere=_NO_POSITION)


def _time(local_seconds: float) -> str | None:
    """Return None for a time that is missing or, as happens in real libraries, out of range."""
    try:
        return (_EPOCH + timedelta(seconds=local_seconds)).isoformat(timespec="seconds")
    except (OverflowError, TypeError):
        return None


def _face(name: str, box: list[float], width: int, height: int) -> FaceRegion:
    """Return the region, given its centre from the bottom left and its share of the long edge."""
    x, y, size = box
    across, down = (size * max(width, height) / edge / 2 for edge in (width, height))
    return FaceRegion(name, x - across, 1 - y - down, x + across, 1 - y + down)

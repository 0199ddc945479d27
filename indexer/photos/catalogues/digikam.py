"""digiKam's `digikam4.db`."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import parse_qsl

from indexer.photos.catalogues import DIGIKAM, program_of
from indexer.photos.catalogues.database import (
    CatalogueCopy,
    capture_time,
    faces,
    keyword_paths,
    keywords,
    opened_copy,
    stated,
)
from indexer.photos.facts import FaceRegion
from indexer.photos.metadata import fields
from indexer.photos.sources import SourceRecord
from indexer.photos.tagnames import TagPath

ADVICE = "Index the folder that holds them, wherever it is now."

_VERSIONS = range(7, 18)
_INTERNAL = "_Digikam_Internal_Tags_"
_COLOUR_LABEL = re.compile(r"Color Label (?!None)(\w+)")
_NOBODY = {"unknownPerson", "unconfirmedPerson", "ignoredPerson"}
"""Properties of the tags that stand for a face with no name."""

# Status 1 is a visible file; others are hidden, in the trash or gone. Comment type 1 is the
# caption, and 3 the title.
_COMMENT = """(
    SELECT comment FROM ImageComments WHERE imageid = Images.id AND type = {}
    ORDER BY language != 'x-default', id LIMIT 1
)"""
_PHOTOS = f"""
SELECT Images.id, albumRoot, relativePath, name, creationDate, digitizationDate, rating,
    {_COMMENT.format(3)}, {_COMMENT.format(1)}, latitudeNumber, longitudeNumber,
    iif(info.orientation > 4, height, width), iif(info.orientation > 4, width, height)
FROM Images
JOIN Albums ON Albums.id = album
LEFT JOIN ImageInformation AS info ON info.imageid = Images.id
LEFT JOIN ImagePositions AS position ON position.imageid = Images.id
WHERE status = 1
"""
# A face that digiKam only suggests has the property `autodetectedFace` instead.
_FACES = "SELECT imageid, tagid, value FROM ImageTagProperties WHERE property = 'tagRegion'"


def recognises(file: Path) -> bool:
    return program_of(file.name) == DIGIKAM


def read(file: Path, warn: Callable[[str], None]) -> Iterator[SourceRecord]:
    with opened_copy(file, DIGIKAM, _version, _VERSIONS, warn) as database:
        roots = _roots(database)
        paths, persons, labels = _tags(database)
        tags = database.grouped("SELECT imageid, tagid FROM ImageTags")
        named = database.grouped(_FACES)
        for row in database.rows(_PHOTOS):
            image, root, album, name, created, digitised, rating, title, caption = row[:9]
            latitude, longitude, width, height = row[9:]
            if root not in roots:
                continue
            regions = [(tag, box) for tag, box in named.get(image, ()) if tag in paths]
            ids = [tag for tag, *_ in (*tags.get(image, ()), *regions)]
            people = [tag for tag in ids if tag in persons] + [tag for tag, _ in regions]
            times = tuple(dict.fromkeys(filter(None, map(capture_time, (created, digitised)))))
            yield SourceRecord(
                path=os.path.normpath(f"{roots[root]}/{album}/{name}"),
                keywords=keywords(ids, paths),
                people=tuple(dict.fromkeys(paths[tag][-1] for tag in people)),
                faces=faces(
                    _face(paths[tag][-1], box, width, height)
                    for tag, box in regions
                    if box and width and height
                ),
                details=stated(
                    fields.position(latitude or 0, longitude or 0),
                    # Two times that differ show a correction. One alone may be the file's date.
                    taken=times[0] if len(times) > 1 else None,
                    rating=fields.stars(rating) if rating and rating > 0 else None,
                    label=next((labels[tag] for tag in ids if tag in labels), None),
                    title=fields.prose(title),
                    caption=fields.prose(caption),
                ),
                root=roots[root],
                times=times,
            )


def _version(database: CatalogueCopy) -> str:
    return database.value("SELECT value FROM Settings WHERE keyword = 'DBVersion'")


def _roots(database: CatalogueCopy) -> dict[int, str]:
    """Return the collections' folders. One on a drive known by its UUID lacks the mount point."""
    roots = {}
    for id_, identifier, path in database.rows(
        "SELECT id, identifier, specificPath FROM AlbumRoots"
    ):
        volume = dict(parse_qsl((identifier or "").partition("?")[2].replace("+", "%2B")))
        mount_point = volume.get("path") or volume.get("mountpath") or ""
        roots[id_] = os.path.normpath(f"{mount_point.rstrip('/')}{path or '/'}")
    return roots


def _tags(database: CatalogueCopy) -> tuple[dict[int, TagPath], set[int], dict[int, str]]:
    """Return the owner's tags, the ids of the people among them, and the colour labels."""
    properties = database.grouped("SELECT tagid, property FROM TagProperties")
    paths, persons, labels = {}, set(), {}
    for id_, path in keyword_paths(database.rows("SELECT id, pid, name FROM Tags")).items():
        marks = {name for (name,) in properties.get(id_, ())}
        if path[0] == _INTERNAL:
            if label := _COLOUR_LABEL.fullmatch(path[-1]):
                labels[id_] = label[1]
        elif marks.isdisjoint(_NOBODY):
            paths[id_] = path
            if "person" in marks:
                persons.add(id_)
    return paths, persons, labels


def _face(name: str, box: str, width: int, height: int) -> FaceRegion:
    """Read `<rect x="10" y="20" width="30" height="40"/>`, in pixels of the upright picture."""
    numbers = dict(re.findall(r'(\w+)="(-?\d{1,9})"', box))
    x, y, across, down = (int(numbers.get(key, 0)) for key in ("x", "y", "width", "height"))
    return FaceRegion(name, x / width, y / height, (x + across) / width, (y + down) / height)

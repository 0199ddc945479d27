"""Taking selected photos out: as paths, or as a zip of originals or of resized copies."""

import io
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

from flask import Blueprint, jsonify
from werkzeug import Response

from indexer.api import Library
from indexer.photos.write_back.resized import LARGEST, SMALLEST, resized_name
from indexer.records import Photo
from searchapp.web import parameters
from searchapp.web.archive import Member, zipped
from searchapp.web.selection import selected
from searchapp.web.services import library, services
from searchapp.web.twins import wants_json

blueprint = Blueprint("downloads", __name__)


@blueprint.post("/selection/paths")
@blueprint.post("/api/selection/paths")
def paths() -> Response:
    found = [str(photo.path) for photo in library.photos(selected())]
    if wants_json():
        return jsonify(paths=found)
    lines = "".join(f"{path}\n" for path in found)
    return Response(lines.encode(errors="surrogateescape"), mimetype="text/plain")


@blueprint.post("/selection/download")
def download() -> Response:
    photos, size = library.photos(selected()), parameters.number("size", SMALLEST, LARGEST)
    members = _resized(services().library, list(photos), size) if size else list(_originals(photos))
    response = Response(zipped(members), mimetype="application/zip")
    response.headers.set("Content-Disposition", "attachment", filename="photos.zip")
    return response


def _originals(photos: Iterable[Photo]) -> Iterator[Member]:
    for photo in photos:
        for path in filter(None, (photo.path, photo.raw_path, photo.clip_path)):
            name = photo.name if path == photo.path else path.name
            yield Member(str(path), name, partial(io.FileIO, path))


def _resized(library: Library, photos: Iterable[Photo], size: int) -> Iterator[Member]:
    def content(photo: Photo) -> IO[bytes]:
        return io.BytesIO(library.resized(photo, size))

    for photo in photos:
        yield Member(str(photo.path), resized_name(photo.name), partial(content, photo))

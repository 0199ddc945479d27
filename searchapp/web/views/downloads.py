"""Taking selected photos out: as paths, or as a zip of originals or of resized copies."""

import io
import os
from collections.abc import Iterator
from functools import partial

from flask import Blueprint, jsonify
from werkzeug import Response
from werkzeug.exceptions import BadRequest

from indexer.photos.write_back.resized import LARGEST, SMALLEST, resized_name
from indexer.records import Photo
from indexer.wording import counted
from searchapp.web import parameters
from searchapp.web.archive import Member, zipped
from searchapp.web.selection import selected
from searchapp.web.services import library
from searchapp.web.twins import Data, wants_json

blueprint = Blueprint("downloads", __name__)

_NAMES_SHOWN = 3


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
    size = parameters.number("size", SMALLEST, LARGEST)
    members = [member for photo in library.photos(selected()) for member in _members(photo, size)]
    response = Response(zipped(members), mimetype="application/zip")
    response.headers.set("Content-Disposition", "attachment", filename="photos.zip")
    return response


@blueprint.post("/api/selection/download")
def check_download() -> Data:
    """Say what the download would hold and leave out, as far as is known without decoding."""
    size, photos = parameters.number("size", SMALLEST, LARGEST), list(library.photos(selected()))
    left_out: dict[str, list[str]] = {}
    for photo in photos:
        if size and photo.details.duration is not None:
            left_out.setdefault("videos are not resized", []).append(photo.name)
        elif not os.access(photo.path, os.R_OK):
            left_out.setdefault("cannot be reached", []).append(photo.name)
    reasons = "".join(f" Left out {_listed(names)}: {why}." for why, names in left_out.items())
    if not (count := len(photos) - sum(map(len, left_out.values()))):
        raise BadRequest(f"There is nothing to download.{reasons}")
    return {"message": f"Downloading {counted(count, 'photo')}.{reasons}", "left_out": left_out}


def _listed(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def _members(photo: Photo, size: int | None) -> Iterator[Member]:
    if size:
        # The zip is written after the request has ended, when `library` can no longer be looked up.
        resize = partial(library.resized, photo, size)
        yield Member(str(photo.path), resized_name(photo.name), lambda: io.BytesIO(resize()))
        return
    for path in filter(None, (photo.path, photo.raw_path, photo.clip_path)):
        name = photo.name if path == photo.path else path.name
        yield Member(str(path), name, partial(io.FileIO, path))

"""A catalogued photo's pixels. A request names a photo by its id, never by a path."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from flask import Blueprint, current_app, request, send_file
from werkzeug import Response

from indexer.api import PREVIEW_SIZE
from indexer.errors import NotFoundError
from indexer.photos.errors import UnreadablePhoto, reason
from indexer.records import Photo
from searchapp.web import parameters
from searchapp.web.archive import download_name
from searchapp.web.services import library

blueprint = Blueprint("images", __name__, url_prefix="/photos/<int:photo_id>")

_ZOOMED_SIZE = 6000
_MAX_RANGE = 4 * 2**20
ONE_YEAR = 365 * 24 * 3600
"""Seconds that a browser may keep what can never change at its address."""


@blueprint.get("/thumbnail")
def thumbnail(photo_id: int) -> Response:
    return _jpeg(photo_id, library.thumbnail) or unavailable()


@blueprint.get("/preview")
def preview(photo_id: int) -> Response:
    """Every format as a JPEG that a browser can show. An offline photo has its thumbnail."""
    size = _ZOOMED_SIZE if parameters.flag("full") else PREVIEW_SIZE
    sharp = _jpeg(photo_id, lambda photo: library.preview(photo, size))
    return sharp or _uncached(thumbnail(photo_id))


@blueprint.get("/original")
def original(photo_id: int) -> Response:
    photo = library.photo(photo_id)
    path = photo.raw_path if parameters.flag("raw") else photo.path
    if path is None:
        raise NotFoundError("This photo has no RAW file.")
    name = download_name(photo.name if path == photo.path else str(path))
    return _file(path, as_attachment=True, download_name=name)


@blueprint.get("/video")
def video(photo_id: int) -> Response:
    """A video, or a Live Photo's clip, in the ranges that a player asks for."""
    photo = library.photo(photo_id)
    path = photo.clip_path if photo.details.duration is None else photo.path
    if path is None:
        raise NotFoundError("This photo has no video.")
    # A paused player stops reading, which would hold one of the server's few threads.
    if rest := re.fullmatch(r"bytes=(\d{1,18})-", request.headers.get("Range", "")):
        request.environ["HTTP_RANGE"] += str(int(rest[1]) + _MAX_RANGE - 1)
    kind = "video/webm" if path.suffix.lower() in (".webm", ".mkv") else "video/mp4"
    return _file(path, mimetype=kind, download_name=download_name(str(path)))


@blueprint.get("/frames")
def frames(photo_id: int) -> Response:
    return _jpeg(photo_id, library.contact_sheet) or _uncached(thumbnail(photo_id))


def unavailable() -> Response:
    """Return the placeholder for a picture that cannot be read."""
    return _uncached(current_app.send_static_file("unavailable.svg"))


def _file(path: Path, **options: Any) -> Response:
    try:
        return _uncached(send_file(path, etag=False, **options))
    except OSError as error:
        raise NotFoundError(f"The original cannot be reached: {reason(error)}.") from error


def _uncached(response: Response) -> Response:
    response.headers["Cache-Control"] = "no-store"
    return response


def _jpeg(photo_id: int, render: Callable[[Photo], bytes]) -> Response | None:
    """Return None if the photo cannot be read. An address that has its version is cached."""
    photo = library.photo(photo_id)
    try:
        response = Response(render(photo), mimetype="image/jpeg")
    except UnreadablePhoto:
        return None
    versioned = request.args.get("v") == str(photo.version)
    response.headers["Cache-Control"] = (
        f"private, max-age={ONE_YEAR}, immutable" if versioned else "no-cache"
    )
    return response

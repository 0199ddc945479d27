"""The photos that a request selects, and taking them out: as paths, or as a zip."""

from flask import Blueprint, jsonify
from werkzeug import Response
from werkzeug.exceptions import BadRequest

from searchapp.web import parameters
from searchapp.web.archive import zipped
from searchapp.web.services import library
from searchapp.web.twins import wants_json
from searchapp.web.views.search import requested_results

blueprint = Blueprint("selection", __name__)


def selected() -> list[int]:
    """The ids in `photo`, or with `all` every result of the query `q`."""
    ids = requested_results().ids.tolist() if parameters.flag("all") else parameters.ids("photo")
    if not ids:
        raise BadRequest("Select at least one photo.")
    return ids


@blueprint.post("/selection/paths")
@blueprint.post("/api/selection/paths")
def paths() -> Response:
    found = [photo.path for photo in library.photos.many(selected())]
    if wants_json():
        return jsonify(paths=found)
    lines = "".join(f"{path}\n" for path in found)
    return Response(lines.encode(errors="surrogateescape"), mimetype="text/plain")


@blueprint.post("/selection/download")
def download() -> Response:
    photos = library.photos.many(selected())
    files = [path for photo in photos for path in (photo.path, photo.raw_path) if path]
    response = Response(zipped(files), mimetype="application/zip")
    response.headers.set("Content-Disposition", "attachment", filename="photos.zip")
    return response

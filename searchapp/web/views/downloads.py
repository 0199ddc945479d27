"""Taking selected photos out: as paths, or as a zip."""

from flask import Blueprint, jsonify
from werkzeug import Response

from searchapp.web.archive import zipped
from searchapp.web.selection import selected
from searchapp.web.services import library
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
    photos = library.photos(selected())
    files = [str(path) for photo in photos for path in (photo.path, photo.raw_path) if path]
    response = Response(zipped(files), mimetype="application/zip")
    response.headers.set("Content-Disposition", "attachment", filename="photos.zip")
    return response

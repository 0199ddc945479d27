"""The one boundary where an exception becomes a page or a JSON object."""

import sqlite3
from typing import Any

from flask import Flask, current_app, jsonify
from werkzeug import Response
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from indexer.errors import NotFoundError, TagfillError
from indexer.photos.errors import reason
from indexer.storage.catalogue import explain
from searchapp.job import BusyError
from searchapp.web.refusals import refused, send_back
from searchapp.web.security import UPLOAD_LIMIT
from searchapp.web.twins import html, wants_json

_REWORDED = {
    RequestEntityTooLarge.code: f"That is too much to send. The limit is {UPLOAD_LIMIT >> 20} MB.",
    404: "There is no such page.",
    500: "Something went wrong. The terminal where tagfill runs has the details.",
}


def handle_errors(app: Flask) -> None:
    app.add_template_global(refused)
    app.register_error_handler(TagfillError, _from_tagfill)
    app.register_error_handler(sqlite3.DatabaseError, _from_storage)
    app.register_error_handler(OSError, _from_storage)
    app.register_error_handler(HTTPException, _from_http)


def _from_tagfill(error: TagfillError) -> Response:
    status = {NotFoundError: 404, BusyError: 409}.get(type(error), 400)
    return _respond(status, str(error), position=getattr(error, "position", None))


def _from_storage(error: Exception) -> Response:
    current_app.logger.error("%s", error)
    cause = explain(error) if isinstance(error, sqlite3.Error) else reason(error)
    return _respond(503, f"The library could not be read or written: {cause}.")


def _from_http(error: HTTPException) -> Response:
    status = error.code or 500
    response = _respond(status, _REWORDED.get(status, error.description or error.name))
    response.headers.extend(pair for pair in error.get_headers() if pair[0] != "Content-Type")
    return response


def _respond(status: int, message: str, position: int | None = None) -> Response:
    data: dict[str, Any] = {"error": message, "status": status, "position": position}
    if status in (400, 404, 409) and (back := send_back(message)):
        return back
    if not wants_json():
        return html("error.html", data, status)
    response = jsonify(data)
    response.status_code = status
    return response

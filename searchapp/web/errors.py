"""Turns an exception into a page or a JSON object.

A refused form is sent back to its page instead, with what was typed and the reason beside it.
"""

import sqlite3
from dataclasses import dataclass, field

from flask import (
    Flask,
    current_app,
    flash,
    g,
    get_flashed_messages,
    jsonify,
    redirect,
    request,
    session,
)
from werkzeug import Response
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from indexer.errors import NotFoundError, TagfillError
from indexer.photos.errors import reason
from indexer.storage.catalogue import explain
from searchapp.job import BusyError
from searchapp.web.security import UPLOAD_LIMIT
from searchapp.web.twins import MAX_MESSAGE, html, previous_page, wants_json

_MAX_FORM_TEXT = 1500
"""Characters of a refused form that travel back in the cookie."""

_REWORDED = {
    RequestEntityTooLarge.code: f"That is too much to send. The limit is {UPLOAD_LIMIT >> 20} MB.",
    404: "There is no such page.",
    500: "Something went wrong. The terminal where tagfill runs has the details.",
}


@dataclass
class Refusal:
    """A form that has just been refused. Each form names itself in its hidden field `form`."""

    form: str = ""
    message: str = ""
    fields: dict[str, list[str]] = field(default_factory=dict)

    def values(self, form: str, name: str) -> list[str]:
        """Return what a field held, if this is the form that was refused."""
        return self.fields.get(name, []) if form == self.form else []

    def typed(self, form: str, name: str, default: str = "") -> str:
        return (self.values(form, name) or [default])[-1]

    def take(self, form: str) -> str:
        """Return the reason if it is that form's. One that no form takes is shown as a toast."""
        if form != self.form:
            return ""
        message, self.message = self.message, ""
        return message


def refused() -> Refusal:
    """Return the refusal that led to this page, or an empty one."""
    if "refusal" not in g:
        g.refusal = Refusal(*session.pop("refused", ()))
    return g.refusal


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
    data = {"error": message, "status": status, "position": position}
    if wants_json():
        return current_app.make_response((jsonify(data), status))
    if status in (400, 404, 409) and request.method == "POST" and (address := previous_page()):
        session["refused"] = [request.form.get("form", ""), message[:MAX_MESSAGE], _short_fields()]
        return redirect(f"{address}#refusal", 303)
    # An action can remove the page that it returns to, as undoing a new tag does.
    if status == 404 and (flashed := get_flashed_messages(category_filter=[""])):
        flash(str(flashed[-1]), "")
        return redirect(request.path.rpartition("/")[0] if request.url_rule else "/", 303)
    return html("error.html", data, status)


def _short_fields() -> dict[str, list[str]]:
    """Return as many of the form's fields as fit into a cookie, shortest first."""
    fields, room = {}, _MAX_FORM_TEXT
    for name, values in sorted(request.form.lists(), key=lambda each: len(ascii(each))):
        if (room := room - len(ascii((name, values)))) >= 0:
            fields[name] = values
    return fields

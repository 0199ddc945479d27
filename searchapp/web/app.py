"""Builds the Flask application."""

import mimetypes
import secrets

from flask import Flask
from tagfill_assets import ROOT
from werkzeug.utils import find_modules, import_string

from indexer.api import Library
from searchapp.background import Indexing
from searchapp.web.errors import handle_errors
from searchapp.web.evaluation import add_dashboard
from searchapp.web.filters import add_filters
from searchapp.web.parameters import LosslessRequest
from searchapp.web.security import protect
from searchapp.web.services import Services
from searchapp.web.views.images import ONE_YEAR

_STATIC_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def create_app(
    library: Library, indexing: Indexing | None = None, *, token: str | None = None
) -> Flask:
    """Return the application. Without a token, it answers only on loopback."""
    indexing = indexing or Indexing(library)
    # Windows' registry may give these other types, and a browser then refuses them.
    for extension, kind in _STATIC_TYPES.items():
        mimetypes.add_type(kind, extension)
    app = Flask("tagfill", root_path=str(ROOT), static_url_path=_static_address())
    app.request_class = LosslessRequest
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals.update(static=app.static_url_path, progress=indexing.status)
    # The session holds nothing but the message that follows a form.
    app.config.update(
        SECRET_KEY=secrets.token_bytes(32),
        SESSION_COOKIE_NAME="tagfill_message",
        SESSION_COOKIE_SAMESITE="Lax",
        SEND_FILE_MAX_AGE_DEFAULT=ONE_YEAR,
    )
    app.extensions["tagfill"] = Services(library, indexing)
    protect(app, token)
    handle_errors(app)
    add_filters(app)
    for name in find_modules("searchapp.web.views"):
        app.register_blueprint(import_string(name).blueprint)
    add_dashboard(app)
    return app


def _static_address() -> str:
    """Return a prefix that changes when any static file does, so that browsers can cache them."""
    return f"/static/{max(int(file.stat().st_mtime) for file in (ROOT / 'static').rglob('*')):x}"

"""Who may talk to the server, and what a browser may do with its answers.

Without a token the server answers only this computer, under a loopback name, which also stops
DNS rebinding. With one it answers under any name, but only to those who hold the token.
"""

import hmac
import ipaddress
from functools import partial
from urllib.parse import urlsplit

from flask import Flask, redirect, request
from werkzeug import Response
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, Unauthorized

from searchapp.web.filters import here

UPLOAD_LIMIT = 200 * 2**20
"""Bytes in a request. The largest camera RAW files stay under it."""

_TOKEN_COOKIE = "tagfill_token"
_COOKIE_SECONDS = 365 * 24 * 3600
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; object-src 'none'; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def protect(app: Flask, token: str | None) -> None:
    """Check every request before any view sees it, and mark every response."""
    app.config["MAX_CONTENT_LENGTH"] = UPLOAD_LIMIT
    app.before_request(_refuse_other_sites)
    app.before_request(partial(_require_token, token) if token else _require_loopback)
    app.after_request(_add_headers)


def _is_loopback(host: str) -> bool:
    """Whether a host name or address can only mean this computer."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _require_loopback() -> None:
    try:
        name = urlsplit(f"//{request.host}").hostname or ""
    except ValueError:
        name = ""
    if not (_is_loopback(name) and _is_loopback(request.remote_addr or "")):
        raise Forbidden(
            "This server answers only on this computer, as localhost or 127.0.0.1. "
            "To reach it from elsewhere, start it with --host."
        )


def _refuse_other_sites() -> None:
    """Another site may link to a page, but not post to one, embed one or time one."""
    own_origins = (None, f"http://{request.host}", f"https://{request.host}")
    from_here = request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
    is_link = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
    if request.origin not in own_origins or not (from_here or is_link):
        raise Forbidden("This request came from another site, so it was refused.")


def _require_token(token: str) -> Response | None:
    def is_right(offered: str | None) -> bool:
        return hmac.compare_digest((offered or "").encode(errors="surrogatepass"), token.encode())

    # Werkzeug's parser would take a token with `=` in it for a list of parameters.
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    bearer = credentials.strip() if scheme.lower() == "bearer" else None
    if is_right(request.args.get("token")):
        return None if request.path.startswith("/api/") else _remember(token)
    if request.endpoint == "static" or is_right(bearer):
        return None
    if is_right(request.cookies.get(_TOKEN_COOKIE)):
        return None
    raise Unauthorized(
        "Enter the token that tagfill serve printed when it started.",
        www_authenticate=WWWAuthenticate("Bearer"),
    )


def _remember(token: str) -> Response:
    """Move the token from the address into a cookie, so that shared links never carry it."""
    response = redirect(here(token=None) if request.url_rule else "/", 303)
    response.set_cookie(_TOKEN_COOKIE, token, _COOKIE_SECONDS, httponly=True, samesite="Lax")
    return response


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response

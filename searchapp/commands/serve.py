"""`tagfill serve`."""

import ipaddress
import logging
import secrets
import socket
import threading
import webbrowser
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import click

from indexer.errors import TagfillError
from searchapp.commands.display import note, show_progress
from searchapp.commands.options import indexing_options, library_at, library_option

_DEFAULT_PORT = 8420
_CONNECTIONS = 100
"""Each gets a thread, so that a paused download or a slow preview holds up no other request."""


@click.command()
@indexing_options
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help=f"Default: {_DEFAULT_PORT}, or a free one if that is taken.",
)
@click.option(
    "--token",
    envvar="TAGFILL_TOKEN",
    help="The secret that visitors need. Beyond loopback, one is made up if you give none.",
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@library_option
def serve(
    folders: tuple[Path, ...],
    root: Path | None,
    host: str,
    port: int | None,
    token: str | None,
    no_browser: bool,
    workers: int | None,
    **options: Any,
) -> None:
    """Search in a browser, while FOLDERS are indexed and followed."""
    from waitress import create_server

    from searchapp.background import Indexing
    from searchapp.web.app import create_app

    library = library_at(root, create=True, serving=True)
    library.configure(*folders, **options)
    listener = _listen(host, port)
    address, port = ipaddress.ip_address(listener.getsockname()[0]), listener.getsockname()[1]
    if not token and not address.is_loopback:
        token = secrets.token_urlsafe(24)
    indexing = Indexing(library, workers)
    app = create_app(library, indexing, token=token or None)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        app,
        sockets=[listener],
        threads=_CONNECTIONS,
        connection_limit=_CONNECTIONS,
        ident="tagfill",
        max_request_body_size=2 * app.config["MAX_CONTENT_LENGTH"],
    )

    name = socket.gethostname() if address.is_unspecified else host if token else str(address)
    url = f"http://{f'[{name}]' if ':' in name else name}:{port}/"
    url += f"?{urlencode({'token': token})}" if token else ""
    click.echo(f"Serving {url}")
    note("Press Ctrl-C to stop.")
    threading.Thread(target=library.warm_up, daemon=True).start()
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    with show_progress(indexing.job.progress):
        indexing.start()
        try:
            server.run()
        finally:
            indexing.stop(timeout=0.7)


def _listen(host: str, port: int | None) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, _DEFAULT_PORT if port is None else port), family=family)
    except OSError as error:
        if port is None:
            return _listen(host, 0)
        raise TagfillError(
            f"Cannot listen on {host}: {error.strerror}. Try another --port or --host."
        ) from error

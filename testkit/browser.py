"""A browser, and a server on loopback for it to visit.

The browser is Chromium, or with `TAGFILL_TEST_BROWSER=firefox` the system's Firefox, driven over
WebDriver BiDi. Firefox 153 needs `playwright<1.65`: later ones send a command that it lacks.
"""

import os
import shutil
import threading
from contextlib import contextmanager

from playwright.sync_api import sync_playwright
from werkzeug.serving import make_server

FIREFOX = os.environ.get("TAGFILL_TEST_BROWSER") == "firefox"
_NAMES = (
    ("firefox-esr", "firefox") if FIREFOX else ("chromium", "chromium-browser", "google-chrome")
)
BROWSER = next(filter(None, map(shutil.which, _NAMES)), None)
_NO_BACKGROUND_NETWORK = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
_NO_BACK_CACHE = {"browser.sessionhistory.max_total_viewers": 0, "fission.bfcacheInParent": False}
"""Playwright loses track of a page that Back revives, and turns this off in Chromium too."""


@contextmanager
def launched():
    if BROWSER is None:
        raise FileNotFoundError(f"{_NAMES[0]} is not on PATH.")
    with sync_playwright() as playwright:
        if FIREFOX:
            yield playwright.firefox.launch(
                executable_path=BROWSER, channel="moz-firefox", firefox_user_prefs=_NO_BACK_CACHE
            )
        else:
            yield playwright.chromium.launch(executable_path=BROWSER, args=_NO_BACKGROUND_NETWORK)


@contextmanager
def served(app):
    """The address of `app`, served on a free port."""
    server = make_server("127.0.0.1", 0, app, threaded=True)
    thread = threading.Thread(target=server.serve_forever, args=(0.02,))
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        thread.join()

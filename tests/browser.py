"""Fixtures that drive the application in a browser, against a real server on loopback.

`tests/searchapp/conftest.py` makes them available. A test takes `visit`, and calls it with a
Flask application to get a page that already shows one of that application's addresses.
"""

from contextlib import ExitStack

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from testkit.browser import BROWSER, launched, served

PATIENCE_MS = 30_000


@pytest.fixture(scope="module")
def browser():
    if BROWSER is None:
        pytest.skip("needs Chromium, or the browser asked for, on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with launched() as running:
        yield running


@pytest.fixture
def console_errors():
    """What the pages have logged as errors. The test fails unless this ends up empty."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def visit(browser, console_errors):
    """`visit(app, path, **options)` opens a page. Options go to Playwright's `new_context`."""

    def note(message):
        if message.type == "error":
            console_errors.append(message.text)

    def open_page(app, path="/", **options):
        address = cleanup.enter_context(served(app))
        options = {"viewport": {"width": 1280, "height": 800}, **options}
        context = cleanup.enter_context(browser.new_context(base_url=address, **options))
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("console", note)
        page.on("pageerror", lambda error: console_errors.append(str(error)))
        page.goto(path)
        return page

    with ExitStack() as cleanup:
        yield open_page


def serious_violations(page):
    """The accessibility faults that axe-core rates serious or critical, as readable lines."""
    # Its preloading would fetch the style sheets again, which only slows the check.
    report = Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response
    return [
        f"{page.url}: {violation['id']} at {node['target']}"
        for violation in report["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]

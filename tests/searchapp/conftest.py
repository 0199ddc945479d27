from tests.browser import chromium, console_errors, visit  # noqa: F401

from tests.browser import browser, console_errors, visit  # noqa: F401

"""The base of every error that is shown to the owner as a message, without a traceback."""


class TagfillError(Exception):
    """Something the owner can act on. The text names the cause and, where it can, the fix."""


class NotFoundError(TagfillError):
    """The photo, tag, folder or run that was asked for is not in the library."""

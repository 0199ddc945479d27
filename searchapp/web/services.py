"""The long-lived objects that views call, as proxies for the current application's own."""

from dataclasses import dataclass, field
from typing import cast

from flask import current_app
from werkzeug.local import LocalProxy

from indexer.api import Library
from searchapp.background import Indexing
from searchapp.job import Job


@dataclass(frozen=True)
class Services:
    """Kept in `app.extensions["tagfill"]`. A thread started by a view takes them from here."""

    library: Library
    indexing: Indexing
    writing: Job = field(default_factory=Job)
    """The job that writes sidecars or tagged copies."""


def services() -> Services:
    return current_app.extensions["tagfill"]


library = cast(Library, LocalProxy(services, "library"))
indexing = cast(Indexing, LocalProxy(services, "indexing"))

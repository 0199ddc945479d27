"""The long-lived objects that views call, as proxies for the current application's own."""

from dataclasses import dataclass, field
from typing import cast

from flask import current_app
from werkzeug.local import LocalProxy

from indexer.search.searcher import Searcher
from indexer.storage.storage import Storage
from searchapp.background import Indexing
from searchapp.web.job import Job


@dataclass(frozen=True)
class Services:
    """Kept in `app.extensions["tagfill"]`. A thread started by a view takes them from here."""

    storage: Storage
    indexing: Indexing
    searcher: Searcher
    writing: Job = field(default_factory=Job)
    """Of sidecars."""


def services() -> Services:
    return current_app.extensions["tagfill"]


storage = cast(Storage, LocalProxy(services, "storage"))
indexing = cast(Indexing, LocalProxy(services, "indexing"))
searcher = cast(Searcher, LocalProxy(services, "searcher"))

"""The choices that a library remembers from one run to the next."""

import json
from pathlib import Path
from typing import Any, Generic, TypeVar

from indexer.storage.catalogue import Catalogue

T = TypeVar("T")


class _Setting(Generic[T]):
    def __init__(self, default: T) -> None:
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, settings: "Settings", owner: Any = None) -> T:
        stored = settings.catalogue.value("SELECT value FROM settings WHERE name = ?", self._name)
        return self._default if stored is None else json.loads(stored)

    def __set__(self, settings: "Settings", value: T) -> None:
        with settings.catalogue.transaction():
            settings.catalogue.execute(
                "REPLACE INTO settings VALUES (?, ?)", self._name, json.dumps(value)
            )


class Settings:
    """Each attribute reads from and writes to the catalogue."""

    cut = _Setting(0.5)
    """The confidence from which a machine tag counts."""
    features = _Setting("default")
    fast = _Setting(False)
    model = _Setting("default")
    """`default` for the download, or the path of a folder."""
    starter = _Setting("default")
    """`default`, `off`, or the path of a word list."""
    mount_points = _Setting[list[str]]([])
    """Where scans have found other drives inside the photo folders."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue

    @property
    def model_directory(self) -> Path | None:
        return None if self.model == "default" else Path(self.model)

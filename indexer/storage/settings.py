"""The choices that a library remembers from one run to the next."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Generic, TypeVar

from indexer.storage.catalogue import Catalogue

T = TypeVar("T")


class _Setting(Generic[T]):
    def __init__(self, default: T) -> None:
        self.default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, settings: "Settings", owner: Any = None) -> T:
        stored = settings.catalogue.value("SELECT value FROM settings WHERE name = ?", self._name)
        return self.default if stored is None else json.loads(stored)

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
    fast = _Setting[bool | None](None)
    """Whether to embed at the smaller size. None leaves that to `Storage.model`."""
    model = _Setting("default")
    """`default` for the download, or the path of a folder."""
    starter = _Setting("default")
    """`default`, `off`, or the path of a word list."""
    faces = _Setting[bool | None](None)
    """Whether to look for faces. None does so once the library has a person's tag."""
    face_model = _Setting("default")
    """As `model`."""
    catalogues = _Setting[list[str]]([])
    """The paths of the other programs' catalogues that are followed."""
    mount_points = _Setting[list[str]]([])
    """Where scans have found other drives inside the photo folders."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue

    @property
    def model_directory(self) -> Path | None:
        return None if self.model == "default" else Path(self.model)

    @property
    def face_model_directory(self) -> Path | None:
        return None if self.face_model == "default" else Path(self.face_model)

    def chosen(self) -> dict[str, Any]:
        """Return the settings that have been set, by name."""
        rows = self.catalogue.execute("SELECT name, value FROM settings")
        return {name: json.loads(value) for name, value in rows}

    def fill(self, settings: Mapping[str, Any]) -> None:
        """Take another library's settings where this one has none, except missing files."""
        for name in settings.keys() - self.chosen().keys():
            setting, value = vars(Settings).get(name), settings[name]
            if not isinstance(setting, _Setting):
                continue
            if name == "cut" and not 0 <= (value := float(value)) <= 1:
                raise ValueError(f"the cut cannot be {value}")
            if setting.default is not None and not isinstance(value, type(setting.default)):
                raise TypeError(f"the setting {name} cannot be {value!r}")
            if not (isinstance(value, str) and os.path.isabs(value)) or os.path.exists(value):
                setattr(self, name, value)

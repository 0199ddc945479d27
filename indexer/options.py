"""The options that a library remembers: checking them, and storing them all or none."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict

from indexer.errors import TagfillError
from indexer.features.groups import resolve
from indexer.storage.storage import Storage

PathLike = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """The options of `tagfill index` that describe a library. None leaves one as it is."""

    exclude: str | Iterable[str] | None
    """Patterns to leave out of the folders named, or of all folders if none is."""
    features: str | None
    fast: bool | Literal["default"] | None
    """True is quickest and False most accurate. `default` lies between them."""
    model: PathLike | None
    """A folder, or `default` for the download."""
    starter: PathLike | None
    """A word list, `default` or `off`."""
    faces: bool | None
    """False also deletes the faces. Until it is set, they are found once a tag is a person's."""
    face_model: PathLike | None
    """As `model`."""


def as_path(path: PathLike) -> Path:
    return Path(path).expanduser()


def store_options(storage: Storage, folders: Sequence[PathLike], options: Options) -> None:
    """Follow the folders and remember the options. If one is wrong, nothing is stored."""
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"There is no option called {min(unknown)!r}.")
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    exclude = given.pop("exclude", None)
    paths = list(map(as_path, folders))
    with storage.catalogue.transaction():
        for name, value in given.items():
            setattr(storage.settings, name, _CHECKS.get(name, bool)(value))
        for path in paths:
            storage.folders.add(path)
        if exclude is not None:
            patterns = list(filter(None, [exclude] if isinstance(exclude, str) else exclude))
            for folder in map(storage.folders.find, paths) if paths else storage.folders.all():
                storage.folders.set_exclude(folder.id, patterns)


def _features(names: str) -> str:
    resolve(names)
    return names


def _word_or_path(
    words: Sequence[str], kind: str, exists: Callable[[Path], bool]
) -> Callable[[PathLike], str]:
    def check(value: PathLike) -> str:
        if value in words:
            return str(value)
        if not exists(path := as_path(value)):
            raise TagfillError(f"{value} is not a {kind}, nor one of: {', '.join(words)}.")
        return str(path.resolve())

    return check


_CHECKS: dict[str, Callable[[Any], Any]] = {
    "features": _features,
    "fast": lambda value: None if value == "default" else bool(value),
    "model": _word_or_path(["default"], "folder", Path.is_dir),
    "face_model": _word_or_path(["default"], "folder", Path.is_dir),
    "starter": _word_or_path(["default", "off"], "file", Path.is_file),
}
"""Each returns the value to store. Any other option is a flag."""

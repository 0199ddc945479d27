"""Dataclasses of arrays, kept in one checksummed file that is replaced whole or not at all."""

import threading
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from filelock import FileLock

T = TypeVar("T")

_SPARSE = ("data", "indices", "indptr", "shape")
_reading = threading.Lock()
"""NumPy parses headers with `ast`, which is not thread-safe on Python 3.11."""


def save(path: Path, value: Any) -> None:
    path.parent.mkdir(exist_ok=True)
    draft = path.with_suffix(".draft")
    with FileLock(path.with_suffix(".lock")):
        try:
            with draft.open("wb") as file:
                np.savez(file, allow_pickle=False, **dict(_flatten("", value)))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def load(path: Path, kind: type[T]) -> T | None:
    """None if the file is missing, damaged or of another shape: all of it can be made again."""
    try:
        with _reading, path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            return _build("", kind, arrays)
    except (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile):
        return None


def _flatten(name: str, value: Any) -> Iterator[tuple[str, np.ndarray]]:
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    elif hasattr(value, "indptr"):
        value = {part: getattr(value, part) for part in _SPARSE}
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _flatten(f"{name}{key}.", each)
    else:
        yield name, np.asarray(value)


def _build(name: str, kind: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind).items()
        return kind(**{key: _build(f"{name}{key}.", hint, arrays) for key, hint in hints})
    if get_origin(kind) is dict:
        keys = [key[len(name) : -1] for key in arrays if key.startswith(name)]
        return {key: _build(f"{name}{key}.", get_args(kind)[1], arrays) for key in keys}
    if hasattr(kind, "tocsr"):
        *parts, shape = (arrays[f"{name}{part}."] for part in _SPARSE)
        return kind(tuple(parts), tuple(shape))
    return arrays[name] if kind is np.ndarray else kind(arrays[name])

"""Finished evaluations, kept in the library's `runs` folder as one JSON file each."""

import json
import re
import secrets
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from indexer.errors import NotFoundError

_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")


class Table(TypedDict):
    """What a study finds. Every row has the same keys, in the same order."""

    name: str
    title: str
    rows: list[dict[str, Any]]
    note: NotRequired[str]
    """What the rows cannot say, such as why some are missing and what they need."""


class Run(TypedDict):
    id: str
    created: str
    """ISO 8601, in UTC."""
    dataset: dict[str, Any]
    """`Dataset.summary`."""
    features: str
    study: str | None
    results: list[dict[str, Any]]
    """One for each method and protocol: see `evaluate._result`."""
    tables: list[Table]


def stamp() -> tuple[str, str]:
    """A new run's `id` and `created`."""
    now = datetime.now(UTC)
    return f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}", now.isoformat()


class Runs:
    def __init__(self, library_root: Path) -> None:
        self._folder = library_root / "runs"

    def save(self, run: Run) -> None:
        self._folder.mkdir(exist_ok=True)
        unfinished = self._folder / f"{run['id']}.part"
        unfinished.write_text(json.dumps(run, allow_nan=False))
        unfinished.replace(unfinished.with_suffix(".json"))

    def ids(self) -> list[str]:
        """Newest first."""
        files = [file for file in self._folder.glob("*.json") if _ID.fullmatch(file.stem)]
        files.sort(key=lambda file: (file.stem[:15], file.stat().st_mtime_ns), reverse=True)
        return [file.stem for file in files]

    def get(self, run_id: str) -> Run:
        if not _ID.fullmatch(run_id):
            raise NotFoundError("There is no such run.")
        try:
            return json.loads((self._folder / f"{run_id}.json").read_bytes())
        except (FileNotFoundError, ValueError) as error:
            raise NotFoundError("That run is missing or damaged.") from error

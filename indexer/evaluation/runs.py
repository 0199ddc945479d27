"""What an evaluation is asked for, what it finds, and the JSON files that keep it."""

import json
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from indexer.atomic import replacing
from indexer.errors import NotFoundError, TagfillError
from indexer.evaluation.results import MethodResult, SearchFigures

VERSION = 2
"""Of the saved format. Runs of version 1 do not state theirs."""

_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")


@dataclass(frozen=True)
class EvaluationRequest:
    """The options of `tagfill evaluate`. Where one is None, the library's own is used."""

    dataset: str | None = None
    """The path of a `path,split,tags` CSV."""
    methods: Sequence[str] = ("tagfill",)
    """`all` stands for every method that the features allow."""
    features: str | None = None
    given: Sequence[int] = (0,)
    study: str | None = None
    """Run this study in place of the methods."""
    weights_from: str | None = None
    """The CSV of the `transfer` study's other photos."""
    model: str | None = None
    """A folder with the embedding model, or `default`. It is used for this run alone."""
    search: bool = True
    """Whether to measure search, the cut and each tag's mistakes too."""

    def __post_init__(self) -> None:
        if isinstance(self.methods, str) or not (self.study or (self.methods and self.given)):
            raise TagfillError("Give a list of one or more methods, and one of given tags.")
        if not set(self.given) <= set(range(5)):
            raise TagfillError("From 0 to 4 tags can be given.")


@dataclass(frozen=True)
class DatasetSummary:
    """The size of a run's data, and its CSV `file` if it is not the library's own."""

    file: str | None
    train_photos: int
    test_photos: int
    words: int
    test_words: int
    corel5k: bool
    """Whether it is the papers' own split, so that their figures can stand beside ours."""


@dataclass(frozen=True)
class StudyTable:
    """What a study finds. Every row has the same keys, in the same order."""

    name: str
    title: str
    rows: list[dict[str, Any]]
    note: str = ""
    """What the rows cannot say, such as why some are missing."""


@dataclass(frozen=True, kw_only=True)
class Run:
    """A finished evaluation: `results` for each method and protocol, or a study's `tables`."""

    version: int = VERSION
    id: str = field(
        default_factory=lambda: f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
    )
    created: str = field(default_factory=lambda: datetime.now(UTC).isoformat())
    request: EvaluationRequest
    dataset: DatasetSummary
    features: str
    study: str | None
    results: list[MethodResult]
    tables: list[StudyTable]

    @property
    def search(self) -> SearchFigures | None:
        """The figures of tagfill's own search, if the run measured it."""
        return next((result.search for result in self.results if result.search), None)

    def to_dict(self) -> dict[str, Any]:
        """Return the run as plain data for JSON. A result omits the parts that it lacks."""
        plain = msgspec.to_builtins(self)
        plain["results"] = [
            {key: value for key, value in result.items() if value is not None}
            for result in plain["results"]
        ]
        return plain


class SavedRuns:
    """The runs in a library's `runs` folder."""

    def __init__(self, library_root: Path) -> None:
        self._folder = library_root / "runs"

    def ids(self) -> list[str]:
        """Return every run's id, newest first."""
        files = [file for file in self._folder.glob("*.json") if _ID.fullmatch(file.stem)]
        files.sort(key=lambda file: (file.stem[:15], file.stat().st_mtime_ns), reverse=True)
        return [file.stem for file in files]

    def get(self, run_id: str) -> Run:
        """Return the run with this id, or raise `NotFoundError` if it is missing or damaged."""
        if not _ID.fullmatch(run_id):
            raise NotFoundError("There is no such run.")
        try:
            saved = json.loads((self._folder / f"{run_id}.json").read_bytes())
            return msgspec.convert(saved if "version" in saved else _from_version_1(saved), Run)
        except (FileNotFoundError, ValueError, LookupError, TypeError, TagfillError) as error:
            raise NotFoundError("That run is missing or damaged.") from error

    def save(self, run: Run) -> None:
        """Write the run to its file."""
        with replacing(self._folder / f"{run.id}.json") as stream:
            stream.write(json.dumps(run.to_dict(), allow_nan=False).encode())


def _from_version_1(saved: dict[str, Any]) -> dict[str, Any]:
    """Version 1 kept no request, and left each tag's id and examples to the list of words."""
    for result in saved["results"]:
        if outcomes := result.get("outcomes"):
            pairs = zip(result["words"], outcomes["tags"], strict=True)
            outcomes["tags"] = [word | tag for word, tag in pairs]
    request = {
        "dataset": saved["dataset"]["file"],
        "methods": list(dict.fromkeys(result["method"] for result in saved["results"])),
        "features": saved["features"],
        "given": sorted({result["given"] for result in saved["results"]}),
        "study": saved["study"],
    }
    return saved | {"version": 1, "request": request}

"""The starter vocabulary, and text vectors that are computed only once for each word."""

import tomllib
import zlib
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from indexer.completion import archive
from indexer.cores import usable_cores
from indexer.errors import TagfillError
from indexer.photos.tagnames import tidy
from indexer.photos.text import file_text
from indexer.progress import Progress
from indexer.tagging.completion.lexicon import Lexicon
from indexer.tagging.kinds import Kind

if TYPE_CHECKING:
    from indexer.features.embedding.model import Model
    from indexer.features.embedding.text import TextEncoder

MAX_STARTER_WORDS = 20_000
_BATCH = 8
_ANIMALS = ("mammals", "birds", "creatures")
_LONGEST = 200
"""Characters. The text model reads no further."""


def starter_words(setting: str) -> list[str]:
    """Return the words of a `starter` setting: `default`, `off` or a word list's path."""
    if setting == "off":
        return []
    if setting == "default":
        return [word for words in _lists()["everyday"].values() for word in words]
    try:
        text = file_text(Path(setting).read_bytes(), Path(setting))
    except OSError as error:
        raise TagfillError(f"Cannot read the word list {setting}: {error.strerror}.") from error
    except UnicodeError as error:
        raise TagfillError(f"The word list {setting} is not text, one word a line.") from error
    words = list(dict.fromkeys(filter(None, map(tidy, text.splitlines()))))
    if len(words) > MAX_STARTER_WORDS:
        raise TagfillError(f"The word list {setting} has more than {MAX_STARTER_WORDS:,} words.")
    return words


def close_ups() -> np.ndarray:
    """Return (e,) which everyday words are for things that are mostly photographed from near."""
    kinds = [kind for kind, words in _lists()["everyday"].items() for _ in words]
    return np.isin(kinds, ["food", "plants", "birds", "creatures"])


def fixed_words() -> list[str]:
    """Return every word of the built-in lists. Their vectors come with the package."""
    return [word for lists in _lists().values() for words in lists.values() for word in words]


@cache
def listed_kinds() -> dict[str, Kind]:
    """Return the lower-case words whose kind the built-in lists give, with no text model."""
    samples = _lists()["samples"]
    named = {word.lower(): kind for kind in list(Kind)[1:] for word in samples[kind]}
    return named | dict.fromkeys(starter_words("default"), Kind.SUBJECT)


def saved_lexicon(model: "Model") -> Lexicon | None:
    """Return the lexicon if it has been worked out, which takes too long for a search."""
    return archive.load(_lexicon_path(model), Lexicon)


def lexicon(model: "Model", progress: Progress | None = None) -> Lexicon:
    """Return what the model knows of words. It is worked out once, and kept beside the model."""
    if (known := saved_lexicon(model)) is None:
        vectors, lists = TextVectors(model, model.cache / "words.npz"), _lists()
        known = Lexicon.learn(
            vectors.encode(starter_words("default"), progress),
            vectors.encode(lists["everyday"]["people"]),
            vectors.encode([word for group in _ANIMALS for word in lists["everyday"][group]]),
            {kind: vectors.encode(words, progress) for kind, words in lists["samples"].items()},
        )
        archive.save(_lexicon_path(model), **asdict(known))
    return known


class TextVectors:
    """Unit vectors of words, kept in a file. The everyday words' are kept beside the model."""

    def __init__(self, model: "Model", path: Path) -> None:
        from indexer.features.embedding.text import shipped_vectors

        self._model, self._path = model, path
        self._shared = self._read(model.cache / "words.npz") | shipped_vectors(model)
        self._own = self._read(path)

    def get(self, word: str) -> np.ndarray | None:
        key = _key(word)
        return self._shared.get(key, self._own.get(key))

    def encode(self, words: Sequence[str], progress: Progress | None = None) -> np.ndarray:
        """Return (n, d) vectors. Words that were finished before an interruption are kept."""
        missing = list(dict.fromkeys(_key(word) for word in words if self.get(word) is None))
        if missing:
            progress = progress or Progress()
            progress.start("Reading words", len(missing), "words")
            try:
                for start in range(0, len(missing), _BATCH):
                    batch = missing[start : start + _BATCH]
                    self._own.update(zip(batch, self._encoder.encode(batch), strict=True))
                    progress.advance(len(batch))
            finally:
                self._write()
        vectors = np.array([self.get(word) for word in words], np.float32)
        return vectors.reshape(len(words), self._model.dimensions)

    @cached_property
    def _encoder(self) -> "TextEncoder":
        from indexer.features.embedding.text import TextEncoder

        return TextEncoder(self._model, threads=usable_cores())

    def _read(self, path: Path) -> dict[str, np.ndarray]:
        table: dict = archive.load(path, dict) or {}
        if table.get("source") != self._model.cache.name:
            return {}
        return dict(zip(table["words"].split("\n")[:-1], table["vectors"], strict=True))

    def _write(self) -> None:
        self._own = self._read(self._path) | self._own
        words = "".join(f"{word}\n" for word in self._own)
        vectors = np.array(list(self._own.values()))
        archive.save(self._path, source=self._model.cache.name, words=words, vectors=vectors)


def _lexicon_path(model: "Model") -> Path:
    return model.cache / f"lexicon_{zlib.crc32(repr(_lists()).encode()):08x}.npz"


def _key(word: str) -> str:
    return tidy(word).lower()[:_LONGEST]


@cache
def _lists() -> dict[str, dict[str, list[str]]]:
    text = files(__package__).joinpath("words.toml").read_text(encoding="utf-8")
    return {
        table: {name: [word.strip() for word in words.split(",")] for name, words in lists.items()}
        for table, lists in tomllib.loads(text).items()
    }

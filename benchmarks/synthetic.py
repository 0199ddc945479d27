"""Large libraries with no photos behind them: clustered features and Zipf-distributed tags.

They go in through the indexer's own recorder and feature store, so that everything after
extraction is the real pipeline.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import product

import numpy as np

from indexer.features.faces.model import DIMENSIONS, VERSION
from indexer.features.groups import CLASSIC, EMBEDDING
from indexer.photos.facts import Details, Facts
from indexer.photos.scan import ScannedFile
from indexer.pipeline.extraction import prepare_store
from indexer.storage.files import PhotoFiles, Reading
from indexer.storage.recording import PhotoRecorder
from indexer.storage.storage import Storage
from testkit.faces import unit

_SYLLABLES = [c + v for c in "bdfgklmnprtvz" for v in "aeiou"]
_BLOCK = 2000


def tag_names(count: int) -> list[str]:
    """Most frequent first."""
    words = ["".join(parts) for parts in product(_SYLLABLES, repeat=3)]
    return [words[i] for i in np.random.default_rng(0).permutation(len(words))[:count]]


@dataclass
class World:
    """Scenes, each with a look and a few tags. An owner tags some of the photos, in part."""

    tags: int = 5000
    scenes: int = 4000
    tagged: float = 0.6
    towns: int = 0
    """How many spots in Europe the photos were taken at. With none they have no position."""
    seed: int = 0

    def __post_init__(self) -> None:
        self.rng = rng = np.random.default_rng(self.seed)
        self.names = tag_names(self.tags)
        zipf = 1 / np.arange(5, self.tags + 5)
        self.scene_tags = rng.choice(self.tags, (self.scenes, 8), p=zipf / zipf.sum())
        self.scene_tags[:, -2:] = np.resize(rng.permutation(self.tags), (self.scenes, 2))
        looks = rng.standard_normal((self.tags, 768), np.float32)
        self.centres = unit(looks[self.scene_tags].sum(1)) + 1.2 * unit(looks.mean(0))
        self.palettes: dict[str, np.ndarray] = {}

    def add(
        self, storage: Storage, photos: int, *, features: bool = True, root: str = "/photos"
    ) -> None:
        """Add photos, with their features unless only search is to be timed."""
        if features:
            prepare_store(storage, storage.model())
        first = len(storage.photos)
        for start in range(first, first + photos, _BLOCK):
            numbers = range(start, min(start + _BLOCK, first + photos))
            scenes = self.rng.integers(self.scenes, size=len(numbers))
            entries = [self.entry(n, s, root) for n, s in zip(numbers, scenes, strict=True)]
            before = storage.revision()
            PhotoRecorder(storage).store(entries)
            if features:
                self.describe(storage, storage.photos.changed_since(before), scenes)

    def entry(self, number: int, scene: int, root: str) -> PhotoFiles:
        taken = datetime(2005, 1, 1) + timedelta(days=number // 40 % 7600, minutes=number % 40 * 9)
        chosen = self.rng.random(8) < 0.6 * (self.rng.random() < self.tagged)
        tags = tuple((self.names[tag],) for tag in set(self.scene_tags[scene][chosen]))
        details = Details(
            "JPEG",
            *((3000, 4000) if number % 4 == 0 else (4000, 3000)),
            taken=taken.isoformat(),
            rating=number % 6,
            camera=("Nikon D90", "Canon EOS 6D", "Apple iPhone 12")[number // 40 % 3],
            **self.position(number // 40),
        )
        path = f"{root}/{taken:%Y/%m-%d}/IMG_{number:07}.jpg"
        fingerprint = int(self.rng.integers(1, 2**62))
        return PhotoFiles(
            Reading(ScannedFile(path, (), "synthetic"), Facts(fingerprint, details, {"file": tags}))
        )

    def position(self, day: int) -> dict[str, float]:
        if not self.towns:
            return {}
        spot = np.random.default_rng(day // 3 % self.towns).uniform((37, -6), (55, 25))
        latitude, longitude = self.rng.normal(spot, 0.02).tolist()
        return {"latitude": latitude, "longitude": longitude}

    def describe(self, storage: Storage, ids: np.ndarray, scenes: np.ndarray) -> None:
        fingerprints = np.array([photo.fingerprint for photo in storage.photos.many(ids)])
        for group in storage.groups():
            if group == EMBEDDING:
                noise = unit(self.rng.standard_normal((len(ids), 768), np.float32))
                vectors = unit(self.centres[scenes] + 0.9 * noise)
            else:
                shape = (self.scenes, CLASSIC[group].dimensions)
                if group not in self.palettes:
                    self.palettes[group] = self.rng.random(shape, np.float32) ** 6
                vectors = self.palettes[group][scenes] + self.rng.random((len(ids), shape[1])) ** 6
                vectors *= (3000 if group == "cpam" else 1) / vectors.sum(1, keepdims=True)
            storage.features.write(group, ids, fingerprints, vectors)

    def suggest(self, storage: Storage, each: int = 12) -> None:
        """Store made-up candidates in place of learning, where only search is to be timed."""
        by_path = storage.tags.ensure((name,) for name in self.names)
        tag_ids = np.array(list(by_path.values()))
        ids = storage.photos.fingerprints()[0]
        for block in np.array_split(ids, max(1, len(ids) // _BLOCK)):
            scenes = self.rng.integers(self.scenes, size=(len(block), 2))
            tags = tag_ids[self.scene_tags[scenes].reshape(len(block), -1)[:, :each]]
            storage.suggestions.replace(
                (photo_id, unique := np.unique(row), self.rng.random(len(unique)) ** 1.5)
                for photo_id, row in zip(block, tags, strict=True)
            )


def add_faces(storage: Storage) -> None:
    """Two faces a photo: a third are strangers, and the rest 2,000 people, by Zipf's law."""
    rng = np.random.default_rng(0)
    people, weights = unit(rng.normal(size=(2000, DIMENSIONS))), 1 / np.arange(2, 2002)
    boxes = np.array([[0.1, 0.2, 0.3, 0.5], [0.6, 0.2, 0.8, 0.5]])
    storage.faces.prepare(VERSION, DIMENSIONS)
    for ids, fingerprints in np.array_split(np.array(storage.photos.fingerprints()), 20, axis=1):
        who = rng.choice(len(people), (len(ids), 2), p=weights / weights.sum())
        known = rng.random((*who.shape, 1)) > 1 / 3
        vectors = unit(people[who] * known + 0.73 * unit(rng.normal(size=(*who.shape, DIMENSIONS))))
        storage.faces.write(ids, fingerprints, [np.hstack([boxes, each]) for each in vectors])

"""Made-up faces, as vectors that behave like the real ones, and where the real model is."""

import os
from pathlib import Path

import numpy as np

from indexer.features.faces.model import DIMENSIONS, VERSION
from indexer.tagging.people.faces import FaceSet

MODEL = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tagfill-tests", "faces")
"""Where `.ci/face-model` puts it."""


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


def _direction(*seed):
    return unit(np.random.default_rng([*seed]).normal(size=DIMENSIONS))


def face(who, seed):
    """One sighting. Two of a person have a likeness near 0.65, and two strangers' near 0.

    `?` is a stranger who is never seen again. `ann/1` and `ann/2` are sisters, near 0.45.
    """
    if who == "?":
        return _direction(0, *seed)
    family = _direction(1, *who.partition("/")[0].encode())
    person = unit(1.5 * family + _direction(2, *who.encode()))
    return unit(person + 0.73 * _direction(3, *seed))


def found(photo, number):
    """(k, 4 + d) boxes and vectors of the people in a string such as `ann bob ?`, side by side."""
    people = photo.split()
    width = 1 / max(len(people), 1)
    rows = [
        [(i + 0.1) * width, 0.2, (i + 0.9) * width, 0.7, *face(who, (number, i))]
        for i, who in enumerate(people)
    ]
    return np.array(rows, np.float32).reshape(-1, 4 + DIMENSIONS)


def face_set(photos):
    each = [found(photo, number)[:, 4:] for number, photo in enumerate(photos)]
    counts = np.array([len(faces) for faces in each])
    none = np.zeros(counts.sum(), int)
    return FaceSet(counts.cumsum() - counts, counts, np.vstack(each), none, none > 0)


def store_faces(storage, photos):
    """Store the faces of photos, by id, as if the face pass had found them."""
    ids, fingerprints = storage.photos.fingerprints(among=photos)
    storage.faces.prepare(VERSION, DIMENSIONS)
    storage.faces.write(ids, fingerprints, [found(photos[each], each) for each in ids.tolist()])

"""Who each face is.

    confidence = σ((likeness − bar) / τ)

A face's likeness to a person is its dot product with the nearest of their looks. The bar is the
likeness that strangers seldom reach. It rises above the face's likeness to anyone else, and to
faces that are known not to be them, so a face that could be either of two sisters gets no
name. Of a photo's faces, only the one most like a person can be that person.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from indexer.tagging.neighbours import blocks
from indexer.tagging.people.faces import FaceSet

_BAR = 0.47
_SOFTNESS = 0.03
_MARGIN = 0.05
"""By how much a face must be more like one person than like another."""
UNLIKE = 0.33
"""Below this likeness, a face is not worth a question."""
_GUESS = 0.4
"""The most confidence that a guessed look gives: enough for Review, too little for a tag."""


class Person(NamedTuple):
    tag: int
    looks: np.ndarray
    guesses: np.ndarray
    """(k, d) looks that are surely theirs, and looks that may be."""
    others: np.ndarray
    """(r, d) faces that resemble them, but stand beside them or had the name rejected."""
    rejected: np.ndarray
    """The rows of the photos on which the name was rejected."""


class Names(NamedTuple):
    """k pairs of a face and a person who it may be."""

    faces: np.ndarray
    places: np.ndarray
    """(k,) the place of the face's photo among the rows that were asked about."""
    tags: np.ndarray
    confidences: np.ndarray


def name_faces(
    faces: FaceSet, rows: np.ndarray, people: Sequence[Person], tags: np.ndarray | None = None
) -> Names:
    """Return who the faces in those photos may be, of everyone or of those with the `tags`."""
    wanted = [person for person in people if tags is None or person.tag in tags]
    none = np.zeros(0, int)
    found = [Names(none, none, none, np.zeros(0, np.float32))]
    looks = np.vstack([faces.vectors[:0], *(each for p in wanted for each in (p.looks, p.guesses))])
    for block in blocks(len(rows) if len(looks) else 0, 8 * len(people) + 500):
        asked = np.arange(len(rows))[block]
        if len(wanted) < len(people):  # Spare the comparison of every face with everyone.
            indices, places = faces.of(rows[block])
            near = (faces.vectors[indices] @ looks.T).max(axis=1) >= UNLIKE
            asked = asked[np.unique(places[near])]
        names = _name(faces, rows[asked], people)
        found.append(names._replace(places=asked[names.places]))
    names = Names(*map(np.concatenate, zip(*found, strict=True)))
    kept = np.isin(names.tags, [person.tag for person in wanted])
    return Names(*(each[kept] for each in names))


def _name(faces: FaceSet, rows: np.ndarray, people: Sequence[Person]) -> Names:
    indices, places = faces.of(rows)
    vectors, marks = faces.vectors[indices], faces.marked[indices, None]
    tags = np.array([person.tag for person in people])
    sure, guessed, other = (
        likeness_to(vectors, [getattr(person, part) for person in people])
        for part in ("looks", "guesses", "others")
    )
    refused = np.column_stack([np.isin(rows, person.rejected) for person in people])[places]
    possible = ~refused & ((marks == 0) | (marks == tags))
    sure = best_in_photo(np.maximum(sure, marks == tags) * possible, places)
    guessed = best_in_photo(guessed * possible, places)

    face, person = np.nonzero(np.maximum(sure, guessed) >= UNLIKE)
    rivals = sure[face]
    rivals[np.arange(len(face)), person] = 0
    bar = np.maximum(rivals.max(axis=1) + _MARGIN, np.maximum(other[face, person], _BAR))
    sure, guessed = (expit((each[face, person] - bar) / _SOFTNESS) for each in (sure, guessed))
    return Names(indices[face], places[face], tags[person], np.maximum(sure, _GUESS * guessed))


def likeness_to(vectors: np.ndarray, looks: Sequence[np.ndarray]) -> np.ndarray:
    """Return (f, p) each face's likeness to the nearest of each person's looks, or 0."""
    return np.column_stack([(each @ vectors.T).max(axis=0, initial=0) for each in looks])


def best_in_photo(likeness: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Return the (f, p) likeness, but 0 where another face in the photo has more."""
    _, starts, photos = np.unique(places, return_index=True, return_inverse=True)
    return likeness * (likeness == np.maximum.reduceat(likeness, starts)[photos])

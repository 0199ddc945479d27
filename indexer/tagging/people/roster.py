"""Learning what everyone in a library looks like, from the photos that have their names."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csc_array

from indexer.tagging.completion.stamps import digest
from indexer.tagging.completion.training_set import rows_of, spaced
from indexer.tagging.people.examples import Examples, Look
from indexer.tagging.people.faces import FaceSet
from indexer.tagging.people.naming import UNLIKE, Person, best_in_photo, likeness_to

_MAX_EXAMPLES = 400
_MAX_REJECTED = 100
_SAME_LOOK = 0.55


class Roster:
    """Keeps each person's examples from one `fit` to the next, while their faces are the same.

    people     a `Person` for each tag
    examples   by tag, the looks in their photos that nobody else has a better claim to
    stamp      a digest of all that was learnt from
    """

    def __init__(self) -> None:
        self.people: list[Person] = []
        self.examples: dict[int, Examples] = {}
        self.stamp = 0
        self._grouped: dict[int, tuple[int, Examples]] = {}

    def fit(
        self,
        faces: FaceSet,
        tags: Iterable[int],
        given: csc_array,
        rejected: csc_array,
        parents: Iterable[int],
    ) -> None:
        """Learn the people with those tags, from (n, m) user tags and rejections.

        Tags among `parents`, such as People, are skipped unless a face is marked with them.
        """
        headings = set(parents) - set(np.flatnonzero(np.bincount(faces.marked)).tolist())
        grouped = {
            tag: self._group(faces, rows_of(given, tag), tag)
            for tag in sorted(set(tags) - headings)
        }
        refused = {tag: np.sort(rows_of(rejected, tag)) for tag in grouped}
        stamp = hash(tuple((grouped[t][0], _stamp(faces, refused[t], t)) for t in grouped))
        if stamp != self.stamp:
            self._grouped, self.stamp = grouped, stamp
            self.examples = _settle(faces, {tag: each for tag, (_, each) in grouped.items()})
            self.people = [_person(faces, t, each, refused[t]) for t, each in self.examples.items()]

    def _group(self, faces: FaceSet, rows: np.ndarray, tag: int) -> tuple[int, Examples]:
        rows = spaced(faces.showing(rows), _MAX_EXAMPLES)
        stamp, known = _stamp(faces, rows, tag), self._grouped.get(tag)
        return known if known and known[0] == stamp else (stamp, Examples.of(faces, rows, tag))


def _stamp(faces: FaceSet, rows: np.ndarray, tag: int) -> int:
    of_faces = faces.stamps(faces.of(rows)[0]).sum()
    return hash((tag, int(digest(rows).sum()), int(of_faces)))


def _settle(faces: FaceSet, examples: dict[int, Examples]) -> dict[int, Examples]:
    """Take from each person's examples the looks to which someone else has a better claim."""
    claimed = [(tag, look) for tag, each in examples.items() for look in each.own]
    claimants, claims = np.array([[tag, look.claim] for tag, look in claimed]).reshape(-1, 2).T
    vectors, settled = _stack(faces, [look for _, look in claimed]), dict(examples)
    for tag, each in examples.items():
        strength = np.array([look.claim * (look in each.own) for look in each.looks])
        rivals = (_stack(faces, each.looks) @ vectors.T >= _SAME_LOOK) & (claimants != tag)
        lost = (rivals & (claims > strength[:, None])).any(axis=1)
        kept = [one for one, gone in zip(each.looks, lost, strict=True) if one.marked or not gone]
        if len(kept) < len(each.looks):
            settled[tag] = replace(each, looks=kept)
    return settled


def _person(faces: FaceSet, tag: int, examples: Examples, rejected: np.ndarray) -> Person:
    looks, guesses = _stack(faces, examples.own), _stack(faces, examples.guesses)
    indices, places = faces.of(spaced(rejected, _MAX_REJECTED))
    refused, beside = faces.vectors[indices], _stack(faces, examples.companions)
    mistaken = best_in_photo(likeness_to(refused, [np.vstack([looks, guesses])]), places)
    others = refused[mistaken[:, 0] >= UNLIKE], beside[likeness_to(beside, [looks])[:, 0] >= UNLIKE]
    return Person(tag, looks, guesses, np.vstack(others), rejected)


def _stack(faces: FaceSet, looks: Sequence[Look]) -> np.ndarray:
    return np.vstack([faces.vectors[:0], *(look.vector for look in looks)])

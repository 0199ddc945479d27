"""Why a photo has a tag."""

from typing import NamedTuple

import numpy as np

from indexer.tagging.completion.combination import PARTS
from indexer.tagging.completion.lesson import Lesson, rows_of, spaced
from indexer.tagging.completion.model import Model, Scorer

_SHOWN = 8
_COMPARED = 5_000


class Explanation(NamedTuple):
    shares: dict[str, float]
    """Each part's name and its share of the evidence in favour, largest first. They sum to 1."""
    neighbours: list[int]
    """The nearest photos to which the owner gave the tag."""
    given: list[int]
    """The photo's own user tags that speak for it, strongest first."""


def explain(model: Model, lesson: Lesson, row: int, column: int) -> Explanation:
    subjects = model.subjects(lesson, np.array([row]))
    added = Scorer(model, lesson, np.array([column])).contributions(subjects)
    support = {name: added[part].item() for part, name in PARTS.items() if added[part].item() > 0}
    total = sum(support.values())
    shares = {name: support[name] / total for name in sorted(support, key=lambda n: -support[n])}

    examples = np.setdiff1d(rows_of(lesson.examples, column), row)
    near = np.intersect1d(examples, subjects.neighbourhoods.rows)
    compared = near if len(near) else spaced(examples, _COMPARED)
    likeness = model.points(lesson, compared) @ model.points(lesson, np.array([row]))[0]
    nearest = np.argsort(-likeness)[:_SHOWN]

    given = subjects.given.indices
    strengths = model.related[given][:, [column]].toarray()[:, 0]
    speaking = np.argsort(-strengths)[: np.count_nonzero(strengths)]
    return Explanation(shares, compared[nearest].tolist(), given[speaking].tolist())

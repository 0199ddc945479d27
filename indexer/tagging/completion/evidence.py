"""The terms whose weighted sum is the log-odds that the owner would give a photo a tag."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from indexer.tagging.completion.lesson import Lesson, spaced
from indexer.tagging.completion.neighbourhoods import Neighbourhoods
from indexer.tagging.completion.profiles import Profiles, along
from indexer.tagging.correlation import nmf_correlation
from indexer.tagging.neighbours import Neighbours
from indexer.tagging.transfer import transfer

Terms = dict[str, np.ndarray]

_LEAST_DENSITY = 0.003
_LEAST_CORRELATION = 0.02
_TOPICS = 60
_CORRELATED_PHOTOS = 30_000
_CORRELATED_TAGS = 1_200


@dataclass(frozen=True)
class Subjects:
    """n photos that are being tagged."""

    vectors: np.ndarray
    neighbourhoods: Neighbourhoods
    given: csr_array


def weigh(
    subjects: Subjects, profiles: Profiles, examples: csr_array, related: csr_array, anchors: int
) -> tuple[Terms, np.ndarray]:
    """(n, c) terms for c tags, and their standardised text match.

    `examples` (rows, c) and `related` (m, c) are cut down to those tags. A term is zero where
    there is no evidence for the tag.
    """
    near = subjects.neighbourhoods
    neighbours, voters = (Neighbours(rows, rows) for rows in (near.rows, near.voters))
    density = neighbours.vote(near.density, examples)
    density.data = np.log1p(density.data / _LEAST_DENSITY)
    text = along(subjects.vectors, profiles.text)
    terms = {
        "bias": np.ones((1, 1), np.float32),
        "frequency": np.log((profiles.count[None] + 1) / (anchors + 2)),
        "lead": (profiles.lead * profiles.trust)[None],
        "text": text * profiles.trust,
        "linear": np.arcsinh(along(subjects.vectors, profiles.linear) / 2),
        "density": density.toarray(),
        "regression": neighbours.vote(near.regression, examples).toarray(),
        "transfer": transfer(voters, examples).toarray(),
        "given": (subjects.given @ related).toarray(),
    }
    return terms, text


def relate(lesson: Lesson) -> csr_array:
    """(m, m) what a given tag adds to each other tag: HPM's log P(u | w), above its floor."""
    commonest = np.sort(np.argsort(-lesson.counts, kind="stable")[:_CORRELATED_TAGS])
    used = commonest[lesson.counts[commonest] > 1]
    if len(used) < 2:
        return csr_array((lesson.width, lesson.width), dtype=np.float32)
    tags = lesson.photos.tags[spaced(np.flatnonzero(lesson.tagged), _CORRELATED_PHOTOS)]
    correlation = nmf_correlation(tags[:, used], _TOPICS)
    # A parent comes with its child, so that the two are seen together says nothing.
    for place, column in enumerate(used.tolist()):
        lineage = np.isin(used, [column, *lesson.ancestors(column)])
        correlation[place, lineage] = correlation[lineage, place] = 0
    given, other = np.nonzero(correlation > _LEAST_CORRELATION)
    values = np.log(correlation[given, other] / _LEAST_CORRELATION)
    return csr_array((values, (used[given], used[other])), (lesson.width, lesson.width))

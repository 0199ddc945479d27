"""Precision as the owner judges it, on a simple random sample of the results that tagfill added.

Held-out tags understate precision, because owners leave out most tags that are true. A sample in
which every (photo, tag) result is equally likely does not.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexer.evaluation.protocols import NothingToMeasure
from indexer.evaluation.search.finder import Finder
from indexer.evaluation.significance import share_interval
from indexer.storage.spot_checks import Answer, SpotCheck
from indexer.storage.storage import Storage


class Estimate(NamedTuple):
    precision: float | None
    """The share of yes among the answers yes and no, if there are any."""
    interval: tuple[float, float]
    """95%, whichever way the unsure answers would have gone."""


def draw(
    storage: Storage, finder: Finder, size: int, rng: np.random.Generator, tag_ids: Sequence[int]
) -> SpotCheck:
    """Start a spot check of those tags; of the owner's if none are named, or else of all."""
    tree = storage.tags.tree()
    owners = [tag for tag in tree.values() if tag.owners]
    tags = [storage.tags.get(each) for each in tag_ids] or owners or list(tree.values())
    by_tag = finder.count("machine")
    counts = np.array([by_tag.get(tag.id, 0) for tag in tags], np.int64)
    if not (results := int(counts.sum())):
        raise NothingToMeasure("There is nothing to check: tagfill has added no tag at this cut.")
    shares = rng.multivariate_hypergeometric(counts, min(size, results))
    sample = []
    for tag, share in zip(tags, shares, strict=True):
        if share:
            ids, _ = finder.find([tag.path], source="machine")
            sample += [(int(photo_id), tag.id) for photo_id in rng.permutation(ids)[:share]]
    # In a random order, any first part of the questions is a fair sample too.
    questions = [sample[each] for each in rng.permutation(len(sample))]
    about = ", ".join(tag.name for tag in tags) if tag_ids else None
    return storage.spot_checks.add(questions, results, storage.settings.cut, about)


def estimate(answers: Sequence[Answer]) -> Estimate:
    yes, no = answers.count("yes"), answers.count("no")
    low, _ = share_interval(yes, len(answers))
    _, high = share_interval(len(answers) - no, len(answers))
    return Estimate(yes / (yes + no) if yes + no else None, (low, high))


def teach(storage: Storage, check: SpotCheck) -> int:
    """Turn the answers into decisions, where the owner has made none since. Returns how many."""
    taught = 0
    with storage.catalogue.transaction():
        for question in check.questions:
            tag = storage.tags.get(question.tag_id)
            for photo in storage.photos.many([question.photo_id]):
                ruled = tag.id in photo.user_tags or set(tag.lineage) & set(photo.rejected)
                if question.answer not in ("yes", "no") or ruled:
                    continue
                yes, no = ([photo.id], []) if question.answer == "yes" else ([], [photo.id])
                storage.edits.decide([tag.id], confirmed=yes, rejected=no)
                taught += 1
    return taught

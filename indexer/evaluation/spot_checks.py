"""Precision as the owner judges it, on a simple random sample of the results that tagfill added.

Held-out tags understate precision, because owners leave out most tags that are true. A sample in
which every (photo, tag) result is equally likely does not.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from indexer.errors import TagfillError
from indexer.evaluation.protocols import NothingToMeasure
from indexer.evaluation.significance import Interval, share_interval
from indexer.search.searcher import Searcher
from indexer.search.syntax import tag_query
from indexer.storage.spot_checks import Answer, Question, SpotCheck
from indexer.storage.storage import Storage
from indexer.storage.tags import Tag
from indexer.wording import counted

DEFAULT_SIZE, MAX_SIZE = 50, 1000


class PrecisionEstimate(NamedTuple):
    """How often machine tags are right, by the owner's answers."""

    precision: float | None
    """The share of yes among the answers yes and no, if there are any."""
    precision_interval: Interval
    """95%, whichever way the unsure answers would have gone."""
    yes: int
    no: int
    unsure: int

    @classmethod
    def of(cls, answers: Sequence[Answer]) -> Self:
        yes, no, asked = answers.count("yes"), answers.count("no"), len(answers)
        interval = share_interval(yes, asked)[0], share_interval(asked - no, asked)[1]
        return cls(yes / (yes + no) if yes + no else None, interval, yes, no, asked - yes - no)


class AppliedAnswers(NamedTuple):
    """How many answers became decisions, and the id by which `Library.undo` takes them back."""

    answers: int
    edit_id: int | None
    description: str


class SpotChecker:
    """Draws a library's spot checks, takes their answers, and says what they show."""

    def __init__(self, storage: Storage, searcher: Searcher) -> None:
        self._storage = storage
        self._searcher = searcher

    def start(
        self, size: int = DEFAULT_SIZE, tag_ids: Sequence[int] = (), seed: int | None = None
    ) -> SpotCheck:
        """Draw a check of these tags; of the owner's if none are named, or else of all."""
        if not 1 <= size <= MAX_SIZE:
            raise TagfillError(f"A spot check has from 1 to {MAX_SIZE:,} questions.")
        storage, rng = self._storage, np.random.default_rng(seed)
        every = list(storage.tags.tree().values())
        tags = list(map(storage.tags.get, tag_ids)) or [t for t in every if t.user_defined] or every
        by_tag = self._searcher.tag_counts()
        counts = np.array([by_tag[tag.id].machine for tag in tags], np.int64)
        if not (results := int(counts.sum())):
            raise NothingToMeasure(
                "There is nothing to check: tagfill has added no tag at this cut."
            )
        shares = rng.multivariate_hypergeometric(counts, min(size, results))
        sample = []
        for tag, share in zip(tags, shares, strict=True):
            if share:
                ids = self._searcher.search(tag_query(tag.path, "machine")).ids
                sample += [(int(photo_id), tag.id) for photo_id in rng.permutation(ids)[:share]]
        # In a random order, any first part of the questions is a fair sample too.
        questions = [sample[each] for each in rng.permutation(len(sample))]
        about = ", ".join(tag.name for tag in tags) if tag_ids else None
        return storage.spot_checks.add(questions, results, storage.settings.cut, about)

    def all(self) -> list[SpotCheck]:
        """Return every check, newest first."""
        return self._storage.spot_checks.all()

    def get(self, check_id: int) -> SpotCheck:
        """Return the check with this id, or raise `NotFoundError`."""
        return self._storage.spot_checks.get(check_id)

    def tag(self, question: Question) -> Tag:
        """Return the tag that a question asks about, even if it has been deleted since."""
        return self._storage.tags.tree()[question.tag_id]

    def answer(self, check_id: int, number: int, answer: Answer) -> SpotCheck:
        """Answer the next question, counting from 1, or change an earlier answer."""
        return self._storage.spot_checks.answer(check_id, number, answer)

    def finish(self, check_id: int) -> None:
        """Drop the questions that have no answer, and with them a check that has none at all."""
        self._storage.spot_checks.finish(check_id)

    def pooled_checks(self, cut: float | None = None) -> list[SpotCheck]:
        """Return the finished checks of all tags at a cut, by default the library's."""
        cut = self._storage.settings.cut if cut is None else cut
        return [c for c in self.all() if c.finished and c.cut == cut and not c.about]

    def estimate(self, *checks: SpotCheck) -> PrecisionEstimate:
        """Return what the checks show together. A result asked twice takes its later answer."""
        latest = {
            (question.photo_id, question.tag_id): question.answer
            for check in sorted(checks, key=lambda check: check.created)
            for question in check.questions
            if question.answer
        }
        return PrecisionEstimate.of(list(latest.values()))

    def teach(self, check_id: int) -> AppliedAnswers:
        """Confirm or reject the answered tags as one edit, except where decided since."""
        storage, check = self._storage, self.get(check_id)
        if not check.finished:
            raise TagfillError("Finish the spot check first.")
        with storage.catalogue.transaction():
            if not (answered := list(filter(self._is_new, check.questions))):
                return AppliedAnswers(0, None, "There is nothing new to teach.")
            description = f"Confirmed or rejected {counted(len(answered), 'tag')} by a spot check."
            with storage.history.record(description) as edit_id:
                for photo_id, tag_id, answer in answered:
                    yes, no = ([photo_id], []) if answer == "yes" else ([], [photo_id])
                    storage.edits.decide([tag_id], confirmed=yes, rejected=no)
        return AppliedAnswers(len(answered), edit_id, description)

    def _is_new(self, question: Question) -> bool:
        """Return whether it was answered yes or no, of a photo and tag that are still undecided."""
        if (tag := self.tag(question)).deleted or question.answer not in ("yes", "no"):
            return False
        return any(
            tag.id not in photo.user_tags and not set(tag.lineage) & set(photo.rejected)
            for photo in self._storage.photos.many([question.photo_id])
        )

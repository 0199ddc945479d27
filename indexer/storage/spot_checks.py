"""The owner's spot checks: each sample's questions, and the answers given so far."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from indexer.errors import NotFoundError, TagfillError
from indexer.storage.catalogue import Catalogue

Answer = Literal["yes", "no", "unsure"]


class Question(NamedTuple):
    photo_id: int
    tag_id: int
    answer: Answer | None


@dataclass(frozen=True)
class SpotCheck:
    questions: list[Question]
    id: int
    key: str
    """Unlike the id, the same in every library that a backup carries it to."""
    created: str
    """ISO 8601, in UTC."""
    cut: float
    results: int
    """How many the sample was drawn from."""
    about: str | None
    """The names of the tags that it was limited to."""

    @property
    def answers(self) -> list[Answer]:
        return [question.answer for question in self.questions if question.answer]

    @property
    def finished(self) -> bool:
        return len(self.answers) == len(self.questions)


class SpotChecks:
    """Each method is on disk when it returns."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def add(
        self, questions: Sequence[tuple[int, int]], results: int, cut: float, about: str | None
    ) -> SpotCheck:
        """A question is a photo id and a tag id."""
        with self._catalogue.transaction():
            check_id = self._catalogue.value(
                "INSERT INTO spot_checks VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id",
                *(secrets.token_hex(8), datetime.now(UTC).isoformat(), cut, results, about),
            )
            self._catalogue.execute_many(
                "INSERT INTO spot_questions VALUES (?, ?, ?, ?, NULL)",
                [(check_id, number, *question) for number, question in enumerate(questions, 1)],
            )
        return self.get(check_id)

    def get(self, check_id: int) -> SpotCheck:
        run = self._catalogue.execute
        if not (rows := run("SELECT * FROM spot_checks WHERE id = ?", check_id).fetchall()):
            raise NotFoundError("There is no such spot check.")
        questions = run(
            "SELECT photo_id, tag_id, answer FROM spot_questions WHERE check_id = ?"
            " ORDER BY number",
            check_id,
        )
        return SpotCheck([Question(*each) for each in questions], *rows[0])

    def all(self) -> list[SpotCheck]:
        """Newest first."""
        ids = self._catalogue.column("SELECT id FROM spot_checks ORDER BY created DESC, id DESC")
        return [self.get(check_id) for check_id in ids]

    def answer(self, check_id: int, number: int, answer: Answer) -> SpotCheck:
        """Answer the next question, counting from 1, or change an earlier answer."""
        with self._catalogue.transaction():
            check = self.get(check_id)
            if not 1 <= number <= min(len(check.answers) + 1, len(check.questions)):
                raise TagfillError("Questions are answered in order, which keeps the sample fair.")
            self._catalogue.execute(
                "UPDATE spot_questions SET answer = ? WHERE check_id = ? AND number = ?",
                *(answer, check_id, number),
            )
        return self.get(check_id)

    def finish(self, check_id: int) -> None:
        """Drop the questions that have no answer, and with them a check that has none at all."""
        with self._catalogue.transaction():
            answered = self.get(check_id).answers
            self._catalogue.execute(
                "DELETE FROM spot_questions WHERE check_id = ? AND answer IS NULL", check_id
            )
            if not answered:
                self._catalogue.execute("DELETE FROM spot_checks WHERE id = ?", check_id)

"""Blind spot checks. Until one is finished, its pages show no confidence, tally or other tag."""

from typing import cast, get_args

import numpy as np
from flask import Blueprint

from indexer.errors import TagfillError
from indexer.evaluation import spot_check
from indexer.search.tag_search import TagSearch
from indexer.storage.spot_checks import Answer, SpotCheck
from searchapp.web import describe, parameters
from searchapp.web.describe import Plain
from searchapp.web.evaluation.columns import Column
from searchapp.web.evaluation.tables import Table, page_with_tables
from searchapp.web.services import indexing, searcher, storage
from searchapp.web.twins import Data, Done, action
from searchapp.wording import counted

blueprint = Blueprint("spot_checks", __name__)

_USUAL_SIZE, _LARGEST_SIZE = 50, 1000

_ADDRESS = "/evaluation/spot-checks"
_CHECK = f"{_ADDRESS}/<int(max={parameters.LARGEST_ID}):check_id>"


def latest(cut: float) -> Plain | None:
    """The newest finished check of all tags at that cut."""
    fitting = (c for c in storage.spot_checks.all() if c.finished and c.cut == cut and not c.about)
    return next(map(_summary, fitting), None)


@page_with_tables(blueprint, _ADDRESS, "spot_checks.html")
def checks() -> Data:
    columns = [
        Column("created", "Started", "time"),
        Column("about", "Tags", "text"),
        Column("cut", "Cut"),
        Column("answered", "Answered", "count"),
        Column("size", "Asked", "count"),
        Column("precision", "Right"),
    ]
    rows = [_summary(check) for check in storage.spot_checks.all()]
    return {"cut": storage.settings.cut, "tables": {"checks": Table("Your checks", columns, rows)}}


@action(blueprint, _ADDRESS)
def start() -> Done:
    size = parameters.number("size", 1, _LARGEST_SIZE) or _USUAL_SIZE
    rng, tag_ids = np.random.default_rng(), parameters.ids("tag_id")
    check = spot_check.draw(storage, TagSearch(searcher), size, rng, tag_ids)
    return Done("", location=f"{_ADDRESS}/{check.id}")


@page_with_tables(blueprint, _CHECK, "spot_check.html")
def check(check_id: int) -> Data:
    found = storage.spot_checks.get(check_id)
    if found.finished:
        return {"check": _summary(found), "question": None, "tables": {"answers": _answers(found)}}
    following = len(found.answers) + 1
    number = parameters.number("question", 1, following) or following
    photo_id, tag_id, given = found.questions[number - 1]
    question = {
        "number": number,
        "tag": describe.label(storage.tags.get(tag_id)),
        "picture": f"/photos/{photo_id}/preview" if storage.photos.many([photo_id]) else None,
        "answer": given,
    }
    return {"check": _summary(found), "question": question, "tables": {}}


@action(blueprint, f"{_CHECK}/answer")
def answer(check_id: int) -> Done:
    parameters.required("answer")
    given = cast(Answer, parameters.choice("answer", get_args(Answer)))
    storage.spot_checks.answer(check_id, parameters.one_id("question"), given)
    return Done("", location=f"{_ADDRESS}/{check_id}")


@action(blueprint, f"{_CHECK}/finish")
def finish(check_id: int) -> Done:
    answered = storage.spot_checks.get(check_id).answers
    storage.spot_checks.finish(check_id)
    return Done("", location=f"{_ADDRESS}/{check_id}" if answered else _ADDRESS)


@action(blueprint, f"{_CHECK}/teach")
def teach(check_id: int) -> Done:
    if not (found := storage.spot_checks.get(check_id)).finished:
        raise TagfillError("Finish the spot check first.")
    taught = spot_check.teach(storage, found)
    indexing.edited()
    return Done(f"Confirmed or rejected {counted(taught, 'tag')}.", data={"taught": taught})


def _summary(check: SpotCheck) -> Plain:
    summary = {
        "id": check.id,
        "created": check.created,
        "created_link": f"{_ADDRESS}/{check.id}",
        "about": check.about or "All",
        "cut": check.cut,
        "results": check.results,
        "size": len(check.questions),
        "answered": len(check.answers),
        "finished": check.finished,
    }
    if check.finished:
        precision, interval = spot_check.estimate(check.answers)
        summary |= {"precision": precision, "precision_interval": interval}
        summary |= {answer: check.answers.count(answer) for answer in get_args(Answer)}
    return summary


def _answers(check: SpotCheck) -> Table:
    paths = storage.photos.paths(question.photo_id for question in check.questions)
    rows = [
        {
            "tag": describe.label(storage.tags.get(tag_id)),
            "answer": given,
            "path": paths[photo_id],
            "path_link": f"/photos/{photo_id}",
        }
        for photo_id, tag_id, given in check.questions
    ]
    names = {"tag": "Tag", "answer": "Answer", "path": "Photo"}
    return Table("Your answers", [Column(key, name, "text") for key, name in names.items()], rows)

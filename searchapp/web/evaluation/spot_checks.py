"""Blind spot checks. Until one is finished, its pages show no confidence, tally or other tag."""

from typing import cast, get_args

from flask import Blueprint

from indexer.evaluation.spot_checks import DEFAULT_SIZE, MAX_SIZE
from indexer.storage.spot_checks import Answer, SpotCheck
from searchapp.web import parameters
from searchapp.web.evaluation.tables import Column, PageTable, page_with_tables
from searchapp.web.services import indexing, library
from searchapp.web.twins import Data, Done, action

blueprint = Blueprint("spot_checks", __name__)

_ADDRESS = "/evaluation/spot-checks"
_CHECK = f"{_ADDRESS}/<int(max={parameters.LARGEST_ID}):check_id>"


def pooled(cut: float) -> Data | None:
    """Return the estimate from all checks at the cut, with the details of the newest."""
    checks = library.spot_checks.pooled_checks(cut)
    return _summary(checks[0]) | library.spot_checks.estimate(*checks)._asdict() if checks else None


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
    rows = [_summary(check) for check in library.spot_checks.all()]
    cut, tables = library.cut, {"checks": PageTable("Your checks", columns, rows)}
    return {"cut": cut, "pooled": pooled(cut), "tables": tables}


@action(blueprint, _ADDRESS)
def start() -> Done:
    size = parameters.number("size", 1, MAX_SIZE) or DEFAULT_SIZE
    check = library.spot_checks.start(size, parameters.ids("tag_id"))
    return Done("", location=f"{_ADDRESS}/{check.id}")


@page_with_tables(blueprint, _CHECK, "spot_check.html")
def check(check_id: int) -> Data:
    found = library.spot_checks.get(check_id)
    following = min(len(found.answers) + 1, len(found.questions))
    number = parameters.number("question", 1, following)
    if found.finished and not number:
        return {"check": _summary(found), "question": None, "tables": {"answers": _answers(found)}}
    number = number or following
    asked = found.questions[number - 1]
    picture = f"/photos/{asked.photo_id}/preview"
    question = {
        "number": number,
        "tag": library.spot_checks.tag(asked).label,
        "picture": picture if any(library.photos(asked.photo_id)) else None,
        "answer": asked.answer,
    }
    return {"check": _summary(found), "question": question, "tables": {}}


@action(blueprint, f"{_CHECK}/answer")
def answer(check_id: int) -> Done:
    parameters.required("answer")
    given = cast(Answer, parameters.choice("answer", get_args(Answer)))
    library.spot_checks.answer(check_id, parameters.one_id("question"), given)
    return Done("", location=f"{_ADDRESS}/{check_id}")


@action(blueprint, f"{_CHECK}/finish")
def finish(check_id: int) -> Done:
    answered = library.spot_checks.get(check_id).answers
    library.spot_checks.finish(check_id)
    return Done("", location=f"{_ADDRESS}/{check_id}" if answered else _ADDRESS)


@action(blueprint, f"{_CHECK}/teach")
def teach(check_id: int) -> Done:
    taught = library.spot_checks.teach(check_id)
    indexing.edited()
    return Done(taught.description, taught.edit_id, data={"taught": taught.answers})


def _summary(check: SpotCheck) -> Data:
    summary = {
        "id": check.id,
        "created": check.created,
        "created_link": f"{_ADDRESS}/{check.id}",
        "about": check.about or "All",
        "all_tags": not check.about,
        "cut": check.cut,
        "results": check.results,
        "size": len(check.questions),
        "answered": len(check.answers),
        "finished": check.finished,
    }
    return summary | library.spot_checks.estimate(check)._asdict() if check.finished else summary


def _answers(check: SpotCheck) -> PageTable:
    photos = library.photos(question.photo_id for question in check.questions)
    paths = {photo.id: str(photo.path) for photo in photos}
    rows = [
        {
            "tag": library.spot_checks.tag(asked).label,
            "answer": asked.answer,
            "answer_link": f"{_ADDRESS}/{check.id}?question={number}",
            "path": paths.get(asked.photo_id),
            "path_link": f"/photos/{asked.photo_id}",
        }
        for number, asked in enumerate(check.questions, 1)
    ]
    columns = [Column(key, key.capitalize(), "text") for key in ("tag", "answer")]
    return PageTable("Your answers", [*columns, Column("path", "Photo", "text")], rows)

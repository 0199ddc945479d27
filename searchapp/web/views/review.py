"""Answering questions about one tag, and teaching a new tag from examples."""

from flask import Blueprint

from indexer.errors import TagfillError
from indexer.photos.places import place_of
from indexer.records import Photo
from indexer.storage.tags import typed_path
from searchapp.web import describe, parameters
from searchapp.web.parameters import MAX_LIMIT, requested_page
from searchapp.web.services import library
from searchapp.web.twins import Data, Done, action, page
from searchapp.web.views import edits

blueprint = Blueprint("review", __name__)

QUESTIONS = 10
_SHOWN = 12
"""Photos of a stretch, from its first to its last."""
_TAGS_A_PAGE = 36
_MAX_SKIPPED = 240


@page(blueprint, "/review", "review_tags.html")
def choose() -> Data:
    """Tags that tagfill has added most come first: a wrong guess there does the most harm."""
    query, counts = parameters.text("q"), library.tag_counts()
    tags = [tag for tag in library.tags(query) if query or tag.chosen_spreading is not False]
    tags.sort(key=lambda tag: (not tag.user_defined, -counts.get(tag.id, (0, 0))[1]))
    part, paging = requested_page(len(tags), _TAGS_A_PAGE)
    covers = library.examples([tag.id for tag in tags[part]], describe.COVER_POOL)
    return {
        "query": query,
        "paging": paging,
        "tags": [
            summary | {"photos": describe.cover(cover)}
            for summary, cover in zip(describe.tag_summaries(tags[part]), covers, strict=True)
        ],
    }


@page(blueprint, "/review/<int:tag_id>", "review.html")
def review(tag_id: int) -> Data:
    """`asking` names the questions that are on show, so that `upcoming` leaves them out."""
    skipped, asking = parameters.ids("skip")[-_MAX_SKIPPED:], parameters.ids("asking")[:QUESTIONS]
    worth_asking = library.questions(tag_id, 2 * QUESTIONS + len(skipped))
    questions = _questions(worth_asking, skipped)
    shown = asking or [question["id"] for question in questions]
    return {
        "tag": describe.tag_summary(tag_id),
        "skipped": skipped,
        "stretch": _stretch(tag_id, skipped),
        "questions": questions,
        "upcoming": _questions(worth_asking, skipped + shown),
    }


@page(blueprint, "/teach", "teach.html")
def teach() -> Data:
    """`photo` holds the examples picked so far, which outlast a change of query."""
    name, query, problem = parameters.text("tag").strip(), parameters.text("q"), None
    try:
        typed_path(name)
    except TagfillError as error:  # Said now, and not after the examples have been picked.
        problem = str(error) if name else None
    return {
        "tag": name,
        "problem": problem,
        "query": query,
        "picked": describe.cards(parameters.ids("photo")[:MAX_LIMIT]),
        **describe.listing(library.search(query)),
    }


@action(blueprint, "/teach")
def learn() -> Done:
    typed_path(parameters.text("tag"))
    added = edits.add()
    message = f"{added.message} Now say which of these are right."
    return Done(message, added.edit, f"/review/{added.data['tags'][0]}", added.data)


def _stretch(tag_id: int, skipped: list[int]) -> Data | None:
    """Return the best stretch of time to ask about whose first photo was not skipped."""
    stretches = library.stretches(tag_id, len(skipped) + 1)
    if (stretch := next((s for s in stretches if s.photo_ids[0] not in skipped), None)) is None:
        return None
    ids = stretch.photo_ids
    place = place_of(library.photo(ids[len(ids) // 2]).details)
    shown = {ids[(len(ids) - 1) * step // (_SHOWN - 1)]: None for step in range(_SHOWN)}
    return {
        "ids": ids,
        "day": stretch.start.date().isoformat(),
        "part_of_day": stretch.part_of_day,
        "place": place[:3][-1] if place else None,
        "confidence": stretch.confidence,
        "photos": describe.cards(list(shown)),
    }


def _questions(worth_asking: list[Photo], left_out: list[int]) -> list[Data]:
    """Return cards for the first few that are not left out, likeliest first."""
    asked = [photo for photo in worth_asking if photo.id not in left_out][:QUESTIONS]
    return list(map(describe.card, sorted(asked, key=lambda photo: -(photo.score or 0))))

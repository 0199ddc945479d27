"""Groups of tags that go together, as sets of photos to browse."""

from flask import Blueprint

from indexer.errors import NotFoundError
from indexer.search.words import stems
from searchapp.web import describe
from searchapp.web.parameters import requested_page
from searchapp.web.services import library
from searchapp.web.twins import Data, page

blueprint = Blueprint("topics", __name__)

_TAGS_IN_NAME = 3


@page(blueprint, "/topics", "topics.html")
def topics() -> Data:
    return {
        "topics": [
            _heading(tag_ids, photo_ids) | {"number": number, "photos": describe.cover(photo_ids)}
            for number, (tag_ids, photo_ids) in enumerate(library.topics(), 1)
        ]
    }


@page(blueprint, "/topics/<int:number>", "topic.html")
def topic(number: int) -> Data:
    found = library.topics()
    if not 1 <= number <= len(found):
        raise NotFoundError("There is no such topic. Topics change as tags do.")
    tag_ids, photo_ids = found[number - 1]
    part, paging = requested_page(len(photo_ids))
    photos = describe.cards(photo_ids[part])
    return _heading(tag_ids, photo_ids) | {"paging": paging, "photos": photos}


def _heading(tag_ids: list[int], photo_ids: list[int]) -> Data:
    tags = describe.tag_links(tag_ids)
    names: list[str] = []
    said: set[str] = set()
    for tag in tags:
        # Neither `cats` nor `black cat` adds anything to a title that has `cat`.
        if said.isdisjoint(words := stems(tag["name"])):
            names.append(tag["name"])
            said.update(words)
    return {"name": ", ".join(names[:_TAGS_IN_NAME]), "tags": tags, "total": len(photo_ids)}

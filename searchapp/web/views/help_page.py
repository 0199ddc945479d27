"""The page of query syntax and keys."""

from flask import Blueprint

from searchapp.web.twins import Data, page

blueprint = Blueprint("help", __name__)

_EXAMPLES = {
    "Words": {
        "red jeep in Rome in June 2019": "Dates, places, people and tags, then look-alikes",
        "beach AND sunset": "Both",
        "cat OR dog": "Either",
        "dog -puppy": "One without the other; NOT works too",
        "(cat OR dog) snow": "Brackets group",
        '"golden retriever"': "Exactly this phrase",
        "flow*": "Starts with",
        'looks:"red car"': "By appearance alone",
        "text:birthday": "In titles, captions, places and names alone",
    },
    "Filters": {
        "tag:People|Rose": "This tag, and those under it",
        "user:dog": "Tagged by you",
        "machine:dog": "Tagged by tagfill",
        "place:Munich": "Taken in a town, region or country",
        "is:untagged": "With no tag of yours",
        "date:2019-06..2020": "Taken in a year, month, day or range",
        "rating:4.. label:red": "Stars and colour label",
        "camera:nikon lens:50mm": "Camera and lens",
        "folder:holidays": "In or under a folder",
    },
}


@page(blueprint, "/help", "help.html")
def syntax() -> Data:
    return {"examples": _EXAMPLES}

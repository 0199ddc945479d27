"""People: who has a name, groups of faces that have none, and one photo's faces."""

from typing import TYPE_CHECKING

from flask import Blueprint, request
from werkzeug import Response

from indexer.photos.errors import UnreadablePhoto
from indexer.records import Edit
from searchapp.web import describe, parameters
from searchapp.web.services import indexing, library
from searchapp.web.twins import Data, Done, action, page
from searchapp.web.views.images import unavailable

if TYPE_CHECKING:
    from indexer.people import Face

blueprint = Blueprint("people", __name__)

_GROUPS_A_PAGE = 30
_SAMPLES = 4
_TYPICAL, _DOUBTFUL = 20, 180
"""How many of a large group's most and least typical faces its page shows."""
_MIN_GUESS = 0.2
"""The confidence from which a face shows a name with a question mark."""


@page(blueprint, "/people", "people.html")
def people() -> Data:
    number, hidden = parameters.number("page", 1, 10_000) or 1, parameters.flag("hidden")
    groups = library.people.groups(_GROUPS_A_PAGE + 1, (number - 1) * _GROUPS_A_PAGE, hidden=hidden)
    named, counts = library.people.named(), library.tag_counts()
    everyone = [
        describe.tag_link(tag)
        | {"photos": sum(counts.get(tag.id, ())), "face": face_id and _link(face_id), "sure": sure}
        for tag, face_id, sure in named
    ]
    return {
        "status": library.people.status()._asdict(),
        "people": sorted(everyone, key=lambda each: (-each["photos"], each["name"])),
        "groups": [
            {"id": ids[0], "photos": photos, "faces": list(map(_link, _samples(ids)))}
            for ids, photos in groups[:_GROUPS_A_PAGE]
        ],
        "hidden": hidden,
        "page": number,
        "more": len(groups) > _GROUPS_A_PAGE,
    }


@page(blueprint, "/people/groups/<int:face_id>", "face_group.html")
def group(face_id: int) -> Data:
    ids, photos = library.people.group(face_id)
    shown = ids[:_TYPICAL] + ids[_TYPICAL:][-_DOUBTFUL:]
    return {"id": face_id, "photos": photos, "total": len(ids), "faces": list(map(_link, shown))}


@page(blueprint, "/photos/<int:photo_id>/faces", "faces.html")
def faces(photo_id: int) -> Data:
    photo = library.photo(photo_id)
    return {
        "photo": describe.card(photo),
        "preview": f"/photos/{photo.id}/preview?v={photo.version}",
        "faces": list(map(_face, library.people.in_photo(photo.id))),
        "status": library.people.status()._asdict(),
    }


@blueprint.get("/faces/<int:face_id>")
def crop(face_id: int) -> Response:
    """The browser asks again each time, and is told when its copy is still good."""
    response = Response(mimetype="image/jpeg", headers={"Cache-Control": "private, no-cache"})
    response.set_etag(str(library.photo(library.people.photo_id(face_id)).version))
    if response.make_conditional(request).status_code == 200:
        try:
            response.set_data(library.people.crop(face_id))
        except UnreadablePhoto:
            return unavailable()
    return response


@action(blueprint, "/people/name")
def name() -> Done:
    """Name the faces in `face`, or the `group` of one face `without` some."""
    who = parameters.one_id("tag_id") if parameters.text("tag_id") else parameters.required("name")
    if not parameters.text("group"):
        return _done(library.people.name(parameters.ids("face"), who))
    group, without = parameters.one_id("group"), parameters.ids("without")
    return _done(library.people.name_group(group, who, without), "/people")


@action(blueprint, "/people/hide")
def hide() -> Done:
    group, hidden = parameters.one_id("group"), parameters.flag("hidden", True)
    return _done(library.people.hide_group(group, hidden), "/people")


@action(blueprint, "/people/find")
def find() -> Done:
    library.configure(faces=(wanted := parameters.flag("faces", True)))
    indexing.rescan()
    return Done("Looking for faces." if wanted else "Faces are being forgotten. Names stay.")


def _done(edit: Edit, location: str | None = None) -> Done:
    indexing.edited()
    data = {"tags": [tag.id for tag in edit.tags], "photos": edit.photo_ids}
    return Done(edit.description, edit.id, location, data)


def _samples(ids: list[int]) -> list[int]:
    """Return a few of a group's faces, from the most typical to the least."""
    steps = min(len(ids), _SAMPLES) - 1
    return [ids[step * (len(ids) - 1) // steps] for step in range(steps + 1)]


def _link(face_id: int) -> Data:
    return {"id": face_id, "photo": library.people.photo_id(face_id), "crop": f"/faces/{face_id}"}


def _face(face: "Face") -> Data:
    tag = face.tag if face.confidence >= min(_MIN_GUESS, library.cut) else None
    source = "machine" if face.confidence >= library.cut else "doubtful"
    return _link(face.id) | {
        "box": face.box,
        "tag": tag and describe.tag_link(tag),
        "source": tag and ("user" if face.confidence == 1 else source),
        "confidence": tag and face.confidence,
    }

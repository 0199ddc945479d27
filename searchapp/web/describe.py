"""Photos and tags as the plain data that both templates and JSON take."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from indexer.records import Hits, Photo, PhotoTag
from indexer.search.syntax import tag_query
from indexer.storage.tag_pairs import MAX_MACHINE
from indexer.storage.tags import Tag
from searchapp.web.parameters import requested_page
from searchapp.web.selection import packed
from searchapp.web.services import library
from searchapp.web.twins import Data

COVER_POOL = 15
"""How many of a set's best photos its cover is chosen from."""
_ALT_TAGS = 6


def card(photo: Photo) -> Data:
    """Return what a grid needs of a photo."""
    details, name = photo.details, photo.name
    return {
        "id": photo.id,
        "path": str(photo.path),
        "name": name,
        "title": details.title,
        "alt": ", ".join(tag.name for tag in photo.tags[:_ALT_TAGS]) or details.title or name,
        "taken": details.taken,
        "width": details.width,
        "height": details.height,
        "duration": details.duration,
        "offline": photo.offline,
        "score": photo.score,
        "thumbnail": f"/photos/{photo.id}/thumbnail?v={photo.version}",
        "burst": [],
    }


def cards(ids: Iterable[int], scores: Iterable[float] = ()) -> list[Data]:
    """Return the cards of those photos that exist, in the order given."""
    ids = list(ids)
    score = dict(zip(ids, map(float, scores), strict=False))
    return [card(photo) | {"score": score.get(photo.id)} for photo in library.photos(ids)]


def cover(ids: Sequence[int]) -> list[Data]:
    """Return three of a set's best photos, spaced out because neighbours are often one burst."""
    best = ids[:COVER_POOL]
    return cards(best[:: max(len(best) // 3, 1)][:3])


def listing(hits: Hits, *, stacked: bool = False) -> Data:
    """Return the requested page of hits, and the page on which each month starts."""
    part, paging = requested_page(len(hits))
    size, page = part.stop - part.start, hits[part]
    return {
        "total": len(hits),
        "exact_total": hits.results.exact_total,
        "paging": paging,
        "photos": _stacked(hits, page) if stacked else [_hit(hits, photo) for photo in page],
        "shown": packed(hits.best),
        "months": [
            {"month": month.name, "count": month.photos, "page": month.rank // size + 1}
            for month in hits.months
        ],
    }


def _hit(hits: Hits, photo: Photo) -> Data:
    """Return a card, with the confidence in the searched tag if a machine tag found it."""
    results, by_machine = hits.results, photo.match == "exact" and (photo.score or 0) <= MAX_MACHINE
    stored = photo.machine_confidence(results.tags, results.min_confidence)
    every = filter(None, [stored, *results.unstored_confidences(photo.id)]) if by_machine else ()
    return card(photo) | {"match": photo.match, "confidence": min(every, default=None)}


def _stacked(hits: Hits, page: list[Photo]) -> list[Data]:
    """Put all of a burst's frames under its first, whichever pages they fall on."""
    around = hits.around(page)
    photos = list(around) if len(around) > len(page) else page
    by_id, on_page = {photo.id: _hit(hits, photo) for photo in photos}, {photo.id for photo in page}
    return [
        by_id[first] | {"burst": [by_id[frame] for frame in frames]}
        for _, alike in groupby(photos, lambda photo: photo.match)
        for first, *frames in library.bursts(list(alike))
        if first in on_page
    ]


def label(tag: Tag | PhotoTag) -> str:
    return " › ".join(tag.path)


def tag_link(tag: Tag | PhotoTag) -> Data:
    return {
        "id": tag.id,
        "name": tag.name,
        "path": tag.path,
        "label": label(tag),
        "query": tag_query(tag.path),
    }


def tag_links(tag_ids: Iterable[int]) -> list[Data]:
    return [tag_link(library.tag(tag_id)) for tag_id in tag_ids]


def tag_summaries(tags: Sequence[Tag]) -> list[Data]:
    """Return each tag with its counts by source, and whether and why it spreads."""
    counts = library.tag_counts()
    return [
        tag_link(tag)
        | dict(zip(("user", "machine"), counts.get(tag.id, (0, 0)), strict=True))
        | {
            "user_query": tag_query(tag.path, "user"),
            "machine_query": tag_query(tag.path, "machine"),
            "spreads": tag.spreads,
            "override": tag.chosen_spreading,
            "reason": _reason(tag),
        }
        for tag in tags
    ]


def tag_summary(tag_id: int) -> Data:
    return tag_summaries([library.tag(tag_id)])[0]


def _reason(tag: Tag) -> str:
    if tag.chosen_spreading is not None:
        return "You chose to spread it." if tag.chosen_spreading else "You stopped it spreading."
    if tag.reason:
        return tag.reason[0].upper() + tag.reason[1:].removesuffix(".") + "."
    return "It has not been judged yet." if tag.user_defined else "It is a starter word."

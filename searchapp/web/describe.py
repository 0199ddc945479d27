"""Photos, tags and progress as the plain data that both templates and JSON take."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from indexer.search.results import Results
from indexer.search.searcher import TagCount
from indexer.search.syntax import tag_query
from indexer.storage.photos import Photo
from indexer.storage.tags import Tag, TagTree
from searchapp.web.job import stage
from searchapp.web.paging import requested_page
from searchapp.web.services import indexing, searcher, storage

Plain = dict[str, Any]

COVER_POOL = 15
_ALT_TAGS = 6
_NO_PHOTOS = TagCount(0, 0)


def cards(ids: Iterable[int], scores: Iterable[float] = ()) -> list[Plain]:
    """What a grid needs of each photo that exists, in the order given."""
    ids = list(map(int, ids))
    return list(_cards_by_id(storage.photos.many(ids), zip(ids, scores, strict=False)).values())


def cover(ids: Sequence[int]) -> list[Plain]:
    """Three of a set's best photos, spaced out because neighbours are often one burst."""
    best = ids[:COVER_POOL]
    return cards(best[:: max(len(best) // 3, 1)][:3])


def card(photo: Photo, tree: TagTree, cut: float, score: float | None = None) -> Plain:
    details, name = photo.details, os.path.basename(photo.path)
    tag_ids = [*photo.user_tags, *(tag for tag, sure in photo.machine.items() if sure >= cut)]
    tags = ", ".join([tree[tag_id].name for tag_id in tag_ids[:_ALT_TAGS]])
    return {
        "id": photo.id,
        "path": photo.path,
        "name": name,
        "title": details.title,
        "alt": tags or details.title or name,
        "taken": details.taken,
        "width": details.width,
        "height": details.height,
        "offline": photo.offline,
        "score": score,
        "thumbnail": f"/photos/{photo.id}/thumbnail?v={photo.fingerprint}",
        "burst": [],
    }


def listing(results: Results, *, stacked: bool = False) -> Plain:
    """The requested page of results. Stacked, a burst's other frames go under its first."""
    part, paging = requested_page(results.total)
    ids, scores = results.page(part.start, part.stop)
    photos = storage.photos.many(ids)
    by_id = _cards_by_id(photos, zip(ids.tolist(), scores, strict=True))
    for first, *frames in searcher.stack(photos) if stacked else ():
        by_id[first]["burst"] = [by_id.pop(frame) for frame in frames]
    return {"total": results.total, "paging": paging, "photos": list(by_id.values())}


def label(tag: Tag) -> str:
    return " › ".join(tag.path)


def tag_link(tag: Tag) -> Plain:
    return {
        "id": tag.id,
        "name": tag.name,
        "path": tag.path,
        "label": label(tag),
        "query": tag_query(tag.path),
    }


def tag_links(tag_ids: Iterable[int]) -> list[Plain]:
    return [tag_link(storage.tags.get(tag_id)) for tag_id in tag_ids]


def tag_summaries(tags: Sequence[Tag]) -> list[Plain]:
    """Each tag with its counts by source, and whether and why it spreads."""
    counts = searcher.tag_counts()
    return [
        tag_link(tag)
        | counts.get(tag.id, _NO_PHOTOS)._asdict()
        | {
            "user_query": tag_query(tag.path, "user"),
            "machine_query": tag_query(tag.path, "machine"),
            "spreads": tag.spreads,
            "override": tag.override,
            "reason": _reason(tag),
        }
        for tag in tags
    ]


def tag_summary(tag_id: int) -> Plain:
    return tag_summaries([storage.tags.get(tag_id)])[0]


def progress() -> Plain:
    return {
        "running": indexing.running,
        "stage": stage(indexing.progress.stage),
        "error": indexing.error,
    }


def _cards_by_id(photos: list[Photo], scores: Iterable[tuple[int, float]]) -> dict[int, Plain]:
    score = {photo_id: float(value) for photo_id, value in scores}
    tree, cut = storage.tags.tree(), storage.settings.cut
    return {photo.id: card(photo, tree, cut, score.get(photo.id)) for photo in photos}


def _reason(tag: Tag) -> str:
    if tag.override is not None:
        return "You chose to spread it." if tag.override else "You stopped it spreading."
    if tag.reason:
        return tag.reason[0].upper() + tag.reason[1:].removesuffix(".") + "."
    return "It has not been judged yet." if tag.owners else "It is a starter word."

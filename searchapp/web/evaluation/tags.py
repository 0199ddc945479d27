"""Each tag's figures, and the photos behind them."""

from contextlib import suppress
from typing import Any, cast, get_args

from flask import Blueprint

from indexer.errors import NotFoundError
from indexer.evaluation.results import Outcome, TagOutcomes
from indexer.evaluation.runs import Run
from indexer.storage.tags import Tag
from searchapp.web import describe, parameters
from searchapp.web.evaluation.pictures import pictures_of
from searchapp.web.evaluation.saved import requested_kind, runs
from searchapp.web.evaluation.search import PRECISION, RECALL
from searchapp.web.evaluation.tables import Chart, Column, PageTable, page_with_tables
from searchapp.web.parameters import requested_page
from searchapp.web.services import library
from searchapp.web.twins import Data

blueprint = Blueprint("tags", __name__)

_COLUMNS = (
    Column("word", "Tag", "tag"),
    Column("train_photos", "Examples", "count", "Photos with the tag that were learnt from."),
    Column("test_photos", "Held out", "count"),
    Column("average_precision", "Ranking (AP)", meaning="How near the top its photos come."),
    PRECISION,
    RECALL,
)
_OUTCOMES = (
    Column("hits", "Hits", "count", "Found, and tagged so."),
    Column("false_alarms", "False alarms", "count", "Found, but not tagged so."),
    Column("misses", "Misses", "count", "Tagged so, but not found."),
)
_MAX_NEEDING_EXAMPLES = 8


@page_with_tables(blueprint, "/evaluation/runs/<run_id>/tags", "tags.html")
def tags(run_id: str) -> Data:
    run = runs.get(run_id)
    result = run.results[chosen := _chosen_result(run)]
    columns = [*_COLUMNS, *(_OUTCOMES if result.outcomes else ())]
    if result.search and result.search.kinds:
        columns.append(Column("kind", "Kind", "text"))
    sort = parameters.choice("sort", ["test_photos", *(column.key for column in columns)])
    rising = parameters.flag("rising", default=sort == "word")
    wanted = parameters.text("q").strip()
    kinds = requested_kind(run_id) if result.search else {"kind": "all", "kinds": {}}
    rows = [row for row in _rows(run, chosen) if wanted.casefold() in row["word"].casefold()]
    rows = [row for row in rows if kinds["kind"] in ("all", row.get("kind"))]
    rows.sort(key=lambda row: _sort_key(row[sort]), reverse=not rising)
    part, paging = requested_page(len(rows))
    return {
        "run": runs.summary(run_id),
        "result": {"method": result.method, "given": result.given},
        "searched": result.search is not None,
        "has_photos": result.outcomes is not None,
        **kinds,
        "totals": result.outcomes and {c.key: sum(row[c.key] for row in rows) for c in _OUTCOMES},
        "not_completed": result.outcomes.not_completed if result.outcomes else [],
        "sort": sort,
        "rising": rising,
        "query": wanted,
        "paging": paging | {"start": part.start, "stop": part.stop},
        "needing_examples": needing_examples(run),
        "tables": {"tags": PageTable("Each tag", columns, rows)},
    }


@page_with_tables(blueprint, "/evaluation/runs/<run_id>/tags/<int:number>", "tag.html")
def tag(run_id: str, number: int) -> Data:
    """Show one tag's figures from the run, and the owner's present decision on each photo."""
    run = runs.get(run_id)
    result = run.results[chosen := _chosen_result(run)]
    if not (outcomes := result.outcomes) or number >= len(outcomes.tags):
        raise NotFoundError("This run has no photos for such a tag.")
    found = outcomes.tags[number]
    filled_first = sorted(get_args(Outcome), key=lambda each: not found.photos[each])
    outcome = cast(Outcome, parameters.choice("show", filled_first))
    indices, scores = [at for at, _ in found.photos[outcome]], [s for _, s in found.photos[outcome]]
    ids = outcomes.photo_ids and [outcomes.photo_ids[at] for at in indices]
    paths = [outcomes.paths[at] for at in indices]
    # Only tagfill's own scores are confidences.
    photos = pictures_of(run_id, paths, ids, scores if result.search else ())
    if live := _live_tag(found):
        states = _states(live, ids or [])
        photos = [photo | {"state": states.get(photo["id"])} for photo in photos]
    return {
        "run": runs.summary(run_id),
        "figures": _row(found, f"/evaluation/runs/{run_id}/tags/{number}?result={chosen}"),
        "cut": outcomes.cut,
        "method": result.method,
        "tag": live and describe.tag_summary(live.id),
        "outcome": next(column for column in _OUTCOMES if column.key == outcome),
        "show": outcome,
        "photos": photos,
        "tables": {"curve": _curve(found.ranks, found.test_photos)},
    }


def needing_examples(run: Run) -> list[Data]:
    """Return links to the library's tags that would gain most from a few more examples."""
    outcomes = run.results[_main_result(run)].outcomes
    return [
        describe.tag_link(tag) | {"figures": _row(found)}
        for found in (outcomes.needing_examples() if outcomes else ())
        if (tag := _live_tag(found)) and tag.spreads
    ][:_MAX_NEEDING_EXAMPLES]


def _chosen_result(run: Run) -> int:
    if not run.results:
        raise NotFoundError("This run is a study, which has no figures for each tag.")
    number = parameters.number("result", 0, len(run.results) - 1)
    return _main_result(run) if number is None else number


def _main_result(run: Run) -> int:
    """Return the number of the result that measured search, or else has fewest tags given."""
    ranks = [(result.search is not None, -result.given) for result in run.results]
    return ranks.index(max(ranks))


def _rows(run: Run, chosen: int) -> list[Data]:
    result, address = run.results[chosen], f"/evaluation/runs/{run.id}/tags"
    if not result.outcomes:
        return list(map(vars, result.words))
    return [_row(t, f"{address}/{n}?result={chosen}") for n, t in enumerate(result.outcomes.tags)]


def _row(found: TagOutcomes, address: str | None = None) -> Data:
    keys = "tag_id", "kind", *(column.key for column in (*_COLUMNS, *_OUTCOMES))
    links = {f"{column.key}_link": f"{address}&show={column.key}" for column in _OUTCOMES}
    row = {key: getattr(found, key) for key in keys}
    return row | links | {"word_link": address} if address else row


def _sort_key(value: str | float | None) -> Any:
    return value.casefold() if isinstance(value, str) else -1 if value is None else value


def _live_tag(found: TagOutcomes) -> Tag | None:
    """Return the library's tag as it is now, unless it has been deleted."""
    with suppress(NotFoundError):
        return library.tag(found.tag_id) if found.tag_id else None
    return None


def _states(tag: Tag, ids: list[int]) -> dict[int, str]:
    """Return `user` or `rejected` for each of the photos that the owner has ruled on."""
    return {
        photo.id: each.source
        for photo in library.photos(ids)
        for each in (*photo.tags, *photo.rejected_tags)
        if each.id in {"user": [tag.id], "rejected": tag.lineage}.get(each.source, ())
    }


def _curve(ranks: list[int], true: int) -> PageTable:
    rows = [
        {"rank": rank, "recall": n / true, "precision": n / rank, "name": f"Result {rank:,}"}
        for n, rank in enumerate(ranks, 1)
    ]
    return PageTable(
        "Precision against recall",
        [Column("rank", "Rank", "count"), RECALL, PRECISION],
        rows,
        [Chart("recall", ["precision"])],
        "One point for each held-out photo with the tag, from the first result to the last.",
    )

"""Each tag's figures, and the photos behind them."""

from flask import Blueprint

from indexer.errors import NotFoundError
from indexer.evaluation.runs import Run
from indexer.storage.tags import Tag
from searchapp.web import describe, parameters
from searchapp.web.describe import Plain
from searchapp.web.evaluation.charts import Chart
from searchapp.web.evaluation.columns import Column
from searchapp.web.evaluation.pictures import pictures_of
from searchapp.web.evaluation.saved import runs
from searchapp.web.evaluation.tables import Table, page_with_tables
from searchapp.web.paging import requested_page
from searchapp.web.services import storage
from searchapp.web.twins import Data

blueprint = Blueprint("tags", __name__)

_PRECISION, _RECALL = Column("precision", "Precision"), Column("recall", "Recall")
_COLUMNS = (
    Column("word", "Tag", "text"),
    Column("train_photos", "Examples", "count"),
    Column("test_photos", "Held out", "count"),
    Column("average_precision", "Ranking (AP)"),
    _PRECISION,
    _RECALL,
)
_OUTCOMES = (
    Column("hits", "Hits", "count"),
    Column("false_alarms", "False alarms", "count"),
    Column("misses", "Misses", "count"),
)
_FEW_EXAMPLES = 20
_MOST_NEEDY = 8


@page_with_tables(blueprint, "/evaluation/runs/<run_id>/tags", "tags.html")
def tags(run_id: str) -> Data:
    run = runs.get(run_id)
    result = run["results"][chosen := _chosen_result(run)]
    columns = (*_COLUMNS, *(_OUTCOMES if "outcomes" in result else ()))
    sort = parameters.choice("sort", ["test_photos", *(column.key for column in columns)])
    rising = parameters.flag("rising", default=sort == "word")
    wanted = parameters.text("q").strip()
    rows = [
        _row(run, chosen, number)
        for number, word in enumerate(result["words"])
        if wanted.casefold() in word["word"].casefold()
    ]
    rows.sort(key=lambda r: r[sort].casefold() if sort == "word" else r[sort], reverse=not rising)
    part, paging = requested_page(len(rows))
    return {
        "run": runs.summary(run_id),
        "result": {"method": result["method"], "given": result["given"]},
        "searched": "search" in result,
        "has_photos": "outcomes" in result,
        "sort": sort,
        "rising": rising,
        "query": wanted,
        "paging": paging | {"start": part.start, "stop": part.stop},
        "needing_examples": needing_examples(run),
        "tables": {"tags": Table("Each tag", columns, rows)},
    }


@page_with_tables(blueprint, "/evaluation/runs/<run_id>/tags/<int:number>", "tag.html")
def tag(run_id: str, number: int) -> Data:
    """The figures are the run's. What the owner has said of each photo is as it stands now."""
    run = runs.get(run_id)
    result = run["results"][chosen := _chosen_result(run)]
    if "outcomes" not in result or number >= len(result["words"]):
        raise NotFoundError("This run has no photos for such a tag.")
    outcomes, row = result["outcomes"], _row(run, chosen, number)
    found = outcomes["tags"][number]
    kinds = sorted((column.key for column in _OUTCOMES), key=lambda kind: not found[kind])
    outcome = parameters.choice("show", kinds)
    places, scores = ([each[side] for each in found["photos"][outcome]] for side in (0, 1))
    ids = outcomes["photo_ids"] and [outcomes["photo_ids"][place] for place in places]
    paths = [outcomes["paths"][place] for place in places]
    # Only tagfill's own scores are confidences.
    photos = pictures_of(run_id, paths, ids, scores if "search" in result else ())
    live = storage.tags.tree().get(row["tag_id"])
    if live:
        states = _states(live, ids)
        photos = [photo | {"state": states.get(photo["id"])} for photo in photos]
    return {
        "run": runs.summary(run_id),
        "figures": row,
        "cut": outcomes["cut"],
        "method": result["method"],
        "tag": live and describe.tag_summary(live.id),
        "show": outcome,
        "photos": photos,
        "tables": {"curve": _curve(found["ranks"], row["test_photos"])},
    }


def needing_examples(run: Run) -> list[Plain]:
    """The library's tags that have few examples and lose the most photos to a poor ranking."""
    tree = storage.tags.tree()
    needy = [
        (word, tag)
        for word in run["results"][_fullest_result(run)]["words"]
        if word["train_photos"] < _FEW_EXAMPLES and word["average_precision"] < 0.5
        if (tag := tree.get(word["tag_id"])) and tag.spreads
    ]
    needy.sort(key=lambda each: (each[0]["average_precision"] - 1) * each[0]["test_photos"])
    return [describe.tag_link(tag) | {"figures": word} for word, tag in needy[:_MOST_NEEDY]]


def _chosen_result(run: Run) -> int:
    if not run["results"]:
        raise NotFoundError("This run is a study, which has no figures for each tag.")
    number = parameters.number("result", 0, len(run["results"]) - 1)
    return _fullest_result(run) if number is None else number


def _fullest_result(run: Run) -> int:
    """The number of the result with most to show."""
    results = run["results"]
    return max(range(len(results)), key=lambda n: ("search" in results[n], -results[n]["given"]))


def _row(run: Run, chosen: int, number: int) -> Plain:
    """A result lists its words and their outcomes in the same order."""
    result = run["results"][chosen]
    row = dict(result["words"][number])
    if "outcomes" in result:
        row["word_link"] = address = f"/evaluation/runs/{run['id']}/tags/{number}?result={chosen}"
        for column in _OUTCOMES:
            row[column.key] = result["outcomes"]["tags"][number][column.key]
            row[f"{column.key}_link"] = f"{address}&show={column.key}"
    return row


def _states(tag: Tag, ids: list[int]) -> dict[int, str]:
    photos = storage.photos.many(ids)
    return {p.id: "user" for p in photos if tag.id in p.user_tags} | {
        p.id: "rejected" for p in photos if set(tag.lineage) & set(p.rejected)
    }


def _curve(ranks: list[int], true: int) -> Table:
    rows = [
        {"rank": rank, "recall": n / true, "precision": n / rank, "name": f"Result {rank:,}"}
        for n, rank in enumerate(ranks, 1)
    ]
    return Table(
        "Precision against recall",
        [Column("rank", "Rank", "count"), _RECALL, _PRECISION],
        rows,
        [Chart("Precision against recall", "recall", ["precision"], name="name")],
        "One point for each held-out photo with the tag, from the first result to the last.",
    )

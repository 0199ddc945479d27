"""How the tables of the papers' studies are labelled, explained and drawn."""

from collections.abc import Sequence
from typing import Any

from indexer.evaluation.runs import Run, StudyTable
from searchapp.web.evaluation.pictures import pictures_of
from searchapp.web.evaluation.saved import FIGURES, GIVEN_MEANS
from searchapp.web.evaluation.tables import Chart, Column, PageTable, Row
from searchapp.web.parameters import requested_page

_TOPICS_A_PAGE = 6
_WITHOUT_TEST_PHOTOS = ("nmf-convergence", "topics", "pair-distances")

_COLUMNS = (
    *FIGURES,
    Column("given", "Given", "count", GIVEN_MEANS),
    Column("length", "Tags added to each photo", "count"),
    Column("rank", "NMF’s rank", "count"),
    Column("iterations", "Iterations", "count"),
    Column("error", "Error, ½‖V − WH‖²", "number"),
    Column("cpu_seconds", "CPU time (s)", "number"),
    Column("train_photos", "Training photos", "count"),
    Column("cpu_ms_per_photo", "CPU time a photo (ms)", "number"),
    Column("megabytes", "Peak memory (MB)", "number"),
    Column("topic", "Topic", "count"),
    Column("penalty", "λ", "number"),
    Column("nonzero", "Weights above zero"),
    Column("group", "Group", "text", "One way of describing a photo, such as a colour histogram."),
    Column("groups", "Groups kept", "count"),
    Column("share", "Share of the distance"),
    Column("distance", "Distance", "number"),
    Column("similar", "Similar pairs", "count"),
    Column("dissimilar", "Dissimilar pairs", "count"),
)
_RULES = {
    "near": "Near photos on both sides (the default)",
    "farthest": "Farthest photos as dissimilar (the paper)",
    "keywords": "By keywords alone",
}
_SERIES = {
    "group": "Group sparsity",
    "l1": "L1",
    "l2": "L2",
    "alone": "The group alone",
    "left out": "All but the group",
}
_EQUAL = ("Equal weights", ("regulariser", "equal"))
_PAIRS = ("similar", "dissimilar")

_LAYOUTS: dict[str, tuple[str, *tuple[Chart, ...]]] = {
    "annotation-length": (
        "More tags on each photo find more of what is there. Precision may rise "
        "while rare tags get their first photos, but then falls.",
        Chart("recall", ["precision"], "series", title="Precision against recall"),
        Chart("length", ["f1"], "series", title="F1 by tags added"),
    ),
    "nmf-rank": (
        "The hybrid probabilistic model (HPM) finds groups of related tags by non-negative matrix "
        "factorisation (NMF). The rank is how many it may form.",
        Chart("rank", ["precision"], "series", title="Precision"),
        Chart("rank", ["recall"], "series", title="Recall"),
    ),
    "nmf-convergence": (
        "Non-negative matrix factorisation (NMF) rebuilds the training tags from groups of related "
        "ones. Once its error levels off, more iterations only cost time.",
        Chart("iterations", ["error"], title="Error"),
        Chart("iterations", ["cpu_seconds"], title="Time"),
    ),
    "scaling": (
        "The hybrid probabilistic model’s (HPM’s) time to tag one photo, and its peak memory.",
        Chart("train_photos", ["cpu_ms_per_photo"], "series", title="Time"),
        Chart("train_photos", ["megabytes"], title="Memory", only=("given", 0)),
    ),
    "topics": (
        "Tags that go together, by non-negative matrix factorisation (NMF), with typical photos.",
    ),
    "penalty": (
        "λ is the penalty on the features’ weights, where 1 would prune them all. A strong "
        "one makes group sparsity drop whole groups and L1 single features. L2 spreads weight out.",
        Chart("penalty", ["f1"], "series", title="Accuracy", log_x=True, baseline=_EQUAL),
        Chart("penalty", ["nonzero"], "series", title="Features kept", log_x=True),
    ),
    "groups": (
        "What each kind of feature achieves by itself, and what the rest achieve without it.",
        Chart("group", ["f1"], "series", "bar", baseline=("All groups", ("group", "all"))),
    ),
    "weights": (
        "How much each kind of feature counts with learnt weights. One with no bar was pruned.",
        Chart("group", ["share"], kind="bar"),
    ),
    "pair-distances": (
        "Weights are learnt from pairs of photos with similar and dissimilar tags. The further "
        "apart the two kinds already lie, the less they teach. Random photos are about 1 apart.",
        *(
            Chart("distance", _PAIRS, None, "histogram", title, "Pairs", only=("rule", rule))
            for rule, title in _RULES.items()
        ),
    ),
    "transfer": (
        "Whether the features’ weights, learnt on other photos, work on these.",
        Chart("weights", ["precision", "recall", "f1"], kind="bar", y_label="Score"),
    ),
}
"""Each table's note and charts, by its name."""


def about(run: Run) -> dict[str, Any]:
    """Return what a study's page shows beside its tables."""
    rows = run.tables[0].rows if run.study == "topics" else []
    part, paging = requested_page(len(rows), _TOPICS_A_PAGE)
    topics = [
        {"tags": r["tags"], "pictures": pictures_of(run.id, r["photos"], r["photo_ids"] or None)}
        for r in rows[part]
    ]
    return {"holds_out": run.study not in _WITHOUT_TEST_PHOTOS, "topics": topics, "paging": paging}


def table(saved: StudyTable) -> PageTable:
    known = {column.key: column for column in _COLUMNS}
    keys = [key for key in next(iter(saved.rows), {}) if key not in ("photos", "photo_ids")]
    columns = [known.get(key) or Column(key, key.capitalize(), "text") for key in keys]
    (note, *charts), rows = _LAYOUTS[saved.name], list(map(_row, saved.rows))
    charts = [chart for chart in charts if _has_enough_points(chart, rows)]
    return PageTable(saved.title, columns, rows, charts, note, saved.note)


def _has_enough_points(chart: Chart, rows: Sequence[Row]) -> bool:
    drawn = chart.drawn(rows)
    if chart.kind == "histogram":
        return any(row[key] for row in drawn for key in chart.y)
    return len({row[chart.x] for row in drawn}) >= (2 if chart.kind == "line" else 1)


def _row(row: dict[str, Any]) -> Row:
    """Add the names that the row's series and point have on a chart."""
    if "tags" in row:
        return row | {"tags": ", ".join(row["tags"])}
    names = [_SERIES.get(row[k], row[k]) for k in ("method", "regulariser", "use") if k in row]
    names += [f"Given {row['given']}"] if "given" in row else []
    point = f"Tags added: {row['length']}" if "length" in row else None
    return row | {"series": ", ".join(names), "name": point}

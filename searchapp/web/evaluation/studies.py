"""How the tables of the papers' studies are labelled and drawn."""

from collections.abc import Sequence
from typing import Any

from indexer.evaluation import runs
from searchapp.web.evaluation.charts import Chart
from searchapp.web.evaluation.columns import FIGURES, Column, Row
from searchapp.web.evaluation.pictures import pictures_of
from searchapp.web.evaluation.tables import Table
from searchapp.web.paging import requested_page

_COLUMNS = {
    column.key: column
    for column in (
        *FIGURES,
        Column("given", "Given", "count"),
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
        Column("groups", "Groups kept", "count"),
        Column("share", "Share of the distance"),
        Column("distance", "Distance", "number"),
        Column("similar", "Similar pairs", "count"),
        Column("dissimilar", "Dissimilar pairs", "count"),
    )
}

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
_EQUAL_WEIGHTS = ("Equal weights", ("regulariser", "equal"))
_ALL_GROUPS = ("All groups", ("group", "all"))

_CHARTS = {
    "annotation-length": [
        Chart("Precision against recall", "recall", ["precision"], "series", name="point"),
        Chart("F1 by tags added", "length", ["f1"], "series"),
    ],
    "nmf-rank": [
        Chart("Precision", "rank", ["precision"], "series"),
        Chart("Recall", "rank", ["recall"], "series"),
    ],
    "nmf-convergence": [
        Chart("Error", "iterations", ["error"]),
        Chart("Time", "iterations", ["cpu_seconds"]),
    ],
    "scaling": [
        Chart("Time", "train_photos", ["cpu_ms_per_photo"], "series"),
        Chart("Memory", "train_photos", ["megabytes"], only=("given", 0)),
    ],
    "penalty": [
        Chart("Accuracy", "penalty", ["f1"], "series", log_x=True, baseline=_EQUAL_WEIGHTS),
        Chart("Features kept", "penalty", ["nonzero"], "series", log_x=True),
    ],
    "groups": [
        Chart("F1 with equal weights", "group", ["f1"], "series", "bar", baseline=_ALL_GROUPS)
    ],
    "weights": [Chart("Learnt weight", "group", ["share"], kind="bar")],
    "pair-distances": [
        Chart(
            title,
            "distance",
            ["similar", "dissimilar"],
            kind="histogram",
            y_label="Pairs",
            only=("rule", rule),
        )
        for rule, title in _RULES.items()
    ],
    "transfer": [
        Chart("Accuracy", "weights", ["precision", "recall", "f1"], kind="bar", y_label="Score")
    ],
}

_NOTES = {
    "annotation-length": "More tags on each photo find more of what is there. Precision may rise "
    "while rare tags get their first photos, but then falls.",
    "nmf-rank": "The rank is how many groups of related tags the model may form.",
    "nmf-convergence": "The error is how far the groups of related tags are from rebuilding the "
    "training tags. Once it levels off, more iterations only cost time.",
    "scaling": "The time to tag one photo, and the most memory that training and tagging take.",
    "topics": "Tags that go together, each group with its most typical photos.",
    "penalty": "λ is the penalty on the features’ weights, where 1 would prune them all. A strong "
    "one makes group sparsity drop whole groups and L1 single features. L2 spreads weight out.",
    "groups": "What each kind of feature achieves by itself, and what the rest achieve without it.",
    "weights": "How much each kind of feature counts once the weights are learnt.",
    "pair-distances": "Weights are learnt from pairs of photos with similar and dissimilar tags. "
    "The further apart the two kinds already lie, the less they teach. Two random photos are "
    "about 1 apart.",
    "transfer": "Whether the features’ weights, learnt on other photos, work on these.",
}

_TERMS = {
    "annotation-length": ("Given 0, 1, 2", "Precision", "Recall", "F1"),
    "nmf-rank": ("HPM", "NMF", "Given 0, 1, 2", "Precision", "Recall"),
    "nmf-convergence": ("NMF",),
    "scaling": ("HPM", "Given 0, 1, 2"),
    "topics": ("NMF",),
    "penalty": ("Feature group", "F1"),
    "groups": ("Feature group", "F1"),
    "transfer": ("Precision", "Recall", "F1"),
}
_TRAINING_PHOTOS_ONLY = ("nmf-convergence", "topics", "pair-distances")
_TOPICS_A_PAGE = 6


def about(run: runs.Run) -> dict[str, Any]:
    """What a study's page shows beside its tables."""
    study = run["study"] or ""
    return {
        "holds_out": study not in _TRAINING_PHOTOS_ONLY,
        "terms": _TERMS.get(study, ()),
        **(_page_of_topics(run) if study == "topics" else {}),
    }


def table(saved: runs.Table) -> Table:
    keys = [key for key in next(iter(saved["rows"]), {}) if key not in ("photos", "photo_ids")]
    rows = list(map(_row, saved["rows"]))
    return Table(
        saved["title"],
        [_COLUMNS.get(key) or Column(key, key.capitalize(), "text") for key in keys],
        rows,
        [chart for chart in _CHARTS.get(saved["name"], ()) if _shows_something(chart, rows)],
        _NOTES.get(saved["name"], ""),
        saved.get("note", ""),
    )


def _shows_something(chart: Chart, rows: Sequence[Row]) -> bool:
    """A lone point is no trend, and a histogram of nothing is no histogram."""
    drawn = chart.drawn(rows)
    if chart.kind == "histogram":
        return any(row[key] for row in drawn for key in chart.y)
    return len({row[chart.x] for row in drawn}) >= (2 if chart.kind == "line" else 1)


def _page_of_topics(run: runs.Run) -> dict[str, Any]:
    rows = run["tables"][0]["rows"]
    part, paging = requested_page(len(rows), _TOPICS_A_PAGE)
    topics = [
        {
            "tags": row["tags"],
            "pictures": pictures_of(run["id"], row["photos"], row["photo_ids"] or None),
        }
        for row in rows[part]
    ]
    return {"topics": topics, "paging": paging}


def _row(row: dict[str, Any]) -> Row:
    """With the names that its series and its point have on a chart."""
    if "tags" in row:
        return row | {"tags": ", ".join(row["tags"])}
    names = [row[key] for key in ("method", "regulariser", "use") if key in row]
    names = [_SERIES.get(name, name) for name in names]
    names += [f"Given {row['given']}"] if "given" in row else []
    point = f"Tags added: {row['length']}" if "length" in row else None
    return row | {"series": ", ".join(names), "point": point}

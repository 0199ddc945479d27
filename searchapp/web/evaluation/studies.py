"""How the tables of the papers' studies are labelled and drawn."""

from typing import Any

from indexer.evaluation import runs
from searchapp.web.evaluation.pictures import pictures_of
from searchapp.web.evaluation.saved import FIGURES
from searchapp.web.evaluation.tables import Chart, Column, Table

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
        Column("penalty", "λ, as a share of the value that prunes all", "number"),
        Column("nonzero", "Weights above zero"),
        Column("groups", "Groups kept", "count"),
        Column("share", "Share of the distance"),
        Column("distance", "Distance (two random photos: 1)", "number"),
        Column("similar", "Similar pairs", "count"),
        Column("dissimilar", "Dissimilar pairs", "count"),
    )
}

_RULES = {
    "near": "Near photos on both sides (the default)",
    "farthest": "Farthest photos as dissimilar (the paper)",
    "keywords": "By keywords alone",
}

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
        Chart("Memory", "train_photos", ["megabytes"]),
    ],
    "penalty": [
        Chart("Accuracy", "penalty", ["f1"], "regulariser", log_x=True),
        Chart("Sparsity", "penalty", ["nonzero"], "regulariser", log_x=True),
    ],
    "groups": [Chart("F1 with equal weights", "group", ["f1"], "use", "bar")],
    "weights": [Chart("Learnt weight", "group", ["share"], kind="bar")],
    "pair-distances": [
        Chart(title, "distance", ["similar", "dissimilar"], y_label="Pairs", only=("rule", rule))
        for rule, title in _RULES.items()
    ],
    "transfer": [
        Chart("Accuracy", "weights", ["precision", "recall", "f1"], kind="bar", y_label="Score")
    ],
}

_NOTES = {
    "annotation-length": "More tags on each photo find more of what is there, and get more wrong.",
    "nmf-rank": "The rank is how many groups of related tags the model may form.",
    "nmf-convergence": "How closely the groups of related tags rebuild the training tags.",
    "scaling": "What tagging one photo costs as the training photos grow.",
    "topics": "Tags that go together, each group with its most typical photos.",
    "penalty": "As λ nears 1, the group regulariser prunes whole groups, and l1 single features.",
    "groups": "What each kind of feature achieves by itself, and what is lost without it.",
    "weights": "How much each kind of feature counts once the weights are learnt.",
    "pair-distances": "Weights are learnt from pairs of photos. The further apart the similar and "
    "the dissimilar pairs already lie, the less they teach.",
    "transfer": "Whether weights that were learnt on other photos work on these.",
}


def table(run_id: str, saved: runs.Table) -> Table:
    keys = [key for key in next(iter(saved["rows"]), {}) if key not in ("photos", "photo_ids")]
    return Table(
        saved["title"],
        [_COLUMNS.get(key) or Column(key, key.capitalize(), "text") for key in keys],
        [_row(run_id, row) for row in saved["rows"]],
        _CHARTS.get(saved["name"], ()),
        _NOTES.get(saved["name"], ""),
    )


def _row(run_id: str, row: dict[str, Any]) -> dict[str, Any]:
    if "photos" in row:
        pictures = pictures_of(run_id, row["photos"], row["photo_ids"] or None)
        return row | {"tags": ", ".join(row["tags"]), "pictures": pictures}
    names = [row.get("method"), f"Given {row['given']}" if "given" in row else None]
    point = f"Tags added: {row['length']}" if "length" in row else None
    return row | {"series": ", ".join(filter(None, names)), "point": point}

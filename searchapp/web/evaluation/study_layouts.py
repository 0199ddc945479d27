"""How each table of the papers' studies is labelled, explained and drawn."""

from collections.abc import Sequence
from typing import NamedTuple

from searchapp.web.evaluation.charts import Chart
from searchapp.web.evaluation.columns import FIGURES, Column


class Layout(NamedTuple):
    note: str = ""
    charts: Sequence[Chart] = ()
    terms: Sequence[str] = ()
    """Those of the glossary that the page explains."""
    holds_out: bool = True
    """False where only the training photos play a part."""


COLUMNS = {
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

SERIES = {
    "group": "Group sparsity",
    "l1": "L1",
    "l2": "L2",
    "alone": "The group alone",
    "left out": "All but the group",
}

_EQUAL_WEIGHTS = ("Equal weights", ("regulariser", "equal"))
_ALL_GROUPS = ("All groups", ("group", "all"))

LAYOUTS = {
    "annotation-length": Layout(
        "More tags on each photo find more of what is there. Precision may rise "
        "while rare tags get their first photos, but then falls.",
        [
            Chart("Precision against recall", "recall", ["precision"], "series", name="point"),
            Chart("F1 by tags added", "length", ["f1"], "series"),
        ],
        ("Given 0, 1, 2", "Precision", "Recall", "F1"),
    ),
    "nmf-rank": Layout(
        "The rank is how many groups of related tags the model may form.",
        [
            Chart("Precision", "rank", ["precision"], "series"),
            Chart("Recall", "rank", ["recall"], "series"),
        ],
        ("HPM", "NMF", "Given 0, 1, 2", "Precision", "Recall"),
    ),
    "nmf-convergence": Layout(
        "The error is how far the groups of related tags are from rebuilding the "
        "training tags. Once it levels off, more iterations only cost time.",
        [
            Chart("Error", "iterations", ["error"]),
            Chart("Time", "iterations", ["cpu_seconds"]),
        ],
        ("NMF",),
        holds_out=False,
    ),
    "scaling": Layout(
        "The time to tag one photo, and the most memory that training and tagging take.",
        [
            Chart("Time", "train_photos", ["cpu_ms_per_photo"], "series"),
            Chart("Memory", "train_photos", ["megabytes"], only=("given", 0)),
        ],
        ("HPM", "Given 0, 1, 2"),
    ),
    "topics": Layout(
        "Tags that go together, each group with its most typical photos.",
        [],
        ("NMF",),
        holds_out=False,
    ),
    "penalty": Layout(
        "λ is the penalty on the features’ weights, where 1 would prune them all. A strong "
        "one makes group sparsity drop whole groups and L1 single features. L2 spreads weight out.",
        [
            Chart("Accuracy", "penalty", ["f1"], "series", log_x=True, baseline=_EQUAL_WEIGHTS),
            Chart("Features kept", "penalty", ["nonzero"], "series", log_x=True),
        ],
        ("Feature group", "F1"),
    ),
    "groups": Layout(
        "What each kind of feature achieves by itself, and what the rest achieve without it.",
        [Chart("F1 with equal weights", "group", ["f1"], "series", "bar", baseline=_ALL_GROUPS)],
        ("Feature group", "F1"),
    ),
    "weights": Layout(
        "How much each kind of feature counts once the weights are learnt. "
        "One with no bar was pruned.",
        [Chart("Learnt weight", "group", ["share"], kind="bar")],
    ),
    "pair-distances": Layout(
        "Weights are learnt from pairs of photos with similar and dissimilar tags. "
        "The further apart the two kinds already lie, the less they teach. Two random photos are "
        "about 1 apart.",
        [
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
        holds_out=False,
    ),
    "transfer": Layout(
        "Whether the features’ weights, learnt on other photos, work on these.",
        [Chart("Accuracy", "weights", ["precision", "recall", "f1"], kind="bar", y_label="Score")],
        ("Precision", "Recall", "F1"),
    ),
}
"""By the table's name, which for a study's first table is the study's."""

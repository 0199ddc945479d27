"""The experiments of the group-sparsity paper, beyond its tables."""

from itertools import product
from typing import get_args

import numpy as np

from indexer.evaluation.dataset import Dataset, StudyInputs
from indexer.evaluation.metrics import summarise
from indexer.evaluation.protocols import NothingToMeasure, measure
from indexer.evaluation.runs import StudyTable
from indexer.features.groups import COLOUR, SALIENT_COLOUR, TEXTURE
from indexer.tagging.base import Tagger
from indexer.tagging.group_sparse import GroupSparse
from indexer.tagging.jec import Jec
from indexer.tagging.metric import Weights, equal_weights, project
from indexer.tagging.pairs import Rule, mine_pairs
from indexer.tagging.validation import tagged_sample
from indexer.tagging.weighting import SAMPLE, Regression, Regulariser, learn_weights

PENALTIES = (0.003, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.8)
FAMILIES = {
    "global colour": COLOUR,
    "salient colour": SALIENT_COLOUR,
    "all colour": (*COLOUR, *SALIENT_COLOUR),
    "texture and appearance": TEXTURE,
}
_BINS = 30
_TOO_FEW_PAIRS = (
    "No weights could be learnt on {photos}, which give too few pairs. That needs some dozens of "
    "tagged photos, each with look-alikes that share its tags and others that share none."
)
_PAIRS_NEED = {
    "near": "half of their tags",
    "farthest": "three quarters of their tags",
    "keywords": "four tags",
}


def _figures(tagger: Tagger, data: Dataset) -> dict[str, float]:
    """Train the tagger, and summarise it under Given 0."""
    return summarise(measure(tagger.fit(data.train, data.vocabulary), data.test))


def _learn(data: Dataset) -> Weights | None:
    """Return the learnt weights, or None if there were too few pairs to learn any."""
    weights = learn_weights(data.train)
    return weights if any(np.ptp(values) for values in weights.values()) else None


def _with_weights(weights: Weights, data: Dataset) -> dict[str, float]:
    """Return how sparse the weights are, and the figures that they give."""
    dimensions = sum(values.shape[1] for values in data.photos.features.values())
    nonzero = sum(int(np.count_nonzero(values)) for values in weights.values()) / dimensions
    figures = _figures(GroupSparse(weights=weights), data)
    return {"nonzero": nonzero, "groups": len(weights), **figures}


def penalty(inputs: StudyInputs) -> list[StudyTable]:
    """Measure each regulariser by λ, on one round of pairs (the paper's figures 4 and 5).

    λ is a share of the value that prunes every weight, and None where it plays no part.
    """
    inputs.progress.start("Mining pairs")
    photos = tagged_sample(inputs.data.train, SAMPLE)
    equal = equal_weights(photos.features)
    pairs = mine_pairs(project(photos.features, equal), photos.tags)
    if not len(pairs.anchors):
        raise NothingToMeasure(
            "Learning weights needs photos that share tags, and some that don't."
        )
    regression = Regression(photos.features, pairs)
    regularisers: tuple[Regulariser, ...] = ("group", "l1", "l2")
    rows = [
        {"regulariser": name, "penalty": None, **_with_weights(weights, inputs.data)}
        for name, weights in (("equal", equal), ("none", regression.solve(0, "none")))
    ]
    for name, share in inputs.progress.track("Varying λ", list(product(regularisers, PENALTIES))):
        found = _with_weights(regression.solve(share, name), inputs.data)
        rows.append({"regulariser": name, "penalty": share, **found})
    return [StudyTable("penalty", "By regulariser and λ", rows)]


def groups(inputs: StudyInputs) -> list[StudyTable]:
    """Measure each group alone and left out (the paper's figure 3), and what the lasso keeps."""
    data = inputs.data
    chosen = tuple(data.photos.features)
    parts: dict[str, tuple[str, ...]] = {"all": chosen} | {group: (group,) for group in chosen}
    parts |= {
        name: tuple(family) for name, family in FAMILIES.items() if set(family) <= set(chosen)
    }
    rows = []
    for name in inputs.progress.track("Trying each group", list(parts)):
        rest = [group for group in chosen if group not in parts[name]]
        for use, kept in (("alone", parts[name]), ("left out", rest)):
            if kept:
                rows.append({"group": name, "use": use, **_figures(Jec(), data.only(kept))})

    inputs.progress.start("Learning weights")
    return [StudyTable("groups", "Each group alone and left out", rows), _shares(data)]


def _shares(data: Dataset) -> StudyTable:
    title = "Each group's share of the learnt distance"
    if (learnt := _learn(data)) is None:
        return StudyTable("weights", title, [], _TOO_FEW_PAIRS.format(photos="these photos"))
    sample = tagged_sample(data.train, SAMPLE).features
    spread = {g: float(project(sample, {g: learnt[g]}).var(axis=0).sum()) for g in learnt}
    rows = [
        {
            "group": group,
            "share": spread.get(group, 0) / (sum(spread.values()) or 1),
            "nonzero": float(np.mean(learnt.get(group, np.zeros(1)) > 0)),
        }
        for group in data.photos.features
    ]
    return StudyTable("weights", title, rows)


def pair_distances(inputs: StudyInputs) -> list[StudyTable]:
    """Count pairs by distance, where random photos are 1 apart (the paper's figure 2)."""
    photos = tagged_sample(inputs.data.train, SAMPLE)
    points = project(photos.features, equal_weights(photos.features))
    edges = np.linspace(0, 3, _BINS + 1)
    rows, notes = [], []
    for rule in inputs.progress.track("Mining pairs", get_args(Rule)):
        pairs = mine_pairs(points, photos.tags, rule)
        if not len(pairs.anchors):
            notes.append(
                f"The {rule} rule found no pairs. It needs photos that share {_PAIRS_NEED[rule]}, "
                "and others that share none."
            )
        squares = (points[pairs.anchors] - points[pairs.partners]) ** 2
        distances = np.minimum(squares.sum(axis=1) / len(photos.features), edges[-1])
        similar = np.histogram(distances[pairs.similar], edges)[0].tolist()
        dissimilar = np.histogram(distances[~pairs.similar], edges)[0].tolist()
        rows += [
            {"rule": rule, "distance": round(float(edge), 1), "similar": a, "dissimilar": b}
            for edge, a, b in zip(edges[:-1], similar, dissimilar, strict=True)
        ]
    title = "Pairs by distance, in bins of 0.1"
    return [StudyTable("pair-distances", title, rows, note=" ".join(notes))]


def transfer(inputs: StudyInputs) -> list[StudyTable]:
    """Test weights that were learnt on other photos (the third row of the paper's figure 4)."""
    data, other = inputs.data, inputs.other
    assert other is not None
    rows = [{"weights": "equal", **_with_weights(equal_weights(data.train.features), data)}]
    sources, unlearnt = [("these photos", data), ("the other photos", other)], []
    for name, source in inputs.progress.track("Learning weights", sources):
        if learnt := _learn(source):
            rows.append({"weights": f"learnt on {name}", **_with_weights(learnt, data)})
        else:
            unlearnt.append(name)
    note = f"The other photos are the {len(other.train):,} training photos of {other.file}."
    if unlearnt:
        note += " " + _TOO_FEW_PAIRS.format(photos=" or ".join(unlearnt))
    title = "By where the weights were learnt"
    return [StudyTable("transfer", title, rows, note=note)]

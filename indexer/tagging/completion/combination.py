"""From the terms of all evidence to the confidence that a subject is true of a photo.

    log-odds = Σ WEIGHTS[term][trait] · term · trait

`WEIGHTS` is one logistic regression, fitted to what is true of validation photos and not to what
their owners happened to type (`python -m benchmarks.combination`). Traits are measured on a tag's
left-out examples, so a term's weight follows how well, and how thoroughly, the tag was taught.
A tag is `thin` with few examples, and `unread` if the text model misses the owner's meaning.
"""

import numpy as np
from scipy.special import expit

Terms = dict[str, np.ndarray]
"""Named (n, c) parts of the log-odds of c tags on n photos."""
Measures = dict[str, np.ndarray]
"""Named (c,) figures of c tags, such as how well some evidence predicts their left-out examples."""

WEIGHTS: dict[str, dict[str, float]] = {
    "bias": {"one": -6.74, "frequency": 0.26, "text lead": -2.08, "lead": -0.22},
    "loose": {"one": 3.49, "frequency": 1.04, "thin": -1.42, "text lead": -1.59, "lead": -0.39},
    "text": {"one": 0.86},
    "word": {"loose, thin": 0.32},
    "linear": {"one": 0.9, "unread": 1.0, "loose, lead": 0.4},
    "density": {"one": 0.33},
    "regression": {"thorough": 5.19},
    "given": {"thorough": 0.65, "unread": 1.0},
}
_MAX_CONFIDENCE = 0.999
"""No machine tag is as sure as the owner's."""
_REJECTION = 5.0
_DISTRUST = 30.0
"""How fast the word alone loses its say, as the owner's tagging gets thorough."""
_UNSEEN, _MAX_UNSEEN = 2, 0.19
"""A common tag is true of some backgrounds where nothing shows it: a multiple of its frequency."""


def thoroughness(measures: Measures, counts: np.ndarray, tagged: float) -> np.ndarray:
    """Return how often a user tag is also on its photo's look-alikes, and the `tagged` share.

    Both are rounded, since every confidence depends on them.
    """
    agreement = measures["agreement"] @ counts / (counts.sum() + 100)
    return np.array([min(round(25 * agreement) / 25, 0.52), round(8 * tagged) / 8])


def traits(measures: Measures, counts: np.ndarray, tagged: int, thorough: np.ndarray) -> Measures:
    """Return the (c,) traits of tags with those counts, among so many `tagged` photos."""
    (agreement, share), trust, sure = thorough, measures["trust"], counts / (counts + 2)
    thin, loose = 30 / (30 + counts), 1 - 2 * agreement
    # How far a tag's examples seem to be a few confirmed results: found by the word, and bare.
    confirmed = measures["found"] ** 2 * np.clip(1.5 - counts / 20, 0, 1)
    confirmed *= np.clip(2.5 - measures["other tags"], 0.3, 1)
    lead = (np.arcsinh(np.maximum(measures["linear lead"], 0) / 2) - 1.3) * sure
    bar = _DISTRUST * max(agreement * share - 0.1, 0) * np.clip((counts - 1) / 7, 0, 1)
    return {
        "one": np.ones(len(counts)),
        "thorough": np.full(len(counts), 2 * agreement),
        "frequency": np.clip(np.log((counts + 1) / (tagged + 100)), -7, -2) / 3 + 1.3,
        "unread": 1 - trust,
        "thin": thin,
        "loose, thin": loose * thin,
        "text lead": np.log(np.clip(measures["text lead"], 0.7, 5) / 2.5) * trust * sure,
        "lead": lead,
        "loose, lead": loose * lead,
        "word bar": bar,
        "word share": (0.9 + 0.3 / (3 + counts)) * confirmed * (bar == 0),
        "unseen": np.minimum(_UNSEEN * counts / (tagged + 200), _MAX_UNSEEN),
    }


def regressors(terms: Terms, traits: Measures) -> Terms:
    """Return the terms as `WEIGHTS` multiplies them."""
    word = np.clip(terms["word"], -12, 12) * (1 - traits["unread"])
    return terms | {"bias": traits["one"], "loose": 1 - traits["thorough"], "word": word}


def weigh(terms: Terms, traits: Measures) -> Terms:
    """Return what each term adds to the (n, c) log-odds. Those of other kinds are added whole."""
    if "word" not in terms:
        return terms
    word, parts = terms["word"], regressors(terms, traits)
    rejections = parts.pop("rejections")
    for name, weights in WEIGHTS.items():
        parts[name] = parts[name] * sum(weight * traits[each] for each, weight in weights.items())
    learnt = sum(parts.values())
    # Confirming what the word finds must not worsen its search. A few such examples teach little
    # that is new, so the word keeps most of its say, and what it finds stays above one half.
    wanted = learnt + traits["word share"] * (word - learnt)
    wanted = np.where(word > traits["word bar"], np.maximum(wanted, expit(wanted)), wanted)
    parts["text"] += parts.pop("word") + np.where(traits["thin"] < 1, wanted, word) - learnt
    return parts | {"rejections": _REJECTION * rejections}


def confidence(terms: Terms, traits: Measures) -> np.ndarray:
    """Return the (n, c) confidences that follow from the terms."""
    seen = expit(np.maximum(sum(weigh(terms, traits).values()), -60))
    if "word" in terms:  # Rejected look-alikes also speak against what is unseen.
        allowed = np.exp(_REJECTION * np.minimum(terms["rejections"], 0))
        seen += (1 - seen) * traits["unseen"] * allowed
    return _MAX_CONFIDENCE * seen

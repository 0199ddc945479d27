"""Deciding each tag's kind, by Bayes' rule.

    P(kind)  ∝  what its word suggests  ×  how well that kind's evidence predicts its left-out
                examples  ×  how common the kind is among the owner's other tags

Evidence counts only up to a limit, since time predicts a camera's name as well as any trip's.
The last factor settles a tag that has a single example. A face region or a branch settles a
kind outright.
"""

import re

import numpy as np

from indexer.tagging.completion.combination import Measures
from indexer.tagging.completion.training_set import TrainingSet
from indexer.tagging.kinds import PEOPLE_BRANCHES, Kind

KINDS = np.array(list(Kind))
SITUATED = [Kind.PLACE, Kind.OCCASION]
REASONS = {
    Kind.SUBJECT: "Its photos look alike, or look like what the word means.",
    Kind.PLACE: "It reads like a place, or its photos were taken near each other.",
    Kind.OCCASION: "It reads like an occasion, or its photos were taken at about the same time.",
    Kind.PERSON: "It reads like a name and its photos show people, or one face recurs in them.",
    Kind.OTHER: "It names nothing that looks, time or position predict, so far.",
}

_SUBJECT, _PLACE, _OCCASION, _PERSON, _OTHER = range(len(Kind))
_SITUATED = [_PLACE, _OCCASION]
_BRANCHES = {
    Kind.SUBJECT: "pets animals dogs cats horses haustiere animaux mascotas",
    Kind.PLACE: "places locations where orte lieux lugares",
    Kind.OCCASION: "events occasions trips holidays ereignisse événements eventos",
    Kind.PERSON: " ".join(PEOPLE_BRANCHES),
    Kind.OTHER: "workflow status cameras lenses gear equipment",
}
_BRANCH_KINDS = {name: kind for kind, names in _BRANCHES.items() for name in names.split()}
_EQUIPMENT = re.compile(r"[\d-]+ ?mm|f/?[\d.]+|iso ?\d+|[a-z]-?[a-z]?\d{1,4}[a-z]{0,3}|\d+d")
"""Lenses, exposures and camera models, such as `50mm` and `d300s`, which time predicts well."""
_OCCASIONS = re.compile(r".*(\D(19|20)\d\d|\w\W+(birthday|wedding|party|trip|holiday|vacation)\b)")
_UNREAD = np.array([0.3, 0.2, 0.2, 0, 0.3])
"""The prior of a word about which nothing is known."""
_DOUBT = np.array([0.01, 0.04, 0.04, 0, 0.03])
"""What is added to the reading of a word, which may be wrong."""
_UNKNOWN_NAME = 0.15
"""What is added for a person, if the word has a capital and one face recurs in all its photos."""


def judge(data: TrainingSet, columns: np.ndarray, measures: Measures) -> tuple[np.ndarray, list]:
    """Return (c, kinds) probabilities, and for each tag the reason if a rule settled it."""
    people = np.maximum(measures["people"], measures["face recurs"])
    odds, rules = _likelihoods(measures, data.counts[columns]), []
    figures = zip(columns.tolist(), people, measures["trust"], measures["face recurs"], strict=True)
    for row, (column, share, trust, recurs) in zip(odds, figures, strict=True):
        kind, rule = _settled(data, column, describes_people=share * trust > 0.8)
        row[:] = kind == KINDS if kind else row * _prior(data, column, share, trust, recurs)
        rules.append(rule)
    return odds / odds.sum(axis=1, keepdims=True), rules


def reads_like_name(data: TrainingSet, column: int) -> bool:
    """Return whether a tag would be a person's, if its photos showed one."""
    is_open = column not in data.kinds and _settled(data, column)[0] is None
    return is_open and _reading(data, column)[_PERSON] > 0.5


def is_surely_situated(data: TrainingSet, column: int) -> bool:
    """Return whether the owner, its branch or its word says that a tag is a place or occasion."""
    kind = data.kinds.get(column) or _settled(data, column)[0]
    return kind in SITUATED or _reading(data, column)[_SITUATED].sum() > 0.5


def choose(probabilities: np.ndarray, usual: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return (c,) the likeliest kinds. What is `usual` matters less to a tag with many examples."""
    return KINDS[(probabilities * usual ** (4 / (3 + counts[:, None]))).argmax(axis=1)]


def usual_kinds(probabilities: np.ndarray) -> np.ndarray:
    """Return (kinds,) how much the owner's tags, judged one by one, favour each kind."""
    counts = probabilities.sum(axis=0)
    counts[_SITUATED] = counts[_SITUATED].sum()  # Without positions, they are much alike.
    return counts + 2 + counts.sum() / 20


def _likelihoods(measures: Measures, counts: np.ndarray) -> np.ndarray:
    """Return (c, kinds) how much likelier the measures are for each kind than for `OTHER`."""

    def ratio(skill: np.ndarray, examples: np.ndarray) -> np.ndarray:
        """Return 1 at a skill of 0, and up to 12 at a skill of 1 with many examples."""
        return 12 ** (np.clip(skill, -2, 1) * examples / (examples + 1))

    others, trips = np.maximum(counts - 1, 0), np.maximum(measures["trips"], 1)
    lead = np.maximum(measures["word lead"], measures["linear lead"] * others / (others + 1) / 2)
    # One photo may hide what its word names, but several seldom do.
    measured = np.where(measures["trust"] > 0, counts + 3 * others * (lead < 0.9), others)
    subject = ratio((lead - 0.9) / 0.7, measured)
    # A tag that comes back on several trips must cover them, since a style comes in bursts too.
    needed = np.where(trips > 1, 0.4, 0.1)
    when, where = (
        ratio(np.maximum((lift - needed) / 0.2, -0.5), others * np.maximum(known, lift > 0))
        for lift, known in (
            (measures["time lift"], measures["time known"]),
            (measures["position lift"], measures["position known"]),
        )
    )
    # Time says little against looks that hold across trips.
    subject *= np.where((trips > 1) & (subject > 6), np.sqrt(np.maximum(when, 1)), 1)
    place = np.where(measures["position known"] >= 0.5, where, when)
    place *= np.where(trips > 1, 1.25, 0.8)
    # One face in two photos of three is as telling as people in all of them.
    people = np.maximum(measures["people"], 1.5 * measures["face recurs"])
    person = ratio((people - 0.65) / 0.35, counts)
    return np.column_stack([subject, place, when / np.sqrt(trips), person, np.ones(len(lead))])


def _settled(
    data: TrainingSet, column: int, *, describes_people: bool = False
) -> tuple[Kind | None, str]:
    """Return the kind that a face region, a branch or a lack of examples gives the tag, and why."""
    names, parents = data.vocabulary.names, data.vocabulary.parents
    if column in data.people:
        return Kind.PERSON, "A face is marked with it."
    if not data.counts[column]:
        return Kind.SUBJECT, "It has no example."
    if (
        (kind := _BRANCH_KINDS.get(names[column].lower()))
        and parents is not None
        and column in parents
    ):
        return kind, "It heads a branch of such tags."
    # People|Baby is a kind of person, and People|Rose is one person, even among her roses.
    plain_word = describes_people and data.listed.get(names[column].lower()) is Kind.SUBJECT
    for above in data.ancestors(column):
        if (kind := _BRANCH_KINDS.get(names[above].lower())) and not plain_word:
            return kind, f"It is filed under {names[above]}."
    return None, ""


def _prior(
    data: TrainingSet, column: int, people: float, trust: float, recurs: float
) -> np.ndarray:
    """Return (kinds,) what a word suggests, given the share of its photos that show people."""
    name, prior = data.vocabulary.names[column], _reading(data, column)
    listed = data.listed.get(name.lower())
    if listed in (None, Kind.PERSON):
        prior += _DOUBT
    if _EQUIPMENT.fullmatch(name.lower()):
        prior[_SITUATED] = 0
    # Without the text model, any word may be a name, even a town's such as Florence.
    if not name.islower() and (listed is None or not data.lexicon):
        prior[_PERSON] += recurs * _UNKNOWN_NAME * (1 if data.lexicon else 2)
    if data.lexicon:
        # Rose and Hazel are words too, but then the text model does not find them in the photos.
        misread = prior[_SUBJECT] * (1 - trust) * name.istitle()
        # A name on several photos without people is a pet's or a boat's.
        pet = (prior[_PERSON] + misread) * (people < 0.6) * (data.counts[column] > 1)
        prior[[_SUBJECT, _PERSON]] += pet - misread, misread - pet
    # Whatever spreads by its looks would take the place or occasion above it along.
    if any(_reading(data, above)[_SITUATED].sum() > 0.8 for above in data.ancestors(column)):
        prior[[_SUBJECT, *_SITUATED]] = 0, 1, 1
    return prior


def _reading(data: TrainingSet, column: int) -> np.ndarray:
    """Return (kinds,) the probabilities that a tag's name alone gives."""
    name, text = data.vocabulary.names[column].lower(), data.vocabulary.text
    if kind := data.listed.get(name):
        return np.where(kind == KINDS, 1.0, 0)
    if data.lexicon and text is not None and text[column].any():
        return np.array(list(data.lexicon.kinds(text[column]).values()))
    return 1.0 * (KINDS == Kind.OCCASION) if _OCCASIONS.match(name) else _UNREAD.copy()

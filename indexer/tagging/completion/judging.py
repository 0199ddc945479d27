"""Deciding each tag's kind, by Bayes' rule.

    P(kind)  ∝  what its word suggests  ×  how well that kind's evidence predicts its left-out
                examples  ×  how common the kind is among the owner's other tags

Evidence counts only up to a limit, since time predicts a camera's name as well as any trip's.
The last factor settles a tag that has a single example. A face region or a branch settles a
kind outright.
"""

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
_SURROUNDINGS = [_PLACE, _OCCASION]
_BRANCHES = {
    Kind.SUBJECT: "pets animals dogs cats horses haustiere animaux mascotas",
    Kind.PLACE: "places locations where orte lieux lugares",
    Kind.OCCASION: "events occasions trips holidays ereignisse événements eventos",
    Kind.PERSON: " ".join(PEOPLE_BRANCHES),
    Kind.OTHER: "workflow status cameras lenses gear equipment",
}
_BRANCH_KINDS = {name: kind for kind, names in _BRANCHES.items() for name in names.split()}
_UNREAD = np.array([0.3, 0.2, 0.2, 0, 0.3])
"""The prior of a word about which nothing is known."""
_DOUBT = np.array([0.01, 0.04, 0.04, 0, 0.03])
"""What is added to the text model's reading of a word, which may be wrong."""
_UNKNOWN_NAME = 0.15
"""What is added for a person, if the word has a capital and one face recurs in all its photos."""


def judge(
    data: TrainingSet, columns: np.ndarray, measures: Measures
) -> tuple[np.ndarray, list[str]]:
    """Return (c, kinds) probabilities, and for each tag the reason if a rule settled it."""
    measures = measures | {"people": np.maximum(measures["people"], measures["face recurs"])}
    odds, rules = _likelihoods(measures, data.counts[columns]), []
    parents = set() if data.vocabulary.parents is None else set(data.vocabulary.parents.tolist())
    for place, column in enumerate(columns.tolist()):
        people, trust = measures["people"][place], measures["trust"][place]
        kind, rule = _settled(data, column, column in parents, people * trust > 0.8)
        recurs = measures["face recurs"][place]
        odds[place] = (
            kind == KINDS if kind else odds[place] * _prior(data, column, people, trust, recurs)
        )
        rules.append(rule)
    return odds / odds.sum(axis=1, keepdims=True), rules


def reads_like_name(data: TrainingSet, column: int) -> bool:
    """Return whether a tag would be a person's, if its photos showed one."""
    is_open = column not in data.kinds and _settled(data, column, False, False)[0] is None
    return is_open and _reading(data, column)[_PERSON] > 0.5


def choose(probabilities: np.ndarray, usual: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return (c,) the likeliest kinds. What is `usual` matters less to a tag with many examples."""
    return KINDS[(probabilities * usual ** (4 / (3 + counts[:, None]))).argmax(axis=1)]


def usual_kinds(probabilities: np.ndarray) -> np.ndarray:
    """Return (kinds,) how much the owner's tags, judged one by one, favour each kind."""
    counts = probabilities.sum(axis=0)
    counts[_SURROUNDINGS] = counts[_SURROUNDINGS].sum()  # Without positions, they are much alike.
    return counts + 2 + counts.sum() / 20


def _likelihoods(measures: Measures, counts: np.ndarray) -> np.ndarray:
    """Return (c, kinds) how much likelier the measures are for each kind than for `OTHER`."""

    def ratio(skill: np.ndarray, even: float, full: float, examples: np.ndarray) -> np.ndarray:
        """Return 1 at an `even` skill, and up to 12 at a `full` one with many examples."""
        return 12 ** (np.clip((skill - even) / (full - even), -2, 1) * examples / (examples + 1))

    others = np.maximum(counts - 1, 0)
    lead = np.maximum(measures["word lead"], measures["linear lead"] * others / (others + 1) / 2)
    # One photo that does not show its word says more than one that does.
    measured = np.where(measures["trust"] > 0, counts * np.where(lead < 0.9, 10, 1), others)
    subject = ratio(lead, 0.9, 1.6, measured)
    when, where = (
        ratio(np.maximum(lift, 0), 0.1, 0.3, others * np.maximum(known, lift > 0))
        for lift, known in (
            (measures["time lift"], measures["time known"]),
            (measures["position lift"], measures["position known"]),
        )
    )
    # A subject comes in bursts too, so time says little against looks that hold across trips.
    subject *= np.where((measures["trips"] > 1) & (subject > 6), np.sqrt(np.maximum(when, 1)), 1)
    place = np.where(measures["position known"] >= 0.5, where, when)
    place *= np.where(measures["trips"] > 1, 1.25, 0.8)
    # One face in two photos of three is as telling as people in all of them.
    person = ratio(np.maximum(measures["people"], 1.5 * measures["face recurs"]), 0.65, 1, counts)
    return np.column_stack([subject, place, when, person, np.ones(len(lead))])


def _settled(
    data: TrainingSet, column: int, is_parent: bool, describes_people: bool
) -> tuple[Kind | None, str]:
    """Return the kind that a face region, a branch or a lack of examples gives the tag, and why."""
    names = data.vocabulary.names
    if column in data.people:
        return Kind.PERSON, "A face is marked with it."
    if not data.counts[column]:
        return Kind.SUBJECT, "It has no example."
    if is_parent and (kind := _BRANCH_KINDS.get(names[column].lower())):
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
    if any(_reading(data, above)[_SURROUNDINGS].sum() > 0.8 for above in data.ancestors(column)):
        prior[[_SUBJECT, *_SURROUNDINGS]] = 0, 1, 1
    return prior


def _reading(data: TrainingSet, column: int) -> np.ndarray:
    text = data.vocabulary.text
    if listed := data.listed.get(data.vocabulary.names[column].lower()):
        return np.where(listed == KINDS, 1.0, 0.0)
    if data.lexicon and text is not None and text[column].any():
        return np.array(list(data.lexicon.kinds(text[column]).values()))
    return _UNREAD.copy()

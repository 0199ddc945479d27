"""Whether a tag describes something that can be seen, and so may be given to other photos."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

_PEOPLE_BRANCHES = {"people", "persons", "who", "faces", "personen", "personnes", "personas"}
_PLACE_BRANCHES = {"places", "locations", "where", "orte", "lieux", "lugares"}
_PET_BRANCHES = {"pets", "animals", "dogs", "cats", "horses", "haustiere", "animaux", "mascotas"}
_VISIBLE = 0.79
"""The share of other photos that a held-out example must outrank, on average."""
_BROAD = 0.7
_FAINT, _CLEAR = 0.032, 0.045
"""Mean cosines of a word and its examples."""
_TRIP_GAP = 14
"""Days without the tag that end a trip."""


class Verdict(NamedTuple):
    spreads: bool
    reason: str


@dataclass(frozen=True)
class Findings:
    """What was measured of one tag."""

    path: list[str]
    marked: bool
    """A face region carries the name."""
    everyday: bool
    familiar: bool
    """The word is an everyday one, or akin to one, and the examples bear out its usual sense."""
    kinds: dict[str, float]
    """The probability that the word names a person, a place or an occasion."""
    named_parent: bool
    trust: float
    cosine: float
    """The examples' mean text match."""
    people: float
    """The share of the examples that show people."""
    ranks: np.ndarray
    """For each shoot, held out, the share of other photos that its examples outrank."""
    days: np.ndarray
    """The distinct capture days of the examples. Empty if most have none."""
    coverage: float
    """The share of those days' photos that have the tag."""
    rivals: float
    """The share of its best lookalikes that the owner tagged otherwise."""


def judge(tag: Findings) -> Verdict:
    if not _under(tag, _PET_BRANCHES) and (reason := _person(tag) or _occasion(tag)):
        return Verdict(False, reason)

    # The text model has seen enough photos labelled with a camera or a year to find those too.
    named_by_text = tag.cosine > _CLEAR and not _has_digit(tag.path[-1])
    if len(tag.ranks) == 1 and not (tag.familiar or named_by_text):
        return Verdict(False, "All its photos are from one shoot. It needs examples from another.")

    # Imagined shoots decide when there are few real ones. A broad word (animals) is true of many
    # photos that lack it, which keeps its examples from outranking them.
    prior, weight, bar = (0.9, 3, _BROAD) if tag.familiar else (0.65, 1, _VISIBLE)
    outranks = (tag.ranks.sum() + prior * weight) / (len(tag.ranks) + weight)
    method = "Held out" if len(tag.ranks) > 1 else "By what the word means"
    measured = f"{method}, its photos outrank {tag.ranks.mean():.0%} of the others"
    if outranks >= bar:
        return Verdict(True, f"{measured}, so it can be seen.")
    if tag.everyday and tag.cosine > _CLEAR:
        return Verdict(True, "It is an everyday word, and the text model finds it in its photos.")
    if tag.ranks.mean() >= bar:
        return Verdict(False, f"{measured}, which may be chance. It needs more examples.")
    return Verdict(False, f"{measured}, too few for something that can be seen.")


def _person(tag: Findings) -> str | None:
    if tag.marked:
        return "It names a person: a face is marked with it."
    plain_word = tag.everyday and tag.cosine > _FAINT
    # People|Baby is a kind of person, and People|Rose is one person, even among her roses.
    if _under(tag, _PEOPLE_BRANCHES) and not (plain_word and tag.people >= 0.9):
        return f"It names a person: it is filed under {tag.path[-2]}."
    if plain_word:
        return None
    name = tag.path[-1]
    # Rose and Hazel are words too, but then the text model does not find them in the photos.
    name_like = tag.kinds.get("person", 0) > 0.5 or (name.istitle() and tag.cosine <= _FAINT)
    if name_like and tag.people >= 0.6 and not _has_digit(name):
        return "It seems to name a person: it reads like a name, and its photos show people."
    return None


def _occasion(tag: Findings) -> str | None:
    if tag.named_parent:
        return "It is filed under a place or an occasion, which would spread with it."
    if tag.kinds.get("occasion", 0) > 0.8:
        return "It names one occasion, which others of its kind would resemble."
    one_trip = len(tag.days) and np.diff(tag.days).max(initial=0) <= _TRIP_GAP
    one_subject = tag.ranks.mean() >= 0.9 and tag.rivals < 0.3
    # A cat may be called Chelsea, but then the text model finds no Chelsea in the photos.
    namesake = one_subject and tag.trust < 0.5 and not one_trip
    is_place = (tag.kinds.get("place", 0) > 0.6 and not namesake) or _under(tag, _PLACE_BRANCHES)
    # Only where there are no dates may a place spread, and only if little else looks like it.
    if is_place and (len(tag.days) or len(tag.ranks) < 5 or tag.rivals > 0.6):
        return "It names a place, which other places would resemble."
    if one_trip and tag.coverage >= 0.8 and not (one_subject or (tag.everyday and tag.familiar)):
        return "It is on whole days of one trip or event, whatever the photos show."
    return None


def _under(tag: Findings, branches: set[str]) -> bool:
    return any(level.casefold() in branches for level in tag.path[:-1])


def _has_digit(name: str) -> bool:
    return any(map(str.isdigit, name))

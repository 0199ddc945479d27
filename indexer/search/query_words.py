"""Reading plain words for dates, places, people and tags."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from indexer.search.dates import Period, read_date
from indexer.search.place_names import PlaceNames, place_names
from indexer.search.snapshot import Snapshot
from indexer.search.tag_names import TagNames
from indexer.search.words import PARTICLE, fold, is_english, joined, stem, words
from indexer.storage.tags import Tag
from indexer.tagging.kinds import Kind

FILLERS = frozenset(
    """a an the at by in of on to with from for and or my our me some all
    ein eine einem einen einer der die das dem den im am auf aus bei beim mit nach von vom und
    un une le la les des du de au aux en dans sur avec et
    el los las una del al con y il lo gli nel nella sul sulla di da e""".split()  # noqa: SIM905
)
"""English, German, French, Spanish and Italian words that mean nothing unless they are tags."""

_PHOTOS = {"photo", "picture", "pic", "image", "foto", "fotos", "bild", "bilder", "imagenes"}
_TRIPS = {
    "trip", "holiday", "vacation", "visit", "urlaub", "reise", "vacances", "voyage", "viaje",
    "vacaciones", "vacanza", "vacanze", "viaggio", "旅行",
}  # fmt: skip
_REQUESTS = {"show", "find"}
LONGEST_NAME = 12
# Punctuation, a possessive, a French or Italian article, and Korean particles.
_AFFIXES = re.compile(r"^\w{1,4}['’](?=\w\w)|(?:['’]s|에서|에|의)?[,.?!]*$")


@dataclass(frozen=True, eq=False)
class QueryTerm:
    """Neighbouring words that mean one thing, and all that they could mean in this library."""

    text: str
    length: int = 1
    """In words."""
    tags: Sequence[Tag] = ()
    places: Sequence[str] = ()
    period: Period | None = None
    is_filler: bool = False

    @property
    def owners_tags(self) -> list[Tag]:
        return [tag for tag in self.tags if tag.user_defined]

    @property
    def kind(self) -> str | None:
        """`date`, `person`, `place` or `tag`, or None for any other word."""
        if self.period:
            return "date"
        if any(tag.is_person for tag in self.tags):
            return "person"
        if self.places or any(tag.kind is Kind.PLACE for tag in self.tags):
            return "place"
        return "tag" if self.tags else None


class WordReader:
    """Reads words against the tags and places that some photo has now."""

    def __init__(self, snapshot: Snapshot, names: TagNames) -> None:
        self._snapshot = snapshot
        self._names = names

    def read(self, texts: Sequence[str], *, quoted: bool = False) -> list[QueryTerm]:
        """Cut words into terms, taking the longest name or date at each step."""
        if quoted:
            return [QueryTerm(text, 1, *self._meanings(text)) for text in texts]
        terms: list[QueryTerm] = []
        while texts:
            terms.append(self.first(texts))
            texts = texts[terms[-1].length :]
        # In `our trip to Rome`, the place says all that there is to say.
        has_place = any(term.kind == "place" for term in terms)
        return [
            QueryTerm(term.text, is_filler=True)
            if has_place and stem(fold(term.text)) in _TRIPS and not term.owners_tags
            else term
            for term in terms
        ]

    def first(self, texts: Sequence[str]) -> QueryTerm:
        """Return the term that the words start with."""
        dated, period = read_date(texts)
        if period and period.season is not None and self._is_owners_tag(texts[0]):
            # The season alone is a term, which finds the tag too. Its year follows as another.
            dated, period = 1, Period(season=period.season)
        for length in range(min(len(texts), LONGEST_NAME), 0, -1):
            if length == 1 and _frames_the_query(texts):
                return QueryTerm(texts[0], is_filler=True)
            text = joined(texts[:length])
            tags, places = self._meanings(text)
            if tags or places or length == dated:
                is_date = length == dated and not any(tag.is_person for tag in tags)
                return QueryTerm(text, length, tags, places, period if is_date else None)
        word = fold(texts[0])
        is_small = word in FILLERS or stem(word) in _PHOTOS or re.fullmatch(PARTICLE, word)
        return QueryTerm(texts[0], is_filler=bool(is_small or not (words(word) or "*" in word)))

    def tags(self, text: str) -> list[int]:
        """Return the ids of the tags in use that the text names."""
        return list(filter(self._snapshot.uses, self._names.variants(text) or self._names.at(text)))

    def _is_owners_tag(self, text: str) -> bool:
        return any(self._names.tree[tag_id].user_defined for tag_id in self.tags(text))

    def _meanings(self, text: str) -> tuple[list[Tag], list[str]]:
        """Return the tags in use and the places that the text names."""
        for name in dict.fromkeys([text, _AFFIXES.sub("", text) or text]):
            tags = [self._names.tree[tag_id] for tag_id in self.tags(name)]
            if fold(name) in FILLERS or not all(_may_be_place(tag, name) for tag in tags):
                return tags, []
            translate = not tags or any(tag.kind is Kind.PLACE for tag in tags)
            if (places := self._places.named(name, translate=translate)) or tags:
                return [tag for tag in tags if tag.user_defined or not places], places
        return [], []

    @cached_property
    def _places(self) -> PlaceNames:
        return place_names(self._snapshot)


def _may_be_place(tag: Tag, typed: str) -> bool:
    """Return whether a tag may name a town too: `Rome` may, but not a person or `orange`."""
    if not tag.user_defined:
        return typed.istitle()
    return tag.kind is Kind.PLACE or not (tag.is_person or is_english(stem(fold(typed))))


def _frames_the_query(texts: Sequence[str]) -> bool:
    """Return whether the words start like `pictures of` or `show me`, even if those are tags."""
    first, second, *_ = map(fold, [*texts[:2], ""])
    return (stem(first) in _PHOTOS and second in FILLERS) or (first in _REQUESTS and second == "me")

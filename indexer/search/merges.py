"""Suggests which of the owner's tags are one tag written in two ways."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from indexer.completion.words import TextVectors, starter_words
from indexer.search.tag_names import loose_key
from indexer.search.words import fold, is_english, stem, tag_words
from indexer.storage.storage import Storage
from indexer.storage.tags import Tag, TagTree
from indexer.tagging.kinds import Kind

_LARGEST_GROUP = 20
_SHORTEST_TYPO = 5
_TYPO_RARITY = 3
"""A typo is on at most a third as many photos as the word that was meant."""
_TRANSLATES = 0.6
"""The cosine of centred text vectors from which a word's nearest English word translates it."""

_Pairs = list[tuple[Tag, Tag]]


class Merge(NamedTuple):
    tag: Tag
    into: Tag
    reason: str
    """`spelling`, `plural`, `typo` or `translation`."""


class MergeFinder:
    """Keeps the pairs of alike names until the tags change."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._found: tuple[TagTree | None, dict[str, _Pairs]] = None, {}

    def suggest(self, counts: Mapping[int, int]) -> list[Merge]:
        """Return merges, surest first, given how many photos the owner has given each tag.

        The nested or else the commoner tag of a pair stays. All the merges can be made at once.
        """
        if self._found[0] is not (tree := self._storage.tags.tree()):
            self._found = tree, self._alike([tag for tag in tree.values() if tag.user_defined])
        merges: dict[int, Merge] = {}
        staying, branches = set(), defaultdict(set)

        def rank(tag: Tag) -> tuple[int, int, int]:
            return -len(tag.path), -counts.get(tag.id, 0), tag.id

        for reason, pairs in self._found[1].items():
            used = [sorted(pair, key=rank) for pair in pairs if all(counts.get(t.id) for t in pair)]
            for into, tag in used:
                branches[tag.id].add(into.parent_id)
            for into, tag in sorted(used, key=lambda pair: rank(pair[0])):
                # `Rose` could be `Flowers|Rose` or `People|Rose`.
                is_clear = len(branches[tag.id] - {None}) <= 1
                is_free = tag.id not in staying and not {tag.id, into.id} & merges.keys()
                if is_clear and is_free and (reason != "typo" or _is_typo(tag, into, counts)):
                    merges[tag.id] = Merge(tag, into, reason)
                    staying.add(into.id)
        return list(merges.values())

    def _alike(self, tags: Sequence[Tag]) -> dict[str, _Pairs]:
        things = [tag for tag in tags if not tag.person and tag.kind != Kind.PERSON]
        subjects = [tag for tag in things if tag.kind in (None, Kind.SUBJECT)]
        english = self._in_english([tag.name for tag in subjects])
        return {
            "spelling": _sharing(tags, lambda name: ["".join(tag_words(name))]),
            "plural": _sharing(things, lambda name: [loose_key(name)]),
            "typo": _sharing(things, _deletions),
            "translation": _sharing(subjects, lambda name: [loose_key(english.get(name, name))]),
        }

    def _in_english(self, names: Sequence[str]) -> dict[str, str]:
        """Return the English for the names that are not, where the text model has read them.

        Two foreign words are not compared directly: `Kuh` is as near to `Ziege` as to `cow`.
        """
        if not (model := self._storage.model(download=False)):
            return {}
        stored = TextVectors(model, self._storage.root / "learning" / "words.npz")
        everyday = starter_words("default")
        known = {word: stored.get(word) for word in [*everyday, *names]}
        vectors = {word: vector for word, vector in known.items() if vector is not None}
        english = [word for word in [*everyday, *filter(_is_english, names)] if word in vectors]
        foreign = list(vectors.keys() - english)
        if not (english and foreign):
            return {}
        targets, sources = (np.array([vectors[w] for w in words]) for words in (english, foreign))
        centre = targets.mean(axis=0)
        cosines = _unit(sources - centre) @ _unit(targets - centre).T
        return {
            word: english[row.argmax()]
            for word, row in zip(foreign, cosines, strict=True)
            if row.max() >= _TRANSLATES
        }


def _sharing(tags: Sequence[Tag], keys: Callable[[str], Iterable[str]]) -> _Pairs:
    """Return the pairs whose names share a key, unless they were filed apart on purpose."""
    groups = defaultdict(list)
    for tag in tags:
        for key in keys(tag.name):
            groups[key].append(tag)
    pairs = (pair for group in groups.values() for pair in combinations(group[:_LARGEST_GROUP], 2))
    return [
        (one, other)
        for one, other in pairs
        if len({one.parent_id, other.parent_id} - {None}) <= 1 and one.id not in other.lineage
    ]


def _deletions(name: str) -> set[str]:
    """Return the name with each later letter left out. Names one typo apart share one of these."""
    word = fold(name)
    if len(word) < _SHORTEST_TYPO or any(map(str.isdigit, word)):
        return set()
    return {word, *(word[:index] + word[index + 1 :] for index in range(1, len(word)))}


def _is_typo(tag: Tag, meant: Tag, counts: Mapping[int, int]) -> bool:
    return _TYPO_RARITY * counts[tag.id] <= counts[meant.id] and not _is_english(tag.name)


def _is_english(name: str) -> bool:
    return all(is_english(stem(word)) for word in tag_words(name))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

"""Which tags a word or phrase names."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import cache, cached_property, lru_cache

from indexer.photos.tagnames import TagPath, name_key
from indexer.search.words import accented_letters, fold, is_english, stem, stems, tag_words
from indexer.storage.tags import TagTree


def loose_key(name: str) -> str:
    """Return a key that ignores case, accents, plurals and hyphens, as a name's variants do."""
    return " ".join(map(stem, tag_words(name)))


def _starts(name: str) -> tuple[str, str]:
    """Return the name's first letter and its next two. One typo cannot change both."""
    return name[:1], f" {name[1:3]}"


def _initial(name: str) -> str:
    return fold(name).lstrip(" ,(")[:1]


class TagNames:
    """The names of a library's tags at one moment. A former name finds its tag too."""

    def __init__(self, tree: TagTree) -> None:
        self.tree = tree
        self.label, self._named = cache(self._label), lru_cache(1024)(self._look_up)
        self._by_key: dict[str, dict[str, list[int]]] = {}

    def variants(self, name: str) -> list[int]:
        """Return every tag with this name or a variant of it, anywhere in the hierarchy."""
        return list(dict.fromkeys(self._with_path((name,)) + self._named(name)))

    def spelt(self, name: str) -> list[int]:
        """Return the variants that are spelt just so, apart from case."""
        same = (
            tag for tag in self.variants(name) if name_key(self.paths[tag][-1]) == name_key(name)
        )
        return list(dict.fromkeys([*self._with_path((name,)), *same]))

    def at(self, written: str) -> list[int]:
        """Return the tag whose path is `A|B`, or else those whose paths end in a variant of it."""
        levels = written.split("|")
        if whole := self._with_path(tuple(levels)) + self._with_path((written,)):
            return list(dict.fromkeys(whole))
        keys = [loose_key(level) for level in levels]
        named = self._named(levels[-1])
        return [tag for tag in named if list(map(loose_key, self.paths[tag][-len(keys) :])) == keys]

    def containing(self, text: str) -> list[int]:
        """Return the tags whose names hold the words, as `golden retriever` does `retriever`."""
        wanted = stems(text)
        names = self._by_word.get(wanted[0], {}) if wanted else {}
        return [tag_id for tag_id, name in names.items() if f" {' '.join(wanted)} " in name]

    def starting(self, prefix: str, *, any_word: bool = False) -> list[int]:
        """Return the tags whose name starts with the prefix, or that have a word that does."""
        key = " ".join(tag_words(prefix))
        first, last = (bisect_left(self._endings, (key + end,)) for end in ("", "\U0010ffff"))
        found = self._endings[first:last]
        return list(dict.fromkeys(tag_id for _, skip, tag_id in found if any_word or not skip))

    def resembling(self, text: str) -> list[int]:
        """Return the tags whose names are a typo or two away, nearest first."""
        key = fold(text)
        alike = (name for start in _starts(key) for name in self._by_start.get(start, ()))
        near = [name for name in dict.fromkeys(alike) if abs(len(name) - len(key)) <= 2]
        names = get_close_matches(key, near, n=5, cutoff=0.8)
        names += [name for name in near if len(key) > 2 and sorted(name) == sorted(key)]
        return [tag_id for name in names for tag_id in self._by_folded_name[name]]

    def _look_up(self, name: str) -> list[int]:
        initial = _initial(name)
        if initial in self._by_initial and initial not in self._by_key:
            self._by_key[initial] = self._grouped(self._by_initial[initial], loose_key)
        by_key, key = self._by_key.get(initial, {}), loose_key(name)
        if key in by_key or is_english(key.removesuffix("s")):
            return self._same_word(name, by_key.get(key, []))
        # A word that the dictionary lacks has a plural too, unless a capital marks it as a name.
        guesses = by_key.get(key[:-1] if key.endswith("s") else f"{key}s", [])
        return self._same_word(name, [tag for tag in guesses if self.paths[tag][-1].islower()])

    def _same_word(self, name: str, tag_ids: list[int]) -> list[int]:
        """Return the tags, less those that only resemble the name, as `Müll` does `Mull`."""
        tags = [self.tree[tag_id] for tag_id in tag_ids]
        if same := [
            tag for tag in tags if name_key(tag.name) == name_key(name) and tag.user_defined
        ]:
            tags = [tag for tag in tags if accented_letters(tag.name) == accented_letters(name)]
        names_a_person = bool(same) and all(tag.is_person for tag in same)
        # A person's name has no plural: Rose is not one of the `roses`.
        return [
            tag.id
            for tag in tags
            if tag_words(tag.name) == tag_words(name) or not (names_a_person or tag.is_person)
        ]

    def _label(self, tag_id: int) -> str:
        """Return a tag's name, with its parent's where another tag has the same."""
        path = self.paths[tag_id]
        namesake = len(path) > 1 and len(self.spelt(path[-1])) > 1
        return f"{path[-1]} ({path[-2]})" if namesake else path[-1]

    def _with_path(self, path: TagPath) -> list[int]:
        tag = self.tree.find(path)
        return [tag.id] if tag else self.tree.once_called(path)

    @cached_property
    def people(self) -> list[int]:
        """The tags that name a person, and not a group of them such as `People`."""
        return [
            tag.id for tag in self.tree.values() if tag.is_person and not self.tree.children(tag.id)
        ]

    @cached_property
    def paths(self) -> dict[int, TagPath]:
        return {tag.id: tag.path for tag in self.tree.values()}

    @cached_property
    def _by_initial(self) -> dict[str, list[int]]:
        """Tag ids by first letter, so that a search need not work out the keys of all tags."""
        return self._grouped(self.paths, _initial)

    @cached_property
    def _by_word(self) -> dict[str, dict[int, str]]:
        index: dict[str, dict[int, str]] = defaultdict(dict)
        for tag_id, path in self.paths.items():
            name = stems(path[-1])
            for word in name:
                index[word][tag_id] = f" {' '.join(name)} "
        return index

    @cached_property
    def _endings(self) -> list[tuple[str, int, int]]:
        """Sorted (a name without its first k words, k, tag id), for every tag and k."""
        names = {tag_id: tag_words(path[-1]) for tag_id, path in self.paths.items()}
        return sorted(
            (" ".join(name[skip:]), skip, tag_id)
            for tag_id, name in names.items()
            for skip in range(len(name))
        )

    @cached_property
    def _by_start(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for name in self._by_folded_name:
            for start in _starts(name):
                index[start].append(name)
        return index

    @cached_property
    def _by_folded_name(self) -> dict[str, list[int]]:
        return self._grouped(self.paths, fold)

    def _grouped(self, tag_ids: Iterable[int], key: Callable[[str], str]) -> dict[str, list[int]]:
        """Return those tags under the key of each one's name."""
        index = defaultdict(list)
        for tag_id in tag_ids:
            index[key(self.paths[tag_id][-1])].append(tag_id)
        return index

"""How text becomes search terms, the same when indexing and when asking.

Whoosh's analyzers drop `it`, `猫` and `c++`, and its stemmer merges `universe` with `university`.
Here nothing is dropped, and only case, accents and English plurals are folded.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

LONGEST_WORD = 24
"""Longer words are told apart by this many letters."""

_ACCENTS = re.compile("[\u0300-\u036f\ufe0f]")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"}
)
# Scripts that are written without spaces, and pictographs, are indexed a character at a time.
_UNSPACED = "\u0e00-\u0eff\u2600-\u27bf\u3040-\u30ff\u3400-\u9fff\U0001f300-\U0003134f"
_INDIC = "\u0900-\u0963\u0970-\u0dff"
_WORD = re.compile(rf"[{_UNSPACED}]|\d+|(?:[^\W\d_{_UNSPACED}]|[{_INDIC}])+(?:[+#]+(?!\w))?")
_TAG_SEPARATOR = re.compile(r"[\s,()]+|(?<=[^\W_])[-_](?=[^\W_])")

_IRREGULAR = {
    "buses": "bus", "cacti": "cactus", "cactuses": "cactus", "calves": "calf",
    "canvases": "canvas", "children": "child", "circuses": "circus", "crocuses": "crocus",
    "elves": "elf", "emus": "emu", "feet": "foot", "fungi": "fungus", "gases": "gas",
    "geese": "goose", "halves": "half", "hooves": "hoof", "irises": "iris", "knives": "knife",
    "larvae": "larva", "leaves": "leaf", "lenses": "lens", "loaves": "loaf", "lotuses": "lotus",
    "men": "man", "menus": "menu", "mice": "mouse", "octopuses": "octopus", "oxen": "ox",
    "safaris": "safari", "scarves": "scarf", "shelves": "shelf", "skis": "ski", "taxis": "taxi",
    "teeth": "tooth", "walruses": "walrus", "wharves": "wharf", "wives": "wife",
    "wolves": "wolf", "women": "woman", "bikinis": "bikini", "kiwis": "kiwi",
}  # fmt: skip
_NOT_PLURAL = {"canvas", "lens", "mars", "news", "wales", "cannes", "james", "louis"}
_PLURAL_ENDING = re.compile(r"(?<=..[^siu'])s$")
# Plurals hide whether the singular ends in e (`beaches`, `quiches`), so both forms lose it.
_SILENT_E = re.compile(r"(?:(?<=ch|sh|ss|zz)|(?<=.x)|(?<=..o))e$")
_FINAL_IE = re.compile(r"(?<=..)ie$")


def fold(text: str) -> str:
    """Lower case, without accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Equal for a folded English noun and its plural. Not always a word itself."""
    word = _IRREGULAR.get(word, word)
    if word in _NOT_PLURAL:
        return word
    return _FINAL_IE.sub("y", _SILENT_E.sub("", _PLURAL_ENDING.sub("", word)))


def words(text: str) -> list[str]:
    """The folded words of running text. `IMG_0042` has two."""
    return [word[:LONGEST_WORD] for word in _WORD.findall(fold(text))]


def stems(text: str) -> list[str]:
    return [stem(word) for word in words(text)]


def pairs(terms: list[str]) -> list[str]:
    """Each two neighbours as one term, which is how a quoted phrase is found."""
    return [f"{first} {second}" for first, second in pairwise(terms)]


def tag_words(name: str) -> list[str]:
    """The folded words of a tag's name. Signs count, so that `^_^` and `5*` stay themselves."""
    folded = fold(name)
    return [word for word in _TAG_SEPARATOR.split(folded) if word] or [folded]

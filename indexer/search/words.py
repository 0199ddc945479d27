"""How text becomes search terms, the same when indexing and when asking.

Whoosh's analyzers drop `it`, `猫` and `c++`, and its stemmer merges `universe` with `university`.
Here nothing is dropped, and only case, accents and English plurals are folded.
"""

import gzip
import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from pathlib import Path

LONGEST_WORD = 24
"""Longer words are told apart by this many letters."""

_ACCENTS = re.compile("[\u0300-\u036f\ufe0f]")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"}
)
# Indexed a character at a time: scripts without spaces, Korean, whose particles join the word
# before them, and pictographs.
_UNSPACED = "\u0e00-\u0eff\u2600-\u27bf\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3\U0001f300-\U0003134f"
_INDIC = "\u0900-\u0963\u0970-\u0dff"
_WORD = re.compile(rf"[{_UNSPACED}]|\d+|(?:[^\W\d_{_UNSPACED}]|[{_INDIC}])+(?:[+#]+(?!\w))?")
_TAG_SEPARATOR = re.compile(r"[\s,()]+|(?<=[^\W_])[-_](?=[^\W_])")

# Japanese and Chinese have no spaces, but particles and "photos taken" stand between their words.
PARTICLE = "[のでにとをはがへ的在]|撮った|写真|照片"
_HIRAGANA = "[\u3040-\u309f]"
_BETWEEN_WORDS = re.compile(
    rf"((?<!{_HIRAGANA})(?<=\w)[のでにとをはがへ](?!{_HIRAGANA})|[的在](?=\w)|撮った|写真|照片)"
)

_IRREGULAR = {
    "buses": "bus", "cacti": "cactus", "calves": "calf", "children": "child", "elves": "elf",
    "feet": "foot", "fungi": "fungus", "geese": "goose", "halves": "half", "hooves": "hoof",
    "knives": "knife", "larvae": "larva", "leaves": "leaf", "loaves": "loaf", "men": "man",
    "mice": "mouse", "oxen": "ox", "scarves": "scarf", "shelves": "shelf", "teeth": "tooth",
    "wharves": "wharf", "wives": "wife", "wolves": "wolf", "women": "woman",
}  # fmt: skip
_NOT_PLURAL = {"mars", "news", "wales"}


def fold(text: str) -> str:
    """Return the text in lower case, without accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def stem(word: str) -> str:
    """Return the singular of a folded English plural, and any other word as it is.

    Spelling alone would make Andreas the plural of Andrea, so the singular must be in a dictionary.
    """
    if word in _NOT_PLURAL or word.endswith("ss") or not word.endswith("s") or word in _IRREGULAR:
        return _IRREGULAR.get(word, word)
    singulars = word[:-1], re.sub("(?<=[sxzho])es$", "", word), re.sub("ies$", "y", word)
    return next((each for each in singulars if is_english(each)), word)


def is_english(word: str) -> bool:
    """Return whether the dictionary has this folded word, and a plural of it."""
    return word in _nouns()


@cache
def _nouns() -> frozenset[str]:
    lines = gzip.decompress(Path(__file__).with_name("nouns.txt.gz").read_bytes()).decode()
    return frozenset(lines.splitlines())


def words(text: str) -> list[str]:
    """Return the folded words of running text. `IMG_0042` has two."""
    return [word[:LONGEST_WORD] for word in _WORD.findall(fold(text))]


def split_at_particles(text: str) -> list[str]:
    """Return unspaced text in pieces, its particles among them: `ローマ`, `の`, `写真`."""
    return list(filter(None, _BETWEEN_WORDS.split(text)))


def joined(pieces: Iterable[str]) -> str:
    """Return the pieces with spaces between them, except beside a particle."""
    return re.sub(f" ?({PARTICLE}) ?", r"\1", " ".join(pieces))


def stems(text: str) -> list[str]:
    return [stem(word) for word in words(text)]


def pairs(terms: list[str]) -> list[str]:
    """Return each two neighbours as one term, which is how a quoted phrase is found."""
    return [f"{first} {second}" for first, second in pairwise(terms)]


def tag_words(name: str) -> list[str]:
    """Return the folded words of a tag's name. Signs are kept, as in `^_^` and `5*`."""
    folded = fold(name)
    return [word for word in _TAG_SEPARATOR.split(folded) if word] or [folded]


def accented_letters(name: str) -> list[str]:
    """Return the letters that `fold` would change for more than their case."""
    return [
        letter for letter in unicodedata.normalize("NFC", name).lower() if fold(letter) != letter
    ]

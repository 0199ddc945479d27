"""The names of the feature groups, and of the sets that `--features` accepts."""

from typing import NamedTuple

from indexer.errors import TagfillError

EMBEDDING = "embedding"


class Group(NamedTuple):
    """A classic feature group. `version` rises whenever its values would change."""

    dimensions: int
    version: int = 1


COLOUR = {
    "rgb": Group(216),
    "hsv": Group(256),
    "lab": Group(324),
    "opponent": Group(324),
    "rg": Group(256),
    "transformed": Group(216),
}
SALIENT_COLOUR = {f"{name}-salient": group for name, group in COLOUR.items()}
TEXTURE = {
    "gabor-magnitude": Group(216),
    "gabor-phase": Group(192),
    "haar": Group(192),
    "sift": Group(512),
    "hog": Group(324),
}
CLASSIC = {"cpam": Group(128), **COLOUR, **SALIENT_COLOUR, **TEXTURE}
"""Every group but the embedding, whose dimensions and signature belong to its model."""

SETS = {
    "default": (EMBEDDING, "cpam", "hsv", "lab"),
    "classic": tuple(CLASSIC),
    "all": (EMBEDDING, *CLASSIC),
}


class UnknownFeatures(TagfillError):
    """`--features` named something that is neither a set nor a group."""


def resolve(feature_set: str) -> tuple[str, ...]:
    """Return the groups that a comma-separated list of sets and groups names, in a fixed order."""
    chosen: set[str] = set()
    for name in (part.strip().lower() for part in feature_set.split(",")):
        if name not in SETS and name not in SETS["all"]:
            raise UnknownFeatures(
                f"There is no feature group named {name!r}. "
                f"Use {', '.join(SETS)}, or any of: {', '.join(SETS['all'])}."
            )
        chosen.update(SETS.get(name, (name,)))
    return tuple(name for name in SETS["all"] if name in chosen)

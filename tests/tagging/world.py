"""A made-up world whose photos show known things, at known times and places."""

import zlib
from functools import cache

import numpy as np
from scipy.sparse import csr_array

from indexer.tagging.base import PhotoSet, Vocabulary
from indexer.tagging.completion.completer import TagCompleter
from indexer.tagging.completion.context import context_groups
from indexer.tagging.completion.lexicon import Lexicon
from indexer.tagging.completion.space import unit
from indexer.tagging.completion.training_set import TrainingSet
from indexer.tagging.kinds import Kind

THINGS = ("dog", "waterfall", "wedding", "woman", "rose", "boat", "tiger", "giraffe")
MEANINGS = {
    "Anna": ("person", "woman"),
    "Bella": ("person",),
    "Smith wedding": ("occasion", "wedding"),
    "Iceland": ("place", "waterfall"),
    "Rome": ("place",),
    "Hamburg": ("place",),
    "to print": ("other",),
    "Hund": ("dog",),
    "dogs": ("dog",),
}
EACH = 30
PHOTOS = EACH * len(THINGS)
DAY = 24
JUNE = 433_224 + 10
"""Ten in the morning of 4 June 2019, in hours since 1970."""
ROME, HAMBURG = (41.9, 12.5), (53.55, 10.0)


def direction(name):
    return unit(np.random.default_rng(zlib.crc32(name.encode())).standard_normal(256, np.float32))


def word(name, meanings=None):
    """As with the real model, all words are alike, and match what they name only faintly."""
    meanings = meanings or MEANINGS.get(name, (name.lower(),))
    return unit(direction("words") + sum(0.2 * direction(each) for each in meanings))


@cache
def lexicon():
    everyday = np.array([word(name) for name in (*THINGS, *"abcdefghijklmnopqrstuvwxyz")])
    samples = {k: np.array([word(k, (k.value, f"{k}{i}")) for i in range(20)]) for k in Kind}
    return Lexicon.learn(
        everyday, word("woman")[None] - 0.1 * direction("woman"), word("dog")[None], samples
    )


def photos_of(thing, start=0, stop=EACH):
    return THINGS.index(thing) * EACH + np.arange(start, stop)


def mixed(start, stop):
    """Rows that show each thing in turn, as the photos of one outing do."""
    return np.arange(PHOTOS).reshape(len(THINGS), EACH).T.ravel()[start:stop]


def outing(rows, start, position=None, folder=None):
    """The photos were taken five minutes apart, within a few hundred metres."""
    return rows, start + np.arange(len(rows)) / 12, position, folder


def world(tags, *outings, text=True, dated=True, rejected=(), **rulings):
    """`EACH` photos of every thing, with these rows for each tag or `A|B` path.

    Those that are in no outing were taken weeks apart, years earlier, with no position.
    """
    rng = np.random.default_rng(0)
    things = np.repeat([direction(thing) for thing in THINGS], EACH, axis=0)
    vectors = unit(things + 0.9 * unit(rng.standard_normal(things.shape, np.float32)))
    hours = JUNE - 30.0 * DAY * (24 + rng.permutation(PHOTOS)) if dated else np.full(PHOTOS, np.nan)
    degrees, folders = np.full((PHOTOS, 2), np.nan), np.ones(PHOTOS)
    for rows, times, position, folder in outings:
        hours[rows], folders[rows] = times, folder or 1
        if position:
            degrees[rows] = position + rng.normal(0, 0.002, (len(rows), 2))
    matrices = np.zeros((2, PHOTOS, len(tags)), np.float32)
    for matrix, said in zip(matrices, (tags, dict(rejected)), strict=True):
        for path, rows in said.items():
            matrix[rows, list(tags).index(path)] = 1
    names = [path.split("|")[-1] for path in tags]
    parents = np.array([list(tags).index(p.split("|")[0]) if "|" in p else -1 for p in tags])
    days = np.nan_to_num(hours // DAY, nan=-1).astype(int)
    context = context_groups(hours, degrees, folders)
    return TrainingSet(
        PhotoSet({"embedding": vectors}, *map(csr_array, matrices), days, context),
        np.arange(PHOTOS),
        Vocabulary(names, np.array([word(name) for name in names]) if text else None, parents),
        lexicon() if text else None,
        **rulings,
    )


def kind(data):
    """Of the last tag."""
    return TagCompleter().fit(data).kinds_[-1]


def given_to(data, column=-1):
    """The rows that have the tag, by the owner or the machine."""
    confidences = TagCompleter().fit(data).predict_proba(data.rows)
    return set(np.flatnonzero((confidences + data.photos.tags)[:, column] >= 0.5).tolist())


PLAIN = {thing: photos_of(thing, 10, 25) for thing in THINGS[:-1]}
"""An owner who tags half of the photos with what they show."""

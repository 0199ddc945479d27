"""Real folders of tagged photos that are large enough to evaluate on."""

from datetime import date, timedelta

import numpy as np

from indexer.storage.storage import Storage
from tests.builders import COLOURS, index, write_photo

WARMTH = {"red": "Fire|warm", "green": "Water|cool", "blue": "Water|cool"}


def colour_album(root, photos=120):
    """A library of tinted photos, each from its own day, tagged as an owner would: in part.

    Every photo has `Fire|warm` or `Water|cool`. Three in four also have their colour.
    """
    for n in range(photos):
        colour = list(COLOURS)[n % 3]
        tags = [WARMTH[colour], *([colour] if n % 4 else [])]
        taken = f"{date(2020, 1, 1) + timedelta(days=20 * n):%Y:%m:%d} 12:00:00"
        write_photo(root / "photos" / f"{colour}-{n}.jpg", n, colour=colour, tags=tags, taken=taken)
    return indexed(root)


def indexed(root):
    """A library, needing no model, of the folder `photos` in `root`."""
    storage = Storage(root / "library")
    storage.settings.features = "hsv,lab"
    index(storage, root / "photos")
    return storage


def outings_album(root, untagged=()):
    """A library of 18 outings with 6 photos each, whose tags are of three kinds.

    A photo's colour is its subject, its outing its occasion, and `to print` follows no rule. The
    `untagged` file names get no tags.
    """
    rng = np.random.default_rng(0)
    for n in range(108):
        outing, colour = n // 6, list(COLOURS)[n % 3]
        tags = [WARMTH[colour], *([colour] if n % 4 else []), f"Events|Outing {outing}"]
        tags += ["reds"] * (n % 12 in (0, 3))  # The machine gives only one of `red` and `reds`.
        tags += ["to print"] * (rng.random() < 0.3)
        taken = f"{date(2020, 2, 1) + timedelta(days=40 * outing):%Y:%m:%d} 12:{n % 6}0:00"
        path = root / "photos" / f"{n}.jpg"
        write_photo(path, n, colour=colour, tags=() if path.name in untagged else tags, taken=taken)
    return indexed(root)

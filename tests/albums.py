"""Real folders of tagged photos that are large enough to evaluate on."""

from datetime import date, timedelta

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

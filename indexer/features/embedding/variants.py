"""The three image towers. Each trades a little accuracy for speed against the one before."""

from typing import NamedTuple


class Variant(NamedTuple):
    name: str
    size: int
    """The side of the square that the tower looks at, in pixels."""
    merges: tuple[tuple[int, int], ...] = ()
    """Blocks, counted from 0, with how many tokens are kept after the attention of each."""


FULL = Variant("224", 224)
"""The model as it is published."""
MERGED = Variant("224-merged", 224, ((3, 112), (7, 64)))
SMALL = Variant("160", 160, ((3, 64), (7, 48)))
"""It is tuned to imitate `FULL`."""

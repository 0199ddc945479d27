"""The settings of tag completion."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CompletionSettings:
    """The defaults were chosen on validation photos, and serve every library."""

    sample: int = 20_000
    """How many photos the library's mean and covariance are estimated from."""
    max_examples: int = 600
    """How many of a tag's examples its linear score is learnt from."""
    ridge: float = 1.0
    """The linear score's penalty, in units of the mean variance."""

    neighbours: int = 48
    """How many look-alikes vote on a photo's subjects."""
    neighbour_ridge: float = 10.0
    """Look-alikes are best found with only the strongest axes toned down."""
    classic_share: float = 0.2
    """The share of the distance between look-alikes that is colour and texture."""
    background: int = 200
    """How many photos vote even if untagged, to show what a tag is not."""

    context_neighbours: int = 24
    """How many photos that are near in time, or in space, vote on a place or an occasion."""
    smoothing: float = 0.03
    """The kernel weight at which such a vote counts half."""

    candidates: int = 10
    """How many candidates a photo stores, and as many of the owner's tags besides."""
    likely: float = 0.2
    """It also stores every candidate with this confidence."""
    synonym: float = 0.7
    """The cosine of two words' centred vectors from which they mean the same."""
    own_vocabulary: int = 50
    """So many subjects of the owner's halve the odds of every starter word."""

    without: frozenset[str] = frozenset()
    """Terms and traits of the combination to leave out, for measuring what they add."""

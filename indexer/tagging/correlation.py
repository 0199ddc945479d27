"""How likely one tag is beside another (the HPM paper's equations 15 to 17).

    p(i, t)     = 1 where photo t has tag i, else min((H W)(t, i), 1)      the pseudo profile
    corr(i, j)  = Σₜ p(i, t) p(j, t)
    P(j | i)    = corr(i, j) / (corr(i, i) + corr(j, j) − corr(i, j))

Every function returns a dense (m, m) float32 array holding P(j | i) at [i, j]. The Laplace and
Jelinek-Mercer estimates are the paper's baselines.
"""

import numpy as np
from scipy.sparse import csr_array

from indexer.tagging.neighbours import blocks
from indexer.tagging.nmf import factorise

SAMPLE = 10_000
"""Real co-occurrences are counted on every photo, and NMF's additions on at most this many."""


def cooccurrence(tags: csr_array) -> np.ndarray:
    """Return the number of photos that have both tags."""
    return (tags.T @ tags).toarray().astype(np.float32, copy=False)


def jaccard(corr: np.ndarray) -> np.ndarray:
    own = corr.diagonal()
    union = own[:, None] + own - corr
    return np.divide(corr, union, out=union, where=union > 0)


def nmf_correlation(tags: csr_array, rank: int) -> np.ndarray:
    """Return the Jaccard overlap of (n, m) tags, smoothed by a factorisation of that rank."""
    tagged = np.flatnonzero(np.diff(tags.indptr))
    sample = tags[np.sort(np.random.default_rng(0).permutation(tagged)[:SAMPLE])]
    factors = factorise(sample, rank)
    added = -cooccurrence(sample)
    for block in blocks(*sample.shape):
        profiles = np.minimum(factors.photos[block] @ factors.tags + sample[block].toarray(), 1)
        added += profiles.T @ profiles
    added *= max(len(tagged) / SAMPLE, 1)
    added += cooccurrence(tags)
    return jaccard(added)


def laplace_correlation(tags: csr_array) -> np.ndarray:
    """Return (count(i, j) + 1) / (count(i) + m)."""
    counts = cooccurrence(tags)
    return (counts + 1) / (counts.diagonal()[:, None] + len(counts))


def jelinek_mercer_correlation(tags: csr_array, share: float = 0.1) -> np.ndarray:
    """Return (1 − share) count(i, j) / count(i) + share count(j) / n."""
    counts = cooccurrence(tags)
    own = counts.diagonal()
    return (1 - share) * counts / np.maximum(own, 1)[:, None] + share * own / max(tags.shape[0], 1)


def given_evidence(given: csr_array, correlation: np.ndarray, floor: float) -> np.ndarray:
    """Return (n, m) Σ log(P(u | w) + floor) over each photo's given tags u (equation 9).

    The floor keeps one given tag from ruling out every tag that it was never seen with.
    """
    used = np.unique(given.indices)
    return given[:, used] @ np.log(correlation[:, used].T + floor)

"""What taggers need to choose their settings on training photos, and evaluation to judge them."""

import numpy as np
from scipy.sparse import csr_array

from indexer.tagging.base import PhotoSet

ANNOTATION_LENGTH = 5
"""Tags on a finished photo in both papers, the given ones included."""


def tagged_sample(photos: PhotoSet, limit: int) -> PhotoSet:
    """Return up to `limit` of the photos that have a tag, always the same ones."""
    tagged = np.flatnonzero(np.diff(photos.tags.indptr))
    return photos.take(np.sort(np.random.default_rng(0).permutation(tagged)[:limit]))


def hold_out(photos: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows to learn from, and the quarter (at most 1,200) to validate on."""
    held, kept = np.split(np.random.default_rng(0).permutation(photos), [min(photos // 4, 1_200)])
    return np.sort(kept), np.sort(held)


def draw_given(tags: csr_array, count: int, seed: int) -> csr_array:
    """Return `count` of each photo's tags at random, or all of them where it has no more."""
    rows, columns = tags.nonzero()
    shuffled = np.lexsort((np.random.default_rng(seed).random(len(rows)), rows))
    chosen = shuffled[np.arange(len(rows)) - np.searchsorted(rows, rows) < count]
    return csr_array(
        (np.ones(len(chosen), np.float32), (rows[chosen], columns[chosen])), tags.shape
    )


def annotate(scores: np.ndarray, given: csr_array, length: int) -> csr_array:
    """Return (n, m) ones for each photo's `length` best tags that were not given.

    Tags that share a photo's lowest score have nothing to speak for them, and are not suggested.
    """
    open_scores = scores.astype(np.float32)
    lowest = open_scores.min(axis=1, initial=np.inf)
    open_scores[given.nonzero()] = -np.inf
    length = min(length, scores.shape[1])
    columns = np.argpartition(-open_scores, length - 1, axis=1)[:, :length].ravel()
    rows = np.arange(len(scores)).repeat(length)
    kept = open_scores[rows, columns] > lowest[rows]
    return csr_array((np.ones(kept.sum(), np.float32), (rows[kept], columns[kept])), scores.shape)


def precision_recall(predicted: csr_array, truth: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Return each word's precision and recall, both NaN for a word that no photo truly has."""
    right = (predicted * truth).sum(axis=0).astype(float)
    true = truth.sum(axis=0)
    right[true == 0] = np.nan
    return right / np.maximum(predicted.sum(axis=0), 1), right / np.maximum(true, 1)


def harmonic_mean(precision: np.ndarray, recall: np.ndarray) -> np.ndarray:
    return 2 * precision * recall / np.maximum(precision + recall, 1e-12)


def annotation_f1(scores: np.ndarray, tags: csr_array, given: csr_array, length: int) -> float:
    """Return the F1 of the words' mean precision and mean recall, on the tags not given."""
    precision, recall = precision_recall(annotate(scores, given, length), tags - given)
    if np.isnan(recall).all():
        return 0
    return float(harmonic_mean(np.nanmean(precision), np.nanmean(recall)))

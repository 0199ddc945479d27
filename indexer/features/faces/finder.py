"""From a picture to its faces' boxes and vectors.

The whole picture is searched at a modest size. Each candidate is then looked at again, upright
and at the size that suits the detector, which drops false ones and steadies the landmarks. On
40-pixel faces, that raises the usual cosine between two faces of one person from 0.50 to 0.62.
"""

from itertools import islice

import cv2
import numpy as np

from indexer.features.faces import network
from indexer.features.faces.detector import Detector, distinct
from indexer.features.faces.model import DIMENSIONS, FaceModel

_SEARCH_SIZES = (320, 1280)
_MIN_CANDIDATE, _MIN_CLOSE_UP, _MIN_SCORE = 0.4, 0.6, 0.7
_MIN_PIXELS = 16
_MAX_FACES = 200
_CLOSE_UP = 160
"""The edge of the window in which a candidate is looked at again. The face fills half of it."""
_ALIGNED = 112
_LANDMARKS = np.array([[38.29, 51.7], [73.53, 51.5], [56.03, 71.74], [41.55, 92.37], [70.73, 92.2]])
"""Where SFace expects them in its input."""
_CLEAR = 10
"""The length of SFace's output for a sharp face. It is about half that for a smudge."""


class FaceFinder:
    def __init__(self, model: FaceModel) -> None:
        self._detector, self._recogniser = Detector(model.detector), network.load(model.recogniser)

    def find(self, picture: np.ndarray) -> np.ndarray:
        """Return (k, 4 + 128) for the faces in an RGB picture, from left to right.

        Each has its left, top, right and bottom as fractions of the picture, then its vector.
        """
        rough = self._detector.detect(picture, _SEARCH_SIZES, _MIN_CANDIDATE)
        found = []
        for box, landmarks, _ in islice(zip(*rough, strict=True), _MAX_FACES):
            face = max(box[2:] - box[:2]) >= _MIN_PIXELS and self._close_up(picture, box, landmarks)
            face = face and self._close_up(picture, *face[:2])
            if face and face[2] >= _MIN_SCORE:
                found.append(face)
        if not found:
            return np.zeros((0, 4 + DIMENSIONS), np.float32)
        boxes, landmarks, scores = map(np.array, zip(*found, strict=True))
        kept = sorted(distinct(boxes, scores), key=lambda each: boxes[each, 0])
        fractions = np.clip(boxes[kept] / (picture.shape[1::-1] * 2), 0, 1)
        vectors = [self._describe(picture, landmarks[each]) for each in kept]
        return np.hstack([fractions, vectors], dtype=np.float32)

    def _describe(self, picture: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
        """Blurred and turned faces all resemble each other, so their vectors are left shorter."""
        aligned = _warp(picture, _similarity(landmarks, _LANDMARKS), _ALIGNED)
        vector = self._recogniser(aligned)["fc1"][0]
        length = np.linalg.norm(vector)
        return vector / length * min(length / _CLEAR, 1) ** 0.4

    def _close_up(
        self, picture: np.ndarray, box: np.ndarray, landmarks: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, float] | None:
        """Return a candidate's corrected box and landmarks and its score, if it is a face."""
        turn, middle = _similarity(landmarks, _LANDMARKS)[:, :2], _CLOSE_UP / 2
        zoom = middle / max(box[2:] - box[:2])
        turn *= zoom / np.linalg.norm(turn[0])
        shift = middle - turn @ (box[:2] + box[2:]) / 2
        window = _warp(picture, np.column_stack([turn, shift]), _CLOSE_UP)
        nearby = self._detector.detect(window, (_CLOSE_UP,), _MIN_CLOSE_UP)
        for found, points, score in zip(*nearby, strict=True):
            centre, half = (found[:2] + found[2:]) / 2, (found[2:] - found[:2]) / 2 / zoom
            if np.linalg.norm(centre - middle) < middle / 3:
                back = np.linalg.inv(turn).T
                centre = (centre - shift) @ back
                return np.hstack([centre - half, centre + half]), (points - shift) @ back, score
        return None


def _similarity(points: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return the (2, 3) turn, zoom and shift that best take (k, 2) points to their targets."""
    source, target = points @ [1, 1j], targets @ [1, 1j]
    (z, shift), *_ = np.linalg.lstsq(np.column_stack([source, np.ones(len(source))]), target)
    return np.array([[z.real, -z.imag, shift.real], [z.imag, z.real, shift.imag]])


def _warp(picture: np.ndarray, transform: np.ndarray, size: int) -> np.ndarray:
    """Return the square that a (2, 3) transform maps the picture to, averaging where it shrinks."""
    fine = max(int(1 / np.linalg.norm(transform[0, :2])), 1)
    transform = transform * fine + [0, 0, (fine - 1) / 2]
    large = cv2.warpAffine(picture, transform, (size * fine,) * 2, flags=cv2.INTER_LINEAR)
    return cv2.resize(large, (size, size), interpolation=cv2.INTER_AREA)

"""YuNet: where the faces are, and their eyes, nose and mouth."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from indexer.features.faces import network

_STRIDES = (8, 16, 32)
_SAME_FACE = 0.3
"""The overlap, as intersection over union, from which two boxes are one face."""


class Detections(NamedTuple):
    """k faces, in pixels."""

    boxes: np.ndarray
    """(k, 4) left, top, right, bottom."""
    landmarks: np.ndarray
    """(k, 5, 2) the eyes, the nose and the corners of the mouth, from the picture's left."""
    scores: np.ndarray
    """(k,) from 0 to 1."""


class Detector:
    """Finds faces of about 10 to 300 pixels."""

    def __init__(self, file: Path) -> None:
        self._network = network.load(file)

    def detect(self, picture: np.ndarray, sizes: tuple[int, ...], min_score: float) -> Detections:
        """Return the faces in an RGB picture, surest first, looking at it with those long edges."""
        scales = {min(size / max(picture.shape), 1) for size in sizes}
        found = [self._at(picture, scale, min_score) for scale in sorted(scales)]
        boxes, landmarks, scores = map(np.concatenate, zip(*found, strict=True))
        kept = distinct(boxes, scores)
        return Detections(boxes[kept], landmarks[kept], scores[kept])

    def _at(self, picture: np.ndarray, scale: float, min_score: float) -> Detections:
        if scale < 1:
            size = [max(round(edge * scale), 1) for edge in picture.shape[1::-1]]
            picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
        margins = [(0, -edge % _STRIDES[-1]) for edge in picture.shape[:2]]
        picture = np.pad(picture, [*margins, (0, 0)])
        outputs, found = self._network(picture[..., ::-1]), []
        for stride in _STRIDES:
            face, thing, box, points = (
                outputs[f"{name}_{stride}"][0] for name in ("cls", "obj", "bbox", "kps")
            )
            scores = np.sqrt(face * thing)[:, 0]
            cells = np.flatnonzero(scores >= min_score)
            corners = np.column_stack(np.divmod(cells, picture.shape[1] // stride)[::-1])
            centres, halves = corners + box[cells, :2], np.exp(box[cells, 2:]) / 2
            boxes = np.hstack([centres - halves, centres + halves])
            landmarks = corners[:, None] + points[cells].reshape(-1, 5, 2)
            found.append((boxes * stride / scale, landmarks * stride / scale, scores[cells]))
        return Detections(*map(np.concatenate, zip(*found, strict=True)))


def distinct(boxes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return the indices of the boxes that no surer one overlaps, surest first."""
    rectangles = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    return np.array(cv2.dnn.NMSBoxes(rectangles.tolist(), scores.tolist(), 0, _SAME_FACE), int)

"""Where the two face networks come from: OpenCV Zoo's repositories on Hugging Face, or a folder."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from indexer.errors import TagfillError
from indexer.features.download import RemoteFile, download
from indexer.progress import Progress

DIMENSIONS = 128
VERSION = "yunet-sface-1"
"""Change this when a picture would give other faces, so that they are found again."""

DETECTOR = "face_detection_yunet_2023mar_int8bq.onnx"
RECOGNISER = "face_recognition_sface_2021dec_int8bq.onnx"
REPOSITORIES = {
    DETECTOR: "opencv/face_detection_yunet",
    RECOGNISER: "opencv/face_recognition_sface",
}
FILES = {
    DETECTOR: RemoteFile(
        122_489, "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10"
    ),
    RECOGNISER: RemoteFile(
        10_667_852, "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee"
    ),
}


class FaceModelUnavailable(TagfillError):
    def __init__(self, reason: object) -> None:
        super().__init__(" ".join(str(reason).split()).rstrip("."))

    def __str__(self) -> str:
        return (
            f"Faces were not looked for, because their model is missing ({self.args[0]}). "
            f"Put {DETECTOR} and {RECOGNISER} in a folder, and pass --face-model DIR."
        )


class FaceModel(NamedTuple):
    detector: Path
    recogniser: Path


def prepare(directory: Path | None = None, progress: Progress | None = None) -> FaceModel:
    """Return the model in `directory` or TAGFILL_FACE_MODEL, or else the download, checked."""
    if directory is None and (named := os.environ.get("TAGFILL_FACE_MODEL")):
        directory = Path(named)
    paths = []
    for name, file in FILES.items():
        try:
            folder = directory or download(
                REPOSITORIES[name], "main", {name: file}, progress or Progress()
            )
            content = (folder / name).read_bytes()
        except Exception as error:  # The HTTP client differs between versions of huggingface_hub.
            raise FaceModelUnavailable(str(error).partition("\n")[0] or repr(error)) from error
        if hashlib.sha256(content).hexdigest() != file.sha256:
            if directory is None:
                (folder / name).unlink()  # Damaged in the cache. The next run fetches it again.
            raise FaceModelUnavailable(f"{folder / name} is not the published file")
        paths.append(folder / name)
    return FaceModel(*paths)

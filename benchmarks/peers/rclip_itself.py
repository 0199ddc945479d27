"""rclip's own indexing code (written against 3.3.0), given a random model of its architecture.

This is the `rclip` command up to where it would search: it decodes in full on a pool of threads,
embeds batches of 8 on every core, and stores them in SQLite. rclip pins other versions of NumPy
and Pillow than tagfill needs, so this file is run by the Python of an environment of its own.

Arguments: PHOTOS MODEL OUTPUT.
"""

import os
import sys
from pathlib import Path

from rclip import model_download as files
from rclip.main import init_rclip


def main() -> None:
    photos, model, output = map(Path, sys.argv[1:])
    os.environ["RCLIP_DATADIR"] = str(output)
    models = output / files.MODEL_SUBDIR
    # Indexing never opens the text model or the vocabulary, but would download them if absent.
    for unused in models / files.TEXTUAL_ONNX, output / files.TOKENIZER_VOCAB:
        unused.parent.mkdir(exist_ok=True)
        unused.touch()
    (models / files.VISUAL_ONNX).hardlink_to(model)
    rclip, _, database = init_rclip(str(photos), indexing_batch_size=8)
    print(len(list(database.get_image_vectors_by_dir_path(str(photos)))))
    rclip.close()


if __name__ == "__main__":
    main()

"""A stand-in for the steps that make a photo searchable in Immich, at its default quality.

libvips decodes the photo once, at the smallest JPEG scale that will do, and writes the preview
(short edge 1440, JPEG at quality 80 with full chroma) and the thumbnail (short edge 250, WebP).
Pillow then reads the preview, and float32 ViT-B/32 embeds it at 224 px, one photo a call.

It leaves out exiftool, colour profiles, the thumbhash, faces, the job queue, HTTP and PostgreSQL.
"""

import os
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.peers import clip, pool

SIZE, PREVIEW, THUMBNAIL = 224, 1440, 250


def index(model: Path, output: Path, files: list[Path]) -> np.ndarray:
    os.environ["VIPS_CONCURRENCY"] = "1"
    import pyvips

    pyvips.cache_set_max(0)
    run = clip.load(model)
    vectors = []
    for file in files:
        header = pyvips.Image.jpegload(str(file))
        short = min(header.width, header.height)
        shrink = max(s for s in (1, 2, 4, 8) if s == 1 or short / s >= PREVIEW)
        photo = pyvips.Image.jpegload(str(file), shrink=shrink, access="sequential")
        photo = photo.resize(min(PREVIEW * shrink / short, 1)).copy_memory().autorot()
        preview = output / f"{file.stem}.jpeg"
        photo.jpegsave(str(preview), Q=80, subsample_mode="off", strip=True)
        photo.resize(THUMBNAIL / PREVIEW).webpsave(str(output / f"{file.stem}.webp"), Q=80)
        vectors.append(run(clip.preprocess(Image.open(preview), SIZE)[None]))
    return np.concatenate(vectors)


if __name__ == "__main__":
    pool.main(index)

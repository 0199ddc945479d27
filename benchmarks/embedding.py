"""How close the towers that tagfill runs are to float32, and float32 to `transformers`.

    pip install torch transformers
    python -m benchmarks.embedding [--photos 200] [--fast]

None of the pictures or texts here is among the calibration samples.
"""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import click
import numpy as np
import skimage.data
from PIL import Image

from indexer.features.embedding import source
from indexer.features.embedding.graph import Graph
from indexer.features.embedding.image import ImageEncoder
from indexer.features.embedding.inputs import BATCH, Tokens, patches
from indexer.features.embedding.model import prepare
from indexer.features.embedding.text import TextEncoder
from indexer.features.embedding.tower import load_graph
from indexer.features.embedding.towers import image_tower, text_tower
from indexer.features.embedding.weights import Weights
from indexer.photos.decode import decode
from indexer.photos.tag_csv import read_tag_csv
from indexer.progress import Progress

ROOT = Path(__file__).parent.parent
DATA = ROOT.parent / "shared" / "data"
NOT_PHOTOS = ("logo", "horse", "color", "page", "text", "phantom", "chessboard_RGB", "ihc")
SENTENCES = ["Ein Hund im Schnee", "海辺の夕日", "Crème Brûlée 🍮", "very " * 80 + "long"]


def spread(items: Sequence, count: int) -> list:
    return [items[number * len(items) // count] for number in range(count)]


def real_photos(count: int) -> list[Image.Image]:
    """The full-size photos, then Corel5k's and Flickr's small ones in equal numbers."""
    files = sorted(DATA.glob("camera/*"))
    for name in "corel5k", "flickr":
        files += spread(sorted(DATA.glob(f"{name}/images/*")), (count - 5) // 2)
    return [decode(str(file)) for file in files[:count]]


def drawings() -> list[Image.Image]:
    """scikit-image's drawings and scans, and the screenshots in the docs."""
    files = [Path(skimage.data.data_dir, f"{name}.png") for name in NOT_PHOTOS]
    return [decode(str(file)) for file in [*files, *sorted(ROOT.glob("docs/**/*.png"))]]


def texts(count: int) -> list[str]:
    """Tags that Flickr's owners typed, bare and in a prompt, and a few sentences."""
    rows = read_tag_csv(DATA / "flickr" / "user_tags.csv")
    tags = spread(sorted({tag[-1] for row in rows for tag in row.tags}), count)
    return [*SENTENCES, *tags[::2], *(f"a photo of {tag}." for tag in tags[1::2])]


def unrounded(layout: Callable[[Graph], str], inputs: np.ndarray, dtype=np.float32) -> np.ndarray:
    """The vectors of a tower laid out exactly, in floating point."""
    graph = Graph(dtype)
    run = load_graph(graph.serialise(layout(graph)))
    batches = np.resize(inputs, (-(-len(inputs) // BATCH), BATCH, *inputs.shape[1:]))
    return np.concatenate([run(batch) for batch in batches])[: len(inputs)]


def reference(folder: Path, images: list[Image.Image], words: list[str]) -> list[np.ndarray]:
    """The unit vectors of `transformers`, with its own preprocessing and tokenizer."""
    import torch
    from transformers import AutoTokenizer, SiglipImageProcessorPil, SiglipModel

    tokenizer = AutoTokenizer.from_pretrained(source.REPOSITORY, revision=source.REVISION)
    lower = [word.lower() for word in words]
    ids = tokenizer(lower, padding="max_length", max_length=64, truncation=True)["input_ids"]
    processor = SiglipImageProcessorPil.from_pretrained(source.REPOSITORY, revision=source.REVISION)
    with torch.no_grad():
        output = SiglipModel.from_pretrained(folder)(
            input_ids=torch.tensor(ids),
            pixel_values=processor(images, return_tensors="pt")["pixel_values"],
        )
    return [output.image_embeds.numpy(), output.text_embeds.numpy()]


def report(name: str, ours: np.ndarray, theirs: np.ndarray, target: float | None) -> None:
    cosines = np.vecdot(ours[: len(theirs)], theirs[: len(ours)])
    line = f"{name:44}{len(cosines):5}{cosines.mean():9.5f}{cosines.min():9.5f}"
    if target:
        line += f"   target {target}: {np.sum(cosines >= target)} of {len(cosines)} reach it"
    print(line, flush=True)


def timed(name: str, encode: Callable[[list], np.ndarray], items: list) -> np.ndarray:
    start = time.process_time()
    vectors = encode(items)
    print(f"{1000 * (time.process_time() - start) / len(items):.0f} CPU ms a {name}")
    return vectors


@click.command(help=__doc__)
@click.option("--photos", default=200, show_default=True, type=click.IntRange(8))
@click.option("--fast", is_flag=True, help="Check the 144 px tower, which has no target.")
def main(photos: int, fast: bool) -> None:
    model, folder = prepare(fast=fast), source.download(Progress())
    vision, text = Weights(folder, "vision"), Weights(folder, "text")
    pictures, words = real_photos(photos) + drawings(), texts(photos // 4)
    print(f"{model.size} px on {model.device}")
    seen = timed("picture", ImageEncoder(model).encode, pictures)
    read = timed("text", TextEncoder(model).encode, words)

    def layout(graph: Graph) -> str:
        return image_tower(graph, vision, model.size)

    pixels, tokens = patches(pictures, model.size), Tokens(model.text.folder).embed(words)
    exact_seen = unrounded(layout, pixels)
    exact_read = unrounded(lambda graph: text_tower(graph, text), tokens)
    target = None if fast else 0.99
    print(f"{'cosine':44}{'count':>5}{'mean':>9}{'least':>9}")
    report("photos, to float32", seen[:photos], exact_seen, target)
    report("  the full-size ones", seen[:6], exact_seen, target)
    report("drawings and screenshots, to float32", seen[photos:], exact_seen[photos:], None)
    report("texts, to float32", read, exact_read, 0.99)
    half = unrounded(layout, pixels[:8], np.float16)
    report("the GPU's float16 graph on CPU, to float32", half, exact_seen, 0.99)
    if not fast:  # `transformers` would interpolate the positions, which --fast thins.
        their_seen, their_read = reference(folder, pictures[:8], words[:8])
        report("float32 photos, to transformers", exact_seen, their_seen, 0.9999)
        report("float32 texts, to transformers", exact_read, their_read, 0.9999)


if __name__ == "__main__":
    main()

"""What the quicker image towers and rounding to int8 cost, on photos that tuned neither.

    python -m benchmarks.embedding [--every N] [--transformers]

The last option compares float32 with `transformers`: `pip install torch transformers`.
"""

import time
from pathlib import Path

import click
import numpy as np
from PIL import Image
from safetensors.numpy import load_file
from sklearn.metrics import average_precision_score

from benchmarks import DATA
from indexer.features.embedding import source
from indexer.features.embedding.build import Layout
from indexer.features.embedding.graph import Graph
from indexer.features.embedding.image import ImageEncoder
from indexer.features.embedding.inputs import BATCH, Tokens, patches
from indexer.features.embedding.model import prepare
from indexer.features.embedding.siglip import Weights, image_tower, text_tower
from indexer.features.embedding.text import TextEncoder
from indexer.features.embedding.tower import load_graph
from indexer.features.embedding.variants import FULL, MERGED, SMALL, Variant
from indexer.photos.decode import decode
from indexer.photos.tag_csv import read_tag_csv
from indexer.progress import Progress

HIKER = DATA / "owners" / "hiker" / "truth.csv"
SUBJECTS = (
    "animal", "beach", "building", "city", "clouds", "coast", "field", "forest", "lake",
    "landscape", "meadow", "mountain", "mountains", "mountainside", "ocean", "road", "rock", "sea",
    "shore", "sky", "street", "sunlight", "urban", "vehicle", "water", "winter",
)  # fmt: skip
"""The owner's words for things that can be seen, on eleven photos or more."""
SENTENCES = ("Ein Hund im Schnee", "海辺の夕日", "Crème Brûlée 🍮", "very " * 80 + "long")


def unrounded(layout: Layout, inputs: np.ndarray) -> np.ndarray:
    """Return the vectors of a tower in float32."""
    graph = Graph()
    run = load_graph(graph.serialise(layout(graph)))
    batches = np.resize(inputs, (-(-len(inputs) // BATCH), BATCH, *inputs.shape[1:]))
    return np.concatenate([run(batch) for batch in batches])[: len(inputs)]


def unrounded_images(variant: Variant, folder: Path, images: list[Image.Image]) -> np.ndarray:
    weights = Weights(folder, "vision", load_file(source.TUNING) if variant == SMALL else None)
    return unrounded(lambda g: image_tower(g, weights, variant), patches(images, variant.size))


def reference(folder: Path, images: list[Image.Image], words: list[str]) -> list[np.ndarray]:
    """Return the unit vectors of `transformers`, with its own preprocessing and tokenizer."""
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


def compare(name: str, ours: np.ndarray, theirs: np.ndarray) -> None:
    cosines = np.vecdot(ours, theirs)
    print(f"{name}: mean cosine {cosines.mean():.4f}, least {cosines.min():.4f}, of {len(cosines)}")


@click.command(help=__doc__)
@click.option("--every", default=6, show_default=True, help="Run float32 on every Nth photo.")
@click.option("--transformers", is_flag=True)
def main(every: int, transformers: bool) -> None:
    folder, rows = source.download(Progress()), read_tag_csv(HIKER)
    images, words = [decode(row.path) for row in rows], [*SUBJECTS, *SENTENCES]
    shows = np.array([[(word,) in row.tags for word in SUBJECTS] for row in rows])
    model = prepare()
    read, tokens = TextEncoder(model).encode(words), Tokens(model.text.folder).embed(words)
    exact_read = unrounded(lambda graph: text_tower(graph, Weights(folder, "text")), tokens)
    compare("Texts, int8 to float32", read, exact_read)

    seen = {}
    for variant in SMALL, MERGED, FULL:
        encoder, start = ImageEncoder(prepare(variant=variant)), time.process_time()
        seen[variant] = vectors = encoder.encode(images)
        each = 1000 * (time.process_time() - start) / len(rows)
        score = 100 * average_precision_score(shows, vectors @ read[: len(SUBJECTS)].T)
        print(f"{variant.name}: {each:.0f} ms a photo, text match mAP {score:.1f}")
        exact_seen = unrounded_images(variant, folder, images[::every])
        compare(f"{variant.name}, int8 to float32", vectors[::every], exact_seen)
    for variant in SMALL, MERGED:
        compare(f"{variant.name} to {FULL.name}", seen[variant], seen[FULL])
    print(f"Target: the text match of {MERGED.name} is within 2.5 of that of {FULL.name}.")
    if transformers:
        their_seen, their_read = reference(folder, images[::every], words)
        compare("Photos, float32 to transformers", exact_seen, their_seen)
        compare("Texts, float32 to transformers", exact_read, their_read)


if __name__ == "__main__":
    main()

"""Remake the tuned numbers of the `--fast` image tower, and the int8 ranges of every one.

    pip install torch
    python -m benchmarks.tuning ../shared/data

The small tower learns to give the full-size tower's vector, on photos whose tags are never read:
`scenes`, `events` and the first half of `flickr`. Adam tunes the position table, every linear
layer's bias, and a low-rank addition to its weights (LoRA; Hu et al., 2022). Then the ranges for
int8 are measured on some of those photos. It takes about an hour and a half of one core. The
package's file had its 1,000 steps in two rounds, so a new one is close to it but not the same.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import click
import numpy as np
import torch
from safetensors.numpy import save_file
from torch.nn import functional

from indexer.features.embedding import source
from indexer.features.embedding.build import calibrate
from indexer.features.embedding.image import ImageEncoder
from indexer.features.embedding.inputs import PATCH, patches
from indexer.features.embedding.model import prepare
from indexer.features.embedding.siglip import POSITIONS, Weights, image_tower
from indexer.features.embedding.variants import FULL, SMALL, Variant
from indexer.photos.decode import decode
from indexer.photos.tag_csv import read_tag_csv
from indexer.progress import Progress

BATCH, RANK, RATE = 8, 8, 5e-4
CALIBRATION_PHOTOS = 64
# Tuning starts from these rows and columns of the 14 × 14 position table. The model parks its
# attention on a few fixed positions near the corners, and fails without them.
START = np.array([0, 1, 2, 3, 4, 9, 10, 11, 12, 13])
MERGES = dict(SMALL.merges)
Tensor = torch.Tensor


class Adapted(torch.nn.Module):
    """A frozen linear layer plus a tuned bias and low-rank term.

    These are in units of the spread of the example inputs `x` and of their outputs, so that one
    learning rate suits channels of very different sizes.
    """

    def __init__(self, weights: Weights, name: str, x: Tensor) -> None:
        super().__init__()
        self.weight = torch.tensor(weights[f"{name}.weight"]).flatten(1)
        self.bias = torch.tensor(weights[f"{name}.bias"])
        x = x.flatten(0, -2)
        y, spread = x @ self.weight.T, x.std(0)
        self.mean = x.mean(0)
        self.input_unit = (spread + 0.3 * spread.median()) * len(spread) ** 0.5 / 10
        self.output_unit = 1.25 * (y - y.median(0).values).abs().mean(0)
        self.down = torch.nn.Parameter(torch.randn(RANK, len(spread)) / 10)
        self.up = torch.nn.Parameter(torch.zeros(len(self.bias), RANK))
        self.shift = torch.nn.Parameter(torch.zeros(len(self.bias)))

    def tuned(self) -> dict[str, Tensor]:
        up, down = self.up * self.output_unit[:, None], self.down / self.input_unit
        bias = self.bias + self.shift * self.output_unit - up @ (down @ self.mean)
        return {"weight.up": up, "weight.down": down, "bias": bias}

    def forward(self, x: Tensor) -> Tensor:
        up, down, bias = self.tuned().values()
        return functional.linear(x, self.weight, bias) + x @ down.T @ up.T


class Student(torch.nn.Module):
    """What `image_tower` computes for `SMALL`. The first call makes the adapted layers."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.weights, self.layers = weights, torch.nn.ModuleDict()
        self.table = torch.tensor(weights[POSITIONS])
        self.start = self.table[(14 * START[:, None] + START).ravel()]
        self.blend = torch.nn.Parameter(torch.zeros(len(self.start), len(self.table)))
        self.offsets = torch.nn.Parameter(torch.zeros_like(self.start))

    def positions(self) -> Tensor:
        blended = self.blend @ (self.table - self.table.mean(0))
        return self.start + blended + 5 * self.table.abs().mean() * self.offsets

    def tuned(self) -> dict[str, np.ndarray]:
        """Return the tensors that `Weights` takes as its tuning."""
        tensors = {POSITIONS: self.positions()}
        for key, layer in self.layers.items():
            tensors |= {f"{key.replace('/', '.')}.{part}": x for part, x in layer.tuned().items()}
        return {
            name: x.detach().numpy().astype(np.float16 if x.ndim > 1 else np.float32)
            for name, x in tensors.items()
        }

    def forward(self, pixels: Tensor) -> Tensor:
        x = pixels.unflatten(2, (PATCH**2, 3)).mT.flatten(2) / 127.5 - 1
        x = self.linear(x, "embeddings.patch_embedding") + self.positions()
        sizes = torch.ones(x.shape[:2])
        for number in range(self.weights.depth):
            block = f"encoder.layers.{number}"
            normalised = self.normalise(x, f"{block}.layer_norm1")
            query, key, value = (
                self.heads(self.linear(normalised, f"{block}.self_attn.{part}_proj"))
                for part in "qkv"
            )
            attention = self.attention(query, key, sizes)
            mixed = (attention @ value).transpose(1, 2).flatten(2)
            x = x + self.linear(mixed, f"{block}.self_attn.out_proj")
            if number in MERGES:
                features = self.normalise(x, f"{block}.layer_norm2")
                members = groups(features, attention.mean((1, 2)), MERGES[number]) * sizes[:, None]
                sizes = members.sum(2)
                x = members @ x / sizes[..., None]
            x = self.mlp(x, f"{block}.layer_norm2", f"{block}.mlp")
        x = self.pool(self.normalise(x, "post_layernorm"), sizes)
        return functional.normalize(self.mlp(x, "head.layernorm", "head.mlp"), dim=1)

    def pool(self, x: Tensor, sizes: Tensor) -> Tensor:
        weight, bias = (
            torch.tensor(self.weights[f"head.attention.in_proj_{part}"]).chunk(3)
            for part in ("weight", "bias")
        )
        inputs = torch.tensor(self.weights["head.probe"]), x, x
        query, key, value = map(self.heads, map(functional.linear, inputs, weight, bias))
        mixed = (self.attention(query, key, sizes) @ value).flatten(1)
        return self.linear(mixed, "head.attention.out_proj")

    def mlp(self, x: Tensor, norm: str, name: str) -> Tensor:
        hidden = self.linear(self.normalise(x, norm), f"{name}.fc1")
        return x + self.linear(functional.gelu(hidden, approximate="tanh"), f"{name}.fc2")

    def attention(self, query: Tensor, key: Tensor, sizes: Tensor) -> Tensor:
        return (query @ key.mT / key.shape[-1] ** 0.5 + sizes.log()[:, None, None]).softmax(-1)

    def heads(self, x: Tensor) -> Tensor:
        return x.unflatten(2, (self.weights.heads, -1)).transpose(1, 2)

    def normalise(self, x: Tensor, name: str) -> Tensor:
        _, weight, bias = self.weights.layer(name)
        return functional.layer_norm(x, x.shape[-1:], *map(torch.tensor, (weight, bias)), 1e-6)

    def linear(self, x: Tensor, name: str) -> Tensor:
        if (key := name.replace(".", "/")) not in self.layers:
            self.layers[key] = Adapted(self.weights, name, x.detach())
        return self.layers[key](x)


@torch.no_grad()
def groups(features: Tensor, importance: Tensor, keep: int) -> Tensor:
    """Return (batch, keep, tokens), which is 1 where `merge.merge` puts a token in a group."""
    distances = torch.cdist(features, features) ** 2
    less_important = importance[:, None] <= importance[..., None]
    novelty = distances.masked_fill(less_important, 1e9).amin(2) * importance
    kept = novelty.topk(keep, 1).indices[..., None]
    nearest = (distances - torch.eye(len(features[0]))).take_along_dim(kept, 1).argmin(1)
    return (nearest[:, None] == torch.arange(keep)[:, None]).float()


def photos(data: Path, count: int) -> list[str]:
    """Return the photos in the order of tuning: sharp ones and Flickr's thumbnails in turn."""
    sharp = sorted(map(str, [*data.glob("scenes/*.jpg"), *data.glob("events/*/*.jpg")]))
    np.random.default_rng(0).shuffle(sharp)
    small = [row.path for row in read_tag_csv(data / "flickr" / "truth.csv")[:3000]]
    pairs = islice(zip(cycle(sharp), cycle(small)), count // 2)
    return [path for pair in pairs for path in pair]


def pixels(paths: Sequence[str], variant: Variant = SMALL) -> np.ndarray:
    return patches([decode(path) for path in paths], variant.size)


def tune(student: Student, paths: list[str], teacher: Callable[[list[str]], np.ndarray]) -> None:
    torch.manual_seed(0)
    steps = len(paths) // BATCH
    with torch.no_grad():
        student(torch.tensor(pixels(paths[:32])))
    optimiser = torch.optim.Adam(student.parameters(), RATE, betas=(0.9, 0.98))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 10, 1 - step / steps)
    )
    for step in range(steps):
        batch = paths[step * BATCH : (step + 1) * BATCH]
        cosines = (student(torch.tensor(pixels(batch))) * torch.tensor(teacher(batch))).sum(1)
        optimiser.zero_grad()
        (-cosines.mean()).backward()
        # A few photos have gradients many times the usual size.
        torch.nn.utils.clip_grad_norm_(student.parameters(), 0.1)
        optimiser.step()
        schedule.step()
        print(f"step {step}: sharp {cosines[::2].mean():.4f}, small {cosines[1::2].mean():.4f}")


def save(variant: Variant, tuned: dict[str, np.ndarray], paths: Sequence[str], file: Path) -> None:
    """Write the tuned tensors, with the ranges that the layers' inputs have on those photos."""
    weights = Weights(source.download(Progress()), "vision", tuned)
    layout = partial(image_tower, weights=weights, variant=variant)
    ranges = calibrate(layout, pixels(paths, variant), Progress())[0]
    measured = {f"{name}.ranges": np.float16(each) for name, each in ranges.items()}
    save_file(tuned | measured, file)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--steps", default=1000, show_default=True)
@click.option("--output", type=Path, default=source.TUNING.parent, help="A folder.")
def main(data: Path, steps: int, output: Path) -> None:
    folder, paths = source.download(Progress()), photos(data.resolve(), steps * BATCH)
    student, encoder = Student(Weights(folder, "vision")), ImageEncoder(prepare(variant=FULL))
    tune(student, paths, lambda batch: encoder.encode([decode(path) for path in batch]))
    save(SMALL, student.tuned(), paths[:CALIBRATION_PHOTOS], output / source.TUNING.name)
    save(FULL, {}, paths[:CALIBRATION_PHOTOS], output / source.RANGES.name)


if __name__ == "__main__":
    main()

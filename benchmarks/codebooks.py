"""Remake the codebooks in indexer/features/codebooks: `python -m benchmarks.codebooks`.

They are learnt by k-means from public-domain and CC0 photos that scikit-image ships. So few
photos hold few colours and directions, so each is cropped, turned and recoloured at random.
Raise a group's version in indexer/features/groups.py when its codebook changes.
"""

from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageEnhance
from skimage import data
from sklearn.cluster import KMeans

from indexer.features.picture import Picture
from indexer.features.visual_words import CODEBOOKS, descriptors, patterns

COLOUR_PHOTOS = ("astronaut", "chelsea", "coffee", "rocket")
GREY_PHOTOS = ("brick", "camera", "grass", "gravel")


def variations(names: tuple[str, ...], each: int, rng: np.random.Generator) -> Iterator[Picture]:
    for name in names:
        photo = Image.fromarray(getattr(data, name)()).convert("RGB")
        for _ in range(each):
            size = np.array(photo.size) * rng.uniform(0.5, 1)
            corner = rng.uniform(0, np.array(photo.size) - size)
            crop = photo.crop((*corner, *corner + size))
            crop = crop.transpose(Image.Transpose(rng.integers(len(Image.Transpose))))
            crop = Image.merge("RGB", [crop.getchannel(int(c)) for c in rng.permutation(3)])
            yield Picture(ImageEnhance.Color(crop).enhance(rng.uniform(0.1, 1)))


def learn(name: str, vectors: list[np.ndarray], words: int, rng: np.random.Generator) -> None:
    sample = rng.permutation(np.concatenate(vectors))[:60_000]
    prototypes = KMeans(words, n_init=1, max_iter=50, random_state=0).fit(sample).cluster_centers_
    np.save(CODEBOOKS / f"{name}.npy", prototypes.astype(np.float16))
    print(f"{name}: {words} prototypes from {len(sample):,} vectors")


def main() -> None:
    rng = np.random.default_rng(0)
    coloured = list(variations(COLOUR_PHOTOS, 40, rng))
    everything = [*coloured, *variations(GREY_PHOTOS, 15, rng)]
    learn("achromatic", [patterns(picture)[0] for picture in everything], 64, rng)
    learn("chromatic", [patterns(picture)[1] for picture in coloured], 64, rng)
    learn("sift", [descriptors(picture) for picture in everything], 512, rng)


if __name__ == "__main__":
    main()

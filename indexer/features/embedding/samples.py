"""Pictures and phrases on which a tower is calibrated and checked. They need no download."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

PHRASES = (
    "a photo of a dog.",
    "sunset",
    "two children building a sandcastle on a windy beach",
    "a photo of mountains.",
    "geburtstagskuchen mit kerzen",
    "nikon d90 50mm f/1.8",
    "a black and white portrait of an old man",
    "猫",
    "this is a photo of street art.",
    "2008",
    "vélo rouge contre un mur",
    "a screenshot of a spreadsheet",
    "anna",
    "ночной город",
    "new york city",
    "a close-up of a bee on a purple flower, in the garden behind the house, early in the morning",
)


def pictures() -> list[Image.Image]:
    """Return drawings, and sharp, soft, dark and grey versions of scikit-learn's two photos."""
    from sklearn.datasets import load_sample_images

    temple, flower = (Image.fromarray(pixels) for pixels in load_sample_images().images)
    return [
        temple,
        flower.resize((96, 64)),
        _shapes(seed=0, count=40),
        temple.crop((60, 120, 260, 320)),
        flower,
        ImageOps.grayscale(temple).convert("RGB").crop((200, 0, 640, 427)),
        temple.point(lambda level: level**2 // 700).resize((128, 85)),
        ImageOps.invert(flower).crop((150, 80, 400, 330)),
        _shapes(seed=1, count=1500),
        _shapes(seed=2, count=200).filter(ImageFilter.GaussianBlur(4)),
        _page(),
        Image.radial_gradient("L").convert("RGB"),
    ]


def _shapes(seed: int, count: int) -> Image.Image:
    """Overlapping shapes, ever smaller, whose edges and flat areas are much like a photo's."""
    random = np.random.default_rng(seed)
    image = Image.new("RGB", (320, 320), "white")
    draw = ImageDraw.Draw(image)
    for number in range(count):
        corner = random.uniform(-20, 320, 2)
        box = [*corner, *(corner + random.uniform(40, 400, 2) / np.sqrt(number + 4))]
        shape = draw.ellipse if number % 2 else draw.rectangle
        shape(box, fill=tuple(random.integers(256, size=3)))
    return image


def _page() -> Image.Image:
    image = Image.new("RGB", (320, 320), "white")
    lines = "\n".join(phrase for phrase in PHRASES if phrase.isascii())
    ImageDraw.Draw(image).multiline_text((8, 8), lines, fill="black", font_size=22)
    return image

"""Real photo files, and libraries indexed from them."""

from xml.sax.saxutils import escape

import numpy as np
from PIL import Image

from indexer.pipeline import run as pipeline
from indexer.progress import Progress

COLOURS = {"red": (200, 40, 40), "green": (40, 170, 60), "blue": (40, 70, 200)}


def xmp(tags):
    """A packet with these keywords. `A|B` is a path."""

    def bag(items):
        return f"<rdf:Bag>{''.join(f'<rdf:li>{escape(i)}</rdf:li>' for i in items)}</rdf:Bag>"

    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"'
        ' xmlns:lr="http://ns.adobe.com/lightroom/1.0/">'
        f"<dc:subject>{bag(tag.split('|')[-1] for tag in tags)}</dc:subject>"
        f"<lr:hierarchicalSubject>{bag(tags)}</lr:hierarchicalSubject>"
        "</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def write_photo(path, seed=0, *, colour=None, tags=(), taken=None, size=(96, 64), orientation=1):
    """A JPEG of blotches that `seed` decides, tinted by a name in COLOURS.

    `taken` reads like 2020:01:31 12:00:00.
    """
    blotches = np.random.default_rng(seed).integers(0, 256, (4, 6, 3))
    if colour:
        blotches = 0.25 * blotches + 0.75 * np.array(COLOURS[colour])
    image = Image.fromarray(blotches.astype(np.uint8)).resize(size, Image.Resampling.BICUBIC)
    exif = Image.Exif()
    exif[0x0112] = orientation
    if taken:
        exif.get_ifd(0x8769)[0x9003] = taken
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, "JPEG", exif=exif, xmp=xmp(tags) if tags else None)
    return path


def index(storage, *folders, **options):
    """Run the whole pipeline in this process."""
    for folder in folders:
        storage.folders.add(folder)
    return pipeline.update(storage, Progress(), **{"workers": 0} | options)


def reject(storage, photo_id, name):
    with storage.catalogue.transaction():
        storage.edits.decide(storage.tags.ensure([(name,)]).values(), rejected=[photo_id])

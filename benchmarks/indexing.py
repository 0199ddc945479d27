"""Whole `tagfill index` runs beside the peers, on the same full-size JPEGs and the same cores.

    python -m benchmarks.indexing [--photos 600] [--rclip-python ENVIRONMENT/bin/python]

Each run is a fresh process and a fresh library, timed from start to exit, with its model already
downloaded. The first run, on 20 photos, also builds tagfill's graphs, which the later ones reuse.
The modules in benchmarks/peers say exactly what each peer does. rclip's own code runs if it is
given an environment: `python -m venv ENVIRONMENT`, then `pip install rclip==3.3.0` there.
"""

import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import click

from benchmarks import CAMERA, ROOT
from benchmarks.peers import clip, immich_style, rclip_style
from indexer.features.embedding import source
from indexer.features.embedding.model import prepare
from indexer.features.embedding.variants import FULL, SMALL
from indexer.photos.formats import jpeg
from indexer.photos.formats.source import ByteSource
from indexer.progress import Progress
from indexer.storage.storage import Storage
from testkit.server import TAGFILL

DQT = 0xDB
FEW = 20
FLAGS = {"fast": SMALL, "no-fast": FULL}


def make_copies(originals: Path, folder: Path, count: int) -> None:
    """Copies whose pictures differ, in the quantisation steps of their finest details.

    They cost as much to decode as the originals, and tagfill cannot take one for another.
    """
    photos = [bytearray(file.read_bytes()) for file in sorted(originals.glob("*.[jJ][pP][gG]"))]
    folder.mkdir()
    for number, data in zip(range(count), cycle(photos)):
        table = next(s for s in jpeg.segments(ByteSource(io.BytesIO(data))) if s.marker == DQT)
        data[table.end - 3 : table.end] = [1 + number // 32**place % 32 for place in range(3)]
        (folder / f"{number:06}.jpg").write_bytes(data)


def timed(name: str, command: list[str | Path], photos: int) -> tuple[float, str]:
    """Run a command, print its figures, and return its rate and its output."""
    before, start = os.times(), time.perf_counter()
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    seconds, after = time.perf_counter() - start, os.times()
    if done.returncode:
        raise click.ClickException(f"{name} failed:\n{done.stderr}")
    cpu = sum(after[2:4]) - sum(before[2:4])
    print(f"{name:16}{seconds:8.1f}{photos / seconds:10.1f}{1000 * cpu / photos:14.0f}", flush=True)
    return photos / seconds, done.stdout


def time_peer(name: str, command: list[str | Path], size: int, work: Path, photos: int) -> float:
    model, output = work / f"clip-{size}.onnx", work / "output"
    if not model.exists():
        clip.write_model(model, size)
    output.mkdir()
    rate, indexed = timed(name, [*command, work / "photos", model, output], photos)
    if int(indexed) != photos:
        raise click.ClickException(f"{name} indexed {int(indexed)} of {photos} photos")
    shutil.rmtree(output)
    return rate


def time_tagfill(name: str, folder: Path, photos: int, *options: str) -> float:
    root = Path(tempfile.mkdtemp(dir=folder.parent))
    rate, _ = timed(name, [*TAGFILL, "index", folder, "--library", root, *options], photos)
    storage = Storage(root)
    known, lacking = len(set(storage.photos.fingerprints()[1])), storage.undescribed()[0]
    if known != photos or len(lacking):
        raise click.ClickException(f"{name} described {known - len(lacking)} of {photos} photos")
    return rate


def verdict(text: str, met: bool) -> None:
    print(f"{text}: {'met' if met else 'MISSED'}")


@click.command(help=__doc__)
@click.option("--photos", default=600, show_default=True, help="How many copies to index.")
@click.option("--originals", default=CAMERA, type=click.Path(exists=True, path_type=Path))
@click.option("--rclip-python", type=click.Path(exists=True), help="A Python that has rclip.")
@click.option("--also", multiple=True, type=click.Choice(FLAGS), help="Time this option too.")
@click.option("--runs", default=1, show_default=True, help="How often to time each pipeline.")
@click.option("--peer", "chosen", multiple=True, help="Time only these peers, by name.")
def main(
    photos: int,
    originals: Path,
    rclip_python: str | None,
    also: tuple[str, ...],
    runs: int,
    chosen: tuple[str, ...],
) -> None:
    peers: dict[str, tuple[list[str | Path], int]] = {
        "rclip-style": ([sys.executable, "-m", rclip_style.__name__], rclip_style.SIZE),
        "Immich-style": ([sys.executable, "-m", immich_style.__name__], immich_style.SIZE),
    }
    if rclip_python:
        script = ROOT / "benchmarks" / "peers" / "rclip_itself.py"
        peers["rclip"] = ([os.path.abspath(rclip_python), script], rclip_style.SIZE)
    source.download(Progress())
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        work = Path(folder)
        os.environ["TAGFILL_CACHE"] = str(work / "cache")
        make_copies(originals, work / "few", FEW)
        make_copies(originals, work / "photos", photos)
        print(f"{'':16}{'seconds':>8}{'photos/s':>10}{'CPU ms/photo':>14}")
        first, later = (
            FEW / time_tagfill(f"{n} {FEW}", work / "few", FEW) for n in ("first", "later")
        )
        for flag in also:
            prepare(variant=FLAGS[flag])
        for _ in range(runs):
            ours = {"tagfill": time_tagfill("tagfill", work / "photos", photos)}
            for option in (f"--{flag}" for flag in also):
                ours[option] = time_tagfill(option, work / "photos", photos, option)
            rates = {name: time_peer(name, *peers[name], work, photos) for name in chosen or peers}
            fastest = max(rates, key=rates.__getitem__)
            for name, rate in ours.items():
                ratio = rate / rates[fastest]
                verdict(f"{name}: {ratio:.2f}× {fastest} (target 2×)", ratio >= 2)
        tower = prepare().image
        print(f"tagfill embedded on the {'GPU' if tower.gpu else 'CPU'}, in {tower.precision}")

    verdict(
        f"The first run took {first:.0f} s, {first / later:.1f}× a later one (targets 40 s, 8×)",
        first <= min(40, 8 * later),
    )


if __name__ == "__main__":
    main()

"""Whole `tagfill index` runs beside the peers, on the same full-size JPEGs and the same cores.

    python -m benchmarks.indexing [--photos 600] [--rclip-python ENVIRONMENT/bin/python]

Each run is a fresh process and a fresh library, timed from start to exit, with its model already
on disk. The modules in benchmarks/peers say exactly what each peer does. rclip's own code runs
if it is given an environment: `python -m venv ENVIRONMENT`, then `pip install rclip==3.3.0` there.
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

from benchmarks.peers import clip, immich_style, rclip_style
from indexer.features.embedding.model import prepare
from indexer.photos.formats import jpeg
from indexer.photos.formats.source import Source
from indexer.storage.storage import Storage

ROOT = Path(__file__).parent.parent
CAMERA = ROOT.parent / "shared" / "data" / "camera"
DQT = 0xDB
TAGFILL = [sys.executable, "-c", "from searchapp.cli import main; main()"]


def make_copies(originals: Path, folder: Path, count: int) -> None:
    """Copies whose pictures differ, in the quantisation steps of their finest details.

    They cost as much to decode as the originals, and tagfill cannot take one for another.
    """
    photos = [bytearray(file.read_bytes()) for file in sorted(originals.glob("*.[jJ][pP][gG]"))]
    folder.mkdir()
    for number, data in zip(range(count), cycle(photos)):
        table = next(s for s in jpeg.segments(Source(io.BytesIO(data))) if s.marker == DQT)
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


def time_tagfill(options: list[str], work: Path, photos: int) -> float:
    name, root = " ".join(["tagfill", *options]), Path(tempfile.mkdtemp(dir=work))
    rate, _ = timed(name, [*TAGFILL, "index", work / "photos", "--library", root, *options], photos)
    storage = Storage(root)
    known, lacking = len(set(storage.photos.fingerprints()[1])), storage.undescribed()[0]
    if known != photos or len(lacking):
        raise click.ClickException(f"{name} described {known - len(lacking)} of {photos} photos")
    return rate


@click.command(help=__doc__)
@click.option("--photos", default=600, show_default=True, help="How many copies to index.")
@click.option("--originals", default=CAMERA, type=click.Path(exists=True, path_type=Path))
@click.option("--rclip-python", type=click.Path(exists=True), help="A Python that has rclip.")
def main(photos: int, originals: Path, rclip_python: str | None) -> None:
    peers: dict[str, tuple[list[str | Path], int]] = {
        "rclip-style": ([sys.executable, "-m", rclip_style.__name__], rclip_style.SIZE),
        "Immich-style": ([sys.executable, "-m", immich_style.__name__], immich_style.SIZE),
    }
    if rclip_python:
        script = ROOT / "benchmarks" / "peers" / "rclip_itself.py"
        peers["rclip"] = ([os.path.abspath(rclip_python), script], rclip_style.SIZE)
    print(f"{photos} photos; tagfill embeds on {prepare().device}")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        work = Path(folder)
        make_copies(originals, work / "photos", photos)
        # What is done once for a machine, not once for a library, is done before the clock starts.
        make_copies(originals, work / "first", 6)
        for options in [], ["--fast"]:
            first = [*TAGFILL, "index", work / "first", "--library", tempfile.mkdtemp(dir=work)]
            subprocess.run([*first, *options], capture_output=True, check=True)

        print(f"{'':16}{'seconds':>8}{'photos/s':>10}{'CPU ms/photo':>14}")
        default, fast = (time_tagfill(options, work, photos) for options in ([], ["--fast"]))
        rates = {name: time_peer(name, *peer, work, photos) for name, peer in peers.items()}

    fastest = max(rates, key=rates.__getitem__)
    for name, rate, peer, target in (
        ("tagfill", default, "rclip-style", 1.6),
        ("tagfill", default, fastest, 2),
        ("tagfill --fast", fast, fastest, 3),
    ):
        ratio = rate / rates[peer]
        verdict = "met" if ratio >= target else "MISSED"
        print(f"{name}: {ratio:.2f}× {peer} (target {target}×: {verdict})")


if __name__ == "__main__":
    main()

"""Searches a real server while it makes huge previews and holds paused downloads.

    python -m benchmarks.load

Eight previews of a 100-megapixel PNG and eight zip downloads that nobody reads are under way.
Linux only: the server's peak memory comes from /proc.
"""

import re
import socket
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import urlopen

import click
from PIL import Image

import tagfill
from testkit.builders import write_photo
from testkit.server import serving

CLIENTS = 8
DOWNLOAD = (
    b"POST /selection/download?all=1 HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0\r\n\r\n"
)


def make_library(folder: Path, mode: str) -> int:
    """Return the id of its huge photo."""
    with write_photo(folder / "photos/long.jpg", tags=["boat"]).open("ab") as file:
        file.truncate(200 << 20)
    huge = folder / "photos/huge.png"
    Image.linear_gradient("L").resize((10_000, 10_000)).convert(mode).save(huge, compress_level=1)
    with tagfill.Library(folder / "library") as library:
        library.index(folder / "photos", features="hsv", workers=1)
        return library.photo(huge).id


def slowest_search(url: str, photo: int) -> float:
    with ExitStack() as downloads, ThreadPoolExecutor(CLIENTS) as pool:
        for _ in range(CLIENTS):
            client = socket.create_connection(("127.0.0.1", urlsplit(url).port))
            downloads.enter_context(client).sendall(DOWNLOAD)
        previews = [pool.submit(urlopen, f"{url}photos/{photo}/preview") for _ in range(CLIENTS)]
        times = []
        while not all(preview.done() for preview in previews):
            started = time.perf_counter()
            urlopen(f"{url}search?q=boat").read()
            times.append(time.perf_counter() - started)
            time.sleep(0.2)
        assert all(Image.open(preview.result()).width == 2000 for preview in previews)
    return max(times)


@click.command(help=__doc__)
@click.option("--mode", type=click.Choice(["RGB", "RGBA"]), default="RGBA")
def main(mode: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        photo = make_library(Path(scratch), mode)
        with serving(Path(scratch, "library")) as (server, address):
            slowest = slowest_search(address, photo)
            status = Path(f"/proc/{server.pid}/status").read_text()
    peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024
    print(f"Peak memory: {peak / 1e9:.2f} GB (target: under 1.5)")
    print(f"Slowest search: {slowest:.2f} s (target: under 1)")


if __name__ == "__main__":
    main()

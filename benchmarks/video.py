"""What indexing a ten-minute 1080p film costs, counted in full-size photos.

    python -m benchmarks.video [--photos 20] [--features default]

The film is a two-second pan across a real photo, in H.264 at a phone's bit rate, looped without
encoding it again. Times are CPU seconds of whole runs in one process, with the model loaded.
"""

import tempfile
import time
from pathlib import Path

import av
import click
from PIL import Image

import tagfill
from benchmarks import CAMERA
from benchmarks.indexing import make_copies
from testkit.videos import write_looped

_RATE, _PIECE_SECONDS, _FILM_SECONDS = 30, 2, 600


def write_piece(path: Path) -> Path:
    photo = Image.open(min(CAMERA.glob("*.[jJ][pP][gG]")))
    with av.open(str(path), "w") as file:
        options = {"preset": "veryfast", "b": "15M"}
        stream = file.add_stream("libx264", _RATE, options, width=1920, height=1080)
        for number in range(_RATE * _PIECE_SECONDS):
            view = photo.crop((9 * number, 500, 9 * number + 1920, 1580))
            file.mux(stream.encode(av.VideoFrame.from_image(view)))
        file.mux(stream.encode())
    return path


@click.command(help=__doc__)
@click.option("--photos", default=20, show_default=True)
@click.option("--features", default="default", show_default=True)
def main(photos: int, features: str) -> None:
    with tempfile.TemporaryDirectory() as scratch, tagfill.Library(Path(scratch, "l")) as library:

        def cost(*arrivals: Path) -> float:
            for file in arrivals:
                file.rename(folder / file.name)
            start = time.process_time()
            report = library.index(folder, features=features, workers=0)
            assert report.described == len(arrivals)
            return time.process_time() - start

        (folder := Path(scratch, "photos")).mkdir()
        make_copies(CAMERA, Path(scratch, "copies"), photos + 1)
        first, *rest = sorted(Path(scratch, "copies").iterdir())
        piece = write_piece(Path(scratch, "piece.mp4"))
        film = write_looped(Path(scratch, "film.mp4"), piece, _FILM_SECONDS // _PIECE_SECONDS)
        megabytes = film.stat().st_size / 1e6
        cost(first, piece)
        a_photo, the_film = cost(*rest) / photos, cost(film)
    print(f"a photo: {a_photo:.3f} s; the film ({megabytes:,.0f} MB): {the_film:.3f} s")
    print(f"the film costs {the_film / a_photo:.1f} photos (target 20 or fewer)")


if __name__ == "__main__":
    main()

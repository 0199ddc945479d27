"""Checks the dashboard on `flickr`: spot checks' intervals, shuffled tags, and page load times.

python -m benchmarks.dashboard                  # indexes all 6,000 photos first
python -m benchmarks.dashboard --library DIR    # keeps that index and its run for the next time

`truth.csv` answers the spot checks, and is used for nothing else.
"""

import logging
import tempfile
import time
from pathlib import Path

import click
import numpy as np
from PIL import Image, ImageEnhance

from benchmarks import DATA
from indexer.evaluation.spot_checks import PrecisionEstimate
from indexer.photos.spreadsheet import format_tags, write_csv
from indexer.photos.tag_csv import CsvRow, read_tag_csv
from indexer.search.syntax import tag_query
from searchapp.web.app import create_app
from tagfill import Library
from testkit.browser import launched, served

REPEATS = 100


def indexed(root: Path, folder: Path, tags: Path) -> Library:
    library = Library(root)
    library.index(folder, tags=tags, fast=False, faces=False)
    return library


def coverage(library: Library, truth: list[CsvRow]) -> None:
    """Over the concepts that owners also use as tags. The checks are not kept."""
    ids = {str(photo.path): photo.id for photo in library.photos()}
    concepts = {path for row in truth for path in row.tags}
    tags = {tag.path: tag.id for tag in library.tags() if tag.user_defined and tag.path in concepts}
    true = {(ids[row.path], tags[path]) for row in truth for path in row.tags if path in tags}
    found = [
        (photo_id, tag_id)
        for path, tag_id in tags.items()
        for photo_id in library.search(tag_query(path, "machine")).ids
    ]
    precision = np.mean([result in true for result in found])
    click.echo(
        f"{len(found):,} machine results for {len(tags)} tags: true precision {precision:.1%}"
    )
    for size in (20, 50, 200):
        estimates = []
        for seed in range(REPEATS):
            check = library.spot_checks.start(size, sorted(tags.values()), seed)
            library.spot_checks.finish(check.id)
            answers = ["yes" if question[:2] in true else "no" for question in check.questions]
            estimates.append(PrecisionEstimate.of(answers))
        low, high = np.array([each.precision_interval for each in estimates]).T
        covered = np.sum((low <= precision) & (precision <= high))
        click.echo(
            f"  {size:>3} answers: {covered} of {REPEATS} intervals cover it (target 90), mean "
            f"estimate {np.mean([each.precision for each in estimates]):.1%}, "
            f"mean width {100 * np.mean(high - low):.0f} points"
        )


def shuffled(rows: list[CsvRow], scratch: Path) -> None:
    """Each photo gets another's tags, and so does its copy: cropped, brightened and saved again."""
    (folder := scratch / "copies").mkdir()
    listed = []
    for number, other in enumerate(np.random.default_rng(0).permutation(len(rows))):
        photo = Image.open(rows[number].path).convert("RGB")
        cropped = photo.crop((2, 2, photo.width - 2, photo.height - 2))
        for name, image in ("a", photo), ("b", ImageEnhance.Brightness(cropped).enhance(1.05)):
            image.save(folder / f"{number}{name}.jpg", quality=90)
            listed.append((f"{number}{name}.jpg", format_tags(rows[other].tags)))
    with (file := folder / "tags.csv").open("w", encoding="utf-8") as stream:
        write_csv(stream, ["path", "tags"], listed)
    library = indexed(scratch / "shuffled", folder, file)
    maps = {
        row.system: "{:.1%} ({:.1%} to {:.1%})".format(row.map, *row.map_interval)
        for row in library.evaluate().search.retrieval
        if (row.photos, row.words) == ("untagged", 1)
    }
    click.echo(
        f"Shuffled tags, {len(rows):,} near-duplicate pairs: mAP {maps['tagfill']} (target: "
        f"random order's {maps['chance']})"
    )


def load_times(library: Library) -> None:
    """The server's first answer, and Chromium's median time to the load event, charts drawn."""
    if not library.runs.ids():
        library.evaluate(given=(0, 1, 2))
    run = library.runs.ids()[0]
    home = f"/evaluation/runs/{run}"
    addresses = [home + part for part in ("", "/search", "/tags", "/tags/0", "/cut")]
    addresses += ["/evaluation/runs", f"/evaluation/compare?a={run}:0&b={run}:1"]
    app = create_app(library)
    with served(app) as server, launched() as browser:
        page = browser.new_page(base_url=server)
        page.goto("/")
        for address in addresses:
            started = time.perf_counter()
            assert app.test_client().get(address).status_code == 200
            first, loads = 1000 * (time.perf_counter() - started), []
            for _ in range(5):
                page.goto(address)
                loads.append(page.evaluate("performance.getEntries()[0].loadEventStart"))
            click.echo(
                f"{address.replace(run, 'RUN'):<42} first answer {first:4.0f} ms, "
                f"loaded in {np.median(loads):4.0f} ms (target 200)"
            )


@click.command()
@click.option("--data", type=click.Path(exists=True, path_type=Path), default=DATA / "flickr")
@click.option("--library", "root", type=Path, help="Index here, or reuse what is here.")
@click.option(
    "--shuffled", "count", default=400, help="Photos in the shuffled library. 0 leaves it out."
)
def main(data: Path, root: Path | None, count: int) -> None:
    data = data.resolve()
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        library = indexed(root or Path(scratch, "flickr"), data / "images", data / "user_tags.csv")
        coverage(library, read_tag_csv(data / "truth.csv"))
        load_times(library)
        if count:
            shuffled(read_tag_csv(data / "user_tags.csv")[:count], Path(scratch))


if __name__ == "__main__":
    main()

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

from indexer.evaluation import spot_check
from indexer.evaluation.evaluate import Request, evaluate
from indexer.evaluation.runs import Runs
from indexer.photos.spreadsheet import format_tags, write_csv
from indexer.photos.tag_csv import Row, read_tag_csv
from indexer.pipeline import run as pipeline
from indexer.progress import Progress
from indexer.search.searcher import Searcher
from indexer.search.tag_search import TagSearch
from indexer.storage.storage import Storage
from searchapp.background import Indexing
from searchapp.web.app import create_app
from testkit.browser import launched, served

REPEATS = 100


def indexed(root: Path, folder: Path, tags: Path) -> Storage:
    storage = Storage(root)
    storage.folders.add(folder)
    pipeline.update(storage, Progress(), tags=tags)
    return storage


def coverage(storage: Storage, truth: list[Row]) -> None:
    """Over the concepts that owners also use as tags. The checks are not kept."""
    finder, tree, ids = TagSearch(Searcher(storage)), storage.tags.tree(), storage.files.photo_ids()
    named = {path: tree.find(path) for row in truth for path in row.tags}
    tags = {path: tag.id for path, tag in named.items() if tag and tag.owners}
    true = {(ids[row.path], tags[path]) for row in truth for path in row.tags if path in tags}
    found = [
        (n, tag) for path, tag in tags.items() for n in finder.find([path], None, "machine")[0]
    ]
    precision = np.mean([result in true for result in found])
    click.echo(
        f"{len(found):,} machine results for {len(tags)} tags: true precision {precision:.1%}"
    )
    for size in (20, 50, 200):
        estimates = []
        for seed in range(REPEATS):
            rng = np.random.default_rng(seed)
            check = spot_check.draw(storage, finder, size, rng, sorted(tags.values()))
            storage.spot_checks.finish(check.id)
            estimates.append(
                spot_check.estimate(["yes" if q[:2] in true else "no" for q in check.questions])
            )
        low, high = np.array([each.interval for each in estimates]).T
        covered = np.sum((low <= precision) & (precision <= high))
        click.echo(
            f"  {size:>3} answers: {covered} of {REPEATS} intervals cover it (target 90), mean "
            f"estimate {np.mean([each.precision for each in estimates]):.1%}, "
            f"mean width {100 * np.mean(high - low):.0f} points"
        )


def shuffled(rows: list[Row], scratch: Path) -> None:
    """Each photo gets another's tags, and so does its twin: cropped, brightened and saved again."""
    (folder := scratch / "twins").mkdir()
    listed = []
    for number, other in enumerate(np.random.default_rng(0).permutation(len(rows))):
        photo = Image.open(rows[number].path).convert("RGB")
        cropped = photo.crop((2, 2, photo.width - 2, photo.height - 2))
        for name, image in ("a", photo), ("b", ImageEnhance.Brightness(cropped).enhance(1.05)):
            image.save(folder / f"{number}{name}.jpg", quality=90)
            listed.append((f"{number}{name}.jpg", format_tags(rows[other].tags)))
    with (file := folder / "tags.csv").open("w", encoding="utf-8") as stream:
        write_csv(stream, ["path", "tags"], listed)
    storage = indexed(scratch / "shuffled", folder, file)
    (result,) = evaluate(storage, Request(), Progress(), TagSearch.open)["results"]
    maps = {
        row["system"]: "{:.1%} ({:.1%} to {:.1%})".format(row["map"], *row["map_interval"])
        for row in result["search"]["retrieval"]
        if (row["photos"], row["words"]) == ("untagged", 1)
    }
    click.echo(
        f"Shuffled tags, {len(rows):,} near-duplicate pairs: mAP {maps['tagfill']} (target: "
        f"random order's {maps['chance']})"
    )


def load_times(storage: Storage) -> None:
    """The server's first answer, and Chromium's median time to the load event, charts drawn."""
    if not Runs(storage.root).ids():
        evaluate(storage, Request(given=(0, 1, 2)), Progress(), TagSearch.open)
    run = Runs(storage.root).ids()[0]
    home = f"/evaluation/runs/{run}"
    addresses = [home + part for part in ("", "/search", "/tags", "/tags/0", "/cut")]
    addresses += ["/evaluation/runs", f"/evaluation/compare?a={run}:0&b={run}:1"]
    app = create_app(storage, Indexing(storage))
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
@click.option(
    "--data", type=click.Path(exists=True, path_type=Path), default="../shared/data/flickr"
)
@click.option("--library", "root", type=Path, help="Index here, or reuse what is here.")
@click.option("--twins", default=400, help="Photos in the shuffled library. 0 leaves it out.")
def main(data: Path, root: Path | None, twins: int) -> None:
    data = data.resolve()
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        storage = indexed(root or Path(scratch, "flickr"), data / "images", data / "user_tags.csv")
        coverage(storage, read_tag_csv(data / "truth.csv"))
        load_times(storage)
        if twins:
            shuffled(read_tag_csv(data / "user_tags.csv")[:twins], Path(scratch))


if __name__ == "__main__":
    main()

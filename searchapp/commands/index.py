"""`tagfill index`."""

import time
from pathlib import Path
from typing import Any

import click

from searchapp.commands.display import note, show_progress
from searchapp.commands.options import configure, indexing_options, library_option
from searchapp.wording import counted


@click.command()
@indexing_options
@click.option(
    "--tags",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE.csv",
    help="More of your tags, in `path` and `tags` columns.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Work on the dask cluster at this address.")
@library_option
def index(tags: Path | None, workers: int | None, scheduler: str | None, **options: Any) -> None:
    """Index what is new or changed, and complete its tags.

    The library remembers FOLDERS and the options that describe it, so later runs need neither.
    """
    from indexer.pipeline import run as pipeline
    from indexer.storage.status import LIGHTROOM_NOTE, lightroom_kept_its_keywords

    started = time.monotonic()
    storage = configure(**options)
    if not storage.folders.all():
        raise click.UsageError("Name a folder of photos to index.")
    with show_progress() as progress:
        report = pipeline.update(storage, progress, tags=tags, workers=workers, scheduler=scheduler)
    problems = storage.files.problems()
    for problem in problems:
        note(f"{'Skipped' if problem.skipped else 'Note on'} {problem.path}: {problem.reason}")
    if report.read and lightroom_kept_its_keywords(storage):
        note(LIGHTROOM_NOTE)
    for message in report.notes:
        note(message)
    click.echo(
        f"{counted(len(storage.photos), 'photo')} in the library: "
        f"read {counted(report.read, 'new or changed file')}, looked at {report.described:,}, "
        f"skipped {sum(problem.skipped for problem in problems):,}, "
        f"in {time.monotonic() - started:,.1f} s."
    )

"""`tagfill index`."""

import time
from pathlib import Path
from typing import Any

import click

from indexer.wording import counted
from searchapp.commands.display import note, show_progress
from searchapp.commands.options import indexing_options, library_at, library_option
from searchapp.commands.upkeep import offer


@click.command()
@indexing_options
@click.option(
    "--tags",
    type=click.Path(exists=True, path_type=Path),
    metavar="FILE",
    help="More of your tags: a CSV with `path` and `tags` columns, or a Lightroom or digiKam "
    "catalogue, which is followed from then on.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Work on the dask cluster at this address.")
@library_option
def index(folders: tuple[Path, ...], root: Path | None, **options: Any) -> None:
    """Index what is new or changed, and complete its tags.

    The library remembers FOLDERS and the options that describe it, so later runs need neither.
    """
    started = time.monotonic()
    library = library_at(root, create=True)
    if not folders and not library.folders():
        raise click.UsageError("Name a folder of photos to index.")
    with show_progress() as progress:
        report = library.index(*folders, progress=progress, **options)
    status = library.status()
    for problem in status.problems:
        note(f"{'Skipped' if problem.skipped else 'Note on'} {problem.path}: {problem.reason}")
    offers = [offer(other) for other in status.catalogues if not other.followed]
    for message in (status.notes + offers if report.read else []) + report.notes:
        note(message)
    click.echo(
        f"{counted(status.photos, 'photo')} in the library: "
        f"read {counted(report.read, 'new or changed file')}, looked at {report.described:,}, "
        f"skipped {sum(problem.skipped for problem in status.problems):,}, "
        f"in {time.monotonic() - started:,.1f} s."
    )

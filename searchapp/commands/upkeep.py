"""`tagfill status`, `remove`, `backup` and `restore`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from indexer.photos.catalogues import DIGIKAM, LIGHTROOM, program_of
from indexer.wording import counted
from searchapp.commands.display import show
from searchapp.commands.options import json_option, library_at, library_option

if TYPE_CHECKING:
    from indexer.storage.other_catalogues import OtherCatalogue


@click.command()
@json_option
@library_option
def status(as_json: bool, root: Path) -> None:
    """Show folders, counts, skipped files and what is pending."""
    summary = library_at(root).status()
    if as_json:
        problems = [problem._asdict() for problem in summary.problems]
        click.echo(json.dumps(asdict(summary) | {"problems": problems}))
        return
    left_out = summary.left_out | ({"in the cloud": summary.in_cloud} if summary.in_cloud else {})
    lines = [
        f"Library   {summary.library}",
        f"Features  {summary.features}",
        f"Photos    {summary.photos:,} ({summary.tagged:,} with your tags, "
        f"{summary.offline:,} offline, {summary.pending:,} pending)",
        f"Tags      {summary.tags:,} of your own",
        f"Videos    {summary.videos:,} of those",
        f"Left out  {', '.join(f'{n:,} {name}' for name, n in left_out.items()) or 0}",
        *(
            f"Folder    {each.path}: {counted(each.photos, 'photo')}{', offline' * each.offline}"
            for each in summary.folders
        ),
        *map(_catalogue_line, summary.catalogues),
        *(
            f"{'Skipped' if each.skipped else 'Note':9} {each.path}: {each.reason}"
            for each in summary.problems
        ),
        *summary.notes,
    ]
    show("\n".join(lines))


def _catalogue_line(other: "OtherCatalogue") -> str:
    if not other.followed:
        return f"Found     {offer(other)}"
    last = other.reading
    matched = f"{last.matched:,} of {counted(last.photos, 'photo')} matched"
    return f"Catalogue {other.path}: {matched}. {last.note}".strip()


def offer(other: "OtherCatalogue") -> str:
    return f'A {other.program} catalogue. To read it: tagfill index --tags "{other.path}"'


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@library_option
def remove(folder: Path, root: Path) -> None:
    """Take FOLDER out of the library. Its files are not touched.

    Your decisions on its photos are kept, and return if you index it again. Given a Lightroom or
    digiKam catalogue instead, stop following it and take back its keywords.
    """
    library = library_at(root)
    if program_of(folder.name) in (LIGHTROOM, DIGIKAM):
        library.forget_catalogue(folder)
        click.echo("The catalogue's keywords left the library.")
    else:
        click.echo(f"{counted(library.remove_folder(folder), 'photo')} left the library.")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@library_option
def backup(file: Path, root: Path) -> None:
    """Save your decisions to FILE, for `tagfill restore`."""
    photos = library_at(root).backup(file)
    show(f"Saved your decisions on {counted(photos, 'photo')} to {file}.")


@click.command()
@click.argument(
    "file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@library_option
def restore(file: Path | None, root: Path | None) -> None:
    """Recover a lost or damaged catalogue, then restore the backup in FILE if given."""
    from indexer.api import Library

    recovery = Library.recover(root)
    if recovery:
        show(recovery)
    library = library_at(root, create=bool(file or recovery))
    if file:
        show(library.restore(file))
    elif not recovery:
        click.echo("The catalogue is whole. To restore a backup, name its file.")

"""`tagfill remove`."""

from pathlib import Path

import click

from searchapp.commands.options import library_at, library_option
from searchapp.wording import counted


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@library_option
def remove(folder: Path, root: Path) -> None:
    """Take FOLDER out of the library. Its files are not touched.

    Your decisions on its photos are kept, and return if you index it again.
    """
    removed = library_at(root).remove_folder(folder)
    click.echo(f"{counted(removed, 'photo')} left the library.")

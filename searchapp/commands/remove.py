"""`tagfill remove`."""

from pathlib import Path

import click

from indexer.photos.catalogues import DIGIKAM, LIGHTROOM, program_of
from indexer.wording import counted
from searchapp.commands.options import library_at, library_option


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

"""`tagfill restore`."""

from pathlib import Path

import click

from searchapp.commands.display import printable
from searchapp.commands.options import library_at, library_option


@click.command()
@click.argument(
    "file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@library_option
def restore(file: Path | None, root: Path | None) -> None:
    """Recover a lost or damaged catalogue, and take in what `tagfill backup` saved to FILE."""
    from indexer.api import Library

    recovery = Library.recover(root)
    if recovery:
        click.echo(printable(str(recovery)))
    library = library_at(root, create=bool(file or recovery))
    if file:
        click.echo(printable(str(library.restore(file))))
    elif not recovery:
        click.echo("The catalogue is whole. To take in a backup, name its file.")

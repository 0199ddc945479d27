"""`tagfill backup`."""

from pathlib import Path

import click

from indexer.wording import counted
from searchapp.commands.display import printable
from searchapp.commands.options import library_at, library_option


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@library_option
def backup(file: Path, root: Path) -> None:
    """Save your decisions to FILE, for `tagfill restore`."""
    photos = library_at(root).backup(file)
    click.echo(printable(f"Saved your decisions on {counted(photos, 'photo')} to {file}."))

"""`tagfill restore`."""

from pathlib import Path

import click

from searchapp.commands.options import library_at, library_option
from searchapp.wording import counted


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@library_option
def restore(file: Path, root: Path) -> None:
    """Take in the decisions that `tagfill backup` saved to FILE."""
    photos, waiting = library_at(root, create=True).restore(file)
    click.echo(f"Restored your decisions on {counted(photos, 'photo')}.")
    if waiting:
        click.echo(f"{waiting:,} of them are not in this library yet; index their folders.")

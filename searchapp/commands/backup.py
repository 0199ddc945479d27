"""`tagfill backup`."""

from pathlib import Path

import click

from searchapp.commands.display import printable
from searchapp.commands.options import library_option, open_library
from searchapp.wording import counted


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@library_option
def backup(file: Path, root: Path) -> None:
    """Save your decisions to FILE, for `tagfill restore`."""
    from indexer.storage.backup import back_up, is_backup

    if file.exists() and file.stat().st_size and not is_backup(file):
        raise click.ClickException(printable(f"{file} exists and is not a backup."))
    storage = open_library(root)
    with click.open_file(str(file), "w", encoding="utf-8", atomic=True) as stream:
        photos = back_up(storage, stream)
    click.echo(printable(f"Saved your decisions on {counted(photos, 'photo')} to {file}."))

"""The `tagfill` command, and the one place where its errors become messages."""

import sqlite3
import sys
from typing import Any

import click

from indexer.errors import TagfillError
from indexer.storage.catalogue import explain
from searchapp.commands.display import note, printable
from searchapp.commands.evaluate import evaluate
from searchapp.commands.export import export
from searchapp.commands.index import index
from searchapp.commands.search import search
from searchapp.commands.serve import serve
from searchapp.commands.upkeep import backup, remove, restore, status

COMMANDS = [serve, index, search, status, export, evaluate, remove, backup, restore]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # The reader, such as `head`, has had enough. Click ends quietly.
        except (TagfillError, OSError) as error:
            raise click.ClickException(printable(str(error))) from error
        except sqlite3.Error as error:
            message = f"The catalogue cannot be used: {explain(error)}."
            raise click.ClickException(printable(message)) from error
        except KeyboardInterrupt:
            note("Stopped. What was finished is kept.")
            sys.exit(130)


@click.group(cls=_Commands, commands=COMMANDS)
@click.version_option(package_name="tagfill")
def main() -> None:
    """Photo search that finishes your tagging."""

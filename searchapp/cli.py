"""The `tagfill` command, and the one place where its errors become messages."""

import importlib
import sqlite3
import sys
from typing import Any

import click

from indexer.errors import TagfillError
from indexer.storage.catalogue import explain
from searchapp.commands.display import note, printable

COMMANDS = (
    "serve",
    "index",
    "search",
    "status",
    "export",
    "evaluate",
    "remove",
    "backup",
    "restore",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(importlib.import_module(f"searchapp.commands.{cmd_name}"), cmd_name)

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


@click.group(cls=_Commands)
@click.version_option(package_name="tagfill")
def main() -> None:
    """Photo search that finishes your tagging."""

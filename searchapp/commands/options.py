"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from indexer.api import Library

Command = TypeVar("Command", bound=Callable[..., Any])


class _PathOr(click.Path):
    """A path, or one of a few words that stand for themselves."""

    def __init__(self, words: tuple[str, ...], **checks: Any) -> None:
        super().__init__(**checks)
        self._words = words

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        return value if value in self._words else super().convert(value, param, ctx)


library_option = click.option(
    "--library",
    "root",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The library's folder. Default: TAGFILL_LIBRARY, or your user-data folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
min_confidence_option = click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    metavar="X",
    help="Count machine tags from this confidence, in place of the library's cut.",
)
model_option = click.option(
    "--model",
    type=_PathOr(("default",), exists=True, file_okay=False, resolve_path=True),
    metavar="DIR",
    help="A folder with the embedding model's files, or `default` for the download.",
)
workers_option = click.option(
    "--workers",
    type=click.IntRange(0),
    metavar="N",
    help="Worker processes. Default: one a core, as memory allows. 0 works in this process.",
)


def indexing_options(command: Command) -> Command:
    """What `index` and `serve` both take. All but `workers` are for `Library.configure`."""
    for option in reversed(
        [
            click.argument("folders", nargs=-1, type=click.Path(path_type=Path)),
            click.option(
                "--exclude",
                multiple=True,
                callback=lambda _context, _option, patterns: patterns or None,
                metavar="PATTERN",
                help="Leave out matching files and folders. Repeatable; '' clears the list.",
            ),
            click.option(
                "--features",
                metavar="SET",
                help="default, classic (no download), all, or group names with commas.",
            ),
            click.option(
                "--fast/--no-fast",
                default=None,
                help="Quickest, or most accurate. The default lies between them.",
            ),
            model_option,
            click.option(
                "--starter",
                type=_PathOr(("default", "off"), exists=True, dir_okay=False, resolve_path=True),
                metavar="default|off|FILE",
                help="The words to suggest beside your own tags. A file has one a line.",
            ),
            click.option(
                "--faces/--no-faces",
                default=None,
                help="Find faces, or stop and delete them. Default: once a tag is a person's.",
            ),
            click.option(
                "--face-model",
                type=_PathOr(("default",), exists=True, file_okay=False, resolve_path=True),
                metavar="DIR",
                help="A folder with the two face models, or `default` for the download.",
            ),
            workers_option,
        ]
    ):
        command = option(command)
    return command


def library_at(root: Path | None, *, create: bool = False, serving: bool = False) -> "Library":
    """Open the library until the command ends."""
    from indexer.api import Library

    return click.get_current_context().with_resource(Library(root, create=create, serving=serving))

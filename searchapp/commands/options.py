"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click
import platformdirs

if TYPE_CHECKING:
    from indexer.library.library import Library

Command = TypeVar("Command", bound=Callable[..., Any])

library_option = click.option(
    "--library",
    "root",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="TAGFILL_LIBRARY",
    default=lambda: platformdirs.user_data_path("tagfill"),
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
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    metavar="DIR",
    help="A folder that holds the embedding model's files, in place of the download.",
)
workers_option = click.option(
    "--workers",
    type=click.IntRange(0),
    metavar="N",
    help="Worker processes. Default: one a core, as memory allows. 0 works in this process.",
)


def indexing_options(command: Command) -> Command:
    """What `index` and `serve` both take. Pass all but `workers` on to `configure`."""
    for option in reversed(
        [
            click.argument("folders", nargs=-1, type=click.Path(path_type=Path)),
            click.option(
                "--exclude",
                multiple=True,
                metavar="PATTERN",
                help="Leave out matching files and folders. Repeatable; '' clears the list.",
            ),
            click.option(
                "--features",
                metavar="SET",
                help="default, classic (no download), all, or group names with commas.",
            ),
            click.option(
                "--fast/--no-fast", default=None, help="Embed smaller: quicker, less accurate."
            ),
            model_option,
            click.option(
                "--starter",
                metavar="default|off|FILE",
                help="The words to suggest beside your own tags. A file has one a line.",
            ),
            workers_option,
        ]
    ):
        command = option(command)
    return command


def open_library(root: Path, *, create: bool = False) -> "Library":
    from indexer.library.library import Library

    return Library(root, create=create)


def configure(
    root: Path,
    folders: tuple[Path, ...],
    exclude: tuple[str, ...],
    features: str | None,
    fast: bool | None,
    model: Path | None,
    starter: str | None,
) -> "Library":
    """Open or make the library, which remembers the options given, or none if one is wrong."""
    from indexer.features.groups import resolve

    if features is not None:
        resolve(features)
    if starter not in (None, "default", "off"):
        word_list = click.Path(exists=True, dir_okay=False, resolve_path=True)
        starter = str(word_list.convert(str(starter), None, None))
    chosen = {
        "features": features,
        "fast": fast,
        "model_directory": model and str(model),
        "starter": starter,
    }
    library = open_library(root, create=True)
    with library.catalogue.transaction():
        for name, value in chosen.items():
            if value is not None:
                setattr(library.settings, name, value)
        for folder in folders:
            library.folders.add(folder)
        if exclude:
            for each in map(library.folders.find, folders) if folders else library.folders.all():
                library.folders.set_exclude(each.id, list(filter(None, exclude)))
    return library

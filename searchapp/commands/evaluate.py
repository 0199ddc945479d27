"""`tagfill evaluate`"""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from indexer.wording import counted
from searchapp.commands.display import note, printable, show_progress
from searchapp.commands.options import (
    json_option,
    library_at,
    library_option,
    model_option,
    workers_option,
)

if TYPE_CHECKING:
    from indexer.evaluation.results import MethodResult

_CSV = click.Path(exists=True, dir_okay=False, resolve_path=True)
_PERCENTAGES = {
    "precision": "P",
    "recall": "R",
    "f1": "F1",
    "rate_plus": "Rate+",
    "map": "mAP",
    "nonzero": "nonzero",
    "share": "share",
}


@click.command()
@click.option(
    "--dataset",
    type=_CSV,
    metavar="FILE.csv",
    help="A CSV with path, tags and (optionally) split columns. Default: the library's photos.",
)
@click.option(
    "--method",
    "methods",
    multiple=True,
    default=["tagfill"],
    metavar="M",
    help="tagfill (the default), hpm, group-sparse, jec, coit, zero-shot, another baseline, "
    "or all. Repeatable.",
)
@click.option(
    "--features",
    metavar="SET",
    help="default, classic (no download), all, or group names with commas. Default: the library's.",
)
@click.option(
    "--given",
    type=click.IntRange(0, 4),
    multiple=True,
    default=[0],
    metavar="T",
    help="Show the tagger T of each test photo's tags. Default: 0. Repeatable.",
)
@click.option(
    "--study",
    metavar="NAME",
    help="Run one of the papers' studies: annotation-length, nmf-rank, nmf-convergence, scaling, "
    "topics, penalty, groups, pair-distances or transfer.",
)
@click.option(
    "--weights-from",
    type=_CSV,
    metavar="FILE.csv",
    help="The photos on which the transfer study learns its weights.",
)
@click.option(
    "--no-search",
    is_flag=True,
    help="Leave out the dashboard's measures of search and of the cut, to finish sooner.",
)
@model_option
@workers_option
@json_option
@library_option
def evaluate(as_json: bool, no_search: bool, root: Path | None, **choices: Any) -> None:
    """Measure a tagging method on held-out photos.

    The run is saved in the library, for the dashboard at /evaluation.
    """
    library = library_at(root, create=choices["dataset"] is not None)
    with show_progress() as progress:
        run = library.evaluate(search=not no_search, progress=progress, **choices)

    if as_json:
        click.echo(json.dumps(_printed(run.to_dict())))
        return
    for table in run.tables:
        if table.rows:
            _print_table(table.title, table.rows)
        if table.note:
            note(table.note)
    if run.results:
        title = (
            f"{counted(run.dataset.test_photos, 'test photo')}, "
            f"{counted(run.dataset.test_words, 'word')}, {run.features} features"
        )
        _print_table(title, list(map(_row, run.results)))
        note("Per cent, with 95% intervals. --json adds every word's figures.")
    for kind, figures in run.search.kinds.items() if run.search else ():
        found = figures.overview
        precision = f"precision {found.precision:.0%} and " if found.found else ""
        if figures.retrieval:  # Otherwise no held-out photo had a tag of this kind.
            note(f"At the cut, {kind} tags have {precision}recall {found.recall:.0%}.")


def _printed(run: dict[str, Any]) -> dict[str, Any]:
    """Return the whole run, or its result alone if there is just one."""
    if len(run["results"]) != 1:
        return run
    shared = {key: run[key] for key in ("version", "dataset", "features")}
    return {"run": run["id"], **shared, **run["results"][0]}


def _row(result: "MethodResult") -> dict[str, Any]:
    row: dict[str, Any] = {"method": result.method, "given": result.given}
    for name, (low, high) in result.intervals.items():
        scale = 100 if name in _PERCENTAGES else 1
        row[name] = f"{scale * getattr(result, name):.1f} ({scale * low:.0f}–{scale * high:.0f})"
    return row


def _cell(name: str, value: Any) -> str:
    if isinstance(value, float):
        return f"{100 * value:.1f}" if name in _PERCENTAGES else f"{value:.4g}"
    if isinstance(value, list):
        return ", ".join(Path(each).name if name == "photos" else str(each) for each in value)
    return "" if value is None else str(value)


def _print_table(title: str, rows: list[dict[str, Any]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    names = [name for name in rows[0] if name != "photo_ids"]
    headings = {"n_plus": "N+", **_PERCENTAGES}
    table = Table(*(headings.get(name, name.replace("_", " ")) for name in names), box=None)
    for row in rows:
        table.add_row(*(Text(printable(_cell(name, row[name]))) for name in names))
    click.echo(printable(title))
    Console(width=None if sys.stdout.isatty() else 200).print(table)

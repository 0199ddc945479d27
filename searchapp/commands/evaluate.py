"""`tagfill evaluate`"""

import json
import sys
from pathlib import Path
from typing import Any

import click

from searchapp.commands.display import note, printable, show_progress
from searchapp.commands.options import (
    json_option,
    library_option,
    model_option,
    open_library,
    workers_option,
)
from searchapp.wording import counted

_CSV = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)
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
def evaluate(as_json: bool, no_search: bool, model: str | None, root: Path, **choices: Any) -> None:
    """Measure a tagging method on held-out photos.

    The run is saved in the library, for the dashboard at /evaluation.
    """
    from indexer.evaluation import evaluate as evaluation
    from indexer.search.tag_search import TagSearch

    request = evaluation.Request(**choices)
    storage = open_library(root, create=request.dataset is not None)
    if model:
        storage.settings.model = model
    with show_progress() as progress:
        run = evaluation.evaluate(storage, request, progress, None if no_search else TagSearch.open)

    dataset, results = run["dataset"], run["results"]
    if as_json:
        click.echo(json.dumps(run if len(results) != 1 else _flat(run, results[0])))
        return
    for table in run["tables"]:
        if table["rows"]:
            _print_table(table["title"], table["rows"])
        if remark := table.get("note"):
            note(remark)
    if results:
        title = (
            f"{counted(dataset['test_photos'], 'test photo')}, "
            f"{counted(dataset['test_words'], 'word')}, {run['features']} features"
        )
        _print_table(title, [_row(result) for result in results])
        note("Per cent, with 95% intervals. --json adds every word's figures.")


def _flat(run: Any, result: dict[str, Any]) -> dict[str, Any]:
    return {"run": run["id"], "dataset": run["dataset"], "features": run["features"], **result}


def _row(result: dict[str, Any]) -> dict[str, Any]:
    row = {"method": result["method"], "given": result["given"]}
    for name, (low, high) in result["intervals"].items():
        scale = 100 if name in _PERCENTAGES else 1
        row[name] = f"{scale * result[name]:.1f} ({scale * low:.0f}–{scale * high:.0f})"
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

"""`tagfill search`: print the photos that match a query."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from indexer.search.syntax import QueryError
from searchapp.commands.display import note, printable
from searchapp.commands.options import (
    json_option,
    library_at,
    library_option,
    min_confidence_option,
)

if TYPE_CHECKING:
    from indexer.search.results import Results, Sort

_SHOWN_AROUND_FAULT = 35


# A query may start with a dash, as in `-cat`, so an unknown option is read as a word.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option(
    "--limit",
    type=click.IntRange(0),
    default=50,
    show_default=True,
    metavar="N",
    help="The most photos to print. 0 prints all.",
)
@min_confidence_option
@click.option(
    "--sort",
    type=click.Choice(["relevance", "date", "oldest"]),
    default="relevance",
    help="Best first (the default), newest first or oldest first.",
)
@json_option
@library_option
def search(
    words: tuple[str, ...],
    limit: int,
    min_confidence: float | None,
    sort: "Sort",
    as_json: bool,
    root: Path,
) -> None:
    """Print the photos that match QUERY, best first, then those that look like it."""
    for word in words:
        if word.startswith("--"):
            raise click.NoSuchOption(word)
    library, text = library_at(root), " ".join(words)
    try:
        hits = library.search(text, min_confidence=min_confidence, sort=sort)
    except QueryError as error:
        raise click.ClickException(f"{printable(str(error))}\n{_pointer(text, error)}") from error
    shown = hits[:limit] if limit else hits
    for rank, hit in enumerate(shown):
        if rank == hits.results.exact_total:
            sys.stdout.flush()
            note(f"Matched by appearance, as “{'”, “'.join(hits.results.by_appearance)}”:")
        if as_json:
            print(json.dumps({"path": str(hit.path), "score": hit.score, "match": hit.match}))
        else:
            print(f"{hit.score:.2f}  {printable(str(hit.path))}")
    _explain(hits.results, len(shown))


def _pointer(text: str, error: QueryError) -> str:
    start = max(error.position - _SHOWN_AROUND_FAULT, 0)
    before = printable(text[start : error.position])
    after = printable(text[error.position : error.position + _SHOWN_AROUND_FAULT])
    return f"  {before}{after}\n  {' ' * len(before)}^"


def _explain(results: "Results", shown: int) -> None:
    for words in results.without_appearance:
        note(f"“{words}” is in no tag or text, and matching by appearance needs the embedding.")
    if results.did_you_mean:
        note(f"Did you mean: {results.did_you_mean}")
    if shown < results.total:
        note(f"The first {shown:,} of {results.total:,} photos. --limit 0 prints all.")
    elif not shown:
        note("No photos match.")

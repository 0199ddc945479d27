"""`tagfill export`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from searchapp.commands.display import note, printable, show_progress
from searchapp.commands.options import library_option, min_confidence_option, open_library

if TYPE_CHECKING:
    from indexer.storage.storage import Storage


@click.command()
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "csv", "xmp"], case_sensitive=False),
    default="jsonl",
    show_default=True,
    help="jsonl and csv go to standard output; xmp writes sidecars beside the photos.",
)
@min_confidence_option
@click.option("--machine", is_flag=True, help="xmp: write machine tags too, in their own branch.")
@click.option("--dry-run", is_flag=True, help="xmp: list what would be written, and write nothing.")
@click.option(
    "--copies",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="xmp: put losslessly tagged copies in this folder, in place of sidecars.",
)
@library_option
def export(form: str, min_confidence: float | None, root: Path, **xmp_options: Any) -> None:
    """Print every photo's tags, or write them to XMP sidecars."""
    from indexer.storage import records

    if form != "xmp" and any(xmp_options.values()):
        raise click.UsageError("--machine, --dry-run and --copies go with --format xmp.")
    if form == "xmp" and min_confidence is not None and not xmp_options["machine"]:
        note("--min-confidence changes nothing without --machine: only your tags are written.")
    storage = open_library(root)
    cut = storage.settings.cut if min_confidence is None else min_confidence
    if form == "xmp":
        _write_xmp(storage, min_confidence=cut, **xmp_options)
    elif form == "csv":
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
        records.write_table(storage, cut, sys.stdout)
    else:
        for photo in storage.photos:
            print(json.dumps(records.record(photo, storage.tags.tree(), cut)))


def _write_xmp(storage: "Storage", **options: Any) -> None:
    from indexer.photos.writeback import tally
    from indexer.storage.write_back import write_back

    outcomes = []
    beside_jpegs = False
    with show_progress() as progress:
        for photo, outcome in write_back(storage, progress=progress, **options):
            outcomes.append(outcome)
            if outcome.status == "failed":
                note(f"Left alone {outcome.paths[0]}: {outcome.reason}")
            elif outcome.status != "unchanged":
                beside_jpegs |= photo.details.format != "RAW" and not options["copies"]
                for path in outcome.paths:
                    click.echo(printable(f"{outcome.status} {path}"))
    counts = ", ".join(f"{count:,} {status}" for status, count in tally(outcomes).items())
    note(f"Dry run, nothing written: {counts}." if options["dry_run"] else f"{counts}.")
    if beside_jpegs:
        note(
            "Lightroom reads sidecars beside RAW files only. "
            "For it to see the tags of JPEGs, make tagged copies with --copies DIR."
        )

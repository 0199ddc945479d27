"""`tagfill export`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from searchapp.commands.display import note, show, show_progress
from searchapp.commands.options import library_at, library_option, min_confidence_option

if TYPE_CHECKING:
    from indexer.api import Library


@click.command()
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "csv", "xmp"], case_sensitive=False),
    help="jsonl (the default) and csv are printed; xmp writes sidecars or copies.",
)
@click.option("--query", help="Only the photos that this search finds.")
@min_confidence_option
@click.option("--machine", is_flag=True, help="xmp: write machine tags too, in their own branch.")
@click.option("--dry-run", is_flag=True, help="xmp: list what would be written, and write nothing.")
@click.option(
    "--copies",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="xmp: put losslessly tagged copies in this folder, in place of sidecars.",
)
@click.option(
    "--size",
    type=int,
    metavar="PIXELS",
    help="xmp: make the copies JPEGs of at most this size, with tags and no position.",
)
@library_option
def export(
    form: Any, query: str | None, min_confidence: float | None, root: Path, **xmp_options: Any
) -> None:
    """Print photos' tags, or write them to XMP sidecars or into copies."""
    form = form or ("xmp" if xmp_options["copies"] else "jsonl")
    if form != "xmp" and any(xmp_options.values()):
        raise click.UsageError("--machine, --dry-run, --copies and --size go with --format xmp.")
    if form == "xmp" and min_confidence is not None and not (xmp_options["machine"] or query):
        note("--min-confidence changes nothing without --machine: only your tags are written.")
    library = library_at(root)
    hits = None if query is None else library.search(query, min_confidence=min_confidence).best
    if form == "xmp":
        _write_xmp(library, photos=hits, min_confidence=min_confidence, **xmp_options)
    else:
        library.export(sys.stdout, form, photos=hits, min_confidence=min_confidence)


def _write_xmp(library: "Library", **options: Any) -> None:
    from indexer.photos.write_back.outcomes import tally

    with show_progress() as progress:
        outcomes = library.write_sidecars(progress=progress, **options)
    written: list[str] = []
    for outcome in outcomes:
        if outcome.status == "failed":
            left = "Left out" if options["copies"] else "Left alone"
            note(f"{left} {outcome.paths[0]}: {outcome.reason}")
        elif outcome.status in ("created", "updated"):
            written += outcome.paths
            show("\n".join(f"{outcome.status} {path}" for path in outcome.paths))
    counts = tally(outcomes)
    summary = ", ".join(f"{count:,} {status}" for status, count in counts.items())
    note(f"Dry run, nothing written: {summary}." if options["dry_run"] else f"{summary}.")
    if skipped := next((each for each in outcomes if each.status == "skipped"), None):
        note(f"The first one skipped is {skipped.paths[0]}: {skipped.reason}. Use --copies DIR.")
    if any(path.lower().endswith((".jpg.xmp", ".jpeg.xmp")) for path in written):
        note(
            "Lightroom reads sidecars beside RAW files only. "
            "For it to see the tags of JPEGs, make tagged copies with --copies DIR."
        )
    if counts["failed"]:
        sys.exit(1)

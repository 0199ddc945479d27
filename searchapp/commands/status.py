"""`tagfill status`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from indexer.storage.other_catalogues import OtherCatalogue
from indexer.wording import counted
from searchapp.commands.display import printable
from searchapp.commands.options import json_option, library_at, library_option


@click.command()
@json_option
@library_option
def status(as_json: bool, root: Path) -> None:
    """Show folders, counts, skipped files and what is pending."""
    summary = library_at(root).status()
    if as_json:
        problems = [problem._asdict() for problem in summary.problems]
        click.echo(json.dumps(asdict(summary) | {"problems": problems}))
        return
    left_out = summary.left_out | ({"in the cloud": summary.in_cloud} if summary.in_cloud else {})
    lines = [
        f"Library   {summary.library}",
        f"Features  {summary.features}",
        f"Photos    {summary.photos:,} ({summary.tagged:,} with your tags, "
        f"{summary.offline:,} offline, {summary.pending:,} pending)",
        f"Tags      {summary.tags:,} of your own",
        f"Videos    {summary.videos:,} of those",
        f"Left out  {', '.join(f'{n:,} {name}' for name, n in left_out.items()) or 0}",
        *(
            f"Folder    {each.path}: {counted(each.photos, 'photo')}{', offline' * each.offline}"
            for each in summary.folders
        ),
        *map(_catalogue_line, summary.catalogues),
        *(
            f"{'Skipped' if each.skipped else 'Note':9} {each.path}: {each.reason}"
            for each in summary.problems
        ),
        *summary.notes,
    ]
    click.echo(printable("\n".join(lines)))


def _catalogue_line(other: OtherCatalogue) -> str:
    if not other.followed:
        return f"Found     {offer(other)}"
    last = other.reading
    matched = f"{last.matched:,} of {counted(last.photos, 'photo')} matched"
    return f"Catalogue {other.path}: {matched}. {last.note}".strip()


def offer(other: OtherCatalogue) -> str:
    return f'A {other.program} catalogue. To read it: tagfill index --tags "{other.path}"'

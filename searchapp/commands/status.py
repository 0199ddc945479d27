"""`tagfill status`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from searchapp.commands.display import printable
from searchapp.commands.options import json_option, library_at, library_option
from searchapp.wording import counted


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
    lines = [
        f"Library   {summary.library}",
        f"Features  {summary.features}",
        f"Photos    {summary.photos:,} ({summary.tagged:,} with your tags, "
        f"{summary.offline:,} offline, {summary.pending:,} pending)",
        f"Tags      {summary.tags:,} of your own",
        f"Videos    {summary.videos:,} (not indexed)",
        f"Left out  {', '.join(f'{n:,} {name}' for name, n in summary.left_out.items()) or 0}",
        *(
            f"Folder    {each.path}: {counted(each.photos, 'photo')}{', offline' * each.offline}"
            for each in summary.folders
        ),
        *(
            f"{'Skipped' if each.skipped else 'Note':9} {each.path}: {each.reason}"
            for each in summary.problems
        ),
        *summary.notes,
    ]
    click.echo(printable("\n".join(lines)))

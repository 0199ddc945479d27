"""Printing results, messages and progress."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import click

from indexer.progress import Progress, Stage

_LOG_EVERY = 10
"""Seconds between lines when standard error is not a terminal."""


def printable(text: str) -> str:
    """Return the text without the escape sequences or invalid Unicode that names may hold."""
    return "".join(c if c.isprintable() or c == "\n" else "\ufffd" for c in text)


def show(result: object) -> None:
    click.echo(printable(str(result)))


def note(message: str) -> None:
    click.echo(printable(message), err=True)


def describe(stage: Stage) -> str:
    """Return how far the stage is, its rate, and the time left."""
    scale, unit = (1e6, "MB") if stage.unit == "bytes" else (1, stage.unit)
    if not stage.total:
        return f"{stage.done / scale:,.0f} {unit}" if stage.done else ""
    text = f"{stage.done / scale:,.0f} of {stage.total / scale:,.0f} {unit}"
    if (left := stage.seconds_left) is not None:
        text += f", {stage.rate / scale:,.1f}/s, {timedelta(seconds=round(left))} left"
    return text


@contextmanager
def show_progress(progress: Progress | None = None) -> Iterator[Progress]:
    """Yield a `Progress` that is drawn as a bar on a terminal, and logged as lines elsewhere."""
    progress, finished = progress or Progress(), threading.Event()
    draw = _draw if sys.stderr.isatty() else _log
    thread = threading.Thread(target=draw, args=(progress, finished), daemon=True)
    thread.start()
    try:
        yield progress
    finally:
        finished.set()
        thread.join()


def _log(progress: Progress, finished: threading.Event) -> None:
    shown, due = None, 0.0
    while not finished.wait(0.2):
        if (stage := progress.stage) and (stage is not shown or time.monotonic() > due):
            note(f"{stage.name}: {describe(stage)}".removesuffix(": "))
            shown, due = stage, time.monotonic() + _LOG_EVERY


def _draw(progress: Progress, finished: threading.Event) -> None:
    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    with Live(console=Console(stderr=True), auto_refresh=False, transient=True) as live:
        while not finished.wait(0.2):
            row = Table.grid(padding=(0, 2))
            if stage := progress.stage:
                bar = ProgressBar(stage.total, stage.done, width=24)
                row.add_row(Text(stage.name), bar, Text(describe(stage)))
            live.update(row, refresh=True)

"""Check that nothing is lost to kill -9, or to many clients editing during a reindex.

python -m benchmarks.faults [--kills 50] [--clients 16] [--seconds 60] [--seed 0]
"""

import sys
import tempfile
from pathlib import Path

import click

from testkit import clients, kills


@click.command()
@click.option("--kills", "kill_count", default=50, show_default=True, help="0 skips this part.")
@click.option("--clients", "client_count", default=16, show_default=True, help="0 skips this part.")
@click.option("--seconds", default=60.0, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(kill_count: int, client_count: int, seconds: float, seed: int) -> None:
    failed = False
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        if kill_count:
            killed = kills.run(Path(scratch, "kills"), kill_count, seed)
            print(f"kills that struck a running job: {dict(killed.kills)}")
            print(f"acknowledged edits lost: {killed.lost} of {killed.acknowledged:,} (target 0)")
            print(f"differences from the undisturbed library: {len(killed.differences)} (target 0)")
            print(*killed.differences, sep="\n")
            failed |= bool(killed.lost or killed.differences)
        if client_count:
            served = clients.run(Path(scratch, "clients"), client_count, seconds)
            print(
                f"{client_count} clients for {seconds:g} s; the server was indexing "
                f"{served.indexing_share:.0%} of the time, adding {served.photos_indexed} photos"
            )
            print(f"errors: {len(served.errors)} in {served.requests:,} requests (target 0)")
            print(f"edits lost: {served.lost} of {served.edits:,} (target 0)")
            print(*served.errors[:10], sep="\n")
            failed |= bool(served.errors or served.lost)
    sys.exit(failed)


if __name__ == "__main__":
    main()

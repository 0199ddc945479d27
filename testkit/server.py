"""`tagfill serve` in a process of its own."""

import subprocess
import sys
from contextlib import contextmanager

TAGFILL = [sys.executable, "-m", "searchapp"]


@contextmanager
def serving(library, *options, tagfill=TAGFILL, **popen_options):
    """Yield the server's process and its address, and end it afterwards."""
    command = [*tagfill, "serve", "--no-browser", "--port=0", "--library", library, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **popen_options) as server:
        try:
            yield server, server.stdout.readline().split()[-1]
        finally:
            server.terminate()

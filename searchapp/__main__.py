"""The process that runs the `tagfill` command: its signals, streams and garbage collector."""

import gc
import io
import os
import signal
import sys


def run() -> None:
    try:
        # A service manager's request to stop is handled like Ctrl-C, so that cleaning up runs.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        # A scan makes several small objects a file, which Python would walk over and over.
        gc.set_threshold(200_000)
        if sys.argv[1:2] == ["search"]:  # Starting NumPy's threads takes longer than a search.
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        for stream in sys.stdout, sys.stderr:
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")

        from searchapp.cli import main

        # On Windows, click would expand a query such as `flow*` into file names.
        main(prog_name="tagfill", windows_expand_args=False)
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    run()

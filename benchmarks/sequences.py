"""Run seeded sequences of an owner's steps against a simple model of the library.

python -m benchmarks.sequences [COUNT [FIRST_SEED]]
"""

import sys
import tempfile
import time

from testkit.sequences import run_sequence


def main(count: int = 2000, first: int = 0) -> int:
    steps = failures = 0
    for seed in range(first, first + count):
        with tempfile.TemporaryDirectory() as root:
            try:
                steps += len(run_sequence(root, seed))
            except AssertionError as error:
                failures += 1
                print(error, end="\n\n", flush=True)
    seconds = time.process_time()
    print(f"{count - failures:,} of {count:,} sequences passed ({steps:,} steps, {seconds:.0f} s).")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))

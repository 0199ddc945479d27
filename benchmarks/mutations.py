"""Damage generated photos, videos, sidecars and keyword sources; nothing may crash or hang.

    python -m benchmarks.mutations [--count 5000] [--first 0]

Each case is made from its number alone, so `--first N --count 1` repeats one. A child process
reads, decodes and writes back each file while this one watches its memory and time.
"""

import sys
from collections import Counter

import click

from testkit.mutations import CPU_CAP, FINE, MEMORY_CAP, originals, run


@click.command()
@click.option("--count", default=5000, show_default=True)
@click.option("--first", default=0, show_default=True)
def main(count: int, first: int) -> None:
    results = list(run(range(first, first + count)))
    failures = [result for result in results if result.outcome not in FINE]
    for case, outcome, *_ in failures:
        print(f"case {case} ({originals()[case % len(originals())][0]}): {outcome}")
    outcomes = Counter(result.outcome for result in results)
    slowest = max(results, key=lambda result: result.cpu_seconds)
    largest = max(results, key=lambda result: result.memory)
    print(
        f"{count} mutations: {outcomes['read']} read, {outcomes['refused']} refused with a reason"
    )
    print(f"crashes, hangs and wrong results: {len(failures)} (target 0)")
    print(f"slowest: {slowest.cpu_seconds:.2f} CPU s, case {slowest.case} (cap {CPU_CAP})")
    print(f"most memory: {largest.memory >> 20} MiB, case {largest.case} (cap {MEMORY_CAP >> 20})")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()

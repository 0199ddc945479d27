"""A quick share of the sequences that `benchmarks/sequences.py` runs in thousands."""

import pytest

from testkit.sequences import run_sequence


@pytest.mark.parametrize("seed", [*range(20), 455, 457, 1044, 1386, 1864])
def test_whatever_the_owner_does_the_library_agrees_with_a_simple_model(tmp_path, seed):
    run_sequence(tmp_path, seed)

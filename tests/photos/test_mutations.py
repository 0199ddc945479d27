from testkit.mutations import FINE, run


def test_damaged_files_are_read_or_refused_and_nothing_else():
    results = list(run(range(300)))
    assert [result for result in results if result.outcome not in FINE] == []
    assert {result.outcome for result in results} == set(FINE)

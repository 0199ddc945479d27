from collections import Counter

import pytest
from scipy import stats

from indexer.errors import TagfillError
from indexer.evaluation.spot_checks import PrecisionEstimate, SpotChecker
from indexer.storage.backup import back_up
from indexer.storage.restore import restore
from indexer.storage.storage import Storage
from tests.shelf import Shelf

estimate = PrecisionEstimate.of


@pytest.fixture
def shelf(tmp_path):
    """24 results at the cut: 20 of `sky`, 3 of `dog`, and 1 of `cat`."""
    shelf = Shelf(tmp_path)
    shelf.add("tagged", "sky", "dog", "cat")
    for n in range(20):
        machine = {
            "sky": 0.55 + n / 50,
            "dog": 0.9 if n < 3 else 0.3,
            "cat": 0.6 if n == 7 else 0.1,
        }
        shelf.add(f"p{n}", machine=machine)
    return shelf


def checker(shelf):
    return SpotChecker(shelf.storage, shelf.searcher)


def sample(shelf, size, seed=0, tags=()):
    return checker(shelf).start(size, list(map(shelf.tag, tags)), seed)


def answered(shelf, check, answers):
    for number, answer in enumerate(answers, 1):
        check = shelf.storage.spot_checks.answer(check.id, number, answer)
    return check


def test_every_result_is_equally_likely_to_be_asked_and_to_come_first(shelf):
    with shelf.storage.catalogue.transaction():
        samples = [sample(shelf, 6, seed).questions for seed in range(300)]
    for asked in [q for each in samples for q in each], [each[0] for each in samples]:
        counts = Counter(asked)
        assert len(counts) == 24
        assert stats.chisquare(list(counts.values())).pvalue > 0.01
    assert all(len(set(each)) == 6 for each in samples)


def test_only_machine_tags_at_the_cut_are_asked_about(shelf):
    check = sample(shelf, 50, tags=["dog"])
    assert {question.photo_id for question in check.questions} == {
        shelf.ids[f"p{n}"] for n in range(3)
    }
    assert (check.results, check.about) == (3, "dog")
    shelf.storage.settings.cut = 0.99
    with pytest.raises(TagfillError, match="nothing to check"):
        sample(shelf, 5)


@pytest.mark.parametrize("precision", [0.05, 0.5, 0.8, 0.97])
def test_the_interval_covers_the_true_precision_95_times_in_100(precision):
    chances = stats.binom.pmf(range(51), 50, precision)
    intervals = [
        estimate(["yes"] * yes + ["no"] * (50 - yes)).precision_interval for yes in range(51)
    ]
    assert chances @ [low <= precision <= high for low, high in intervals] >= 0.95


def test_unsure_answers_widen_the_interval_to_cover_either_outcome():
    sure = ["yes"] * 30 + ["no"] * 10
    unsure = estimate(sure + ["unsure"] * 10)
    assert unsure.precision == 0.75
    low, high = (
        estimate(sure + ["no"] * 10).precision_interval[0],
        estimate(sure + ["yes"] * 10).precision_interval[1],
    )
    assert unsure.precision_interval == (low, high)
    assert estimate(["unsure"])[:2] == (None, (0, 1))


def test_checks_of_all_tags_at_one_cut_are_pooled_and_a_result_counts_once(shelf):
    def pooled():
        found = checker(shelf).estimate(*checker(shelf).pooled_checks())
        return found.yes, found.no

    answered(shelf, sample(shelf, 24), ["no"] * 24)
    answered(shelf, sample(shelf, 1), ["yes"])
    answered(shelf, sample(shelf, 3, tags=["dog"]), ["yes"] * 3)
    answered(shelf, sample(shelf, 10), ["yes"] * 9)
    assert pooled() == (1, 23)
    shelf.storage.settings.cut = 0.6
    assert pooled() == (0, 0)


def test_no_question_can_be_skipped_but_an_answer_can_be_changed(shelf):
    checks, check = shelf.storage.spot_checks, sample(shelf, 4)
    with pytest.raises(TagfillError, match="in order"):
        checks.answer(check.id, 2, "yes")
    answered(shelf, check, ["yes", "yes"])
    assert checks.answer(check.id, 1, "no").answers == ["no", "yes"]
    checks.finish(check.id)
    assert Storage(shelf.storage.root).spot_checks.get(check.id).finished


def test_answers_change_no_tag_until_taught_and_never_overrule_a_later_decision(shelf):
    storage, sky = shelf.storage, shelf.tag("sky")
    before = storage.revision()
    check = answered(shelf, sample(shelf, 4, tags=["sky"]), ["yes", "no", "unsure", "no"])
    assert storage.revision() == before
    ids = [question.photo_id for question in check.questions]
    storage.edits.decide([sky], confirmed=ids[3:])
    taught = checker(shelf).teach(check.id)
    assert (taught.answers, checker(shelf).teach(check.id).edit_id) == (2, None)
    states = [(sky in photo.user_tags, sky in photo.rejected) for photo in storage.photos.many(ids)]
    assert states == [(True, False), (False, True), (False, False), (True, False)]
    storage.history.undo(taught.edit_id)
    decided = [sky in (*photo.user_tags, *photo.rejected) for photo in storage.photos.many(ids)]
    assert decided == [False, False, False, True]


def test_answers_about_a_deleted_tag_are_kept_but_teach_nothing(shelf):
    check = answered(shelf, sample(shelf, 2, tags=["dog"]), ["yes", "no"])
    shelf.storage.vocabulary.delete([shelf.tag("dog")])
    assert checker(shelf).tag(check.questions[0]).label == "dog"
    assert checker(shelf).teach(check.id).answers == 0


def test_a_backup_carries_the_answers_to_another_library_once(shelf, tmp_path):
    def told(storage):
        (check,) = storage.spot_checks.all()
        paths = storage.photos.paths(question.photo_id for question in check.questions)
        rows = [(paths[p], storage.tags.get(t).path, answer) for p, t, answer in check.questions]
        return check.created, check.cut, check.results, rows

    answered(shelf, sample(shelf, 5), ["yes", "no", "unsure"])
    with (file := tmp_path / "backup.json").open("w") as stream:
        back_up(shelf.storage, stream)
    other = Storage(tmp_path / "other")
    restore(other, file.read_bytes(), file.name)
    restore(other, file.read_bytes(), file.name)
    assert told(other) == told(shelf.storage)

"""The index on disk, through damage, interruptions and other processes."""

import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from whoosh import index
from whoosh.qparser import QueryParser

from indexer.progress import Cancelled, Progress
from indexer.search import live, publish
from indexer.search.searcher import Searcher
from tests.shelf import Shelf


@pytest.fixture
def shelf(tmp_path, monkeypatch):
    """Nine cats, published in three segments."""
    monkeypatch.setattr(publish, "MAX_ROWS", 3)
    shelf = Shelf(tmp_path)
    for number in range(9):
        shelf.add(f"n{number}", machine={"cat": 0.99 - number / 100})
    shelf.publish()
    return shelf


def published(shelf):
    return publish.SavedIndex(shelf.storage).load()


def whoosh_of(shelf):
    return index.open_dir(str(shelf.storage.root / "index" / "whoosh"))


def whoosh_finds(shelf, text):
    """The paths and scores that Whoosh's own parser and searcher give, best first."""
    whoosh = whoosh_of(shelf)
    with whoosh.searcher() as searcher:
        hits = searcher.search(QueryParser("tags", whoosh.schema).parse(text), limit=None)
        return [(hit["path"], hit.score) for hit in hits]


def assert_whole(shelf):
    """Whoosh's own searcher, the saved copy and a search all agree with the catalogue."""
    cat = shelf.tag("cat")
    photos = [photo for photo in shelf.storage.photos if cat in photo.machine]
    expected = [photo.id for photo in sorted(photos, key=lambda photo: -photo.machine[cat])]
    paths = shelf.storage.photos.paths(expected)
    assert [path for path, _ in whoosh_finds(shelf, "cat")] == [paths[each] for each in expected]
    assert whoosh_of(shelf).doc_count() == len(shelf.storage.photos)
    snapshot = published(shelf)
    assert (snapshot.revision, len(snapshot.pending)) == (shelf.storage.revision(), 0)
    assert sorted(snapshot.ids[snapshot.alive]) == [photo.id for photo in shelf.storage.photos]
    cached = {file.name for file in (shelf.storage.root / "index").glob("arrays/*")}
    assert cached == {segment.name for segment in snapshot.segments}
    assert Searcher(shelf.storage).search("cat").ids.tolist() == expected


def test_whoosh_ranks_each_tag_as_a_search_does(shelf):
    dice, tags = random.Random(0), ["Sky", "Café", "猫", "c++", "Pets|dog", "Toys|dog", "red fox"]
    for number in range(30):
        machine = {tag: dice.random() for tag in dice.sample(tags, 4)}
        shelf.add(f"m{number}", *dice.sample(tags, number % 2), machine=machine)
    shelf.reject("m0", "Pets")
    for cut in (0.5, 0.2, 0.7):
        shelf.storage.settings.cut = cut
        shelf.publish()
        for text in ("sky", "CAFÉ", "猫", "c++", "dog", "pets", '"red fox"'):
            ours, theirs = shelf.searcher.search(text), whoosh_finds(shelf, text)
            assert ours.scores.tolist() == [score for _, score in theirs] != []
            paths = map(shelf.path, shelf.names(ours.ids))
            assert dict(zip(paths, ours.scores.tolist(), strict=True)) == dict(theirs)
        for text in ("sky AND dog", "sky OR dog", "sky AND NOT dog"):
            assert set(map(shelf.path, shelf.find(text))) == set(dict(whoosh_finds(shelf, text)))


def test_the_index_opens_without_tagfill(shelf):
    script = (
        "import sys; from whoosh import index, query; sys.modules['indexer'] = None;"
        "print(index.open_dir(sys.argv[1]).searcher().search(query.Term('tags', 'cat'))[0]['path'])"
    )
    arguments = [sys.executable, "-c", script, shelf.storage.root / "index" / "whoosh"]
    assert subprocess.check_output(arguments, text=True).strip() == shelf.path("n0")


def test_searches_are_answered_from_whoosh_with_or_without_its_cache(shelf):
    with whoosh_of(shelf).writer() as writer:
        writer.delete_document(0)
    for _ in range(2):
        assert shelf.names(Searcher(shelf.storage).search("cat").ids) == list(shelf.ids)[1:]
        shutil.rmtree(shelf.storage.root / "index" / "arrays", ignore_errors=True)


def test_importing_search_leaves_the_warning_filters_alone():
    script = (
        "import warnings, numpy; before = list(warnings.filters);"
        "import indexer.search.searcher; assert warnings.filters == before"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_only_changed_photos_are_published_again(shelf):
    shelf.reject("n0", "cat")
    shelf.remove("n4")
    shelf.add("new", machine={"cat": 0.6})
    publish.publish(shelf.storage, progress := Progress())
    assert progress.stage.total == 3
    assert_whole(shelf)
    publish.publish(shelf.storage, progress := Progress())
    assert progress.stage is None


def test_many_small_changes_leave_few_segments(shelf, monkeypatch):
    monkeypatch.setattr(publish, "MAX_ROWS", 100)
    for number in range(24):
        shelf.add(f"more{number}", machine={"cat": 0.6 + number / 100})
        assert len(shelf.find("cat")) == 10 + number
        if number > 11:
            shelf.publish()
        assert len(shelf.searcher.search("").snapshot.segments) <= 11
    assert len(list((shelf.storage.root / "index" / "arrays").iterdir())) <= 9
    assert_whole(shelf)


def test_removing_every_photo_leaves_an_empty_index(shelf):
    for name in shelf.ids:
        shelf.remove(name)
    shelf.publish()
    assert published(shelf).segments == ()
    assert shelf.find("") == shelf.find("cat") == []


def flip_a_byte(file):
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 0xFF
    file.write_bytes(data)


@pytest.mark.parametrize("pattern", ["arrays/MAIN*", "manifest", "whoosh/*.seg", "whoosh/*.toc"])
@pytest.mark.parametrize(
    "damage", [flip_a_byte, lambda file: file.write_bytes(b""), lambda file: file.unlink()]
)
def test_a_damaged_index_still_answers_and_is_rebuilt(shelf, pattern, damage):
    everything = shelf.find("cat")
    damage(min((shelf.storage.root / "index").glob(pattern)))
    assert shelf.find("cat") == shelf.names(Searcher(shelf.storage).search("cat").ids) == everything
    shelf.publish()
    assert_whole(shelf)
    assert shelf.find("cat") == everything


def test_a_table_of_contents_that_is_garbled_but_unpickles_is_rebuilt(shelf):
    (contents,) = (shelf.storage.root / "index").glob("whoosh/*.toc")
    contents.write_bytes(contents.read_bytes().replace(b"folder", b"fodder"))
    shelf.add("new", machine={"cat": 0.6})
    shelf.publish()
    assert_whole(shelf)


def test_another_catalogues_index_is_not_believed(shelf, tmp_path_factory):
    other = Shelf(tmp_path_factory.mktemp("other"))
    other.add("dog", "dog")
    while other.storage.revision() < shelf.storage.revision():
        other.add(f"filler{len(other.ids)}")
    shutil.copytree(shelf.storage.root / "index", other.storage.root / "index")
    assert other.find("dog") == ["dog"]
    other.publish()
    assert_whole(other)


def test_a_cancelled_publish_keeps_its_finished_batches(shelf):
    for name in shelf.ids:
        shelf.suggest(name, {"cat": 0.5 + shelf.ids[name] / 100})

    class Impatient(Progress):
        def advance(self, amount=1):
            super().advance(amount)
            if self.stage.done == 4:
                self.cancel()

    with pytest.raises(Cancelled):
        publish.publish(shelf.storage, Impatient())
    assert len(published(shelf).pending) == 6
    assert shelf.find("cat") == list(reversed(shelf.ids))
    shelf.publish()
    assert_whole(shelf)


def test_a_batch_that_is_stopped_while_whoosh_writes_it_is_done_again(shelf):
    shelf.add("new", machine={"cat": 0.6})

    class Interrupted(Progress):
        def advance(self, amount=1):
            if self.stage.done:
                raise KeyboardInterrupt
            super().advance(amount)

    with pytest.raises(KeyboardInterrupt):
        publish.publish(shelf.storage, Interrupted())
    assert len(published(shelf).ids) == 9
    shelf.publish()
    assert_whole(shelf)


# Publishes in a child that dies without warning at its nth change to a file, for each n in turn.
KILLED_AT_EACH_STEP = """
import itertools, os, pathlib, shutil, sys
from indexer.storage.storage import Storage
from indexer.search import publish
from indexer.progress import Progress

publish.MAX_ROWS = 3
for step in itertools.count(0, 5):
    copy = shutil.copytree(sys.argv[1], pathlib.Path(sys.argv[2], str(step)))
    if not os.fork():
        library, steps = Storage(copy), itertools.count()
        def die(event, arguments):
            writes = event == "open" and "w" in str(arguments[1])
            if (writes or event in ("os.rename", "os.remove")) and next(steps) == step:
                os.kill(os.getpid(), 9)
        sys.addaudithook(die)
        publish.publish(library, Progress())
        os._exit(0)
    if (status := os.wait()[1]) != 9:
        sys.exit(bool(status))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_publisher_can_be_killed_at_any_step(shelf, tmp_path):
    for name in ("n0", "n1", "n2", "n3"):
        shelf.suggest(name, {"cat": 0.5 + shelf.ids[name] / 100})
    expected = shelf.find("cat")
    arguments = [sys.executable, "-c", KILLED_AT_EACH_STEP, shelf.storage.root, tmp_path / "killed"]
    subprocess.run(arguments, check=True)
    copies = list((tmp_path / "killed").iterdir())
    assert len(copies) > 5
    for copy in copies:
        shelf.storage = type(shelf.storage)(copy)
        assert shelf.names(Searcher(shelf.storage).search("cat").ids) == expected
        shelf.publish()
        assert_whole(shelf)


def test_readers_see_their_own_edits_while_others_publish(shelf):
    def edit(name):
        for _ in range(4):
            rejection = shelf.reject(name, "cat")
            assert name not in shelf.find("cat")
            shelf.publish()
            shelf.storage.history.undo(rejection)
            found = shelf.find("cat")
            assert found.count(name) == found.count("n8") == 1

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(edit, list(shelf.ids)[:6]))
    shelf.publish()
    assert_whole(shelf)


def test_a_follower_takes_edits_at_once_and_a_backlog_in_slices(shelf, monkeypatch):
    monkeypatch.setattr(live, "SLICE", 2)
    monkeypatch.setattr(live, "BACKLOG", 4)
    shelf.searcher = Searcher(shelf.storage, follow=True)
    shelf.reject("n8", "cat")
    for name in shelf.ids:
        shelf.suggest(name, {"cat": 0.9, "dog": 0.9})
    assert shelf.find("dog") == ["n0", "n1", "n8"]
    assert Searcher(shelf.storage).search("dog").total == 9
    assert sorted(shelf.find("cat")) == list(shelf.ids)[:8]
    assert len(shelf.find("dog")) == 9


def test_a_follower_takes_a_large_merge_at_once(shelf, monkeypatch):
    monkeypatch.setattr(live, "SLICE", 2)
    monkeypatch.setattr(live, "BACKLOG", 4)
    shelf.storage.vocabulary.merge({shelf.tag("cat"): shelf.tag("feline")})
    assert Searcher(shelf.storage, follow=True).search("feline").total == 9


def test_a_large_edit_reads_again_only_the_photos_that_changed_in_more_than_tags(
    shelf, monkeypatch
):
    monkeypatch.setattr(live, "SLICE", 2)
    shelf.add("n3", title="Dusk")
    shelf.storage.edits.add(shelf.ids.values(), [("Pets", "Rex")])
    shelf.reject("n0", "cat")
    assert shelf.find("dusk rex") == ["n3"]
    assert (len(shelf.find("user:pets is:tagged")), len(shelf.find("cat"))) == (9, 8)
    assert [len(each) for each in shelf.searcher.search("").snapshot.segments] == [3, 3, 3, 1]

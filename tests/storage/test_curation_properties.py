import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.errors import TagfillError
from indexer.storage.storage import Storage

paths = st.lists(st.sampled_from("abc"), min_size=1, max_size=3).map(tuple)
steps = st.lists(st.tuples(st.sampled_from(["rename", "merge"]), paths, paths), max_size=8)


@settings(max_examples=60)
@given(st.lists(paths, min_size=1, max_size=6), steps)
def test_renames_and_merges_keep_the_tree_whole_and_are_undone_exactly(keywords, steps):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        storage = Storage(Path(folder))
        storage.tags.ensure(keywords)
        edits = []
        for action, one, other in steps:
            tree = storage.tags.tree()
            with suppress(TagfillError):
                if action == "rename" and tree.find(one):
                    edits.append((storage.vocabulary.rename(tree.find(one).id, other), tree))
                elif tree.find(one) and tree.find(other):
                    pair = {tree.find(one).id: tree.find(other).id}
                    edits.append((storage.vocabulary.merge(pair), tree))
            tree = storage.tags.tree()
            assert tree.is_whole
            assert all(tree.find(tag.path) == tag for tag in tree.values())
        for edit, before in reversed(edits):
            storage.history.undo(edit)
            tree = storage.tags.tree()
            assert (dict(tree), tree.former_paths) == (dict(before), before.former_paths)

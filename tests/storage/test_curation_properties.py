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
def test_a_path_that_files_carry_leads_to_its_tag_after_any_renames_and_merges(keywords, steps):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        storage = Storage(Path(folder))
        first_ids = storage.tags.ensure(keywords)
        for action, one, other in steps:
            tree = storage.tags.tree()
            with suppress(TagfillError):
                if action == "rename" and tree.find(one):
                    storage.curation.rename(tree.find(one).id, other)
                elif tree.find(one) and tree.find(other):
                    storage.curation.merge(tree.find(one).id, tree.find(other).id)
        tree = storage.tags.tree()
        for path, first_id in first_ids.items():
            assert tree.find(path) == tree[first_id]
        for tag in tree.values():
            assert tree.find(tag.path) == tag

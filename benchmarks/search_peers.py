"""Whoosh's own searcher and tantivy, each on an index of just the tags that count.

So neither has to skip the candidates under the cut, or to look in text fields, as tagfill does.
Each parses the query, ranks the first page and counts all matches.
"""

import os
from collections.abc import Iterator
from pathlib import Path

import tantivy
from whoosh import fields, index, qparser, scoring

from indexer.storage.photos import StoredPhoto
from indexer.storage.storage import Storage


def _tagged(storage: Storage) -> Iterator[tuple[StoredPhoto, dict[str, float]]]:
    tree, cut = storage.tags.tree(), storage.settings.cut
    for photo in storage.photos:
        tags = photo.machine | dict.fromkeys(photo.user_tags, 1.0)
        yield photo, {tree[tag].name: value for tag, value in tags.items() if value >= cut}


class Whoosh:
    """One segment, with the confidences as weights and the cheapest scorer."""

    def __init__(self, storage: Storage, folder: Path, page: int) -> None:
        from whoosh.analysis import DelimitedAttributeFilter, SpaceSeparatedTokenizer

        analyzer = SpaceSeparatedTokenizer() | DelimitedAttributeFilter()
        schema = fields.Schema(tag=fields.TEXT(analyzer, phrase=False))
        built = index.create_in(str(folder), schema)
        with built.writer(limitmb=1024) as writer:
            for _, tags in _tagged(storage):
                writer.add_document(tag=" ".join(f"{tag}^{value}" for tag, value in tags.items()))
        self._parser = qparser.QueryParser("tag", schema)
        self._searcher = built.searcher(weighting=scoring.Frequency())
        self._page = page

    def count(self, text: str) -> int:
        return len(self._searcher.search(self._parser.parse(text), limit=self._page))


class Tantivy:
    """One segment in memory, with fast fields for the three facets that tagfill counts."""

    def __init__(self, storage: Storage, page: int) -> None:
        builder = tantivy.SchemaBuilder()
        for name in ("tag", "year", "folder"):
            builder.add_text_field(name, fast=True, tokenizer_name="raw", index_option="freq")
        self._index = tantivy.Index(builder.build())
        writer = self._index.writer(heap_size=1_000_000_000, num_threads=1)
        for photo, tags in _tagged(storage):
            year, folder = str(photo.details.taken)[:4], os.path.dirname(photo.path)
            writer.add_document(tantivy.Document(tag=list(tags), year=year, folder=folder))
        writer.commit()
        writer.wait_merging_threads()
        self._index.reload()
        self._searcher = self._index.searcher()
        self._page = page

    def count(self, text: str) -> int:
        return self._searcher.search(self._parse(text), self._page).count

    def facets(self, text: str) -> dict:
        query = self._parse(text)
        self._searcher.search(query, self._page)
        wanted = {
            name: {"terms": {"field": name, "size": 12}} for name in ("tag", "year", "folder")
        }
        return self._searcher.aggregate(query, wanted)

    def _parse(self, text: str) -> tantivy.Query:
        return self._index.parse_query(text.replace("AND NOT ", "AND -"), ["tag"])

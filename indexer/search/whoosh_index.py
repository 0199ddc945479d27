"""The Whoosh index: writing photos to it, and reading its postings back as arrays."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
from whoosh import columns, fields, formats, index
from whoosh.codec.base import Segment as WhooshSegment
from whoosh.codec.whoosh3 import W3Codec
from whoosh.reading import SegmentReader

from indexer.progress import Progress
from indexer.search.documents import FIELDS, Document
from indexer.search.segment import Inverted, Segment
from indexer.search.snapshot import Snapshot

_Posting = tuple[str, bytes, int, float, bytes]
"""Field, term, row, weight and a value that is not used."""


class Terms(fields.FieldType):
    """A field whose terms and weights come ready made. Whoosh's `tag^0.8` trips on `^_^`."""

    def __init__(self) -> None:
        super().__init__(formats.Existence(), analyzer=None)

    def index(self, value: Mapping[bytes, float]) -> Iterator[tuple[bytes, int, float, bytes]]:
        return ((term, 1, weight, b"") for term, weight in value.items())


class _Pool:
    """Stands in for Whoosh's, which sorts all postings in one call that Ctrl-C must wait for.

    They arrive in the order of their rows, so it is enough to sort the terms.
    """

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._fields: dict[str, dict] = {field: defaultdict(lambda: ([], [])) for field in FIELDS}

    def add(self, posting: _Posting) -> None:
        field, term, row, weight, _ = posting
        rows, weights = self._fields[field][term]
        rows.append(row)
        weights.append(weight)

    def iter_postings(self) -> Iterator[_Posting]:
        for field in sorted(self._fields):
            inverted = self._fields[field]
            for term in sorted(inverted):
                self._progress.advance(0)
                for row, weight in zip(*inverted.pop(term), strict=True):
                    yield field, term, row, weight, b""

    def cleanup(self) -> None:
        self._fields.clear()


class WhooshIndex:
    """For the one publisher that holds the library's publishing lock."""

    def __init__(self, folder: Path, *, reuse: bool) -> None:
        self._folder = folder
        if reuse:
            with suppress(Exception):  # Unpickling a damaged table of contents can raise anything.
                self.index = index.open_dir(str(folder))
                return
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        numbers = {name: fields.COLUMN(columns.NumericColumn("q")) for name in ("id", "taken")}
        schema = fields.Schema(**numbers, **{field: Terms() for field in FIELDS})
        self.index = index.create_in(str(folder), schema)

    def segment_names(self) -> set[str]:
        return {segment.segment_id() for segment in self.index._segments()}

    def add(self, documents: Iterable[Document], keep: Snapshot, progress: Progress) -> Segment:
        """Commit the documents as a new segment, beside the rows that are alive in `keep`."""
        alive = {segment.name: keep.alive[rows] for segment, rows in keep.spans}

        def survivors(_writer: object, segments: list[WhooshSegment]) -> list[WhooshSegment]:
            kept = [segment for segment in segments if segment.segment_id() in alive]
            for segment in kept:
                for row in np.flatnonzero(~alive[segment.segment_id()]).tolist():
                    segment.delete_document(row)
            return kept

        shutil.rmtree(self._folder / "MAIN.tmp", ignore_errors=True)
        codec = W3Codec(blocklimit=1024, compression=0)
        codec.length_stats = False  # Else it looks on disk for a file of lengths at every posting.
        # Without Whoosh's own lock, which a failed commit would keep until the process ends.
        writer = self.index.writer(codec=codec, _lk=False)
        writer.pool = _Pool(progress)
        try:
            for document in documents:
                writer.add_document(id=document.id, taken=document.taken, **document.fields)
                progress.advance()
            writer.commit(mergetype=survivors)
        except BaseException:
            with suppress(Exception):  # On a full disk, giving up can fail too.
                writer.cancel()
            raise
        if not writer.doc_count():
            return Segment.from_documents([])
        with SegmentReader(self.index.storage, self.index.schema, writer.newsegment) as reader:
            return Segment.from_postings(
                list(reader.column_reader("id", translate=False)),
                list(reader.column_reader("taken", translate=False)),
                {field: _postings(reader, field, progress) for field in FIELDS},
                writer.newsegment.segment_id(),
            )


def _postings(reader: SegmentReader, field: str, progress: Progress) -> Inverted:
    inverted = {}
    for term in reader.lexicon(field) if field in reader.indexed_field_names() else ():
        rows, weights = [], []
        matcher = reader.postings(field, term)
        while matcher.is_active():
            rows.append(matcher.id())
            weights.append(matcher.weight())
            matcher.next()
        inverted[term] = rows, weights
        progress.advance(0)
    return inverted

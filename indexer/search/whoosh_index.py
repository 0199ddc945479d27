"""The Whoosh index, which is the index of record: writing photos to it and reading them back.

Its schema uses Whoosh's own classes only, so it opens without tagfill. The field `tags` has the
names of a photo's tags from the cut up, weighted by confidence, and `path` is stored.
"""

import shutil
import warnings
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from indexer.progress import Progress
from indexer.search.documents import FIELDS, Document, StoredFields
from indexer.search.segment import IndexSegment, Inverted

# Python warns of Whoosh's old-fashioned literals when it first compiles them.
with warnings.catch_warnings(action="ignore"):
    from whoosh import analysis, fields, index
    from whoosh.codec.whoosh3 import W3Codec, W3Segment
    from whoosh.filedb.filestore import FileStorage
    from whoosh.reading import SegmentReader

# Control characters, which no tag's name holds.
_BETWEEN_TAGS, _BEFORE_WEIGHT = "\n", "\t"


def create(folder: Path) -> None:
    """Make an empty index, in place of whatever is in the folder."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    weighted = (
        analysis.RegexTokenizer(f"[^{_BETWEEN_TAGS}]+")
        | analysis.DelimitedAttributeFilter(_BEFORE_WEIGHT)
        | analysis.LowercaseFilter()
    )
    schema = fields.Schema(
        tags=fields.KEYWORD(analyzer=weighted),
        **{name: fields.STORED() for name in ("path", *StoredFields._fields)},
        **{name: fields.ID() for name in FIELDS},
    )
    index.create_in(str(folder), schema)


def write(
    folder: Path,
    outdated: np.ndarray,
    documents: Iterable[Document],
    cut: float,
    progress: Progress,
) -> None:
    """In one commit, delete the `outdated` document numbers and add a segment of documents."""
    # Publishers take turns, so any scratch files or lock are those of a writer that failed.
    shutil.rmtree(folder / "MAIN.tmp", ignore_errors=True)
    with suppress(OSError):
        (folder / "MAIN_WRITELOCK").unlink()
    codec = W3Codec(blocklimit=1024, compression=0)
    codec.length_stats = False  # No field is scored by its length.
    writer = index.open_dir(str(folder)).writer(codec=codec)
    cut = float(np.float32(cut))  # As confidences are stored.
    try:
        for number in outdated.tolist():
            writer.delete_document(number)
        for document in documents:
            writer.add_document(
                path=document.path,
                tags=_weighted_names(document, cut),
                **document.stored._asdict(),
                **{field: terms for field, terms in document.terms.items() if terms},
            )
            progress.advance()
        progress.advance(0)  # The last chance to cancel before the commit.
        writer.commit(mergetype=lambda _, segments: [s for s in segments if s.doc_count()])
    except BaseException:
        with suppress(Exception):  # On a full disk, giving up can fail too.
            writer.cancel()
        raise


class WhooshSegment:
    """One segment of the index. Only `arrays` opens its file, which Whoosh copies to memory."""

    def __init__(self, folder: FileStorage, schema: fields.Schema, segment: W3Segment) -> None:
        self._open = partial(SegmentReader, folder, schema, segment)
        self.name: str = segment.segment_id()
        self.alive = np.ones(segment.doc_count_all(), bool)
        self.alive[list(segment.deleted_docs())] = False

    def arrays(self) -> IndexSegment:
        """Read the segment. The postings of deleted documents are left out."""
        with self._open() as reader:
            each = map(reader.stored_fields, range(len(self.alive)))
            stored = [StoredFields(*map(found.get, StoredFields._fields)) for found in each]
            postings = {field: _postings(reader, field) for field in FIELDS}
        return IndexSegment.from_parts(stored, postings, self.name)


def last_commit(folder: Path) -> tuple[int, list[WhooshSegment]]:
    """Return the number of the last commit, and its segments in the order of their documents."""
    contents = index.TOC.read(files := FileStorage(str(folder)), "MAIN")
    filled = [segment for segment in contents.segments if segment.doc_count_all()]
    return contents.generation, [WhooshSegment(files, contents.schema, each) for each in filled]


def _postings(reader: SegmentReader, field: str) -> Inverted:
    terms = reader.lexicon(field) if field in reader.indexed_field_names() else ()
    return {term.decode(): list(reader.postings(field, term).all_ids()) for term in terms}


def _weighted_names(document: Document, cut: float) -> str:
    """Return the text of `tags`. Namesakes come once, since Whoosh would add them up."""
    counted = sorted((c, tag) for tag, c in document.stored.confidences.items() if c >= cut)
    best = {document.tree[tag].name.lower(): confidence for confidence, tag in counted}
    return _BETWEEN_TAGS.join(f"{name}{_BEFORE_WEIGHT}{weight}" for name, weight in best.items())

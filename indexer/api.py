"""`Library`: everything that tagfill can do, for scripts, commands and pages alike.

It holds no logic of its own: a method turns what it is given into ids and paths, and calls the
package that does the work. Slow imports stay inside the methods, so that a search starts at once.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal, Self, TextIO, Unpack

import platformdirs

from indexer.errors import NotFoundError, TagfillError
from indexer.export import export
from indexer.options import Options, PathLike, as_path, store_options
from indexer.photos.filesystem import true_path
from indexer.photos.tagnames import TagPath, name_key
from indexer.progress import Progress
from indexer.records import Edit, Hits, Photo, fetch_photos
from indexer.storage import recovery
from indexer.storage.folders import Folder
from indexer.storage.history import PastEdit
from indexer.storage.other_catalogues import OtherCatalogue
from indexer.storage.status import Status, StatusReader
from indexer.storage.storage import Storage
from indexer.storage.tags import Tag, existing_tag, full_path, typed_path, typed_paths

if TYPE_CHECKING:
    from indexer.completion.questions import Stretch
    from indexer.completion.topics import Topic
    from indexer.evaluation.runs import Run, SavedRuns
    from indexer.evaluation.spot_checks import SpotChecker
    from indexer.people import People
    from indexer.photos.write_back.outcomes import WriteOutcome
    from indexer.pipeline.run import Report
    from indexer.search.facets import Facet
    from indexer.search.merges import Merge, MergeFinder
    from indexer.search.place_names import Places
    from indexer.search.results import Sort
    from indexer.search.searcher import Searcher, TagCount
    from indexer.storage.restore import Restored
    from indexer.tagging.completion.evidence.base import Explanation

PhotoLike = Photo | int
PhotosLike = PhotoLike | Iterable[PhotoLike]
TagLike = Tag | int | str
"""A tag, its id, or its name as the owner would type it: `Pets|Rex`, or just `Rex`."""
TagsLike = TagLike | Iterable[TagLike]

PREVIEW_SIZE = 2000
"""Just within half of a 12-megapixel JPEG's 4,000 pixels, which decodes four times faster."""


class Library:
    """A folder in which tagfill keeps what it knows about your photos.

    It is safe to share between threads, and to open from several processes at once. Anything
    that you can put right raises `TagfillError`. Long methods take a `Progress`, through which
    another thread can follow or cancel them.
    """

    def __init__(
        self, folder: PathLike | None = None, *, create: bool = True, serving: bool = False
    ) -> None:
        """Open the library in `folder`, or the default one, making it if `create` allows.

        Pass `serving` if you will search while another thread indexes. Results then grow as
        indexing goes on, and a search never waits for it.
        """
        self.storage = Storage(as_path(folder or default_folder()), create=create)
        self._serving = serving
        self._status = StatusReader(self.storage)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.storage.close()

    @property
    def root(self) -> Path:
        return self.storage.root

    @cached_property
    def searcher(self) -> "Searcher":
        from indexer.search.searcher import Searcher

        return Searcher(self.storage, follow=self._serving)

    # Indexing

    def configure(self, *folders: PathLike, **options: Unpack[Options]) -> None:
        """Follow more folders and remember options, for the next `index`."""
        store_options(self.storage, folders, options)

    def options(self) -> dict[str, Any]:
        """Return the options that the library remembers, except its folders' `exclude`."""
        names = Options.__annotations__.keys() - {"exclude"}
        return {name: getattr(self.storage.settings, name) for name in sorted(names)}

    def index(
        self,
        *folders: PathLike,
        tags: PathLike | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
        **options: Unpack[Options],
    ) -> "Report":
        """Index what is new or changed in all followed folders, and complete its tags."""
        from indexer.pipeline.run import update

        if folders or options:
            self.configure(*folders, **options)
        report = update(
            self.storage,
            progress or Progress(),
            tags=as_path(tags) if tags else None,
            workers=workers,
            scheduler=scheduler,
            watched=self._serving,
        )
        recovery.keep_copy(self.storage.catalogue)
        return report

    def learn(self, progress: Progress | None = None, *, workers: int | None = None) -> list[str]:
        """Complete tags again after edits, without looking at the folders. Returns notes."""
        from indexer.pipeline.run import relearn

        recovery.keep_copy(self.storage.catalogue)
        return relearn(self.storage, progress or Progress(), workers, self._serving)

    def folders(self) -> list[Folder]:
        """Return the folders that the library follows."""
        return self.storage.folders.all()

    def remove_folder(self, folder: PathLike | int) -> int:
        """Stop following a folder, given its path or id, and return how many photos left."""
        return self.storage.remove_folder(_id_or_path(folder))

    def follow_catalogue(self, catalogue: PathLike | int) -> None:
        """Have the next `index` read a catalogue that `status` offers, given its path or id."""
        self.storage.other_catalogues.follow(self.catalogue(catalogue).path)

    def forget_catalogue(self, catalogue: PathLike | int) -> None:
        """Stop following another program's catalogue, and take back what it said."""
        self.storage.other_catalogues.forget(self.catalogue(catalogue))

    def catalogue(self, which: PathLike | int) -> OtherCatalogue:
        """Return another program's catalogue that is followed or offered, given its path or id."""
        return self.storage.other_catalogues.find(_id_or_path(which))

    def catalogues_changed(self) -> bool:
        """Return whether a followed catalogue has changed since it was read, and has settled."""
        return self.storage.other_catalogues.any_changed()

    def status(self) -> Status:
        """Return the folders, counts, skipped files and what is pending."""
        return self._status.read()

    # Photos

    def photos(
        self, which: PhotosLike | None = None, *, min_confidence: float | None = None
    ) -> Iterator[Photo]:
        """Yield all photos, or those named. Machine tags count from the library's cut."""
        ids = self.storage.photos.fingerprints()[0] if which is None else _photo_ids(which)
        return fetch_photos(self.storage, ids, min_confidence=min_confidence)

    def photo(self, which: PhotoLike | PathLike) -> Photo:
        """Return one photo as it is now, given its id or its file."""
        if not isinstance(which, Photo | int):
            which = self.storage.files.photo_id(true_path(as_path(which))) or 0
        for photo in self.photos(which):
            return photo
        raise NotFoundError("There is no such photo.")

    def thumbnail(self, photo: Photo) -> bytes:
        """Return a small JPEG. Raises `UnreadablePhoto` if there is none and none can be made."""
        return self.storage.thumbnails.get(photo.stored).read_bytes()

    def preview(self, photo: Photo, size: int = PREVIEW_SIZE) -> bytes:
        """Return an upright JPEG with no metadata. Raises `UnreadablePhoto`."""
        from indexer.photos.thumbnails import preview

        return preview(photo.stored.path, photo.details.orientation, size)

    def contact_sheet(self, video: Photo) -> bytes:
        """Return one JPEG of a video's few frames. Raises `UnreadablePhoto`."""
        from indexer.photos.thumbnails import contact_sheet

        return contact_sheet(video.stored.path, video.details.orientation, PREVIEW_SIZE // 2)

    # Searching

    def search(
        self, query: str = "", *, min_confidence: float | None = None, sort: "Sort" = "relevance"
    ) -> Hits:
        """Return the photos that match, then those that look alike. No query finds all."""
        results = self.searcher.search(query, min_confidence=min_confidence, sort=sort)
        return Hits(self.storage, results)

    def similar(self, photo: PhotoLike) -> Hits:
        """Return the photos that look most like this one."""
        return Hits(self.storage, self.searcher.similar(*_photo_ids(photo)))

    def search_by_image(self, image: bytes) -> Hits:
        """Return the photos that look most like an image, given its file's bytes."""
        from indexer.photos.decode import decode_bytes

        return Hits(self.storage, self.searcher.by_image(decode_bytes(image)))

    def facets(self, hits: Hits, limit: int = 12) -> dict[str, list["Facet"]]:
        """Return ways to narrow the hits, by kind, each with its count and its query."""
        return self.searcher.facets(hits.results, limit)

    def places(self, within: str = "") -> "Places":
        """Return the towns and areas that have photos, perhaps within one like `Italy|Tuscany`."""
        return self.searcher.places(within)

    def completions(self, text: str) -> list["Facet"]:
        """Return ways to finish a query that is being typed."""
        return self.searcher.complete(text)

    def bursts(self, photos: Sequence[Photo]) -> list[list[int]]:
        """Group the photos' ids into bursts, each with its cover first."""
        return self.searcher.stack([photo.stored for photo in photos])

    def topics(self) -> list["Topic"]:
        """Return groups of tags that go together, each with its photos."""
        return self.searcher.live_scores.topics()

    def warm_up(self) -> None:
        """Load now what the first searches and `status` would wait for."""
        self.searcher.warm_up()
        self.status()

    # Tags

    def tag(self, which: TagLike) -> Tag:
        """Return a tag as it is now."""
        if isinstance(which, str):
            return existing_tag(self.storage.tags.tree(), typed_path(which))
        return self.storage.tags.get(which.id if isinstance(which, Tag) else which)

    def tags(self, containing: str = "") -> list[Tag]:
        """Return the tags that are in use or were stopped from spreading, commonest first."""
        tree, key = self.storage.tags.tree(), name_key(containing.replace("|", " › "))
        counts = {id_: sum(count) for id_, count in self.tag_counts().items() if id_ in tree}
        tags = [tree[id_] for id_ in sorted(counts, key=lambda id_: -counts[id_])]
        used = (tag for tag in tags if counts[tag.id] or tag.chosen_spreading is False)
        return [tag for tag in used if not key or key in name_key(tag.label)]

    def child_tags(self, tag: TagLike) -> list[Tag]:
        """Return the tags directly under this one."""
        return self.storage.tags.tree().children(self.tag(tag).id)

    def tag_counts(self) -> dict[int, "TagCount"]:
        """Return, by tag id, how many photos have it from you and from the machine."""
        return self.searcher.tag_counts()

    def suggested_merges(self) -> list["Merge"]:
        """Return pairs of your tags that seem to be one: plurals, typos and translations."""
        return self._merge_finder.suggest({tag: n.user for tag, n in self.tag_counts().items()})

    @cached_property
    def _merge_finder(self) -> "MergeFinder":
        from indexer.search.merges import MergeFinder

        return MergeFinder(self.storage)

    def examples(self, tags: Sequence[TagLike], limit: int) -> list[list[int]]:
        """Return, for each tag, the ids of the photos that most surely have it."""
        return self.searcher.surest([self.tag(tag).id for tag in tags], limit)

    def questions(self, tag: TagLike, limit: int = 10) -> list[Photo]:
        """Return the photos most worth confirming or rejecting. `score` is the confidence."""
        asked = dict(self.searcher.live_scores.questions(self.tag(tag).id, limit))
        return list(fetch_photos(self.storage, list(asked), list(asked.values())))

    def stretches(self, tag: TagLike, limit: int = 1) -> list["Stretch"]:
        """Return, for a place or an occasion, runs of photos that one answer can settle."""
        return self.searcher.live_scores.stretches(self.tag(tag).id, limit)

    def explain(self, photo: PhotoLike, tag: TagLike) -> "Explanation":
        """Return the evidence for a machine tag on a photo."""
        return self.searcher.live_scores.explain(self.photo(photo).id, self.tag(tag).id)

    @cached_property
    def people(self) -> "People":
        """The faces that have been found, who they are, and naming them."""
        from indexer.people import People

        return People(self.storage)

    # Editing. Each change is on disk when it returns, and the next search reflects it.

    def add_tag(self, photos: PhotosLike, *tags: TagLike) -> Edit:
        """Give the photos tags, old or new. This also confirms a machine tag."""
        ids, paths = _photo_ids(photos), self._paths(tags)
        return self._edit(self.storage.edits.add(ids, paths), self._tags_at(paths), ids)

    def reject_tag(self, photos: PhotosLike, *tags: TagLike) -> Edit:
        """Take tags off the photos for good, whether they were yours or the machine's."""
        ids, found = _photo_ids(photos), self._tags_at(self._paths(tags))
        edit_id = self.storage.edits.decide([tag.id for tag in found], rejected=ids)
        return self._edit(edit_id, found, ids)

    def rename_tag(self, tag: TagLike, name: str) -> Edit:
        """Rename a tag, or move it under a parent. Its old name keeps leading to it."""
        tag = self.tag(tag)
        return self._edit(self.storage.vocabulary.rename(tag.id, typed_path(name)), [tag])

    def merge_tag(self, tags: TagsLike, into: TagLike) -> Edit:
        """Make one tag or several into other names for `into`."""
        return self.merge_tags(dict.fromkeys(self._tag_ids(tags), into))

    def merge_tags(self, targets: Mapping[Any, TagLike]) -> Edit:
        """Merge each tag into its own target, as one edit."""
        ids = {self.tag(tag).id: self.tag(into).id for tag, into in targets.items()}
        return self._edit(self.storage.vocabulary.merge(ids), set(ids.values()))

    def delete_tag(self, tags: TagsLike) -> Edit:
        """Take tags, and those under them, off every photo and out of the vocabulary."""
        return self._edit(self.storage.vocabulary.delete(self._tag_ids(tags)))

    def set_spreading(self, tags: TagsLike, spreads: bool | None) -> Edit:
        """Choose whether tagfill may add these tags to other photos. None lets it judge."""
        ids = self._tag_ids(tags)
        return self._edit(self.storage.vocabulary.set_spreading(ids, spreads), ids)

    def set_kind(self, tags: TagsLike, kind: str | None) -> Edit:
        """Make tags a `subject`, `place`, `occasion`, `person` or `other`. None lets it judge."""
        ids = self._tag_ids(tags)
        return self._edit(self.storage.vocabulary.set_kind(ids, kind), ids)

    def undo(self, edit: Edit | PastEdit | int) -> int:
        """Take an edit back. Undoing the id that this returns does the edit again."""
        return self.storage.history.undo(edit if isinstance(edit, int) else edit.id)

    def edits(self) -> list[PastEdit]:
        """Return the last thousand edits, newest first. Any of them can be undone."""
        return self.storage.history.recent()

    @property
    def cut(self) -> float:
        """The confidence from which a machine tag counts. Setting it applies at once."""
        return self.storage.settings.cut

    @cut.setter
    def cut(self, cut: float) -> None:
        if not 0.01 <= cut <= 1:
            raise TagfillError("The cut must be from 0.01 to 1.")
        self.storage.settings.cut = float(cut)

    # Measuring

    def evaluate(
        self,
        dataset: PathLike | None = None,
        *,
        methods: Sequence[str] = ("tagfill",),
        features: str | None = None,
        given: Sequence[int] = (0,),
        study: str | None = None,
        weights_from: PathLike | None = None,
        model: PathLike | None = None,
        search: bool = True,
        workers: int | None = None,
        progress: Progress | None = None,
    ) -> "Run":
        """Measure tagging on held-out photos of the library or of a CSV, and save the run."""
        from indexer.evaluation.evaluate import evaluate
        from indexer.evaluation.runs import EvaluationRequest

        file, other, folder = (
            str(as_path(path).resolve()) if path else None
            for path in (dataset, weights_from, model)
        )
        folder = "default" if model == "default" else folder
        request = EvaluationRequest(file, methods, features, given, study, other, folder, search)
        return evaluate(self.storage, request, progress or Progress(), workers)

    def evaluation_methods(self) -> dict[str, str]:
        """Return the names and titles of the methods that the library's features allow."""
        from indexer.evaluation.methods import METHODS, possible_with

        return {name: METHODS[name].title for name in possible_with(self.storage.groups())}

    @cached_property
    def runs(self) -> "SavedRuns":
        """The evaluations that have been saved."""
        from indexer.evaluation.runs import SavedRuns

        return SavedRuns(self.root)

    @cached_property
    def spot_checks(self) -> "SpotChecker":
        """Random samples of the machine's tags, for you to judge."""
        from indexer.evaluation.spot_checks import SpotChecker

        return SpotChecker(self.storage, self.searcher)

    # Exporting and backing up

    def export(
        self,
        stream: TextIO,
        format: Literal["jsonl", "csv"] = "jsonl",
        *,
        photos: PhotosLike | None = None,
        min_confidence: float | None = None,
    ) -> None:
        """Write all photos, or those named, and their tags to a text stream."""
        export(self.photos(photos, min_confidence=min_confidence), stream, format)

    def write_sidecars(
        self,
        photos: PhotosLike | None = None,
        *,
        machine: bool = False,
        min_confidence: float | None = None,
        dry_run: bool = False,
        copies: PathLike | None = None,
        size: int | None = None,
        progress: Progress | None = None,
    ) -> list["WriteOutcome"]:
        """Write tags to XMP sidecars, or into `copies` of the photos. Returns an outcome a file.

        With `size`, the copies are JPEGs of at most that many pixels a side, with no position.
        """
        from indexer.storage.write_back import TagWriter

        cut = self.cut if min_confidence is None else min_confidence
        folder = as_path(copies) if copies else None
        writer = TagWriter(self.storage, cut if machine else None, dry_run, folder, size)
        return writer.write(None if photos is None else _photo_ids(photos), progress or Progress())

    def resized(self, photo: Photo, size: int) -> bytes:
        """Return a smaller JPEG with your tags in it and no position. Raises `UnreadablePhoto`."""
        from indexer.storage.write_back import resized_copy

        return resized_copy(self.storage, photo.stored, size, None)

    def backup(self, file: PathLike | TextIO) -> int:
        """Save your decisions to a file or stream, and return how many photos they are about."""
        from indexer.storage.backup import back_up, save

        if isinstance(file, str | os.PathLike):
            return save(self.storage, as_path(file))
        return back_up(self.storage, file)

    def restore(self, file: PathLike | IO[bytes]) -> "Restored":
        """Restore a backup from a file or stream, keeping what the library has decided already."""
        from indexer.storage.restore import restore

        if isinstance(file, str | os.PathLike):
            return restore(self.storage, as_path(file).read_bytes(), str(file))
        return restore(self.storage, file.read(), "That file")

    @staticmethod
    def recover(folder: PathLike | None = None) -> recovery.Recovery | None:
        """Put back the latest copy of a lost or damaged catalogue. None means that it is whole."""
        return recovery.recover(as_path(folder or default_folder()).absolute())

    def _edit(self, edit_id: int, tags: Iterable[TagLike] = (), photos: Sequence[int] = ()) -> Edit:
        description = self.storage.history.get(edit_id).description
        return Edit(edit_id, description, list(map(self.tag, tags)), list(photos))

    def _tag_ids(self, tags: TagsLike) -> list[int]:
        each = [tags] if isinstance(tags, Tag | int | str) else tags
        return [self.tag(tag).id for tag in each]

    def _paths(self, tags: Iterable[TagLike]) -> list[TagPath]:
        """Return the full paths of tags that need not exist yet. Text may name several."""
        tree, paths = self.storage.tags.tree(), []
        for tag in tags or [""]:
            if isinstance(tag, str):
                paths += [full_path(tree, p) for p in typed_paths(tag)]
            else:
                paths.append(self.tag(tag).path)
        return paths

    def _tags_at(self, paths: Iterable[TagPath]) -> list[Tag]:
        return [existing_tag(self.storage.tags.tree(), path) for path in paths]


def default_folder() -> Path:
    """Return the library that is used when none is named."""
    return Path(os.environ.get("TAGFILL_LIBRARY") or platformdirs.user_data_path("tagfill"))


def _id_or_path(which: PathLike | int) -> Path | int:
    return which if isinstance(which, int) else as_path(which)


def _photo_ids(photos: PhotosLike) -> list[int]:
    if isinstance(photos, Hits):
        return photos.ids
    each = photos if isinstance(photos, Iterable) else [photos]
    return list(dict.fromkeys(p.id if isinstance(p, Photo) else int(p) for p in each))

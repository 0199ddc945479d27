"""A real library of declared photos and suggestions, with no files or learning behind them."""

import itertools
import os

import numpy as np

from indexer.photos.facts import Details, Facts
from indexer.photos.scan import ScannedFile
from indexer.progress import Progress
from indexer.search.publish import publish
from indexer.search.searcher import Searcher
from indexer.storage.files import PhotoFiles, Reading
from indexer.storage.recording import PhotoRecorder
from indexer.storage.storage import Storage


def path_of(tag):
    return tuple(tag.split("|"))


class Shelf:
    """Photos are known by their path under the folder `Album`, without `.jpg`.

    It stands in for `LiveScores` too: `doubts` holds each tag's ranking below the stored ones.
    """

    def __init__(self, root):
        self.folder = root.resolve() / "Album"
        self.folder.mkdir()
        self.storage = Storage(root / "library")
        self.storage.settings.features = "classic"
        self.storage.folders.add(self.folder)
        self.searcher = Searcher(self.storage, self.ranking)
        self.ids = {}
        self.doubts = {}
        self._fingerprints = itertools.count(1)

    def add(self, name, *tags, machine=None, **details):
        storage = self.storage
        facts = Facts(
            next(self._fingerprints),
            Details("JPEG", 4, 3, **details),
            {"file": tuple(map(path_of, tags))},
        )
        recorder = PhotoRecorder(storage)
        recorder.store([PhotoFiles(Reading(ScannedFile(self.path(name), (), "stamp"), facts))])
        recorder.finish()
        self.ids[name] = storage.files.photo_id(self.path(name))
        if machine:
            self.suggest(name, machine)
        return self.ids[name]

    def path(self, name):
        return os.path.normpath(self.folder / f"{name}.jpg")

    def tag(self, tag):
        path, tags = path_of(tag), self.storage.tags
        return known.id if (known := tags.tree().find(path)) else tags.ensure([path])[path]

    def suggest(self, name, confidences):
        tag_ids = np.array([self.tag(tag) for tag in confidences], int)
        values = np.array(list(confidences.values()))
        self.storage.suggestions.replace([(self.ids[name], tag_ids, values)])

    def confirm(self, name, tag):
        return self.storage.edits.decide([self.tag(tag)], confirmed=[self.ids[name]])

    def reject(self, name, tag):
        return self.storage.edits.decide([self.tag(tag)], rejected=[self.ids[name]])

    def remove(self, name):
        self.storage.files.forget([self.path(name)])

    def describe(self, group, vectors):
        rows = np.array([self.ids[name] for name in vectors])
        values = np.array(list(vectors.values()), np.float32)
        self.storage.features.prepare(group, "test", values.shape[1])
        self.storage.features.write(group, rows, rows, values)

    def ranking(self, tag_id):
        doubts = self.doubts.get("|".join(self.storage.tags.get(tag_id).path), {})
        return np.array([self.ids[name] for name in doubts], int), np.array(list(doubts.values()))

    def publish(self):
        publish(self.storage, Progress())

    def names(self, ids):
        by_id = {photo_id: name for name, photo_id in self.ids.items()}
        return [by_id[photo_id] for photo_id in ids]

    def find(self, text, **options):
        return self.names(self.searcher.search(text, **options).ids.tolist())

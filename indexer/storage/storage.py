"""`Storage`: a library's folder, which holds the catalogue and everything derived from it."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from indexer.errors import TagfillError
from indexer.features.groups import EMBEDDING, resolve
from indexer.progress import Progress
from indexer.storage import recovery
from indexer.storage.catalogue import FILE_NAME, Catalogue
from indexer.storage.edits import Edits
from indexer.storage.face_marks import FaceMarks
from indexer.storage.faces import FaceStore
from indexer.storage.features import FeatureStore
from indexer.storage.files import Files
from indexer.storage.folders import Folders, is_within
from indexer.storage.history import History
from indexer.storage.imports import Imports
from indexer.storage.keywords import Keywords
from indexer.storage.other_catalogues import OtherCatalogues
from indexer.storage.photos import PhotoStore
from indexer.storage.settings import Settings
from indexer.storage.spot_checks import SpotChecks
from indexer.storage.suggestions import Suggestions
from indexer.storage.tag_store import TagStore
from indexer.storage.thumbnails import Thumbnails
from indexer.storage.vocabulary import VocabularyEditor

if TYPE_CHECKING:
    from indexer.features.embedding.model import Model


class Storage:
    """The stores of one library. Safe to share between threads and processes."""

    def __init__(self, root: Path, *, create: bool = True) -> None:
        self.root = root.absolute()
        file = self.root / FILE_NAME
        if recovery.is_lost(self.root) and (recovered := recovery.recover(self.root)):
            logging.getLogger(__name__).warning("%s", recovered)
        if not file.exists():
            if not create:
                raise TagfillError(
                    f"There is no library at {self.root}. Make one with `tagfill index FOLDER`."
                )
            self.root.mkdir(parents=True, exist_ok=True)
            self.root.chmod(0o700)
        self.catalogue = Catalogue(file)
        self.settings = Settings(self.catalogue)
        self.folders = Folders(self.catalogue)
        self.tags = TagStore(self.catalogue)
        self.photos = PhotoStore(self.catalogue, self.tags)
        self.files = Files(self.catalogue, self.photos)
        self.history = History(self.catalogue, self.tags, self.photos)
        self.keywords = Keywords(self.catalogue, self.tags, self.photos, self.history)
        self.face_marks = FaceMarks(self.catalogue, self.tags)
        self.imports = Imports(
            self.catalogue, self.tags, self.keywords, self.photos, self.face_marks
        )
        self.other_catalogues = OtherCatalogues(self.catalogue, self.settings, self.imports)
        self.suggestions = Suggestions(self.catalogue)
        self.edits = Edits(self.catalogue, self.tags, self.photos, self.history)
        self.vocabulary = VocabularyEditor(
            self.catalogue, self.tags, self.photos, self.history, self.edits
        )
        self.spot_checks = SpotChecks(self.catalogue)
        self.faces = FaceStore(self.root / "faces")
        self.features = FeatureStore(self.root / "features")
        self.thumbnails = Thumbnails(self.root / "thumbnails")

    def close(self) -> None:
        """Bring the automatic copy of the catalogue up to date, and close it."""
        recovery.keep_copy(self.catalogue, now=True)
        self.catalogue.close()

    def revision(self) -> int:
        """Return a number that rises with every change to what a search finds, except the cut."""
        return self.catalogue.counter("revision")

    def identity(self) -> int:
        """Return a random number that tells this catalogue's derived files from another's."""
        return self.catalogue.counter("identity")

    def groups(self) -> tuple[str, ...]:
        """Return the names of the feature groups that the library uses."""
        return resolve(self.settings.features)

    def undescribed(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the ids and fingerprints of the online photos that lack a feature group."""
        ids, fingerprints = self.photos.fingerprints(offline=False)
        done = self.is_described(ids, fingerprints)
        return ids[~done], fingerprints[~done]

    def is_described(self, ids: np.ndarray, fingerprints: np.ndarray) -> np.ndarray:
        """Return which of these photos have every feature group, computed from their pictures."""
        return np.all([self.features.has(group, ids, fingerprints) for group in self.groups()], 0)

    def wants_faces(self) -> bool:
        """Return whether the owner has asked for faces, or has not ruled and has a person's tag."""
        if (chosen := self.settings.faces) is not None:
            return chosen
        people = [tag.id for tag in self.tags.tree().values() if tag.is_person]
        return bool(people) and self.photos.any_tagged(people)

    def model(self, progress: Progress | None = None, *, download: bool = True) -> "Model | None":
        """Return the embedding model, or None if it is unused, or absent and `download` is off."""
        if EMBEDDING not in self.groups():
            return None
        from indexer.features.embedding.model import cached, chosen_variant, prepare

        source = self.settings.model_directory
        variant = chosen_variant(self.settings.fast, self.features.version(EMBEDDING))
        return prepare(source, variant, progress) if download else cached(source, variant)

    def remove_folder(self, which: Path | int) -> int:
        """Stop following a folder, and return how many photos left the library with it.

        Their decisions are kept, and come back if the photos do.
        """
        with self.catalogue.transaction():
            self.folders.delete(removed := self.folders.find(which))
            kept = [folder.path for folder in self.folders.all()]
            inside = (path for path in self.files.stamps() if is_within(path, removed.path))
            gone = self.files.forget(p for p in inside if not any(is_within(p, k) for k in kept))
        self.delete_unused_thumbnails()
        return len(gone)

    def delete_unused_thumbnails(self) -> None:
        self.thumbnails.keep_only(self.photos.fingerprints()[1].tolist())

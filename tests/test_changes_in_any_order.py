"""Random sequences of changes, against a simple model of the library."""

import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from indexer.search.searcher import Searcher
from indexer.storage.storage import Storage
from indexer.storage.write_back import write_back
from tests.builders import index, reject, write_photo, xmp
from tests.photos import samples

NAMES = ["cat", "dog", "sky"]
TAGS = st.sets(st.sampled_from(NAMES))
PLACES = st.sampled_from(["disk/a.jpg", "disk/b.jpg", "disk/x/a.jpg", "drive/a.jpg", "drive/b.jpg"])
PICTURES = st.integers(0, 3)


@dataclass
class Picture:
    """The simple model of one photo: what is on disk, and what the library should believe."""

    seed: int
    place: str | None = None
    written: dict[str, set[str]] = field(default_factory=lambda: {"file": set(), "xmp": set()})
    indexed_at: str | None = None
    offline: bool = False
    last_read: dict[str, set[str]] = field(default_factory=lambda: {"file": set(), "xmp": set()})
    keywords: set[str] = field(default_factory=set)
    decisions: dict[str, bool] = field(default_factory=dict)

    def read(self):
        for_each = [(self.last_read[source], now) for source, now in self.written.items()]
        self.keywords -= {name for before, now in for_each for name in before - now}
        self.keywords |= {name for before, now in for_each for name in now - before}
        self.last_read = dict(self.written)

    @property
    def user_tags(self):
        return {name for name in NAMES if self.decisions.get(name, name in self.keywords)}


class OwnerAtWork(RuleBasedStateMachine):
    """Whatever happens in whatever order, catalogue and search index agree with the model."""

    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp()).resolve()
        self.storage = Storage(self.root / "library")
        self.storage.settings.features = "hsv"
        self.searcher = Searcher(self.storage)
        self.pictures = [Picture(seed) for seed in range(4)]
        self.mounted = True

    def teardown(self):
        shutil.rmtree(self.root, ignore_errors=True)

    def reachable(self, place):
        return place is not None and (self.mounted or not place.startswith("drive"))

    def save(self, picture):
        path, tags = self.root / picture.place, picture.written
        taken = f"2020:01:0{picture.seed + 1} 12:00:00"
        write_photo(path, picture.seed, tags=sorted(tags["file"]), taken=taken)
        if tags["xmp"] or picture.last_read["xmp"]:
            Path(f"{path}.xmp").write_bytes(xmp(sorted(tags["xmp"])))

    @initialize(tags=st.tuples(TAGS, TAGS))
    def start(self, tags):
        for seed, place in enumerate(["disk/a.jpg", "drive/a.jpg"]):
            self.add_or_move(seed, place)
            self.edit(seed, "file", tags[seed])
            self.storage.folders.add((self.root / place).parent)
        self.reindex()

    @rule(seed=PICTURES, place=PLACES)
    def add_or_move(self, seed, place):
        picture = self.pictures[seed]
        if self.reachable(place) and (picture.place is None or self.reachable(picture.place)):
            for each in self.pictures:
                if each is picture or each.place == place:
                    self.delete(each.seed)
            picture.place = place
            self.save(picture)

    @rule(seed=PICTURES, source=st.sampled_from(["file", "xmp"]), tags=TAGS)
    def edit(self, seed, source, tags):
        picture = self.pictures[seed]
        if self.reachable(picture.place):
            picture.written[source] = tags
            (self.root / f"{picture.place}.xmp").unlink(missing_ok=True)
            self.save(picture)

    @rule(seed=PICTURES)
    def delete(self, seed):
        picture = self.pictures[seed]
        if self.reachable(picture.place):
            for suffix in ("", ".xmp"):
                (self.root / f"{picture.place}{suffix}").unlink(missing_ok=True)
            picture.place = None

    @rule()
    def mount_or_unmount(self):
        old, new = ("drive", "away") if self.mounted else ("away", "drive")
        (self.root / old).rename(self.root / new)
        self.mounted = not self.mounted

    @precondition(lambda self: self.indexed())
    @rule(choice=PICTURES, name=st.sampled_from(NAMES), confirm=st.booleans())
    def confirm_or_reject(self, choice, name, confirm):
        place, picture = sorted(self.indexed().items())[choice % len(self.indexed())]
        photo_id = self.storage.files.photo_id(str(self.root / place))
        if confirm:
            self.storage.edits.add([photo_id], [(name,)])
        else:
            reject(self.storage, photo_id, name)
        picture.decisions[name] = confirm

    @rule()
    def reindex(self):
        index(self.storage)
        for picture in self.pictures:
            if self.reachable(picture.place):
                picture.indexed_at, picture.offline = picture.place, False
                picture.read()
            elif self.reachable(picture.indexed_at):
                picture.indexed_at = None
            else:
                picture.offline = True

    @rule()
    def export(self):
        self.reindex()
        list(write_back(self.storage, machine=True, min_confidence=0))
        for picture in self.pictures:
            if self.reachable(picture.place):
                assert self.sidecar_tags(picture) == picture.user_tags
                picture.written["xmp"] = picture.user_tags
                picture.read()

    def sidecar_tags(self, picture):
        keywords = samples.facts_of(self.root / picture.place).keywords
        return {name for (name,) in keywords.get("sidecar", ())}

    def indexed(self):
        return {picture.indexed_at: picture for picture in self.pictures if picture.indexed_at}

    def place(self, photo):
        return Path(photo.path).relative_to(self.root).as_posix()

    @invariant()
    def the_catalogue_agrees(self):
        tree = self.storage.tags.tree()
        assert sorted(
            (self.place(photo), photo.offline, {tree[tag].name for tag in photo.user_tags})
            for photo in self.storage.photos
        ) == sorted((place, p.offline, p.user_tags) for place, p in self.indexed().items())

    @invariant()
    def searches_agree(self):
        def places(query, **options):
            ids = self.searcher.search(query, **options).ids
            return sorted(self.place(self.storage.photos.get(each)) for each in ids)

        indexed = sorted(self.indexed().items())
        assert places("") == [place for place, _ in indexed]
        for name in NAMES:
            assert places(f"user:{name}") == [at for at, p in indexed if name in p.user_tags]
            rejected = {at for at, p in indexed if p.decisions.get(name) is False}
            assert rejected.isdisjoint(places(f"tag:{name}", min_confidence=0))


TestOwnerAtWork = OwnerAtWork.TestCase
TestOwnerAtWork.settings = settings(max_examples=12, stateful_step_count=25)

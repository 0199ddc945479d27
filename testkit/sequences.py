"""Seeded sequences of an owner's steps, on real files, checked after each against a model."""

import random
import shutil
from copy import deepcopy
from pathlib import Path
from xml.etree import ElementTree

from testkit.builders import write_photo, xmp
from testkit.owner import Owner
from testkit.sequence_model import ExpectedPhoto, ExpectedTags, Hold

LEAVES = ["cat", "dog", "sky", "rex", "boat", "tom"]
PARENTS = ["", "", "Pets|", "Places|"]
PLACES = ["disk/a.jpg", "disk/b.jpg", "disk/x/a.jpg", "drive/a.jpg", "drive/b.jpg"]
STEPS = {
    **{"add_or_move": 3, "delete": 1, "copy_then_delete": 1, "retouch": 1, "remount": 1},
    **{"edit_keywords": 4, "import_csv": 1, "index": 3, "export": 3},
    **{"add": 3, "reject": 2, "reject_parent": 1, "rename": 3, "merge": 2, "delete_tag": 1},
    **{"undo": 4, "start_anew_from_a_backup": 1, "recover": 1},
}
"""Each step, and how often it is chosen."""


def run_sequence(root, seed, length=15):
    """Raise an AssertionError that lists the steps, if the library ever departs from the model."""
    sequence = OwnerSequence(root, seed)
    try:
        sequence.start()
        for step in sequence.random.choices(list(STEPS), list(STEPS.values()), k=length):
            getattr(sequence, step)()
            sequence.check()
        sequence.index()
        sequence.check_suggestions()
    except Exception as error:
        raise AssertionError("\n".join([f"Seed {seed}:", *sequence.log, repr(error)])) from error
    finally:
        sequence.owner.stop_server()
    return sequence.log


class OwnerSequence:
    """A step that does not apply just now does nothing."""

    def __init__(self, root, seed):
        self.owner, self.random, self.log = Owner(root), random.Random(seed), []
        self.root = self.owner.photos
        self.vocabulary = ExpectedTags()
        self.pictures = [ExpectedPhoto(day, seed=day) for day in (1, 2, 3)]
        self.mounted = True
        self.ids, self.checked = {}, 0
        self.undoable = []
        """Edits since the files' keywords last changed, each with the model as it was before."""

    def start(self):
        for picture, place in zip(self.pictures, ["disk/a.jpg", "drive/a.jpg"], strict=False):
            picture.place = place
            picture.written["file"] = set(self.random.sample(LEAVES[:3], 2))
            self.note("start", place, picture.written)
            self.save(picture)
        self.index(self.root / "disk", self.root / "drive")

    # Files

    def add_or_move(self):
        picture, place = self.random.choice(self.pictures), self.random.choice(PLACES)
        movable = self.reachable(picture.place or place) and not picture.retouched
        if movable and self.is_free(place):
            self.note("move", picture.day, picture.place, place)
            self.take_away(picture)
            picture.place = place
            self.save(picture)

    def delete(self):
        if (picture := self.on_disk()) and self.is_settled(picture):
            self.note("delete", picture.place)
            self.take_away(picture)

    def copy_then_delete(self):
        picture, place = self.on_disk(), self.random.choice(PLACES)
        if picture and self.is_free(place):
            self.index()
            self.note("copy, index, delete the original", picture.place, place)
            self.save(picture, place)
            self.owner.index()
            self.take_away(picture)
            picture.place = place
            self.index()
            self.undoable.clear()

    def retouch(self):
        if (picture := self.on_disk()) and picture.indexed_at == picture.place:
            if self.is_settled(picture) and self.random.random() < 0.5:
                self.note("delete, to write it again", place := picture.place)
                self.take_away(picture)
                self.index()
                picture.place = place
            self.note("retouch", picture.place)
            picture.seed, picture.retouched = picture.seed + 10, True
            self.save(picture)

    def remount(self):
        old, new = ("drive", "away") if self.mounted else ("away", "drive")
        self.note("unmount" if self.mounted else "mount")
        (self.root / old).rename(self.root / new)
        self.mounted = not self.mounted

    def edit_keywords(self):
        if not (picture := self.on_disk()):
            return
        source, name = self.random.choice(["file", "xmp"]), self.some_name()
        names = picture.written[source]
        others = set().union(*picture.written.values(), *picture.last_read.values()) - {name}
        if names and self.random.random() < 0.5:
            name = self.random.choice(sorted(names))
        elif leaf(name) in map(leaf, others):
            return  # `dog` beside `Pets|dog` is how other programs write the one tag.
        self.note("delete" if name in names else "write", name, "in", source, picture.place)
        names ^= {name}
        self.save(picture)

    def import_csv(self):
        self.index()
        if picture := self.on_disk():
            self.note("import", name := self.some_name(), "for", picture.place)
            table = self.root / f"{len(self.log)}.csv"
            table.write_text(f"path,tags\n{picture.place},{name}\n")
            self.owner.index("--tags", table)
            meant = picture.imported | picture.last_read["file"] | picture.last_read["xmp"]
            tag = picture.imported[name] = (
                meant[name] if name in meant else self.vocabulary.read(name)
            )
            if tag in self.vocabulary.name:
                picture.gain(tag, Hold.DECIDED)
            self.undoable.clear()

    def index(self, *folders):
        self.note("index")
        self.owner.index(*folders)
        for picture in self.pictures:
            if self.reachable(picture.place):
                if not self.is_settled(picture) or not (picture.indexed_at or picture.holds):
                    self.undoable.clear()
                picture.indexed_at, picture.offline = picture.place, False
                picture.retouched = False
                picture.read(self.vocabulary)
            elif self.reachable(picture.indexed_at):
                picture.indexed_at = None
            else:
                picture.offline = True
        self.check()

    def export(self):
        self.index()
        self.note("export")
        failing = any(picture.offline for picture in self.indexed())
        self.owner.run("export", "--format=xmp", "--machine", "--min-confidence=0", code=failing)
        for picture in self.pictures:
            if self.reachable(picture.place):
                meant = {self.vocabulary.name[tag]: tag for tag in picture.tags}
                assert sidecar_keywords(self.root / f"{picture.place}.xmp") == set(meant)
                picture.written["xmp"], picture.last_read["xmp"] = set(meant), meant

    # Edits

    def add(self):
        picture, name = self.choose(self.indexed()), self.some_name()
        if picture:
            self.edit("/edits/add", tag=name, photo=self.ids[picture.indexed_at])
            picture.holds[self.vocabulary.typed(name)] = Hold.DECIDED

    def reject(self):
        picture, tag = self.choose(self.indexed()), self.some_tag()
        if picture and tag:
            self.edit("/edits/reject", tag=self.name(tag), photo=self.ids[picture.indexed_at])
            picture.holds[tag] = Hold.REJECTED

    def reject_parent(self):
        picture = self.choose(self.indexed())
        if picture and (tags := [t for t in picture.tags if self.name(t).startswith("Pets|")]):
            self.edit("/edits/reject", tag="Pets", photo=self.ids[picture.indexed_at])
            picture.holds |= dict.fromkeys(tags, Hold.REJECTED)
            picture.parent_rejected = True

    def rename(self):
        if tag := self.some_tag():
            new = self.random.choice([leaf(self.name(tag)), self.unused_leaf()])
            name = self.random.choice(PARENTS) + new
            if name not in self.vocabulary.name.values():
                self.edit(f"/tags/{self.tag_id(tag)}/rename", name=name)
                self.vocabulary.rename(tag, name)

    def merge(self):
        if (tag := self.some_tag()) != (into := self.some_tag()):
            self.edit(f"/tags/{self.tag_id(tag)}/merge", into_id=self.tag_id(into))
            self.vocabulary.replace(tag, into)
            for picture in self.pictures:
                picture.merge(tag, into)

    def delete_tag(self):
        if tag := self.some_tag():
            self.edit("/tags/delete", tag_id=self.tag_id(tag))
            self.vocabulary.replace(tag, None)
            for picture in self.pictures:
                picture.holds.pop(tag, None)

    def undo(self):
        if self.undoable:
            edit, is_redo, vocabulary, pictures = self.undoable.pop()
            self.edit("/edits/undo", edit=edit, undoing=not is_redo)
            vocabulary.made = self.vocabulary.made
            self.vocabulary = vocabulary
            for picture, earlier in zip(self.pictures, pictures, strict=True):
                picture.go_back_to(earlier)
            # A redone edit stands again, so it must be undone before any earlier one.
            if self.random.random() < 0.7 and not is_redo:
                self.undoable.pop()  # Otherwise the next undo is a redo.

    # The library itself

    def start_anew_from_a_backup(self):
        if not self.mounted:
            self.remount()
        self.index()
        backup = self.root / "backup.json"
        steps = [("restore", backup), ("index", self.root / "disk", self.root / "drive")]
        self.random.shuffle(steps)
        self.note("back up, delete the library,", *(step[0] for step in steps))
        self.owner.run("backup", backup)
        self.owner.stop_server()
        shutil.rmtree(self.owner.library)
        for command, *paths in steps:
            self.owner.index(*paths) if command == "index" else self.owner.run(command, *paths)
        self.undoable.clear()

    def recover(self):
        self.note("garble the catalogue, restore")
        self.owner.stop_server()
        (self.owner.library / "catalogue.sqlite").write_bytes(b"garbled" * 1000)
        self.owner.run("restore")

    def check(self):
        """Compare the model with the list of photos, each photo's page, and a search by tag."""
        if self.checked == (steps := len(self.log)):
            return
        self.checked, found = steps, self.search("")
        self.ids = {place: photo["id"] for place, photo in found.items()}
        assert {place: photo["offline"] for place, photo in found.items()} == {
            picture.indexed_at: picture.offline for picture in self.indexed()
        }
        for picture in self.indexed():
            tags = self.owner.get(f"/photos/{self.ids[picture.indexed_at]}", similar=0)["tags"]
            names = {"|".join(tag["path"]) for tag in tags if tag["source"] == "user"}
            while picture.open:
                tag = picture.open.pop()
                if self.name(tag) in names:
                    picture.holds[tag] = Hold.EITHER
                elif picture.holds.get(tag):
                    del picture.holds[tag]
            expected = set(map(self.name, picture.tags))
            assert names - {"Pets", "Places"} == expected, (picture.indexed_at, names, expected)
        if tag := self.some_tag():
            having = {picture.indexed_at for picture in self.indexed() if tag in picture.tags}
            assert self.tagged(tag, "user") in (having, None)

    def check_suggestions(self):
        for picture in self.indexed():
            for tag in picture.holds.keys() - picture.tags:
                assert picture.indexed_at not in (self.tagged(tag, "machine") or ())

    def tagged(self, tag, source):
        """Return the places that a search for a tag finds, or None if it has a namesake."""
        if [*map(leaf, self.vocabulary.name.values())].count(leaf(self.name(tag))) == 1:
            return set(self.search(f"{source}:{self.name(tag)}", min_confidence=0))
        return None

    def search(self, query, **options):
        photos = self.owner.get("/search", q=query, stack=0, **options)["photos"]
        return {Path(photo["path"]).relative_to(self.root).as_posix(): photo for photo in photos}

    def edit(self, route, undoing=False, **fields):
        answer = self.owner.post(route, **fields)
        self.note(answer["message"], fields)
        edit = answer["edit"] or answer["redo"]
        self.undoable.append((edit, undoing, deepcopy(self.vocabulary), deepcopy(self.pictures)))

    def note(self, *words):
        self.log.append(" ".join(map(str, words)))

    def name(self, tag):
        return self.vocabulary.name[tag]

    def tag_id(self, tag):
        return self.owner.tag_id(self.name(tag))

    def choose(self, options):
        return self.random.choice(options) if options else None

    def some_tag(self):
        return self.choose(sorted(self.vocabulary.name))

    def unused_leaf(self):
        unused = set(LEAVES) - set(map(leaf, self.vocabulary.name.values()))
        return self.choose(sorted(unused)) or f"tag{len(self.log)}"

    def some_name(self):
        """Return a tag's name, or one that no tag has now."""
        new = self.random.choice(PARENTS) + self.unused_leaf()
        return self.random.choice([new, *sorted(self.vocabulary.name.values())[:3], new])

    def indexed(self):
        return [picture for picture in self.pictures if picture.indexed_at]

    def on_disk(self):
        return self.choose([each for each in self.pictures if self.reachable(each.place)])

    def reachable(self, place):
        return place is not None and (self.mounted or not place.startswith("drive"))

    def is_free(self, place):
        return self.reachable(place) and all(each.place != place for each in self.pictures)

    def is_settled(self, picture):
        """Return whether the library has seen the picture and its keywords as they are."""
        last_read = {source: set(names) for source, names in picture.last_read.items()}
        return picture.written == last_read and not picture.retouched

    def save(self, picture, place=None):
        path, keywords = self.root / (place or picture.place), picture.written
        taken = f"2020:01:0{picture.day} 12:00:00"
        write_photo(path, picture.seed, tags=sorted(keywords["file"]), taken=taken, size=(24, 16))
        sidecar = Path(f"{path}.xmp")
        if keywords["xmp"] or picture.last_read["xmp"] or sidecar.exists():
            sidecar.write_bytes(xmp(sorted(keywords["xmp"])))

    def take_away(self, picture):
        for suffix in ("", ".xmp") if picture.place else ():
            (self.root / f"{picture.place}{suffix}").unlink(missing_ok=True)
        picture.place = None


def leaf(name):
    return name.rpartition("|")[2]


def sidecar_keywords(path):
    """Return the owner's keywords in a sidecar, read without tagfill's help."""
    if not path.exists():
        return set()
    items = ElementTree.parse(path).iterfind(".//{*}hierarchicalSubject//{*}li")
    return {item.text for item in items if not item.text.startswith("tagfill")}

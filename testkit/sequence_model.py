"""A simple model of what an owner expects of a library, for `sequences` to check it against.

A tag is a number that outlasts its names. A name is `leaf` or `Parent|leaf`.
"""

from dataclasses import dataclass, field
from enum import IntEnum


class Hold(IntEnum):
    """How a photo has a tag. When two tags are merged, the greater wins."""

    REJECTED = 0
    KEYWORD = 1
    """It goes when the keyword is deleted from any of the photo's files."""
    EITHER = 2
    """One of the two around it: the manual does not say which."""
    DECIDED = 3
    """It was added or imported, and only a deletion from the sidecar takes it away."""


@dataclass
class ExpectedTags:
    name: dict[int, str] = field(default_factory=dict)
    meaning: dict[str, int] = field(default_factory=dict)
    """Present and former names."""
    made: int = 0

    def read(self, name):
        return self.meaning.get(name) or self.typed(name)

    def typed(self, name):
        if name not in self.name.values():
            self.made += 1
            self.rename(self.made, name)
        return self.meaning[name]

    def rename(self, tag, name):
        self.name[tag], self.meaning[name] = name, tag

    def replace(self, tag, into):
        """Merge a tag, or delete it if `into` is None."""
        del self.name[tag]
        self.meaning = {name: into if old == tag else old for name, old in self.meaning.items()}


@dataclass
class ExpectedPhoto:
    day: int
    """Of its capture, which tells it from any other picture at the same path."""
    seed: int
    place: str | None = None
    written: dict[str, set[str]] = field(default_factory=lambda: {"file": set(), "xmp": set()})
    indexed_at: str | None = None
    offline: bool = False
    retouched: bool = False
    """Since it was indexed. Moving it as well would leave nothing to know it by."""
    last_read: dict[str, dict] = field(default_factory=lambda: {"file": {}, "xmp": {}})
    """Each source's keywords, and the tag that each meant."""
    imported: dict[str, int] = field(default_factory=dict)
    """The names that CSVs gave it, and the tag that each meant."""
    holds: dict[int, Hold] = field(default_factory=dict)
    parent_rejected: bool = False
    open: set[int] = field(default_factory=set)
    """The tags that it may or may not have after the latest step."""

    @property
    def tags(self):
        return {tag for tag, hold in self.holds.items() if hold}

    def read(self, vocabulary):
        known = self.imported | self.last_read["file"] | self.last_read["xmp"]
        lost, gained = {}, set()
        for source, names in self.written.items():
            before = self.last_read[source]
            meant = known | before
            now = {n: meant[n] if n in meant else vocabulary.read(n) for n in sorted(names)}
            lost[source] = set(before.values()) - set(now.values())
            gained |= set(now.values()) - set(before.values())
            self.last_read[source] = now
        for tag in (lost["file"] | lost["xmp"]) & self.tags - gained:
            if tag in lost["xmp"] or self.holds[tag] == Hold.KEYWORD:
                del self.holds[tag]
            elif self.holds[tag] == Hold.EITHER:
                self.open.add(tag)
        for tag in gained & vocabulary.name.keys():
            self.gain(tag, Hold.KEYWORD)

    def gain(self, tag, hold):
        if self.parent_rejected and tag not in self.tags:
            self.open.add(tag)
        elif self.holds.get(tag) != Hold.REJECTED:
            self.holds[tag] = max(hold, self.holds.get(tag, hold))

    def merge(self, tag, into):
        holds = {self.holds.pop(each) for each in (tag, into) if each in self.holds}
        if holds:
            self.holds[into] = Hold.EITHER if holds == {Hold.REJECTED, Hold.KEYWORD} else max(holds)
        for meant in (*self.last_read.values(), self.imported):
            meant.update({name: into for name in meant if meant[name] == tag})

    def go_back_to(self, earlier):
        """Undo an edit. If sidecars have been written since, they stay as they are."""
        self.holds, self.parent_rejected = dict(earlier.holds), earlier.parent_rejected
        self.imported = dict(earlier.imported)
        if self.written["xmp"] != earlier.written["xmp"]:
            self.holds |= dict.fromkeys(self.tags, Hold.EITHER)
        for source, meant in self.last_read.items():
            before = earlier.last_read[source]
            meant.update({name: before[name] for name in meant if name in before})

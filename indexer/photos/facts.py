"""What is known of a photo without decoding its pixels."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from indexer.photos.tagnames import TagPath


@dataclass(frozen=True)
class Details:
    """The file's and its sidecars' description of a photo. Sizes are upright."""

    format: str
    width: int
    height: int
    taken: str | None = None
    """ISO 8601 local time with no zone, or only the day, month or year if no more is known."""
    title: str | None = None
    caption: str | None = None
    rating: int | None = None
    label: str | None = None
    camera: str | None = None
    lens: str | None = None
    place: str | None = None
    """IPTC place names, most specific first, joined by commas."""
    latitude: float | None = None
    longitude: float | None = None
    orientation: int = 1
    """EXIF's flag. Turning a photo changes this and what `decode` gives, but no fingerprint."""
    exposure: str | None = None
    """Such as `1/250 s, f/2.8, ISO 200, 50 mm`."""
    duration: float | None = None
    """In seconds. Every video has one, and no photo."""
    original_name: str | None = None
    """The file's name before another program stored it under one of its own, as Apple's does."""


def start_of(taken: str) -> datetime:
    """Return the first moment of a `Details.taken`, which may be a whole year or month."""
    return datetime.fromisoformat(taken + "-01-01"[len(taken) - 4 :])


class FaceRegion(NamedTuple):
    """A named face. Its edges are fractions of the upright picture, from the top left corner."""

    name: str
    left: float
    top: float
    right: float
    bottom: float

    def upright(self, orientation: int) -> "FaceRegion":
        """Return where the region lies once EXIF's orientation has been applied to its picture."""
        name, left, top, right, bottom = self
        if orientation > 4:
            left, top, right, bottom = top, left, bottom, right
        if orientation in (2, 3, 6, 7):
            left, right = 1 - right, 1 - left
        if orientation in (3, 4, 7, 8):
            top, bottom = 1 - bottom, 1 - top
        return FaceRegion(name, left, top, right, bottom)


@dataclass(frozen=True)
class Facts:
    """Everything that reading one photo file and its sidecars gives."""

    fingerprint: int
    """A signed, non-zero 64-bit hash of the picture, which rewriting metadata leaves alone."""
    details: Details
    keywords: dict[str, tuple[TagPath, ...]] = field(default_factory=dict)
    """By source: `file`, or a sidecar's role (see `sidecar_names.role`). People's names are among
    them. A sidecar that could not be read is absent, and is one of the `problems`."""
    unlisted: frozenset[tuple[str, TagPath]] = frozenset()
    """A sidecar's keywords that are in a hierarchy field but not in `dc:subject`. Programs delete a
    keyword only from the fields that they know, and `dc:subject` is the one that all know."""
    doubtful: frozenset[TagPath] = frozenset()
    """Keywords that may be misread, as their encoding could not be told."""
    people: tuple[str, ...] = ()
    """Names that face regions or a person field mark as people."""
    faces: tuple[FaceRegion, ...] = ()
    taken_in_file: str | None = None
    """The capture time before any sidecar's correction."""
    live_id: str | None = None
    """The identifier that a Live Photo's still and its clip share."""
    from_lightroom: bool = False
    problems: tuple[str, ...] = ()
    """Faults that did not stop the photo being read, such as a malformed sidecar."""
    sidecar_unread: bool = False

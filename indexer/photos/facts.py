"""What is known of a photo without decoding its pixels."""

from dataclasses import dataclass, field
from typing import NamedTuple

from indexer.photos.tagnames import TagPath


@dataclass(frozen=True)
class Details:
    """The file's and its sidecars' description of a photo. Sizes are upright."""

    format: str
    width: int
    height: int
    taken: str | None = None
    """ISO 8601 local time with no zone, or the date alone where the file has no time."""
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


class FaceRegion(NamedTuple):
    """A named face. Its edges are fractions of the upright picture, from the top left corner."""

    name: str
    left: float
    top: float
    right: float
    bottom: float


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
    people: tuple[str, ...] = ()
    """Names that face regions or a person field mark as people."""
    faces: tuple[FaceRegion, ...] = ()
    from_lightroom: bool = False
    problems: tuple[str, ...] = ()
    """Faults that did not stop the photo being read, such as a malformed sidecar."""

"""The fields that every kind of metadata is read into."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from indexer.photos.facts import FaceRegion
from indexer.photos.tagnames import TagPath, tidy

_DATE = re.compile(r"\s*(\d{4})[-:/.]?(\d\d)[-:/.]?(\d\d)(?:[T ]+(\d\d):?(\d\d)(?::?(\d\d))?)?")
_BOILERPLATE = re.compile(
    r"""(?: (?:olympus|(?:konica\ )?minolta|kodak|sanyo|samsung|exif_jpeg|benq|ge)?
            \ ?digital\ (?:still\ )?camera
          | (?:sony|minolta)\ dsc | samsung(?:\ csc|\ camera\ pictures)?
          | <\ ?(?:samsung|digimax|kenox).*>
          | exif_jpeg_\w+ | jpeg\ image | dcim[\\/].* | default | camera | my\ beautiful\ picture
          | picasa | dav | cof | mde | nor | rpt | fbt | hdr(?:pl)? | sdr | ozedf | oplus_\d+
        )""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass
class Fields:
    """One block of metadata. None and empty mean that it does not say."""

    title: str | None = None
    caption: str | None = None
    original: str | None = None
    created: str | None = None
    digitised: str | None = None
    rating: int | None = None
    label: str | None = None
    camera: str | None = None
    lens: str | None = None
    place: str | None = None
    orientation: int | None = None
    position: tuple[float, float] | None = None
    paths: list[TagPath] = field(default_factory=list)
    """From the fields that hold hierarchies."""
    flat: list[str] = field(default_factory=list)
    """From `dc:subject`, where one item is one keyword."""
    legacy: list[str] = field(default_factory=list)
    """From IPTC and XPKeywords, where keywords may be joined, cut short or stripped of accents."""
    people: list[str] = field(default_factory=list)
    faces: list[FaceRegion] = field(default_factory=list)
    """As the picture is stored, before it is turned upright."""
    from_lightroom: bool = False
    as_xmp: dict[str, list[str]] = field(default_factory=dict)
    """The IPTC or EXIF fields that a sidecar would hide, by the names that XMP has for them."""


def line(text: str | None) -> str | None:
    return tidy(text or "") or None


def prose(text: str | None) -> str | None:
    """A title or caption with its line breaks, or None if it is blank or a camera's boilerplate."""
    text = "\n".join(map(tidy, (text or "").splitlines())).strip()
    return text if text and not _BOILERPLATE.fullmatch(text) else None


def as_xmp(values: Mapping[str, Iterable[object]]) -> dict[str, list[str]]:
    """Return the properties that have a value, as text that XML can hold."""
    texts = {
        name: [text for each in values[name] if each is not None and (text := prose(str(each)))]
        for name in values
    }
    return {name: found for name, found in texts.items() if found}


def date(text: str | None) -> str | None:
    """ISO 8601 with no zone, from EXIF's, IPTC's or XMP's spelling. None for a zero date."""
    if not (match := _DATE.match(text or "")):
        return None
    year, month, day, hour, minute, second = map(int, match.groups("0"))
    try:
        moment = datetime(year, month, day, hour % 24, minute, min(second, 59))
    except ValueError:
        return None
    return moment.isoformat() if match[4] else moment.date().isoformat()


def stars(value: object) -> int | None:
    """From -1 (rejected) through 0 (unrated) to 5."""
    try:
        number = float(str(value))
    except ValueError:
        return None
    return round(number) if -1 <= number <= 5 else None


def orientation(value: object) -> int | None:
    return int(str(value)) if str(value) in set("12345678") else None


def camera(make: str | None, model: str | None) -> str | None:
    """`Canon EOS 6D` and `NIKON D90`, whether or not the model repeats the make."""
    make, model = line(make), line(model)
    if make and model and not model.lower().startswith(make.split()[0].lower()):
        return f"{make.split()[0]} {model}"
    return model or make


def place(*names: str | None) -> str | None:
    return ", ".join(dict.fromkeys(filter(None, map(line, names)))) or None


def degrees(parts: list[float], hemisphere: str) -> float:
    """From degrees, minutes and seconds; not a number when there are none."""
    value = sum(part / 60**index for index, part in enumerate(parts[:3])) if parts else math.nan
    return -abs(value) if hemisphere.upper().startswith(("S", "W")) else value


def position(latitude: float, longitude: float) -> tuple[float, float] | None:
    """None for what is not on Earth, and for the 0, 0 that stands for no fix."""
    valid = abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)
    return (latitude, longitude) if valid else None

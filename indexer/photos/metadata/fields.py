"""The fields that every kind of metadata is read into."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from indexer.photos.facts import FaceRegion
from indexer.photos.metadata.times import Time
from indexer.photos.tagnames import TagPath, tidy

_BOILERPLATE = re.compile(
    r"""(?: (?:olympus|(?:konica\ )?minolta|kodak|sanyo|samsung|exif_jpeg|benq|ge)?
            \ ?digital\ (?:still\ )?camera
          | (?:sony|minolta|epson)\ dsc(?:\ picture)? | dcf\ ?\d\.\d
          | samsung(?:\ csc|\ camera\ pictures)?
          | <\ ?(?:samsung|digimax|kenox).*>
          | exif_jpeg_\w+ | jpeg\ image | dcim[\\/].* | default | camera | my\ beautiful\ picture
          | created\ with\ (?:the\ )?gimp | lead\ technologies\ inc\.\ v[\d.]+ | screenshot
          | \{"shape":.* | picasa
          | dav | cof | mde | nor | rpt | fbt | hdr(?:pl)? | sdr | ozedf | oplus_\d+
        )""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass
class Fields:
    """One block of metadata. None and empty mean that it does not say."""

    title: str | None = None
    caption: str | None = None
    camera_time: Time | None = None
    """EXIF's capture time."""
    taken: list[Time] = field(default_factory=list)
    """Any other field's capture time, which may be the owner's correction."""
    digitised: Time | None = None
    saved: Time | None = None
    """When this block was last written."""
    rating: int | None = None
    label: str | None = None
    camera: str | None = None
    lens: str | None = None
    exposure: str | None = None
    place: str | None = None
    orientation: int | None = None
    size: tuple[int, int] | None = None
    """Of the stored pixels that `orientation` was meant for."""
    position: tuple[float, float] | None = None
    paths: list[TagPath] = field(default_factory=list)
    """From the fields that hold hierarchies."""
    flat: list[str] = field(default_factory=list)
    """From `dc:subject`, where one item is one keyword."""
    legacy: list[str] = field(default_factory=list)
    """From IPTC and XPKeywords, where keywords may be joined, cut short or stripped of accents."""
    doubtful: list[str] = field(default_factory=list)
    """Those of `legacy` whose encoding could not be told."""
    people: list[str] = field(default_factory=list)
    faces: list[FaceRegion] = field(default_factory=list)
    """As the picture is stored, before it is turned upright."""
    regions_size: tuple[int, int] | None = None
    """Of the picture on which the faces were drawn."""
    live_id: str | None = None
    from_lightroom: bool = False
    as_xmp: dict[str, list[str]] = field(default_factory=dict)
    """The IPTC or EXIF fields that a sidecar would hide, by the names that XMP has for them."""


def line(text: str | None) -> str | None:
    return tidy(text or "") or None


def prose(text: str | None) -> str | None:
    """Return a tidied title or caption, or None if it is blank or a camera's boilerplate."""
    text = "\n".join(map(tidy, (text or "").splitlines())).strip()
    return text if text and not _BOILERPLATE.fullmatch(text) else None


def as_xmp(values: Mapping[str, Iterable[object]]) -> dict[str, list[str]]:
    """Return the properties that have a value, as text that XML can hold."""
    texts = {
        name: [text for each in values[name] if each is not None and (text := prose(str(each)))]
        for name in values
    }
    return {name: found for name, found in texts.items() if found}


def stars(value: object) -> int | None:
    """Return a rating from -1 (rejected) through 0 (unrated) to 5."""
    try:
        number = float(str(value))
    except ValueError:
        return None
    return round(number) if -1 <= number <= 5 else None


def stars_of_percent(value: object) -> int | None:
    """Return the stars that Windows writes as 1, 25, 50, 75 or 99."""
    text = str(value).strip()
    if not text.isdecimal() or len(text) > 3:
        return None
    return min(5, (int(text) + 12) // 25 + 1) if int(text) else None


def size(width: str | None, height: str | None) -> tuple[int, int] | None:
    try:
        return round(float(width or "")), round(float(height or ""))
    except (ValueError, OverflowError):
        return None


def exposure(seconds: object, f_number: object, iso: object, focal_length: object) -> str | None:
    """Return text such as `1/250 s, f/2.8, ISO 200, 50 mm`, of the parts that are known."""
    time, aperture, speed, length = map(_positive, (seconds, f_number, iso, focal_length))
    parts = (
        time and (f"1/{1 / time:.0f} s" if time < 0.3 else f"{round(time, 1):g} s"),
        aperture and f"f/{round(aperture, 1):g}",
        speed and f"ISO {speed:.0f}",
        length and f"{round(length, 1):g} mm",
    )
    return ", ".join(part for part in parts if part) or None


def _positive(value: object) -> float | None:
    """Return the number in EXIF's rational or list, or in XMP's `28/10`."""
    numerator, _, denominator = str(
        value[0] if isinstance(value, tuple) and value else value
    ).partition("/")
    try:
        number = float(numerator) / float(denominator or 1)
    except (ValueError, ZeroDivisionError):
        return None
    return number if 1e-7 < number < 1e7 else None


def orientation(value: object) -> int | None:
    return int(str(value)) if str(value) in set("12345678") else None


def camera(make: str | None, model: str | None) -> str | None:
    """Return `Canon EOS 6D` or `NIKON D90`, whether or not the model repeats the make."""
    make, model = line(make), line(model)
    if make and model and not model.lower().startswith(make.split()[0].lower()):
        return f"{make.split()[0]} {model}"
    return model or make


def place(*names: str | None) -> str | None:
    return ", ".join(dict.fromkeys(filter(None, map(line, names)))) or None


def degrees(parts: list[float], hemisphere: str) -> float:
    """Return signed degrees, given degrees, minutes and seconds, or NaN if there are none."""
    value = sum(part / 60**index for index, part in enumerate(parts[:3])) if parts else math.nan
    return -abs(value) if hemisphere.upper().startswith(("S", "W")) else value


def position(latitude: float, longitude: float) -> tuple[float, float] | None:
    """Return the position, or None if it is out of range or the 0, 0 that stands for no fix."""
    valid = abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)
    return (latitude, longitude) if valid else None

"""Choosing when a photo was taken, among the times that its files state."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple, Self

_TIME = re.compile(
    r"""\s*(\d{4}) (?:[-:/.]?(\d\d) (?:[-:/.]?(\d\d)
        (?:[T\ ]+(\d\d):?(\d\d)(?::?(\d\d)(?:[.,]\d+)?)?)? )? )? (?!\d)
        \s*(?:(Z)|([-+])(\d\d):?(\d\d))?""",
    re.VERBOSE,
)
_LENGTHS = (4, 7, 10, 13, 16, 19)
"""Of ISO 8601 text that ends with the year, the month, and so on."""
_FIRST_PHOTOGRAPH = 1826
_ZONES = timedelta(hours=14)
_ZONE_STEP = timedelta(minutes=15)
_ROUNDING = timedelta(seconds=2)
_YEAR = timedelta(days=365)


class Time(NamedTuple):
    """A time as one field states it."""

    clock: datetime
    length: int = 19
    """How much of its ISO 8601 text is known: 4 for a year alone, 10 for a day."""
    offset: timedelta | None = None
    """From UTC. Zero often means only that a program converted the time."""

    @classmethod
    def parse(cls, text: str | None) -> Self | None:
        """Read EXIF's, IPTC's or XMP's spelling. A zero month or day is one that is not known."""
        if not (match := _TIME.match(text or "")):
            return None
        year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
        known = 1 if not month else 2 if not day else sum(map(bool, match.groups()[:6]))
        offset = timedelta(hours=int(match[9] or 0), minutes=int(match[10] or 0))
        try:
            parts = (year, month, day, hour % 24, minute, min(second, 59))[:known]
            clock = datetime(*parts, *(1, 1)[known - 1 :])  # type: ignore[arg-type]
        except ValueError:
            return None
        if not (_FIRST_PHOTOGRAPH if known < 3 else 2) <= year < datetime.max.year:
            return None
        zoned = known > 3 and (match[7] or match[8])
        return cls(
            clock, _LENGTHS[known - 1], (-offset if match[8] == "-" else offset) if zoned else None
        )

    def __str__(self) -> str:
        """Return ISO 8601 with no zone: a year, a month, a day, or a time to the second."""
        return self.clock.isoformat()[: self.length if self.length <= 10 else None]

    def restates(self, other: "Time") -> bool:
        """Return whether this is the other time, told as precisely or less so, or in UTC."""
        midnight = self.clock.time() == datetime.min.time()
        length = min(self.length, 10) if midnight else self.length
        if other.length >= length and other.clock.isoformat()[:length] == str(self)[:length]:
            return True
        if self.offset != timedelta(0) or other.length <= 10:
            return False
        apart = other.clock - self.clock
        if other.offset is not None:
            return abs(apart - other.offset) <= _ROUNDING
        return abs(apart) <= _ZONES and (apart + _ROUNDING) % _ZONE_STEP <= 2 * _ROUNDING


def capture_time(
    beside: Sequence[Time], inside: Sequence[Time], exif: Time | None, digitised: Time | None
) -> Time | None:
    """Return the local capture time. Each sequence has its most believed time first.

    `beside` and `inside` are the capture times in sidecars, and in the file's XMP and IPTC. They
    outrank EXIF's if they are corrections, and not mere copies of what the camera or scanner
    wrote. `digitised` tells when the file was made, and is a last resort.
    """
    inside = [time for time in inside if not exif or _may_correct(time, exif)]
    stated, machine = [*beside, *inside], list(filter(None, (exif, digitised)))
    corrections = [time for time in stated if not any(map(time.restates, machine))]
    if (best := next(filter(None, (*corrections, exif, *stated, digitised)), None)) is None:
        return None
    # Another field may tell the same time more precisely, or in the local zone.
    for time in (*stated, *machine) if best.offset == timedelta(0) else stated:
        if best.restates(time) and (time.length > best.length or time.clock != best.clock):
            best = time
    if exif and exif.offset and best.offset == timedelta(0):
        return Time(best.clock + exif.offset, best.length, exif.offset)
    return best


def _may_correct(time: Time, exif: Time) -> bool:
    """Return whether a time in the file's XMP or IPTC is far enough from EXIF's to correct it.

    Programs copy EXIF's into other zones without saying so, and date a caption by its own day.
    """
    later = time.clock - exif.clock
    return not -2 * _ZONES < later < (2 * _ZONES if time.length > 10 else _YEAR)

"""Dates as people write them among other words: `June 2019`, `21. Juni 2019`, `since 2016`."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

import numpy as np

from indexer.search.documents import UNDATED
from indexer.search.segment import MONTH_SLOTS
from indexer.search.snapshot import Snapshot
from indexer.search.words import fold

_MONTH_NAMES = (
    "january jan januar janvier enero gennaio",
    "february feb februar fevrier febrero febbraio",
    "march mar marz mars marzo",
    "april apr avril abril aprile",
    "may mai mayo maggio",
    "june jun juni juin junio giugno",
    "july jul juli juillet julio luglio",
    "august aug aout agosto",
    "september sep sept septembre septiembre settembre",
    "october oct oktober octobre octubre ottobre",
    "november nov novembre noviembre",
    "december dec dezember decembre diciembre dicembre",
)
_MONTHS = {name: number for number, line in enumerate(_MONTH_NAMES, 1) for name in line.split()}
_SEASON_NAMES = (
    "winter hiver invierno inverno",
    "spring fruhling printemps primavera",
    "summer sommer ete verano estate",
    "autumn fall herbst automne otono autunno",
)
_SEASONS = {name: number for number, line in enumerate(_SEASON_NAMES) for name in line.split()}
_ALSO_WORDS = {"jan", "mar", "march", "mars", "may", "mai", "mayo", "jun", "juli", "julio", "avril"}
"""Without a year these are more often a name or a thing."""

_YEAR, _NAME = r"(?P<year>(?:19|20)\d\d)", rf"(?P<month>{'|'.join(_MONTHS)})\.?"
_DAY, _NUMBER = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?", r"(?P<month>\d\d?)"
_FORMS = [
    re.compile(form, re.ASCII)
    for form in (
        rf"{_YEAR}(?:[-/]{_NUMBER}(?:[-/]{_DAY})?)?",
        rf"(?:{_DAY} (?:of |de )?)?{_NAME} (?:of |de )?{_YEAR}",
        rf"{_NAME} {_DAY} {_YEAR}",
        rf"{_DAY}\.{_NUMBER}\.{_YEAR}",
        rf"{_YEAR}[年년](?: ?{_NUMBER}[月월](?: ?{_DAY}[日일])?)?",
    )
]
_RECENT = re.compile(r"(this|last) (year|month)")
_SEASON = re.compile(rf"(last )?({'|'.join(_SEASONS)})(?: (?:of |de )?{_YEAR})?")
_OPEN_RANGE = re.compile(r"(?:(before|vor|avant)|(after|nach|apres)|since|seit|depuis|desde) (.+)")
_RANGE = re.compile(
    r"(?:between |zwischen |entre )?(.+?)(?: (?:to|until|and|bis|und|a|et|y) |[-–]|\.\.)(.+)"
)
_LONGEST = 8
_YEAR_SECONDS = 365 * 24 * 3600


class Period(NamedTuple):
    """From `start` to before `stop`, in seconds since 1970; perhaps only one month or season."""

    start: float = -np.inf
    stop: float = np.inf
    month: int | None = None
    season: int | None = None
    """From 0 for winter, which in the north is December to February, to 3 for autumn."""

    def mask(self, snapshot: Snapshot) -> np.ndarray:
        mask = (snapshot.taken >= max(self.start, UNDATED + 1)) & (snapshot.taken < self.stop)
        months = snapshot.months % MONTH_SLOTS
        if self.month:
            return mask & (months == self.month)
        if self.season is not None:
            # A photo with no position is taken to be in the hemisphere that most others are in.
            sides = np.nan_to_num(np.sign(snapshot.positions[:, 0]))
            is_south = np.where(sides, sides, sides[snapshot.alive].sum()) < 0
            return mask & (months > 0) & ((months // 3 + 2 * is_south) % 4 == self.season)
        # A photo that has only a year is in a period that has all of that year.
        return mask & ((months > 0) | (snapshot.taken <= self.stop - _YEAR_SECONDS))


def seconds(moment: np.datetime64) -> tuple[int, int]:
    """Return when a year, month or day starts and stops."""
    return tuple(np.array([moment, moment + 1], "datetime64[s]").astype(np.int64).tolist())


def read_date(words: Sequence[str]) -> tuple[int, Period | None]:
    """Return how many of the first words are a date, and its period."""
    for length in range(min(len(words), _LONGEST), 0, -1):
        if period := _period(" ".join(fold(word).strip(",?!") for word in words[:length])):
            return length, period
    return 0, None


def _period(text: str) -> Period | None:
    if single := _single(text):
        return single
    if text in _MONTHS and text not in _ALSO_WORDS:
        return Period(month=_MONTHS[text])
    if text.startswith("in ") and text[3:] in _ALSO_WORDS:
        return Period(month=_MONTHS[text[3:]])
    if (found := _SEASON.fullmatch(text)) and bool(found[1]) != bool(found["year"]):
        if found["year"]:
            return Period(*seconds(np.datetime64(found["year"])), season=_SEASONS[found[2]])
        # The four seasons before the present one.
        now = np.datetime64(date.today(), "M") - date.today().month % 3
        return Period(seconds(now - 12)[0], seconds(now)[0], season=_SEASONS[found[2]])
    if (found := _OPEN_RANGE.fullmatch(text)) and (bound := _single(found[3])):
        return (
            Period(stop=bound.start)
            if found[1]
            else Period(bound.stop if found[2] else bound.start)
        )
    if (found := _RANGE.fullmatch(text)) and (first := _single(found[1])):
        last = _single(found[2])
        return Period(first.start, last.stop) if last and last.stop > first.start else None
    return None


def _single(text: str) -> Period | None:
    if text in ("today", "yesterday"):
        return Period(*seconds(np.datetime64(date.today()) - (text == "yesterday")))
    if found := _RECENT.fullmatch(text):
        now = np.datetime64(date.today()).astype("M8[Y]" if found[2] == "year" else "M8[M]")
        return Period(*seconds(now - (found[1] == "last")))
    for found in filter(None, (form.fullmatch(text) for form in _FORMS)):
        parts = filter(None, found.group("year", "month", "day"))
        with suppress(ValueError):  # There is no such day.
            written = "-".join(f"{int(_MONTHS.get(part, part)):02}" for part in parts)
            return Period(*seconds(np.datetime64(written)))
    return None

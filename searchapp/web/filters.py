"""How templates write numbers, dates and links."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any
from urllib.parse import urlencode

from flask import Flask, request

from indexer.photos.facts import start_of
from indexer.wording import counted

_NARROWEST, _WIDEST = 0.3, 9.0
_FEW_PHOTOS = 3


def add_filters(app: Flask) -> None:
    numbers = number, counted, percent, confidence, duration, clock
    for function in (*numbers, date, date_headings, month_name, caption, ratio, search):
        app.add_template_filter(function)
    app.add_template_test(sparse)
    app.add_template_global(here)


def number(value: float) -> str:
    return f"{value:,.0f}"


def percent(fraction: float) -> str:
    return f"{fraction:.0%}"


def confidence(fraction: float) -> str:
    """Return a percentage of at most 99%, since only the owner can be certain."""
    return percent(min(fraction, 0.99))


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def clock(seconds: float) -> str:
    """Return a video's length as players show it: `0:07` or `1:02:03`."""
    minutes, second = divmod(max(1, round(seconds)), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def date(taken: str | None, time: bool = False) -> str:
    if not taken:
        return ""
    moment = start_of(taken)
    known = taken.count("-") + 1
    day = " ".join((str(moment.day), f"{moment:%b}", str(moment.year))[-known:])
    return f"{day}, {moment:%H:%M}" if time and "T" in taken else day


def sparse(months: Sequence[Mapping[str, Any]]) -> bool:
    """Whether most months have too few photos to fill a row."""
    return len(months) > 1 and median(month["count"] for month in months) <= _FEW_PHOTOS


def date_headings(taken: str | None, by_year: bool) -> tuple[str, str]:
    """Return a photo's heading and subheading: its month or its year, and then its day."""
    if not taken:
        return "No date", ""
    moment, known = start_of(taken), taken.count("-") + 1
    if by_year:
        return str(moment.year), date(taken).rpartition(" ")[0]
    return month_name(taken[:7]), f"{moment:%a} {moment.day}" if known > 2 else ""


def month_name(month: str) -> str:
    """Return the heading of `2025-06`, of a year alone, or of `undated`."""
    if month == "undated":
        return "No date"
    return f"{start_of(month):%B} {month[:4]}" if "-" in month else f"Sometime in {month}"


def caption(card: Mapping[str, Any]) -> str:
    name = card["title"] or card["name"]
    return f"{date(card['taken'])} · {name}" if card["taken"] else name


def ratio(card: Mapping[str, Any]) -> str:
    """Return width over height, in the form that `ratios.css` reads."""
    return f"{min(max(card['width'] / card['height'], _NARROWEST), _WIDEST):.2f}"


def search(query: str) -> str:
    """Return the address of a query's results."""
    return f"/search?{urlencode({'q': query}, errors='surrogateescape')}"


def here(**changes: object) -> str:
    """Return this page's address with some parameters changed. None removes one."""
    parameters = request.args.to_dict() | changes
    kept = {name: value for name, value in parameters.items() if value is not None}
    return f"{request.path}?{urlencode(kept, safe=',', errors='surrogateescape')}".removesuffix("?")

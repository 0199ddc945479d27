"""Phrases that messages share."""

from collections.abc import Iterable

_MOST_NAMES = 5


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(names: Iterable[str]) -> str:
    """Return the first few distinct names in quotation marks, and how many more there are."""
    names = [f"“{name}”" for name in dict.fromkeys(names)]
    more = f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + more

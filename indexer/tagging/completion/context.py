"""Capture time, position and folder as feature groups, without the values that would mislead."""

import numpy as np

_EARTH_RADIUS = 6371.0
_SAME_SECOND, _SAME_DATE = 12, 40
"""More photos than this with one time, or with one bare date, are scans that were given it."""
_RESET_LASTS = 14 * 24
"""Hours after a reset for which a clock is not believed."""


def context_groups(
    hours: np.ndarray, degrees: np.ndarray, folders: np.ndarray
) -> dict[str, np.ndarray]:
    """Return `time` in hours, `position` in kilometres and `folder`: (n, d), NaN where unknown.

    `hours` is (n,) since 1970, with midnight for a bare date, `degrees` is (n, 2) latitude and
    longitude, and `folders` is (n,) integers that are 0 where there is no photo.
    """
    hours = hours.copy()
    hours[_shared(hours) > np.where(hours % 24 == 0, _SAME_DATE, _SAME_SECOND)] = np.nan
    hours[_after_reset(hours)] = np.nan
    north, east = np.radians(degrees).T
    points = np.column_stack(
        [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    )
    points[np.isnan(east) | ~degrees.any(axis=1)] = np.nan  # 0°, 0° is a receiver with no fix.
    # A folder that holds most of the library sets nothing apart.
    telling = (folders != 0) & (2 * _shared(folders) <= np.count_nonzero(folders))
    return {
        "time": hours[:, None],
        "position": _borrowed(_EARTH_RADIUS * points, hours),
        "folder": np.where(telling, folders, np.nan)[:, None],
    }


def _shared(values: np.ndarray) -> np.ndarray:
    """Return (n,) how many photos have each photo's value."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[places]


def _after_reset(hours: np.ndarray) -> np.ndarray:
    """Return (n,) whether each time seems to count from where a camera's clock starts afresh.

    That is midnight on 1 January. A real New Year has photos of the evening before.
    """
    known = np.sort(hours[~np.isnan(hours)])
    years = np.unique(known.astype("datetime64[h]").astype("datetime64[Y]"))
    reset = np.zeros(len(hours), bool)
    for start in years.astype("datetime64[h]").astype(float):
        first = known[np.searchsorted(known, start - 24)] - start
        if 0 <= first < 0.5:
            reset |= (start <= hours) & (hours < start + _RESET_LASTS)
    return reset


def _borrowed(points: np.ndarray, hours: np.ndarray) -> np.ndarray:
    """Give a photo with no position that of the nearest in time, if that is within an hour."""
    lenders = np.flatnonzero(~np.isnan(points[:, 0] + hours))
    if len(lenders):
        lenders = lenders[np.argsort(hours[lenders], kind="stable")]
        midpoints = (hours[lenders[1:]] + hours[lenders[:-1]]) / 2
        nearest = lenders[np.searchsorted(midpoints, hours)]
        borrows = np.isnan(points[:, 0]) & (abs(hours[nearest] - hours) < 1)
        points[borrows] = points[nearest[borrows]]
    return points


def describe_time(hours: float) -> str:
    """Return words such as "20 minutes from"."""
    for unit, length in ("years", 8766), ("days", 24), ("hours", 1), ("minutes", 1 / 60):
        if hours >= 1.5 * length:
            return f"{hours / length:.0f} {unit} from"
    return "at the same time as"


def describe_distance(kilometres: float) -> str:
    """Return words such as "300 m from"."""
    if kilometres >= 0.995:
        return f"{kilometres:,.0f} km from"
    return f"{1000 * kilometres:.0f} m from" if kilometres >= 0.01 else "at the same spot as"

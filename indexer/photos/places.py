"""The names of the place at a position, from a table of the world's towns. Nothing goes online.

A town is taken to be a disc whose area grows with its population. A position belongs to the town
whose disc it is deepest in, or else to the nearest, so names may be wrong close to a border.
"""

import gzip
import json
import math
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from indexer.photos.facts import Details

GAZETTEER = Path(__file__).with_name("gazetteer")
"""Made by `benchmarks/gazetteer.py`."""

Place = tuple[str, ...]
"""Names from the largest area to the smallest. Hamburg's region and city both have its name."""

_KM_A_STEP = 1.112
"""The table's positions are in steps of a hundredth of a degree."""
_RADIUS_KM = 0.009
"""Times the root of the population: 10 km for Munich."""
_DISTRICT_KM, _TOWN_KM, _REGION_KM = 1.5, 30, 200
_CITY_KM = 2
"""The radius, that of 50,000 people, from which a town has districts."""


def place_of(details: Details) -> Place:
    """Return where a photo was taken: by its position, or else by the names in its metadata."""
    latitude, longitude = details.latitude, details.longitude
    if latitude is not None and longitude is not None and (found := place_at(latitude, longitude)):
        return found
    names = (name.strip() for name in (details.place or "").replace("|", "/").split(","))
    return tuple(filter(None, names))[::-1]


def place_at(latitude: float, longitude: float) -> Place:
    """Return the country, region, town or city, and district, as far as they are known."""
    if not (abs(latitude) <= 90 and abs(longitude) <= 180):
        return ()
    return _place_at(round(latitude * 100), round(longitude * 100))


def place_label(place: Place) -> str:
    """Return the names as an address gives them: `Florence, Tuscany, Italy`."""
    return ", ".join(dict.fromkeys(reversed(place)))


def other_names(place: Place) -> list[str]:
    """Return the place's last name in other languages, for countries, regions and large towns."""
    return _other_names().get(f"{place[0]}|{place[-1]}", [])


def is_place_name(name: str) -> bool:
    """Return whether a country, a region or a large town has this name, in any language."""
    return name.casefold() in _well_known()


@lru_cache(1 << 14)
def _place_at(latitude: int, longitude: int) -> Place:
    towns, reach = _towns(), _REGION_KM / _KM_A_STEP
    first, last = towns.latitudes.searchsorted([latitude - reach, latitude + reach])
    east = abs(towns.longitudes[first:last] - longitude)
    east = np.minimum(east, 36000 - east) * math.cos(math.radians(latitude / 100))
    rows = first + np.flatnonzero(east < reach)
    km = _KM_A_STEP * np.hypot(east[rows - first], towns.latitudes[rows] - latitude)
    if not (km < _REGION_KM).any():
        return ()
    radii, areas, nearest = towns.radii[rows], towns.areas[rows], km.argmin()
    inside = km < radii
    town = (km / radii).argmin() if inside.any() else nearest
    cities = np.flatnonzero(inside & (areas == areas[town]) & (radii >= _CITY_KM))
    city = cities[radii[cities].argmax()] if len(cities) else town
    if len(cities) and km[nearest] < _DISTRICT_KM and areas[nearest] == areas[town]:
        town = nearest
    names = [
        towns.names[rows[each]] for each in (city, town) if km[city] < _TOWN_KM or inside[city]
    ]
    return *towns.area_names[areas[town]].split("|"), *dict.fromkeys(names)


class _Towns(NamedTuple):
    """In order of latitude."""

    latitudes: np.ndarray
    longitudes: np.ndarray
    radii: np.ndarray
    names: list[str]
    areas: np.ndarray
    area_names: list[str]
    """`Country|Region`, for each number in `areas`."""


@cache
def _towns() -> _Towns:
    table = safetensors.numpy.load(_unpacked("towns.safetensors.gz"))
    return _Towns(
        table["latitudes"].astype(float),
        table["longitudes"].astype(float),
        _RADIUS_KM * table["root_populations"].clip(1),
        table["names"].tobytes().decode().split("\n"),
        table["areas"],
        table["area_names"].tobytes().decode().split("\n"),
    )


@cache
def _other_names() -> dict[str, list[str]]:
    return json.loads(_unpacked("other_names.json.gz"))


@cache
def _well_known() -> frozenset[str]:
    return frozenset(name.casefold() for names in _other_names().values() for name in names)


def _unpacked(name: str) -> bytes:
    return gzip.decompress((GAZETTEER / name).read_bytes())

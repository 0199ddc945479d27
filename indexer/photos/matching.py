"""Which photo each record of a keyword source is about.

A record is about the file at its path. A catalogue's photos may also have moved, with their drive
or root folder. Such a record is about a file of the same name that was taken at the same moment
or, failing that, that lies at the same place under a new root. Cameras repeat their file names,
so a name alone is never enough.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import takewhile
from typing import NamedTuple

from indexer.photos.facts import start_of
from indexer.photos.sidecar_names import fold
from indexer.photos.sources import SourceRecord

_ZONE_STEP = 15 * 60
_ZONES_SPAN = 26 * 3600

_PathParts = tuple[str, ...]
_RootFolders = dict[str, Counter[_PathParts]]


class _File(NamedTuple):
    photo_id: int
    names: _PathParts
    seconds: int | None


def match_records(
    records: Sequence[SourceRecord], photo_ids: Mapping[str, int], taken: Mapping[int, str]
) -> list[list[int]]:
    """Return the ids of each record's photos, given ids by path and capture times by id.

    A record has several photos only where they are copies that fit it equally well.
    """
    found = [[photo_id] if photo_id else [] for photo_id in _at_paths(records, photo_ids)]
    lost = {n: _names(r.path) for n, r in enumerate(records) if r.root and not found[n]}
    wanted = {names[-1] for names in lost.values()}
    files = [
        _File(photo_id, _names(path), _seconds(taken.get(photo_id)))
        for path, photo_id in (photo_ids.items() if lost else ())
        if fold(os.path.basename(path)) in wanted
    ]
    # For each root, how many of its records are known to lie in each folder.
    known: _RootFolders = defaultdict(Counter)
    for root, count in Counter(
        r.root for r, ids in zip(records, found, strict=True) if ids
    ).items():
        known[root][_names(root)] = count
    for number, file in _by_time(records, lost, _unclaimed(files, found)):
        found[number].append(file.photo_id)
        root = records[number].root
        below = lost[number][len(_names(root)) :]
        if _shared_ending(below, file.names) == len(below):
            known[root][file.names[: -len(below)]] += 1
    lost = {number: names for number, names in lost.items() if not found[number]}
    for number, photo_id in _by_place(records, lost, _unclaimed(files, found), known):
        found[number].append(photo_id)
    return found


def _unclaimed(files: Iterable[_File], found: Iterable[list[int]]) -> list[_File]:
    claimed = set().union(*found)
    return [file for file in files if file.photo_id not in claimed]


def _at_paths(records: Sequence[SourceRecord], ids: Mapping[str, int]) -> Iterator[int | None]:
    """Through links, or in another letter case or Unicode form where only one file fits."""
    loosely = defaultdict(set)
    if any(record.path not in ids for record in records):
        for path, photo_id in ids.items():
            loosely[fold(path)].add(photo_id)
    for record in records:
        fits = ({ids[s]} if s in ids else loosely.get(fold(s), ()) for s in _spellings(record.path))
        yield next((min(each) for each in fits if len(each) == 1), None)


def _spellings(path: str) -> Iterator[str]:
    yield path
    if os.path.lexists(path):
        folder, name = os.path.split(path)
        yield os.path.join(os.path.realpath(folder), name)
        yield os.path.realpath(path)


def _by_time(
    records: Sequence[SourceRecord], lost: Mapping[int, _PathParts], files: Iterable[_File]
) -> Iterator[tuple[int, _File]]:
    """Match by name and capture time, which programs may give in different time zones."""
    by_moment = defaultdict(list)
    for file in files:
        if file.seconds is not None:
            by_moment[file.names[-1], file.seconds % _ZONE_STEP].append((file.seconds, file))
    for number, names in lost.items():
        likeness = {
            file: _shared_ending(names, file.names)
            for seconds in filter(None, map(_seconds, records[number].times))
            for own, file in by_moment.get((names[-1], seconds % _ZONE_STEP), ())
            if abs(own - seconds) <= _ZONES_SPAN
        }
        best = max(likeness.values(), default=0)
        yield from ((number, file) for file, alike in likeness.items() if alike == best)


def _by_place(
    records: Sequence[SourceRecord],
    lost: Mapping[int, _PathParts],
    files: Iterable[_File],
    known: _RootFolders,
) -> Iterator[tuple[int, int]]:
    """Match by the path below the root, in the one folder where most of that root is found."""
    by_ending = defaultdict(list)
    for file in files:
        for start in range(1, len(file.names)):
            by_ending[file.names[start:]].append(file)
    sizes = Counter(record.root for record in records)
    # For each root, and each folder that may be its new place, the records that fit there.
    moves: dict[str, dict[_PathParts, dict[int, _File]]] = defaultdict(lambda: defaultdict(dict))
    for number, names in lost.items():
        record = records[number]
        root = _names(record.root)
        below = names[len(root) :]
        for file in by_ending.get(below, ()):
            place = file.names[: -len(below)]
            # A file with a time of its own was not taken when the record says.
            if file.seconds is None or not record.times or _shared_ending(root, place):
                moves[record.root][place][number] = file

    rivals: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for root_path, places in moves.items():
        root = _names(root_path)
        counts = known[root_path] + Counter({place: len(fits) for place, fits in places.items()})
        ranks = {place: (count, _shared_ending(root, place)) for place, count in counts.items()}
        top = max(ranks.values())
        place, *tied = (place for place, rank in ranks.items() if rank == top)
        for number, file in () if tied else places[place].items():
            shared = _shared_ending(lost[number], file.names)
            if shared > 1 or 2 * counts[place] > sizes[root_path]:
                rivals[file.photo_id].append((shared, number))
    for photo_id, claims in rivals.items():
        best = [number for shared, number in claims if shared == max(claims)[0]]
        if len({lost[number] for number in best}) == 1:
            yield from ((number, photo_id) for number in best)


def _names(path: str) -> _PathParts:
    """Split a path of any system."""
    return tuple(filter(None, re.split(r"[\\/]", fold(path))))


def _shared_ending(first: _PathParts, second: _PathParts) -> int:
    pairs = zip(reversed(first), reversed(second), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _seconds(time: str | None) -> int | None:
    return round((start_of(time) - datetime.min).total_seconds()) if time else None

"""Writing tags where other programs find them, never into an original."""

import filecmp
import os
import shutil
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from indexer.errors import TagfillError
from indexer.photos.errors import UnreadablePhoto, reason
from indexer.photos.facts import Details
from indexer.photos.formats import PHOTO_EXTENSIONS, RAW_EXTENSIONS, extension
from indexer.photos.metadata.packet import Packet
from indexer.photos.read import read_facts, read_sidecar_bytes
from indexer.photos.sidecar_names import fold, stem
from indexer.photos.tagnames import TagPath
from indexer.photos.writing import properties, tagged_jpeg
from indexer.photos.writing.files import check_writable, replacing
from indexer.photos.writing.retag import Retagging

Status = Literal["created", "updated", "unchanged", "failed"]


class Outcome(NamedTuple):
    status: Status
    paths: tuple[str, ...] = ()
    """The files that were written, or would be in a dry run, or the one at fault."""
    reason: str | None = None


def tally(outcomes: Iterable[Outcome]) -> dict[str, int]:
    """How many had each status."""
    counts = Counter(outcome.status for outcome in outcomes)
    return {status: counts[status] for status in get_args(Status)}


def write_sidecar(
    path: str,
    sidecars: Sequence[str],
    details: Details,
    tags: Sequence[TagPath],
    remove: Sequence[TagPath] = (),
    machine: Sequence[TagPath] = (),
    dry_run: bool = False,
) -> Outcome:
    """Bring the photo's XMP sidecars up to date, and create those that other programs look for.

    `tags` are all of the owner's tags on the photo. Those in `remove` are taken out, `machine`
    replaces the machine branch, and any other keyword or property stays.
    """
    if not os.path.isfile(path):
        return Outcome("failed", (path,), "the photo is missing or offline")
    return _write_sidecars(path, path, sidecars, details, Retagging(tags, remove, machine), dry_run)


def write_copy(
    path: str,
    sidecars: Sequence[str],
    details: Details,
    tags: Sequence[TagPath],
    remove: Sequence[TagPath],
    machine: Sequence[TagPath],
    target: str,
    dry_run: bool = False,
) -> Outcome:
    """Put a copy at `target`: a JPEG with the tags inside it, any other format with a sidecar.

    A file that is already there is changed only if it is an earlier tagged copy of this picture.
    """
    retagging = Retagging(tags, remove, machine)
    try:
        exists = os.path.lexists(target)
        if exists and not _is_copy(path, target, details):
            return Outcome("failed", (target,), "another file is already there")
        if details.format in ("JPEG", "MPO"):
            return _copy_jpeg(path, target, details, retagging, dry_run)
        if not exists:
            check_writable(target)
            if not dry_run:
                with open(path, "rb") as original, replacing(target) as stream:
                    shutil.copyfileobj(original, stream)
    except (OSError, TagfillError) as error:
        return Outcome("failed", (target,), reason(error))
    outcome = _write_sidecars(path, target, (), details, retagging, dry_run)
    if exists or outcome.status == "failed":
        return outcome
    return Outcome("created", (target, *outcome.paths))


def _is_copy(path: str, target: str, details: Details) -> bool:
    if os.path.samefile(path, target):
        return False
    if details.format not in ("JPEG", "MPO"):
        return filecmp.cmp(path, target, shallow=False)
    try:
        same_picture = read_facts(path).fingerprint == read_facts(target).fingerprint
    except UnreadablePhoto:
        return False
    return same_picture and tagged_jpeg.is_our_copy(Path(target).read_bytes())


def _copy_jpeg(
    path: str, target: str, details: Details, retagging: Retagging, dry_run: bool
) -> Outcome:
    # An earlier copy is the starting point, so that what Lightroom has saved into it stays.
    exists = os.path.exists(target)
    old = Path(target if exists else path).read_bytes()
    new = tagged_jpeg.retagged(old, None if exists else details, retagging)
    if exists and new == old:
        return Outcome("unchanged")
    check_writable(target)
    if not dry_run:
        with replacing(target) as stream:
            stream.write(new)
    return Outcome("updated" if exists else "created", (target,))


def _write_sidecars(
    original: str,
    beside: str,
    sidecars: Sequence[str],
    details: Details,
    retagging: Retagging,
    dry_run: bool,
) -> Outcome:
    """All are prepared before any is written, so that one at fault stops them all."""
    sidecar, drafts = beside, {}
    try:
        for sidecar in _sidecar_paths(original, beside, sidecars, details):
            if (data := _draft(sidecar, beside, details, retagging)) is not None:
                check_writable(sidecar)
                drafts[sidecar] = data
        any_existed = any(map(os.path.exists, drafts))
        for sidecar, data in () if dry_run else drafts.items():
            with replacing(sidecar) as stream:
                stream.write(data)
    except (OSError, TagfillError) as error:
        return Outcome("failed", (sidecar,), reason(error))
    if not drafts:
        return Outcome("unchanged")
    return Outcome("updated" if any_existed else "created", tuple(drafts))


def _draft(sidecar: str, photo: str, details: Details, retagging: Retagging) -> bytes | None:
    """The sidecar's new bytes, or None if it needs no change or would hold no tag."""
    if os.path.exists(sidecar):
        packet = Packet(read_sidecar_bytes(sidecar))
    else:
        packet = properties.empty_packet()
        properties.describe(packet, details)
        if ending := extension(os.path.basename(photo)):
            properties.set_text(packet, "photoshop:SidecarForExtension", ending.upper())
    return properties.to_bytes(packet) + b"\n" if retagging.apply(packet) else None


def _sidecar_paths(
    original: str, beside: str, sidecars: Sequence[str], details: Details
) -> list[str]:
    """Those that exist, `IMG_1.CR2.xmp` for digiKam and darktable, `IMG_1.xmp` for Lightroom."""
    paths = {fold(p): p for p in sidecars if extension(p) == "xmp" and os.path.exists(p)}
    paths.setdefault(fold(beside + ".xmp"), beside + ".xmp")
    short = os.path.splitext(beside)[0] + ".xmp"
    if details.format == "RAW" and fold(short) not in paths and _owns_its_stem(original, details):
        paths[fold(short)] = short
    return list(paths.values())


def _owns_its_stem(path: str, details: Details) -> bool:
    """Whether every other photo file with this RAW file's stem is the same shot."""
    folder, name = os.path.split(path)
    base = fold(stem(name))
    for other in os.listdir(folder):
        shares_stem = base in (fold(other), fold(stem(other)))
        if other != name and shares_stem and extension(other) in PHOTO_EXTENSIONS:
            try:
                taken = read_facts(os.path.join(folder, other)).details.taken
            except UnreadablePhoto:
                return False
            if extension(other) in RAW_EXTENSIONS or taken is None or taken != details.taken:
                return False
    return True

"""Creating and updating a photo's XMP sidecars."""

import os
from collections.abc import Sequence

from indexer.atomic import replacing
from indexer.errors import TagfillError
from indexer.photos.errors import UnreadablePhoto, reason
from indexer.photos.facts import Details
from indexer.photos.formats import RAW, VIDEO, extension, named
from indexer.photos.ignored import in_bundle
from indexer.photos.metadata.copied import listed_digests
from indexer.photos.read import read_facts, read_sidecar
from indexer.photos.sidecar_names import WRITABLE_ROLES, fold, role, stem
from indexer.photos.write_back import mirror, properties
from indexer.photos.write_back.outcomes import IN_BUNDLE, Outcome, check_writable
from indexer.photos.write_back.retag import Retagging


def write_sidecars(
    photo: str,
    sidecars: Sequence[str],
    details: Details,
    retagging: Retagging,
    *,
    beside: str | None = None,
    dry_run: bool = False,
) -> Outcome:
    """Bring the photo's XMP sidecars up to date, and create those that other programs look for.

    With `beside`, write those of a copy at that path instead. All are prepared before any is
    written, so that one at fault stops them all.
    """
    if not os.path.isfile(photo):
        return Outcome("failed", (photo,), "the photo is missing or offline")
    existing = [p for p in sidecars if role(photo, p) in WRITABLE_ROLES and os.path.exists(p)]
    sidecar, drafts = beside or photo, {}
    try:
        for sidecar in existing:
            read_sidecar(sidecar)  # So that a malformed one is named as the cause.
        for sidecar in _targets(photo, beside or photo, [] if beside else existing, details):
            others = [each for each in existing if each != sidecar]
            if (data := _draft(sidecar, photo, others, retagging)) is not None:
                if in_bundle(sidecar):
                    return Outcome("skipped", (photo,), IN_BUNDLE)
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


def _draft(sidecar: str, photo: str, others: list[str], retagging: Retagging) -> bytes | None:
    """Return the sidecar's new bytes, or None if it needs no change or would hold no tag."""
    exists = os.path.exists(sidecar)
    packet = read_sidecar(sidecar) if exists else properties.empty_packet()
    if not exists and (ending := extension(os.path.basename(photo))):
        properties.set_text(packet, "photoshop:SidecarForExtension", ending.upper())
    changed = retagging.apply(packet)
    if (exists or changed) and listed_digests(packet) is not None:
        changed |= mirror.renew_copies(packet, mirror.originals(photo, others))
    return properties.to_bytes(packet) + b"\n" if changed else None


def _targets(photo: str, beside: str, existing: list[str], details: Details) -> list[str]:
    """Return those that exist, `a.CR2.xmp` for digiKam and darktable, and `a.xmp` for Lightroom."""
    paths = {fold(path): path for path in existing}
    paths.setdefault(fold(beside + ".xmp"), beside + ".xmp")
    short = os.path.splitext(beside)[0] + ".xmp"
    if details.format == "RAW" and fold(short) not in paths and _owns_its_stem(photo):
        paths[fold(short)] = short
    return list(paths.values())


def _owns_its_stem(path: str) -> bool:
    """Whether every other photo file with this RAW file's stem is the same shot."""
    folder, name = os.path.split(path)
    base = fold(stem(name))
    for other in os.listdir(folder):
        shares_stem = base in (fold(other), fold(stem(other)))
        if other != name and shares_stem and named(other) not in (None, VIDEO):
            try:
                taken = read_facts(os.path.join(folder, other)).taken_in_file
            except UnreadablePhoto:
                return False
            if named(other) is RAW or not taken or taken != read_facts(path).taken_in_file:
                return False
    return True

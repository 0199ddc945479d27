"""Creating and updating a photo's XMP sidecars.

Once a sidecar exists, digiKam ignores the file's own XMP and drops the descriptive fields of its
IPTC and EXIF, darktable clears what it had read from the file, and Immich reads `IMG.CR2.xmp` in
place of `IMG.xmp`. So our sidecar carries copies of all those, and each export renews them.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from indexer.atomic import replacing
from indexer.errors import TagfillError
from indexer.photos.errors import UnreadablePhoto, reason
from indexer.photos.facts import Details
from indexer.photos.formats import RAW, VIDEO, extension, named
from indexer.photos.ignored import in_bundle
from indexer.photos.metadata import copied, hierarchies
from indexer.photos.metadata.packet import Packet
from indexer.photos.read import read_embedded, read_facts, read_sidecar
from indexer.photos.sidecar_names import WRITABLE_ROLES, fold, role, stem
from indexer.photos.write_back import properties
from indexer.photos.write_back.outcomes import IN_BUNDLE, WriteOutcome, check_writable
from indexer.photos.write_back.retag import Retagging

_NEVER_COPIED = {
    *(hierarchies.FLAT, hierarchies.ACDSEE, *hierarchies.SEPARATORS),  # Written as tags instead.
    *(copied.COPIED, "tagfill:Copy", "photoshop:SidecarForExtension"),
    *("xmpNote:HasExtendedXMP", "rdf:about"),
}

Listing = Callable[[str], dict[str, list[str]]]
"""`files_by_stem`, or a cache of it that spares listing a folder again for each RAW file."""


def files_by_stem(folder: str) -> dict[str, list[str]]:
    """Return the names of a folder's photos under their folded stems and folded names."""
    files = defaultdict(list)
    for name in os.listdir(folder):
        if named(name) not in (None, VIDEO):
            files[fold(stem(name))].append(name)
            files[fold(name)].append(name)
    return files


def write_sidecars(
    photo: str,
    sidecars: Sequence[str],
    details: Details,
    retagging: Retagging,
    *,
    beside: str | None = None,
    dry_run: bool = False,
    listing: Listing = files_by_stem,
) -> WriteOutcome:
    """Bring the photo's XMP sidecars up to date, and create those that other programs look for.

    With `beside`, write those of a copy at that path instead. All are prepared before any is
    written, so that one at fault stops them all.
    """
    if not os.path.isfile(photo):
        return WriteOutcome("failed", (photo,), "the photo is missing or offline")
    existing = [p for p in sidecars if role(photo, p) in WRITABLE_ROLES and os.path.exists(p)]
    sidecar, drafts = beside or photo, {}
    try:
        for sidecar in existing:
            read_sidecar(sidecar)  # So that a malformed one is named as the cause.
        has_short = not beside and any(role(photo, each) == "short sidecar" for each in existing)
        short = details.format == "RAW" and not has_short and _owns_its_stem(photo, listing)
        for sidecar in _targets(beside or photo, [] if beside else existing, short=short):
            others = [each for each in existing if each != sidecar]
            if (data := _draft(sidecar, photo, others, retagging)) is not None:
                if in_bundle(sidecar):
                    return WriteOutcome("skipped", (photo,), IN_BUNDLE)
                check_writable(sidecar)
                drafts[sidecar] = data
        any_existed = any(map(os.path.exists, drafts))
        for sidecar, data in () if dry_run else drafts.items():
            with replacing(sidecar) as stream:
                stream.write(data)
    except (OSError, TagfillError) as error:
        return WriteOutcome("failed", (sidecar,), reason(error))
    if not drafts:
        return WriteOutcome("unchanged")
    return WriteOutcome("updated" if any_existed else "created", tuple(drafts))


def _draft(sidecar: str, photo: str, others: list[str], retagging: Retagging) -> bytes | None:
    """Return the sidecar's new bytes, or None if it needs no change or would hold no tag."""
    exists = os.path.exists(sidecar)
    packet = read_sidecar(sidecar) if exists else properties.empty_packet()
    if not exists and (ending := extension(os.path.basename(photo))):
        properties.set_text(packet, "photoshop:SidecarForExtension", ending.upper())
    changed = retagging.apply(packet)
    if (exists or changed) and copied.listed_digests(packet) is not None:
        changed |= _renew_copies(packet, _hidden_packets(photo, others))
    return properties.to_bytes(packet) + b"\n" if changed else None


def _hidden_packets(photo: str, sidecars: Iterable[str]) -> list[Packet]:
    """Return the packets that a sidecar would hide, the most believed first."""
    packets = [copied.without_copies(read_sidecar(each)) for each in sidecars]
    embedded = read_embedded(photo)
    return [*packets, *embedded.packets, *(_as_xmp(block.as_xmp) for block in embedded.blocks)]


def _renew_copies(sidecar: Packet, originals: Iterable[Packet]) -> bool:
    """Bring the sidecar's copies up to date, and return whether that changed it.

    A copy that the owner has since edited or deleted in the sidecar is left so.
    """
    sources: dict[str, Packet] = {}
    for packet in originals:
        for name in packet.properties:
            if name not in _NEVER_COPIED:
                sources.setdefault(name, packet)
    wanted = {name: copied.digest(packet, name) for name, packet in sources.items()}
    before, now = copied.listed_digests(sidecar) or set(), set(wanted.values())
    if before == now:
        return False
    for name in list(sidecar.properties):
        if copied.digest(sidecar, name) in before - now:
            sidecar.delete(name)
    for name, packet in sources.items():
        if name not in sidecar.properties and wanted[name] not in before:
            properties.copy(packet, sidecar, name)
    properties.set_text(sidecar, copied.COPIED, " ".join(sorted(now)))
    return True


def _as_xmp(values: Mapping[str, list[str]]) -> Packet:
    packet = properties.empty_packet()
    for name, texts in values.items():
        properties.set_values(packet, name, texts)
    return packet


def _targets(photo: str, existing: list[str], *, short: bool) -> list[str]:
    """Return those that exist, `a.CR2.xmp` for most programs, and `a.xmp` for Lightroom."""
    wanted = [f"{photo}.xmp", f"{os.path.splitext(photo)[0]}.xmp"] if short else [f"{photo}.xmp"]
    present = set(map(fold, existing))
    return [*existing, *(path for path in wanted if fold(path) not in present)]


def _owns_its_stem(path: str, listing: Listing) -> bool:
    """Return whether every other photo file with this RAW file's stem is the same shot."""
    folder, name = os.path.split(path)
    for other in set(listing(folder).get(fold(stem(name)), ())) - {name}:
        try:
            taken = read_facts(os.path.join(folder, other)).taken_in_file
        except UnreadablePhoto:
            return False
        if named(other) is RAW or not taken or taken != read_facts(path).taken_in_file:
            return False
    return True

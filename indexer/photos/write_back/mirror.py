"""Keeping a sidecar that we created from hiding the photo's other metadata.

Once a sidecar exists, digiKam ignores the file's own XMP and drops the descriptive fields of its
IPTC and EXIF, darktable clears what it had read from the file, and Immich reads `IMG.CR2.xmp` in
place of `IMG.xmp`. So our sidecar carries copies of all those, and each export renews them.
"""

from collections.abc import Iterable, Mapping

from indexer.photos.metadata import copied, hierarchies
from indexer.photos.metadata.packet import Packet
from indexer.photos.read import read_embedded, read_sidecar
from indexer.photos.write_back import properties

_NEVER_COPIED = {
    *(hierarchies.FLAT, hierarchies.ACDSEE, *hierarchies.SEPARATORS),  # Written as tags instead.
    *(copied.COPIED, "tagfill:Copy", "photoshop:SidecarForExtension"),
    *("xmpNote:HasExtendedXMP", "rdf:about"),
}


def originals(photo: str, sidecars: Iterable[str]) -> list[Packet]:
    """Return the packets that a sidecar would hide, the most believed first."""
    packets = [copied.without_copies(read_sidecar(each)) for each in sidecars]
    embedded = read_embedded(photo)
    return [*packets, *embedded.packets, *(_as_xmp(block.as_xmp) for block in embedded.blocks)]


def renew_copies(sidecar: Packet, originals: Iterable[Packet]) -> bool:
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

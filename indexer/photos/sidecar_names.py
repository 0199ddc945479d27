"""Which sidecar in a folder belongs to which photo."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection

from indexer.photos.formats import RAW_EXTENSIONS, extension

WRITABLE_ROLES = ("sidecar", "short sidecar")
"""`a.jpg.xmp` and `a.xmp`. Different programs keep them, so either may be the stale one."""

_TAKEOUT_SUFFIX = ".supplemental-metadata"
_TAKEOUT_LENGTH = 46
"""Google Takeout cuts a JSON's name to this, before the counter and `.json`."""
_TAKEOUT_PHOTO = re.compile(r"(.*?)(?:-edited)?(\(\d+\))?(\.[^.]*)?", re.DOTALL)
_NAMED_OWNER = re.compile(
    rb"""(?:SidecarForExtension|RawFileName|DerivedFrom)(?:=["']|>)(?:[^"'<]*\.)?(\w+)["'<]"""
)


def fold(name: str) -> str:
    """Equal for file names that differ only in letter case or Unicode form."""
    return unicodedata.normalize("NFC", name).lower()


def stem(name: str) -> str:
    return name.rpartition(".")[0] or name


def role(photo: str, sidecar: str) -> str:
    """Return what one of the photo's sidecars is. Each role is a source of keywords of its own."""
    name, base = fold(os.path.basename(photo)), stem(fold(os.path.basename(sidecar)))
    if extension(sidecar) == "json":
        return "takeout"
    return {stem(name): "short sidecar", name: "sidecar"}.get(base, "duplicate")


def match_sidecars(
    folder: str, photos: Collection[str], sidecars: Collection[str]
) -> tuple[dict[str, list[str]], list[str]]:
    """Each photo's sidecars, most specific first, and the sidecars whose owner is in doubt.

    All are bare file names.
    """
    # Nearly always a sidecar has its photo's whole name as it is spelled, which is quick to see.
    owned: dict[str, list[str]] = defaultdict(list)
    others: list[str] = []
    for sidecar in sidecars:
        (owned[sidecar[:-4]] if sidecar[:-4] in photos else others).append(sidecar)

    by_name, by_stem = defaultdict(list), defaultdict(list)
    for photo in photos if others else ():
        by_name[name := fold(photo)].append(photo)
        by_stem[stem(name)].append(photo)

    doubtful: list[str] = []
    takeout = {}
    for sidecar in sorted(others, key=lambda name: (-len(name), name)):
        base = fold(stem(sidecar))
        if extension(sidecar) == "json":
            takeout[base] = sidecar
        elif candidates := by_name.get(base) or by_stem.get(base):
            owner = _owner(folder, sidecar, candidates)
            (owned[owner] if owner else doubtful).append(sidecar)

    for photo in photos if takeout else ():
        names = _takeout_names(fold(photo))
        if len(by_stem[bare := stem(fold(photo))]) == 1:
            names.append(bare)
        if match := next((takeout[name] for name in names if name in takeout), None):
            owned[photo].append(match)
    return owned, doubtful


def _owner(folder: str, sidecar: str, photos: list[str]) -> str | None:
    """The one of `photos` that an XMP sidecar describes, or None if that cannot be told."""
    if len(photos) > 1:
        base = stem(sidecar)
        photos = [photo for photo in photos if base in (photo, stem(photo))] or photos
    if len(photos) > 1:
        # A sidecar that does not say follows Lightroom's custom: it is the RAW file's.
        wanted = _named_extensions(os.path.join(folder, sidecar)) or RAW_EXTENSIONS
        photos = [photo for photo in photos if extension(photo) in wanted]
    return photos[0] if len(photos) == 1 else None


def _named_extensions(sidecar: str) -> set[str]:
    try:
        with open(sidecar, "rb") as stream:
            return {match.decode().lower() for match in _NAMED_OWNER.findall(stream.read(16384))}
    except OSError:
        return set()


def _takeout_names(photo: str) -> list[str]:
    """What Takeout may call the photo's JSON: `a(1).jpg` has `a.jpg(1)`, `a-edited.jpg` `a.jpg`."""
    parts = _TAKEOUT_PHOTO.fullmatch(photo)
    assert parts
    base, counter, ending = parts.groups("")
    return [
        name + number
        for original, number in ((photo, ""), (base + ending, counter))
        for full in (original + _TAKEOUT_SUFFIX, original)
        for name in (full, full[:_TAKEOUT_LENGTH])
    ]

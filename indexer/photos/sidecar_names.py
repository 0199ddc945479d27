"""Which sidecar in a folder belongs to which photo."""

import json
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress

from indexer.photos import formats
from indexer.photos.formats import extension

WRITABLE_ROLES = ("sidecar", "short sidecar")
"""`a.jpg.xmp` and `a.xmp`. Different programs keep them, so either may be the stale one."""

_SHARED = "several photos share this sidecar's name; rename it after one, as in IMG_1.jpg.xmp"
_ORPHAN = "this sidecar belongs to no photo in its folder"
_HEAD_BYTES = 16_384
_NAMED_OWNER = re.compile(
    rb"""(?:SidecarForExtension|RawFileName|DerivedFrom)(?:=["']|>)(?:[^"'<]*\.)?(\w+)["'<]"""
)
_DARKTABLE_DUPLICATE = re.compile(r"(.*)_\d{2,}(\.[^.]+)", re.DOTALL)
_NUMBERED = re.compile(r"(.*?)(\(\d+\))?", re.DOTALL)
_TAKEOUT_TITLE = re.compile(rb'"title"\s*:\s*("(?:[^"\\]|\\.)*")')
_TAKEOUT_CUT = 46
"""Google Takeout cuts a JSON's name to this, before the counter and `.json`."""
_TAKEOUT_PHOTO_CUT = 51
_EDITED = frozenset({
    "edited", "effects", "smile", "mix", "bearbeitet", "modifié", "modificato", "modificata",
    "ha editado", "editado", "editada", "editat", "bewerkt", "edytowane", "redigeret", "redigert",
    "redigerad", "muokattu", "upraveno", "upravené", "szerkesztett", "szerkesztve", "uređeno",
    "urejeno", "düzenlendi", "düzenlenmiş", "diedit", "đã chỉnh sửa", "изменено", "измененный",
    "отредактировано", "змінено", "редактирано", "επεξεργασμένο", "ערוך", "معدلة", "แก้ไขแล้ว",
    "編集済み", "수정됨", "已修改", "已编辑", "已編輯",
})  # fmt: skip
"""What Takeout adds to an edited copy's name. Another word counts if two such copies have it."""


def fold(name: str) -> str:
    """Return a key that is equal for file names that differ only in case or Unicode form."""
    return unicodedata.normalize("NFC", name).lower()


def stem(name: str) -> str:
    return name.rpartition(".")[0] or name


def role(photo: str, sidecar: str) -> str:
    """Return a sidecar's kind: `sidecar`, `short sidecar`, `duplicate`, `takeout` or `picasa`."""
    name, base = fold(os.path.basename(photo)), stem(fold(os.path.basename(sidecar)))
    if kind := {"json": "takeout", "ini": "picasa"}.get(extension(sidecar)):
        return kind
    return {stem(name): "short sidecar", name: "sidecar"}.get(base, "duplicate")


def match_sidecars(
    folder: str, files: Collection[str], sidecars: Collection[str]
) -> tuple[dict[str, list[str]], dict[str, str]]:
    """Return each file's sidecars, most specific first, and why any sidecar was given to none.

    All are bare names. `files` includes videos and excluded photos, which have sidecars too.
    """
    # Nearly always a sidecar has its photo's whole name as it is spelled, which is quick to see.
    owned: dict[str, list[str]] = defaultdict(list)
    others: list[str] = []
    for sidecar in sidecars:
        (owned[sidecar[:-4]] if sidecar[:-4] in files else others).append(sidecar)
    if not others:
        return owned, {}
    matcher = _SidecarMatcher(folder, files, owned)
    in_order = sorted(others, key=lambda name: (matcher.is_short(name), name))
    duplicates = [name for name in in_order if extension(name) == "xmp" and not matcher.xmp(name)]
    for sidecar in duplicates:
        matcher.duplicate(sidecar)
    matcher.takeout([name for name in others if extension(name) == "json"])
    for sidecar in (name for name in others if extension(name) == "ini"):
        for file in files:
            owned[file].append(sidecar)
    return owned, matcher.problems


class _SidecarMatcher:
    """Adds one folder's sidecars to `owned`."""

    def __init__(self, folder: str, files: Collection[str], owned: dict[str, list[str]]) -> None:
        self.problems: dict[str, str] = {}
        self._folder, self._owned = folder, owned
        self._by_name: dict[str, list[str]] = {}
        self._by_stem: dict[str, list[str]] = {}
        for file in files:
            self._by_name.setdefault(name := fold(file), []).append(file)
            self._by_stem.setdefault(stem(name), []).append(file)

    def is_short(self, sidecar: str) -> bool:
        return fold(stem(sidecar)) not in self._by_name

    def xmp(self, sidecar: str) -> bool:
        """Give the sidecar to the file with its name or stem; return whether there is any such."""
        base = stem(sidecar)
        files = self._by_name.get(fold(base)) or self._by_stem.get(fold(base), [])
        if len(files) > 1:
            files = [file for file in files if base in (file, stem(file))] or files
        if len(files) > 1:
            # One that does not say is the RAW file's, as in Lightroom, or a Live Photo's still's.
            named = {fold(match.decode()) for match in _NAMED_OWNER.findall(self._head(sidecar))}
            files = (
                [file for file in files if extension(file) in named]
                or [file for file in files if formats.named(file) is formats.RAW]
                or [file for file in files if formats.named(file) is not formats.VIDEO]
                or files
            )
        if len(files) == 1:
            self._owned[files[0]].append(sidecar)
        elif files:
            self.problems[sidecar] = _SHARED
        return bool(files)

    def duplicate(self, sidecar: str) -> None:
        """Give `a_01.jpg.xmp` to `a.jpg` if it is darktable's duplicate, or else report it."""
        head, parts = self._head(sidecar), _DARKTABLE_DUPLICATE.fullmatch(stem(sidecar))
        for file in self._by_name.get(fold("".join(parts.groups())), ()) if parts else ():
            if re.search(rb"""DerivedFrom(=["']|>)""" + re.escape(os.fsencode(file)), head):
                self._owned[file].append(sidecar)
                return
        if b"PresetType" not in head:  # Lightroom's presets are XMP files too.
            self.problems[sidecar] = _ORPHAN

    def takeout(self, sidecars: list[str]) -> None:
        """Give each JSON to the file that its name, or else the title inside it, leads to."""
        given: dict[str, str] = {}
        unnamed = []
        for sidecar in sorted(sidecars, key=lambda name: (-len(name), name)):
            if file := next((f for f in self._named_by(sidecar) if f in self._by_name), None):
                given.setdefault(file, sidecar)
            else:
                unnamed.append(sidecar)
        orphans = []
        for sidecar in reversed(unnamed):
            head = self._head(sidecar)
            free = (f for f in self._titled(sidecar, head) if f in self._by_name and f not in given)
            if file := next(free, None):
                given[file] = sidecar
            elif b"photoTakenTime" in head:
                orphans.append(sidecar)
        # An edited copy's original may be in another part of the download.
        absent = {name: sidecar for sidecar in unnamed for name in self._named_by(sidecar)}
        given |= self._edited_copies(absent | given)
        self.problems |= dict.fromkeys(set(orphans).difference(given.values()), _ORPHAN)
        for name, sidecar in given.items():
            for file in self._by_name[name]:
                self._owned[file].append(sidecar)

    def _named_by(self, sidecar: str) -> Iterator[str]:
        """Yield the file names that a JSON's may stand for: `a(1).jpg` for `a.jpg.any(1).json`."""
        base, counter = _split_counter(fold(stem(sidecar)))
        name = base
        while "." in name:
            yield _numbered(name, counter)
            name = name.rpartition(".")[0]
        # Takeout leaves the extension out where the photo was uploaded without one.
        bare = re.sub(r"\.sup[-a-z]*$", "", base) + counter
        if len(files := self._by_stem.get(bare, [])) == 1 and len(base) < _TAKEOUT_CUT:
            yield fold(files[0])

    def _titled(self, sidecar: str, head: bytes) -> Iterator[str]:
        """Yield the file names that Takeout may have made of the original name in `title`."""
        base, counter = _split_counter(fold(stem(sidecar)))
        is_cut = len(os.fsencode(base)) >= _TAKEOUT_CUT
        if match := _TAKEOUT_TITLE.search(head):
            with suppress(ValueError):
                title = fold(json.loads(match[1]))
                ending = title.removeprefix(stem(title))
                for name in (title, re.sub(r"""[&'"?%;:*<>|/\\]""", "_", title)):
                    short = stem(name)[: _TAKEOUT_PHOTO_CUT - len(ending)] + ending
                    yield from (_numbered(name, counter), _numbered(short, counter))
                    # Cut names clash, and are then numbered, where the photos' own do not.
                    yield from [name] * is_cut
        elif is_cut and not counter:
            alike = [name for name in self._by_name if name.startswith(base)]
            yield from alike if len(alike) == 1 else ()

    def _edited_copies(self, given: dict[str, str]) -> dict[str, str]:
        """Return the JSON of each `a-edited.jpg`, which has none of its own but `a.jpg`'s."""
        by_stem = {stem(name): sidecar for name, sidecar in given.items()}
        copies = {}
        for name in self._by_name.keys() - given.keys():
            base, counter = _split_counter(stem(name))
            original, _, word = base.rpartition("-")
            ending = name.removeprefix(stem(name))
            if sidecar := given.get(original + counter + ending) or by_stem.get(original + counter):
                was_cut = len(name) == _TAKEOUT_PHOTO_CUT
                known = any(w == word or (was_cut and w.startswith(word)) for w in _EDITED)
                copies[name] = word, sidecar, known
        counts = Counter(word for word, _, _ in copies.values())
        return {
            name: sidecar
            for name, (word, sidecar, known) in copies.items()
            if known or (counts[word] > 1 and word.replace(" ", "").isalpha())
        }

    def _head(self, sidecar: str) -> bytes:
        try:
            with open(os.path.join(self._folder, sidecar), "rb") as stream:
                return stream.read(_HEAD_BYTES)
        except OSError:
            return b""


def _split_counter(name: str) -> tuple[str, str]:
    parts = _NUMBERED.fullmatch(name)
    assert parts
    return parts[1], parts[2] or ""


def _numbered(name: str, counter: str) -> str:
    return stem(name) + counter + name.removeprefix(stem(name))

"""The folders and files that belong to the system or to another program, which scans leave out."""

import os
from itertools import pairwise
from pathlib import PurePath

from indexer.photos.formats import extension

SIDECAR_EXTENSIONS = ("xmp", "json")
PICASA_FILES = (".picasa.ini", "Picasa.ini", "picasa.ini")
"""Each is a sidecar of all the photos in its folder."""

_SYSTEM_FOLDERS = frozenset({
    "@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot", "$recycle.bin",
    "system volume information", "__macosx", "lost+found", "ipod photo cache",
})  # fmt: skip
_CACHE_EXTENSIONS = frozenset({"lrdata", "lrcat-data"})
_BUNDLE_EXTENSIONS = frozenset({
    "photoslibrary", "photolibrary", "migratedphotolibrary", "aplibrary", "migratedaplibrary",
    "apvault", "lrlibrary", "cocatalog", "fcpbundle", "imovielibrary", "musiclibrary", "tvlibrary",
    "app",
})  # fmt: skip
_BUNDLE_NAMES = frozenset({"iphoto library", "photo booth library", "captureone"})
_ORIGINALS = frozenset({"originals", "masters", "pictures"})
"""The folders of a bundle that hold the owner's photos. The rest are previews and databases."""
_NOT_PHOTOS = frozenset({
    # Documents, sound and archives.
    "7z", "css", "csv", "db", "doc", "docx", "exe", "flac", "gpx", "gz", "htm", "html", "ini", "js",
    "log", "m4a", "md", "mp3", "odt", "pdf", "pptx", "py", "rar", "rtf", "sqlite", "svg", "tar",
    "tsv", "txt", "wav", "xls", "xlsx", "xml", "yaml", "yml", "zip",
    # Other programs' edits and previews, backups and unfinished downloads. Some hold a JPEG.
    "aae", "bak", "cop", "cot", "crdownload", "dop", "lock", "lrcat", "lrprev", "lrv", "on1",
    "part", "pp3", "thm", "tmp",
})  # fmt: skip


def is_bundle(name: str) -> bool:
    """Return whether a folder of this name is managed by another program, as Apple Photos' is."""
    return extension(name) in _BUNDLE_EXTENSIONS or name.lower() in _BUNDLE_NAMES


def in_bundle(path: str) -> bool:
    """Return whether the path, once links are followed, leads into another program's bundle."""
    return any(map(is_bundle, PurePath(os.path.realpath(path)).parent.parts))


def is_ignored_folder(parent: str, name: str) -> bool:
    """Return whether a scan stays out of the folder `name`, given the name of its parent."""
    if is_bundle(parent):
        return name.lower() not in _ORIGINALS
    return (
        name.startswith(".")
        or name.lower() in _SYSTEM_FOLDERS
        or extension(name) in _CACHE_EXTENSIONS
    )


def is_ignored_file(name: str) -> bool:
    """Return whether the name alone shows that a file is no photo, video or sidecar."""
    ending = extension(name)
    return (
        name.startswith(".")
        or ending in _NOT_PHOTOS
        or ending.endswith(("_original", "~", "-wal", "-shm", "-journal"))
    )


def can_matter(path: str, folder: str) -> bool:
    """Return whether a change at `path` could alter what a scan of `folder` finds."""
    if os.path.basename(path) in PICASA_FILES:
        return can_matter(os.path.dirname(path), folder)
    names = PurePath(os.path.relpath(path, folder)).parts
    if any(is_ignored_folder(*pair) for pair in pairwise((os.path.basename(folder), *names))):
        return False
    return not names or not is_ignored_file(names[-1]) or os.path.isdir(path)

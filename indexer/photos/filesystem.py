"""Where Windows and macOS differ: change times, cloud placeholders and letter case."""

import ctypes
import os
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import PurePath
from typing import Any

from indexer.photos.sidecar_names import fold

WINDOWS = sys.platform == "win32"

_RECALLED = 0x1000 | 0x40000 | 0x400000
"""Windows' FILE_ATTRIBUTE_OFFLINE, _RECALL_ON_OPEN and _RECALL_ON_DATA_ACCESS."""
_DATALESS = 0x40000000
"""macOS's SF_DATALESS."""
_ICLOUD_STUB = re.compile(r"\.(.+)\.icloud", re.DOTALL)

_READ_ATTRIBUTES, _SHARE_ALL, _OPEN_EXISTING, _FILE_BASIC_INFO = 0x80, 7, 3, 0
_INVALID_HANDLE = ctypes.c_void_p(-1).value


def is_placeholder(status: os.stat_result) -> bool:
    """Return whether opening the file would download it, from OneDrive, iCloud or the like."""
    return bool(
        getattr(status, "st_file_attributes", 0) & _RECALLED
        or getattr(status, "st_flags", 0) & _DATALESS
    )


def name_behind_stub(name: str) -> str | None:
    """Return the file that `.a.jpg.icloud` stands for. iCloud Drive left these before macOS 14."""
    return match[1] if (match := _ICLOUD_STUB.fullmatch(name)) else None


def change_time(path: str, status: os.stat_result) -> int:
    """Return a number that changes with every write, even if the modification time is restored."""
    if not WINDOWS:
        return status.st_ctime_ns
    # There `st_ctime` is the creation time, and Python does not offer NTFS's change time.
    kernel, info = _kernel32(), (ctypes.c_int64 * 5)()
    handle = kernel.CreateFileW(path, _READ_ATTRIBUTES, _SHARE_ALL, None, _OPEN_EXISTING, 0, None)
    if handle != _INVALID_HANDLE:
        kernel.GetFileInformationByHandleEx(handle, _FILE_BASIC_INFO, info, ctypes.sizeof(info))
        kernel.CloseHandle(handle)
    _created, _read, _written, changed, _attributes = info
    return changed


@cache
def _kernel32() -> Any:
    pointer, word = ctypes.c_void_p, ctypes.c_uint32
    kernel = getattr(ctypes, "WinDLL")("kernel32")  # noqa: B009 (it exists only on Windows)
    kernel.CreateFileW.argtypes = ctypes.c_wchar_p, word, word, pointer, word, word, pointer
    kernel.CreateFileW.restype = pointer
    kernel.GetFileInformationByHandleEx.argtypes = pointer, ctypes.c_int, pointer, word
    kernel.CloseHandle.argtypes = (pointer,)
    return kernel


def true_path(path: str | os.PathLike[str]) -> str:
    """Return the path with links followed, and each name spelled as its folder lists it.

    On macOS `~/pictures` opens `~/Pictures`, and `os.path.realpath` keeps either spelling.
    """
    true, *names = PurePath(os.path.realpath(path)).parts
    for name in names:
        with suppress(OSError):
            if os.path.exists(os.path.join(true, name)) and name not in (
                listed := os.listdir(true)
            ):
                name = next((each for each in listed if fold(each) == fold(name)), name)
        true = os.path.join(true, name)
    return true

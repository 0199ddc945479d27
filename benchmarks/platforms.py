"""Checks that tagfill and all that it needs can be installed from wheels on other systems.

python -m benchmarks.platforms
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import ROOT

PLATFORMS = {
    "Windows x64": ["win_amd64"],
    "macOS 13 arm64": ["macosx_13_0_arm64"],
    "Linux arm64": [f"manylinux{glibc}_aarch64" for glibc in ("_2_28", "_2_27", "_2_17", "2014")],
}


def pip(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "pip", "-q", *map(str, arguments)], check=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        pip("wheel", "--no-deps", "--wheel-dir", scratch, ROOT)
        (wheel,) = Path(scratch).iterdir()
        for name, tags in PLATFORMS.items():
            folder, platforms = Path(scratch, name), [f"--platform={tag}" for tag in tags]
            pip("download", "--only-binary=:all:", *platforms, "--dest", folder, wheel)
            sizes = [file.stat().st_size for file in folder.iterdir()]
            print(f"{name}: {len(sizes)} wheels, {sum(sizes) / 1e6:.0f} MB", flush=True)


if __name__ == "__main__":
    main()

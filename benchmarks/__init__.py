"""The programs that measure tagfill, and those that remake the data that it ships."""

from pathlib import Path

ROOT = Path(__file__).parents[1].resolve()
DATA = ROOT.parent / "shared" / "data"
"""Where other people's photos are looked for. They are not part of the repository."""
CAMERA = DATA / "camera"


def report(what: str, figure: str, target: str = "") -> None:
    """Print a figure, and its target if it has one."""
    print(f"{what:<52}{figure:>36}   {target and f'target {target}'}", flush=True)

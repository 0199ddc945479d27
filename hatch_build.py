"""Tells the installed package where `templates/` and `static/` are.

They stay at the top of the repository. A wheel carries copies inside `searchapp`, while an
editable install has to use the checkout's own, so the build writes a module naming the place.
"""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class AssetsHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        included = build_data["force_include"]
        if version == "editable":
            location = f"Path({self.root!r})"
        else:
            location = 'Path(__file__).parent / "searchapp"'
            for name in ("templates", "static"):
                included[str(Path(self.root, name))] = f"searchapp/{name}"
        self._scratch = Path(tempfile.mkdtemp())
        module = self._scratch / "tagfill_assets.py"
        module.write_text(f"from pathlib import Path\n\nROOT = {location}\n", encoding="utf-8")
        included[str(module)] = module.name

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self._scratch)

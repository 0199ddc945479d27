"""Downloads into the Hugging Face cache that carry on where an earlier one stopped.

huggingface_hub's own download discards a partial file, so only its HTTP session and its settings
(`HF_HOME`, `HF_ENDPOINT`, `HF_HUB_OFFLINE`, proxies) are used here.
"""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from indexer.locking import sole_holder
from indexer.progress import Progress

_TIMEOUT = 60
"""Seconds of silence after which a connection counts as lost."""


class RemoteFile(NamedTuple):
    size: int
    sha256: str


def download(
    repository: str, revision: str, files: Mapping[str, RemoteFile], progress: Progress
) -> Path:
    """Return the cache folder that holds the files, after fetching those that it lacks."""
    from huggingface_hub import constants, hf_hub_url

    name = f"models/{repository}".replace("/", "--")
    folder = Path(constants.HF_HUB_CACHE, name, "snapshots", revision)
    if all((folder / name).exists() for name in files):
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    with sole_holder(folder / ".lock", progress, "downloading the model"):
        missing = {name: file for name, file in files.items() if not (folder / name).exists()}
        drafts = {name: folder / f"{name}.partial" for name in missing}
        left = sum(file.size - _size(drafts[name]) for name, file in missing.items())
        progress.start(f"Downloading the model ({left / 1e6:,.0f} MB, once)", left, "bytes")
        for name, file in missing.items():
            _fetch(hf_hub_url(repository, name, revision=revision), drafts[name], file, progress)
            drafts[name].replace(folder / name)
    return folder


def _fetch(url: str, draft: Path, file: RemoteFile, progress: Progress) -> None:
    """Complete the draft and check it. A lost connection is tried again if it brought anything."""
    while (before := _size(draft)) < file.size:
        try:
            _append(url, draft, progress)
        except Exception:  # The HTTP client differs between versions of huggingface_hub.
            if _size(draft) <= before:
                raise
        if _size(draft) <= before:
            break
    with draft.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    if digest != file.sha256:
        draft.unlink()
        raise ValueError(f"{url} did not send the expected file")


def _append(url: str, draft: Path, progress: Progress) -> None:
    from huggingface_hub import get_session

    headers = {"Range": f"bytes={_size(draft)}-", "Accept-Encoding": "identity"}
    with get_session().stream(
        "GET", url, headers=headers, follow_redirects=True, timeout=_TIMEOUT
    ) as response:
        response.raise_for_status()
        # Any answer but 206 Partial Content starts from the first byte.
        with draft.open("ab" if response.status_code == 206 else "wb") as stream:
            for chunk in response.iter_bytes():
                stream.write(chunk)
                progress.advance(len(chunk))


def _size(file: Path) -> int:
    return file.stat().st_size if file.exists() else 0

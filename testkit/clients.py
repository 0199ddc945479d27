"""Many clients search and edit through a real server while it indexes a growing folder."""

import json
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

from indexer.storage.storage import Storage
from testkit.builders import COLOURS, index, write_photo
from testkit.server import serving

_FIRST_PHOTOS = 60
_TAGS_PER_CLIENT = 4


@dataclass
class ClientReport:
    requests: int = 0
    edits: int = 0
    lost: int = 0
    errors: list[str] = field(default_factory=list)
    indexing_share: float = 0
    """Of the moments sampled, those at which the server was indexing."""
    photos_indexed: int = 0


class _Client:
    """Edits tags that no other client touches, so it knows what each search must find."""

    def __init__(self, port: int, number: int) -> None:
        self.connection = HTTPConnection("127.0.0.1", port, timeout=120)
        self.number = number
        self.decided: dict[tuple[int, str], bool] = {}
        self.sent: Counter[str] = Counter()
        self.errors: list[str] = []

    def ask(self, method: str, path: str, **parameters: object) -> Any:
        self.sent[method] += 1
        query, form = urlencode(parameters), {"Content-Type": "application/x-www-form-urlencoded"}
        if method == "GET":
            self.connection.request(method, f"{path}?{query}")
        else:
            self.connection.request(method, path, query, form)
        response = self.connection.getresponse()
        body = response.read()
        if response.status != 200:
            raise HTTPException(f"{method} {path} {query}: {response.status}")
        return json.loads(body) if path.startswith("/api/") else body

    def work(self, photo_ids: list[int], deadline: float) -> None:
        rng = random.Random(self.number)
        while time.monotonic() < deadline or not self.sent:
            photo, tag = rng.choice(photo_ids), f"c{self.number}t{rng.randrange(_TAGS_PER_CLIENT)}"
            add = not self.decided.get((photo, tag))
            try:
                self.ask("POST", f"/api/edits/{'add' if add else 'reject'}", photo=photo, tag=tag)
                self.decided[photo, tag] = add
                wanted = sum(yes for (_, name), yes in self.decided.items() if name == tag)
                if (total := self.ask("GET", "/api/search", q=f"user:{tag}")["total"]) != wanted:
                    self.errors.append(f"user:{tag} found {total} photos and not {wanted}")
                self.ask("GET", "/search", q=rng.choice(list(COLOURS)), min_confidence=rng.random())
                self.ask("GET", rng.choice(["/", "/tags", "/review", f"/photos/{photo}"]))
            except (OSError, HTTPException) as error:
                self.errors.append(repr(error))
                self.connection.close()


def run(root: Path, clients: int, seconds: float) -> ClientReport:
    storage = Storage(root / "library")
    _add_photos(root / "photos", range(_FIRST_PHOTOS))
    storage.settings.features = "cpam,hsv"
    index(storage, root / "photos")
    photo_ids = [photo.id for photo in storage.photos]

    with (
        open(root / "server.log", "w") as log,
        serving(storage.root, "--workers=1", stderr=log) as (server, address),
    ):
        watcher, *editors = (_Client(urlsplit(address).port, n) for n in range(clients + 1))
        deadline, samples = time.monotonic() + seconds, []
        with ThreadPoolExecutor(clients) as pool:
            jobs = [pool.submit(client.work, photo_ids, deadline) for client in editors]
            while not all(job.done() for job in jobs):
                first = _FIRST_PHOTOS + 10 * len(samples)
                _add_photos(root / "photos", range(first, first + 10))
                samples.append(watcher.ask("GET", "/api/progress"))
                time.sleep(0.5)
        server.kill()
    for job in jobs:
        job.result()

    tree = storage.tags.tree()
    photos = {photo.id: photo for photo in storage.photos}
    logged = (root / "server.log").read_text()
    return ClientReport(
        requests=sum(client.sent.total() for client in editors),
        edits=sum(client.sent["POST"] for client in editors),
        lost=sum(
            tree.find((tag,)).id not in (photos[photo].user_tags if yes else photos[photo].rejected)
            for client in editors
            for (photo, tag), yes in client.decided.items()
        ),
        errors=[
            *(error for client in editors for error in client.errors),
            *{sample["error"] for sample in samples if sample["error"]},
            *([logged] if "Traceback" in logged else []),
        ],
        indexing_share=sum(sample["running"] for sample in samples) / len(samples),
        photos_indexed=len(photos) - _FIRST_PHOTOS,
    )


def _add_photos(folder: Path, seeds: range) -> None:
    for seed in seeds:
        colour = list(COLOURS)[seed % 3]
        write_photo(folder / f"{seed}.jpg", seed, colour=colour, tags=[colour] if seed % 2 else [])

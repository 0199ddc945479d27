"""The photos that a run names. A benchmark's are not in the library, so they are served here."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import PurePath

from flask import Blueprint, current_app
from werkzeug import Response

from indexer.errors import NotFoundError
from indexer.photos import thumbnails
from indexer.photos.decode import decode
from indexer.photos.errors import UnreadablePhoto
from searchapp.web import describe
from searchapp.web.evaluation.saved import runs
from searchapp.web.twins import Data

blueprint = Blueprint("pictures", __name__)


def pictures_of(
    run_id: str, paths: Sequence[str], ids: Sequence[int] | None, scores: Sequence[float] = ()
) -> list[Data]:
    """Return the photos' cards. A data set's photos have only a path, a score and a thumbnail."""
    if ids is not None:
        return describe.cards(ids, scores)
    score = dict(zip(paths, scores, strict=False))
    return [
        {
            "path": path,
            "alt": PurePath(path).name,
            "score": score.get(path),
            "thumbnail": f"/evaluation/runs/{run_id}/pictures/{_key(path)}",
        }
        for path in paths
    ]


@blueprint.get("/evaluation/runs/<run_id>/pictures/<key>")
def picture(run_id: str, key: str) -> Response:
    """Serve the thumbnail of a file that the run itself names, and of no other."""
    run = runs.get(run_id)
    paths = {path for table in run.tables for row in table.rows for path in row.get("photos", ())}
    for path in paths.union(*(each.outcomes.paths for each in run.results if each.outcomes)):
        if _key(path) == key:
            try:
                data = thumbnails.encode(decode(path))
            except UnreadablePhoto:
                return current_app.send_static_file("unavailable.svg")
            headers = {"Cache-Control": "private, max-age=3600"}
            return Response(data, headers=headers, mimetype="image/jpeg")
    raise NotFoundError("This run has no such photo.")


def _key(path: str) -> str:
    return hashlib.blake2s(os.fsencode(path), digest_size=8).hexdigest()

"""The JSON that Google Takeout puts beside each photo."""

import json
from datetime import datetime, timedelta
from typing import Any

from indexer.photos.errors import MalformedMetadata
from indexer.photos.metadata import fields
from indexer.photos.metadata.fields import Fields
from indexer.photos.metadata.times import Time
from indexer.photos.tagnames import tidy

_AT_ONCE = timedelta(seconds=2)
_MALFORMED = ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError


def read(data: bytes) -> Fields:
    """Return the fields, empty for another program's JSON. Its `title` is only a file name."""
    try:
        photo = json.loads(data)
        if not isinstance(photo, dict) or "photoTakenTime" not in photo:
            return Fields()
        taken, uploaded = (
            _time(photo.get(name, {})) for name in ("photoTakenTime", "creationTime")
        )
        # Google gives the time of uploading where it knows no better.
        known = taken and not (uploaded and abs(taken.clock - uploaded.clock) < _AT_ONCE)
        where = photo.get("geoData", {})
        return Fields(
            caption=fields.prose(photo.get("description")),
            taken=[taken] if taken and known else [],
            digitised=taken,
            position=fields.position(
                float(where.get("latitude", 0)), float(where.get("longitude", 0))
            ),
            people=[name for each in photo.get("people", ()) if (name := tidy(str(each["name"])))],
        )
    except _MALFORMED as error:
        raise MalformedMetadata(f"malformed JSON ({error})") from error


def _time(field: dict[str, Any]) -> Time | None:
    seconds = int(field.get("timestamp", 0))
    return Time.parse(f"{datetime(1970, 1, 1) + timedelta(seconds=seconds)}Z") if seconds else None

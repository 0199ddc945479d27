"""The JSON that Google Takeout puts beside each photo."""

import json
from datetime import datetime, timedelta

from indexer.photos.errors import MalformedMetadata
from indexer.photos.metadata import fields
from indexer.photos.metadata.fields import Fields


def read(data: bytes) -> Fields:
    """Empty for another program's JSON. The `title` is only the file's name, and is ignored."""
    try:
        photo = json.loads(data)
        if not isinstance(photo, dict) or "photoTakenTime" not in photo:
            return Fields()
        seconds = int(photo["photoTakenTime"].get("timestamp", 0))
        taken = datetime(1970, 1, 1) + timedelta(seconds=seconds)
        where = photo.get("geoData", {})
        return Fields(
            caption=fields.prose(photo.get("description")),
            original=taken.isoformat() if seconds else None,
            position=fields.position(
                float(where.get("latitude", 0)), float(where.get("longitude", 0))
            ),
            people=[str(person["name"]) for person in photo.get("people", ())],
        )
    except (
        ValueError,
        TypeError,
        KeyError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        raise MalformedMetadata(f"malformed JSON ({error})") from error

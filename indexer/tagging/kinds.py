"""What a tag says about a photo, which decides the evidence that it is completed from."""

from enum import StrEnum


class Kind(StrEnum):
    SUBJECT = "subject"
    """Something that can be seen: `dog`, `sunset`, a pet or a boat."""
    PLACE = "place"
    OCCASION = "occasion"
    PERSON = "person"
    OTHER = "other"
    """Nothing in a photo or its details predicts it: `nikon`, `to print`, `bravo`."""

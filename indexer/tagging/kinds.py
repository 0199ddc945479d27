"""What a tag says about a photo, which decides the evidence that it is completed from."""

from enum import StrEnum

PEOPLE_BRANCHES = ("people", "persons", "who", "faces", "personen", "personnes", "personas")
"""The names, in lower case, of the parent tags under which owners file people."""


class Kind(StrEnum):
    SUBJECT = "subject"
    """Something that can be seen: `dog`, `sunset`, a pet or a boat."""
    PLACE = "place"
    OCCASION = "occasion"
    PERSON = "person"
    OTHER = "other"
    """Nothing in a photo or its details predicts it: `nikon`, `to print`, `bravo`."""

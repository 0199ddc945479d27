"""This module is itself a source of keywords, added by one entry in the registry."""

import json

import pytest

from indexer.photos.sources import SOURCES, SourceRecord
from testkit.samples import packet, save
from tests.builders import by_name, index, user_tags

ADVICE = "Use whole paths."


def recognises(file):
    return file.suffix == ".list"


def read(file, warn):
    for path, (people, details) in json.loads(file.read_text()).items():
        yield SourceRecord(path, (("Animals", "dog"),), tuple(people), details=details)


@pytest.fixture(autouse=True)
def _registered(monkeypatch):
    monkeypatch.setattr("indexer.photos.sources.SOURCES", {"list": __name__} | SOURCES)


def test_a_source_gives_keywords_people_and_details_and_can_take_them_back(storage, tmp_path):
    def shown(entry=None):
        if entry:
            (tmp_path / "a.list").write_text(json.dumps({str(photo): entry}))
        index(storage, photo.parent, tags=entry and tmp_path / "a.list")
        details = by_name(storage)["a.jpg"].details
        return user_tags(storage)["a.jpg"] - {"Animals"}, details.rating, details.title

    photo = tmp_path / "photos" / "a.jpg"
    save(photo, xmp=packet(xmp_Rating="2"))
    assert shown([["Ann"], {"rating": 5}]) == ({"Animals|dog", "Ann"}, 5, None)
    assert storage.tags.tree().find(("Ann",)).person
    save(photo, xmp=packet(xmp_Rating="3", dc_title="Rex"))
    assert shown() == ({"Animals|dog", "Ann"}, 5, "Rex")
    assert shown([[], {}]) == ({"Animals|dog"}, 3, "Rex")

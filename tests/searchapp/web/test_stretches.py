"""Reviewing a place or an occasion a whole stretch at a time."""

import pytest

from tests.builders import by_name, user_tags, write_photo


@pytest.fixture
def rome(bare):
    """A morning with three photos tagged `Rome`, an afternoon with none, and a day a year later."""
    hours = {"morning": "2019:05:03 09", "afternoon": "2019:05:03 15", "later": "2020:05:03 09"}
    for start, (part, hour) in enumerate(hours.items()):
        for n in range(9):
            tags = ["Rome"] * (part == "morning" and n % 3 == 0)
            path = bare.folder / f"{part}{n}.jpg"
            write_photo(path, 10 * start + n, tags=tags, taken=f"{hour}:{5 * n:02}:00")
    bare.index()
    return bare


def test_one_answer_settles_a_whole_afternoon(rome):
    tag, photos = rome.library.tag("Rome").id, by_name(rome.storage)
    assert "9 more photos from the afternoon of 3 May 2019" in " ".join(
        rome.client.get(f"/review/{tag}").text.split()
    )
    afternoon = rome.client.get(f"/api/review/{tag}").json["stretch"]["ids"]
    assert afternoon == [photos[f"afternoon{n}.jpg"].id for n in range(9)]
    skipping = rome.client.get(f"/api/review/{tag}?skip={afternoon[0]}").json["stretch"]
    assert skipping["part_of_day"] == "morning"

    rome.client.post("/api/edits/add", json={"tag_id": tag, "photo": afternoon})
    assert all(user_tags(rome.storage)[f"afternoon{n}.jpg"] == {"Rome"} for n in range(9))
    assert len(rome.client.get(f"/api/review/{tag}").json["stretch"]["ids"]) == 6


def test_why_this_tag_names_the_time(rome):
    photo, tag = by_name(rome.storage)["morning1.jpg"].id, rome.library.tag("Rome").id
    page = rome.client.get(f"/photos/{photo}/why/{tag}").text
    assert "Taken 5 minutes from a photo that you tagged." in page

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.photos.matching import match_records
from indexer.photos.sources import SourceRecord

TIMES = {"1": "2020-01-01T12:00:07", "2": "2021-05-05T09:10:11", "3": "2020-01-01T06:30:07"}


def matched(records, files):
    """A record is `root//rest`, and `@` adds one of TIMES. Returns the numbers of the files."""
    records, files = (
        {path: TIMES.get(time) for path, _, time in (word.partition("@") for word in text.split())}
        for text in (records, files)
    )
    found = match_records(
        [
            SourceRecord(key.replace("//", "/"), root=key.split("//")[0], times=(t,) if t else ())
            for key, t in records.items()
        ],
        {path: number for number, path in enumerate(files, 1)},
        {number: time for number, time in enumerate(files.values(), 1) if time},
    )
    return [[photo_id - 1 for photo_id in ids] for ids in found]


CASES = {
    "another system": ("D:/Photos//trip/A.JPG@1", "/m/photos/trip/a.jpg", [0]),
    "a renamed root": ("/old//trip/a.jpg", "/n/a.jpg /n/trip/a.jpg", [1]),
    "a root with no folders": ("/old//a.jpg /old//b.jpg", "/n/a.jpg /n/b.jpg", [0], [1]),
    "some with no time": ("/old//a.jpg@1 /old//b.png", "/n/a.jpg@1 /n/b.png /m/b.png", [0], [1]),
    "moved alone": ("/old//x/a.jpg@1", "/n/x/a.jpg@2 /n/y/a.jpg@1", [1]),
    "another time zone": ("/old//a.mp4@1", "/n/y/a.mp4@3", [0]),
    "copies": ("/old//a.jpg@1", "/n/a.jpg@1 /copy/a.jpg@1", [0, 1]),
    "a namesake from another day": ("/old//a.jpg@1", "/n/a.jpg@2", []),
    "one stray namesake": ("/old//a.jpg /old//b.jpg", "/n/a.jpg", [], []),
    "two folders fit": ("/old//x/a.jpg", "/n/x/a.jpg /m/x/a.jpg", []),
    "two records fit": ("/p//x/a.jpg /q//x/a.jpg", "/n/x/a.jpg", [], []),
    "it has its own record": ("/p//x/a.jpg /q//x/a.jpg", "/q/x/a.jpg", [], [0]),
    "the root's name decides": ("/p//a.jpg /q//a.jpg", "/n/q/a.jpg", [], [0]),
    "the root has not moved": ("/p//a.jpg /p//x/c.jpg", "/p/a.jpg /n/x/c.jpg", [0], []),
}


@pytest.mark.parametrize("case", CASES)
def test_a_record_finds_its_moved_photo_and_no_other(case):
    records, files, *expected = CASES[case]
    assert matched(records, files) == expected


@given(st.sets(st.lists(st.sampled_from("ab"), max_size=3).map(tuple), min_size=1))
def test_a_moved_root_is_matched_whole_though_every_name_repeats(folders):
    rest = ["/".join((*folder, "IMG_1.jpg")) for folder in sorted(folders)]
    files = " ".join(f"/mnt/disk/Photos/{each}" for each in rest)
    records = " ".join(f"E:/Photos//{each}" for each in rest)
    assert matched(records, files) == [[number] for number in range(len(rest))]

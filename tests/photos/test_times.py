import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from indexer.photos.facts import start_of
from indexer.photos.metadata.times import Time
from testkit.samples import facts_of, packet, save

SHOT, SCANNED = "2019:07:21 23:06:38", "2021:12:08 10:00:00"
LOCAL = "2019-07-21T23:06:38"
ORIGINAL, DIGITISED, OFFSET = 0x9003, 0x9004, 0x9011


def taken(folder, exif, inside=None, sidecar=None):
    block = Image.Exif()
    block.get_ifd(0x8769).update(exif)
    save(folder / "a.jpg", exif=block, xmp=inside and packet(**inside))
    if sidecar:
        (folder / "a.xmp").write_bytes(packet(**sidecar))
    return facts_of(folder / "a.jpg").details.taken


@pytest.mark.parametrize(
    ("sidecar", "expected"),
    [
        ({"exif_DateTimeOriginal": "2019-07-21T22:06:38.000"}, "2019-07-21T22:06:38"),
        ({"exif_DateTimeOriginal": "2019-07-21T23:06:38-08:00"}, LOCAL),
        ({"exif_DateTimeOriginal": "2019-07-22T07:06:38Z"}, LOCAL),
        ({"exif_DateTimeOriginal": "2019-07-21T17:21:38+00:00"}, LOCAL),
        ({"exif_DateTimeOriginal": "2019-07-21T23:06"}, LOCAL),
        ({"photoshop_DateCreated": "2019-07-21"}, LOCAL),
        ({"photoshop_DateCreated": "2019-07-21T00:00:00"}, LOCAL),
        ({"photoshop_DateCreated": "2019"}, LOCAL),
        ({"photoshop_DateCreated": "1978-06"}, "1978-06"),
        ({"exif_DateTimeOriginal": LOCAL, "photoshop_DateCreated": "1978"}, "1978"),
        ({"xmp_CreateDate": "2024-07-02T09:00:00"}, LOCAL),
    ],
)
def test_a_sidecar_outranks_the_camera_only_where_it_corrects_it(tmp_path, sidecar, expected):
    assert taken(tmp_path, {ORIGINAL: SHOT}, sidecar=sidecar) == expected


@pytest.mark.parametrize(
    ("exif", "inside", "expected"),
    [
        ({ORIGINAL: SCANNED}, {"photoshop_DateCreated": "1978"}, "1978"),
        ({DIGITISED: SCANNED}, {"photoshop_DateCreated": "1978-06-15"}, "1978-06-15"),
        ({ORIGINAL: "1978:00:00 00:00:00", DIGITISED: SCANNED}, None, "1978"),
        ({ORIGINAL: SHOT, DIGITISED: SCANNED}, {"photoshop_DateCreated": SCANNED}, LOCAL),
        ({ORIGINAL: SHOT}, {"exif_DateTimeOriginal": "2019-07-22T07:06:38"}, LOCAL),
        ({DIGITISED: SHOT}, None, LOCAL),
    ],
)
def test_within_a_file_the_owners_date_outranks_the_machines(tmp_path, exif, inside, expected):
    assert taken(tmp_path, exif, inside) == expected


def test_a_correction_in_utc_is_shown_in_the_cameras_zone(tmp_path):
    sidecar = {"exif_DateTimeOriginal": "2019-07-22T08:06:38Z"}
    exif = {ORIGINAL: SHOT, OFFSET: "-08:00"}
    assert taken(tmp_path, exif, sidecar=sidecar) == "2019-07-22T00:06:38"


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [
        (1563779198, LOCAL),
        (1563779199, LOCAL),
        (1700000000, LOCAL),
        (266760000, "1978-06-15T12:00:00"),
    ],
)
def test_takeouts_time_counts_only_where_the_owner_changed_it(tmp_path, seconds, expected):
    times = {"photoTakenTime": {"timestamp": seconds}, "creationTime": {"timestamp": 1700000000}}
    (tmp_path / "a.jpg.json").write_text(json.dumps(times))
    assert taken(tmp_path, {ORIGINAL: SHOT}) == expected


@given(st.from_regex(r"[0-9]{4}([-:]?[0-3][0-9]){0,2}([T ][0-9:]{0,8})?[-+Z][0-9:]{0,5}"))
def test_any_time_that_is_read_has_a_first_moment(text):
    if time := Time.parse(text):
        assert start_of(str(time)) == time.clock

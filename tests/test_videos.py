"""Videos, from the file to the search."""

import io
import json
import shutil
import struct
import subprocess

import numpy as np
import pytest
from PIL import Image

from indexer.api import Library
from indexer.photos.decode import decode, frames
from indexer.photos.errors import UnreadablePhoto
from indexer.photos.formats.reader import reading
from indexer.photos.read import read_facts
from testkit.videos import KINDS, clip, write_clip, write_looped
from tests.builders import COLOURS, by_name, index, tagfill, user_tags, write_photo, xmp

LIVE = "9B539AB8-A668-4FA6-9207-EB653A5E7E3C"
APPLE = "com.apple.quicktime."


def exiftool(*arguments):
    if not shutil.which("exiftool"):
        pytest.skip("exiftool is not installed")
    return subprocess.run(["exiftool", *arguments], check=True, capture_output=True).stdout


def colour(image):
    middle = np.array(image.getpixel((image.width // 2, image.height // 2)))
    return min(COLOURS, key=lambda name: np.abs(middle - COLOURS[name]).sum())


@pytest.mark.parametrize("ending", KINDS)
def test_every_container_gives_its_length_and_a_frame_of_each_scene(tmp_path, ending):
    path = str(write_clip(tmp_path / f"a.{ending}", "red", "green", "blue"))
    details = read_facts(path).details
    assert (details.width, details.height, details.duration) == (64, 48, pytest.approx(6, abs=1))
    assert list(map(colour, frames(path))) == ["red", "green", "blue"]
    assert colour(decode(path)) == "red"


def test_scenes_are_reached_between_distant_keyframes(tmp_path):
    path = str(write_clip(tmp_path / "a.webm", "red", "green", "blue", gop=1000))
    assert list(map(colour, frames(path))) == ["red", "green", "blue"]


def test_a_long_film_is_sought_through_and_not_read(tmp_path):
    class Counting(io.BytesIO):
        def read(self, size):
            data = super().read(size)
            counts.append(len(data))
            return data

    film = write_looped(tmp_path / "film.mp4", write_clip(tmp_path / "piece.mp4"), 3000)
    counts = []
    with reading(Counting(film.read_bytes())) as reader:
        assert reader.inspect().duration == pytest.approx(6000, abs=1)
        assert len(list(reader.frames(lambda size: size))) == 4
    assert sum(counts) < film.stat().st_size / 2


@pytest.mark.parametrize(
    ("name", "tags", "taken"),
    [
        ("a", {APPLE + "creationdate": "2020-01-02T08:30:00+0900"}, "2020-01-02T08:30:00"),
        ("a", {"com.samsung.android.utc_offset": "-0500"}, "2020-01-01T18:30:09"),
        ("VID_20200102_003000", {}, "2020-01-02T00:30:00"),
        ("export_20240102_003000", {"date": "2024"}, "2020-01-01T23:30:09"),
    ],
)
def test_the_local_time_is_preferred_to_the_containers(tmp_path, name, tags, taken):
    path = write_clip(
        tmp_path / f"{name}.mp4", tags={"creation_time": "2020-01-01T23:30:09Z"} | tags
    )
    assert read_facts(str(path)).details.taken == taken


def test_a_camcorders_time_is_read_from_its_stream(tmp_path):
    clock = b"MDPM\x02\x18\x02\x20\x11\x07\x19\x24\x15\x00\x00"
    data = clip("mts")
    start = data.index(b"x264 - core")
    (path := tmp_path / "00001.MTS").write_bytes(data[:start] + clock + data[start + len(clock) :])
    assert read_facts(str(path)).details.taken == "2011-07-24T15:00:00"


def test_what_other_programs_write_is_read_and_leaves_the_fingerprint_alone(tmp_path):
    path = str(write_clip(tmp_path / "a.mp4"))
    before = read_facts(path).fingerprint
    exiftool(
        *("-XMP:HierarchicalSubject=Animals|dog", "-Microsoft:Category=Łódź", "-Rotation=90"),
        *("-Microsoft:Category=sea", "-Microsoft:SharedUserRating=75", "-Keys:Keywords=boat,sky"),
        *("-UserData:GPSCoordinates=-33.5, 151.25", path),
    )
    facts = read_facts(path)
    assert {"|".join(k) for k in facts.keywords["file"]} == {
        "Animals|dog",
        "Łódź",
        "sea",
        "boat",
        "sky",
    }
    assert (facts.details.rating, facts.details.latitude, facts.details.longitude) == (
        4,
        -33.5,
        151.25,
    )
    assert (facts.details.width, facts.details.height) == decode(path).size == (48, 64)
    assert min(decode(path).getpixel((44, 4))) > 240
    assert facts.fingerprint == before
    assert read_facts(str(write_clip(tmp_path / "b.mp4", seed=1))).fingerprint != before


def test_high_dynamic_range_is_not_shown_washed_out(tmp_path):
    def saturation(path):
        return decode(str(path)).convert("HSV").getpixel((40, 30))[1]

    plain, hdr = (write_clip(tmp_path / f"{hdr}.mp4", "blue", hdr=hdr) for hdr in (False, True))
    assert saturation(hdr) > saturation(plain) + 20


@pytest.mark.parametrize(
    "data", [clip()[:300], b"#EXTM3U\n#EXTINF:1,\nb.mp4\n", b"ffconcat version 1.0\nfile b.mp4\n"]
)
def test_a_broken_video_or_a_playlist_is_refused(tmp_path, data):
    write_clip(tmp_path / "b.mp4")
    (tmp_path / "a.mp4").write_bytes(data)
    with pytest.raises(UnreadablePhoto):
        read_facts(str(tmp_path / "a.mp4"))


def test_videos_are_tagged_searched_and_exported_like_photos(storage, tmp_path):
    folder = tmp_path / "photos"
    write_photo(folder / "still.jpg", tags=["boat"])
    write_clip(folder / "mixed.mp4", "red", "blue")
    write_clip(folder / "red.mov", "red"), write_clip(folder / "blue.mov", "blue")
    (folder / "mixed.mp4").rename(folder / "disguised.jpg")
    (folder / "red.xmp").write_bytes(xmp(["boat"]))
    index(storage, folder)
    with Library(storage.root) as library:
        assert [photo.name for photo in library.search("user:boat is:video")] == ["red.mov"]
        assert [photo.name for photo in library.search("-is:video")] == ["still.jpg"]
        assert (library.status().photos, library.status().videos) == (4, 3)
        library.add_tag(library.photo(folder / "blue.mov"), "sea")
    ids = {name: photo.id for name, photo in by_name(storage).items()}
    red, blue, mixed = storage.features.array("hsv")[
        [ids[n] for n in ("red.mov", "blue.mov", "disguised.jpg")]
    ]
    assert np.abs(mixed - (red + blue) / 2).sum() < np.abs(mixed - red).sum() / 2
    tagfill("export", "--format=xmp")
    assert b"sea" in (folder / "blue.mov.xmp").read_bytes()


def write_live_still(path, identifier):
    """With Apple's maker note, whose tag 17 is the identifier that the clip shares."""
    note = b"Apple iOS\0\0\1MM" + struct.pack(">HHHIII", 1, 17, 2, 37, 32, 0) + identifier.encode()
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0x927C] = note + b"\0"
    Image.open(write_photo(path)).save(path, exif=exif)
    return path


@pytest.mark.parametrize("name", ["IMG_1.MOV", "IMG_1_HEVC.MOV", "renamed.mov"])
@pytest.mark.parametrize("clip_first", [False, True])
def test_a_live_photo_is_one_item_in_whatever_order_it_comes_and_goes(
    storage, tmp_path, name, clip_first
):
    folder = tmp_path / "photos"
    steps = [
        lambda: write_live_still(folder / "IMG_1.JPG", LIVE),
        lambda: write_clip(
            folder / name, tags={APPLE + "content.identifier": LIVE, "keywords": "sea"}
        ),
    ]
    for step in steps[:: -1 if clip_first else 1]:
        step()
        index(storage, folder)
    assert user_tags(storage) == {"IMG_1.JPG": {"sea"}}
    assert index(storage).read == 0
    (folder / "IMG_1.JPG.xmp").write_bytes(xmp(["boat"]))
    index(storage)
    assert user_tags(storage) == {"IMG_1.JPG": {"sea", "boat"}}
    assert by_name(storage)["IMG_1.JPG"].clip_path == str(folder / name)
    (folder / "IMG_1.JPG").rename(tmp_path / "away")
    index(storage)
    assert list(by_name(storage)) == [name]
    (tmp_path / "away").rename(folder / "IMG_1.JPG")
    index(storage)
    (folder / name).unlink()
    index(storage)
    assert user_tags(storage) == {"IMG_1.JPG": {"boat"}}
    assert by_name(storage)["IMG_1.JPG"].clip_path is None


def test_only_a_short_clip_of_the_same_moment_joins_a_namesake(storage, tmp_path):
    folder, moment = tmp_path / "photos", {"creation_time": "2020-01-01T11:00:02Z"}
    for seed, name in enumerate(["motion", "long", "later", "PXL.MP", "timeless"]):
        day = 2 if name == "later" else 1
        write_photo(folder / f"{name}.jpg", seed, taken=f"2020:01:0{day * day} 12:00:00")
    write_clip(folder / "motion.mp4", tags=moment)
    write_clip(folder / "long.mp4", tags=moment, seconds=10)
    write_clip(folder / "later.mp4", tags=moment, seed=2)
    write_clip(folder / "timeless.mp4", seed=3)
    (folder / "PXL.MP").write_bytes(clip(seed=4))
    write_live_still(folder / "other.jpg", LIVE)
    write_clip(folder / "other.mov", tags={APPLE + "content.identifier": LIVE[::-1]}, seed=5)
    index(storage, folder)
    videos = {name for name, photo in by_name(storage).items() if photo.details.duration}
    assert videos == {"long.mp4", "later.mp4", "timeless.mp4", "other.mov"}


def test_real_clips_have_the_time_position_and_rotation_that_exiftool_reads(storage, shared_data):
    index(storage, folder := shared_data / "video")
    photos = {photo.path: photo for photo in storage.photos}
    assert (len(photos), storage.files.problems()) == (15, [])
    for said in json.loads(exiftool("-j", "-n", "-r", "-ext", "mov", "-ext", "mp4", folder)):
        details = read_facts(said["SourceFile"]).details
        taken = said.get("CreationDate", said["CreateDate"])[:19].replace(":", "-", 2)
        if said["FileName"].startswith("2024"):  # Its sidecar outranks the local time in its name.
            details = photos[said["SourceFile"]].details
        elif "GPSLatitude" in said or details.latitude:
            position = said["GPSLatitude"], said["GPSLongitude"]
            assert (details.latitude, details.longitude) == pytest.approx(position)
        assert details.taken == taken.replace(" ", "T"), said["FileName"]
        assert details.orientation == {0: 1, 90: 6, 180: 3, 270: 8}[said["Rotation"]]
    tags = user_tags(storage)
    assert tags["xmp480qt.mov"] == {"baltic", "sea", "timelapse"}
    assert tags["20240128_105420.mp4"] == tags["20240128_120909.mp4"] == {"Travel"}
    assert by_name(storage)["IMG_7943.HEIC"].clip_path.endswith("IMG_7943_HEVC.MOV")

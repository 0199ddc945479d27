"""What other programs write comes through to searches, pages and exports."""

import io
import shutil

import pytest
from PIL import Image

from indexer.api import Library
from searchapp.web.app import create_app
from testkit.samples import difference, encoded, packet, picture, save, with_iptc
from tests.builders import by_name, index, tagfill, user_tags


def test_a_year_or_month_alone_is_found_and_shown_as_such(storage, tmp_path):
    for seed, date in enumerate(("1978", "1978-06")):
        xmp = packet(photoshop_DateCreated=date, dc_subject=["scan"])
        save(tmp_path / "photos" / f"{date}.jpg", picture(seed), xmp=xmp)
    index(storage, tmp_path / "photos")
    library = Library(storage.root)
    assert len(library.search("date:1978")) == 2
    client = create_app(library).test_client()
    assert client.get("/").status_code == client.get("/search?q=scan").status_code == 200
    for name, shown in (("1978.jpg", ">1978<"), ("1978-06.jpg", ">Jun 1978<")):
        assert shown in client.get(f"/photos/{by_name(storage)[name].id}").text


def test_a_turn_in_a_sidecar_turns_the_thumbnail_and_the_preview(storage, tmp_path):
    save(tmp_path / "photos" / "a.jpg", picture().transpose(Image.Transpose.ROTATE_90))
    index(storage, tmp_path / "photos")
    (tmp_path / "photos" / "a.jpg.xmp").write_bytes(packet(tiff_Orientation="6"))
    assert index(storage).described == 1
    library = Library(storage.root)
    (photo,) = library.photos()
    for data in (library.thumbnail(photo), library.preview(photo)):
        assert difference(Image.open(io.BytesIO(data)), picture()) < 10


def test_a_word_in_a_doubtful_code_page_is_noted_and_not_written_until_confirmed(storage, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    (folder / "a.jpg").write_bytes(with_iptc(encoded("jpg"), b"Gda\xf1sk", b"harbour"))
    index(storage, folder)
    (problem,) = storage.files.problems()
    (word,) = user_tags(storage)["a.jpg"] - {"harbour"}
    assert (problem.path, problem.skipped) == (str(folder / "a.jpg"), False)
    tagfill("export", "--format", "xmp")
    assert b"Gda" not in (folder / "a.jpg.xmp").read_bytes()
    storage.edits.add([by_name(storage)["a.jpg"].id], [(word,)])
    tagfill("export", "--format", "xmp")
    assert word.encode() in (folder / "a.jpg.xmp").read_bytes()


@pytest.mark.parametrize(
    ("case", "found"),
    [
        ("samsung-panorama", {"": 5}),
        ("takeout-localised-edited", {"picnic": 22}),
        ("people-names", {"Mira": 5}),
        ("scan-partial-date", {"date:1978": 7}),
        ("sidecar-dates", {"date:2019-07-21": 4, "date:2019-07-14": 1}),
        ("darktable-duplicate-sidecar", {"otter rating:5": 1}),
        ("iptc-code-page", {"Łódź": 1, "Москва": 1, "собака": 1}),
        ("nas-and-app-folders", {"": 2}),
        ("float-tiff-psd", {"studio": 7}),
        ("sidecar-orientation", {"": 2}),
        ("heic-orientation", {"": 6}),
    ],
)
def test_cases_from_public_bug_reports(storage, tmp_path, shared_data, case, found):
    index(storage, shutil.copytree(shared_data / "reports" / case, tmp_path / "photos"))
    library = Library(storage.root)
    assert {query: len(library.search(query)) for query in found} == found
    for photo in library.photos() if "orientation" in case else ():
        shown = Image.open(io.BytesIO(library.thumbnail(photo)))
        assert shown.size == (photo.details.width, photo.details.height) == (480, 320)
        assert shown.getpixel((8, 8)) == pytest.approx((255, 0, 0), abs=9)

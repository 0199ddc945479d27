import json
import struct
import zlib

import pytest
from PIL import Image

from indexer.photos.decode import decode
from indexer.photos.errors import MAX_KEYWORDS, MAX_METADATA_BYTES
from indexer.photos.formats import raw
from indexer.photos.formats.source import ByteSource
from testkit.samples import encoded, exif, facts_of, packet, save, tags_of, with_iptc


@pytest.fixture
def photo(tmp_path):
    save(tmp_path / "a.jpg")
    return tmp_path / "a.jpg"


@pytest.mark.parametrize(
    ("properties", "tags"),
    [
        ({"dc_subject": ["Paris, France", "007", "a;b"]}, [("Paris, France",), ("007",), ("a;b",)]),
        ({"dc_subject": ["Dog", "dog", " ", "cafe\u0301"]}, [("Dog",), ("caf\u00e9",)]),
        ({"dc_subject": "single"}, [("single",)]),
        ({"dc_subject": ["a|b", "AC/DC"]}, [("a|b",), ("AC/DC",)]),
        ({"dc_subject": ["A", "b"], "lr_hierarchicalSubject": ["A", "A|b"]}, [("A", "b")]),
        ({"dc_subject": ["A|b"], "lr_hierarchicalSubject": ["A|b"]}, [("A", "b")]),
        ({"lr_hierarchicalSubject": ["People|Rose", "Rose"]}, [("People", "Rose"), ("Rose",)]),
        ({"digiKam_TagsList": ["A/b/c"], "dc_subject": ["c"]}, [("A", "b", "c")]),
        (
            {"digiKam_TagsList": ["Music/AC/DC"], "lr_hierarchicalSubject": ["Music|AC/DC"]},
            [("Music", "AC/DC")],
        ),
        (
            {
                "acdsee_categories": '<Categories><Category Assigned="0">A'
                '<Category Assigned="1">b</Category></Category></Categories>'
            },
            [("A", "b")],
        ),
    ],
)
def test_xmp_keywords_keep_their_text_and_hierarchy(photo, properties, tags):
    save(photo, xmp=packet(**properties))
    assert facts_of(photo).keywords["file"] == tuple(tags)


def test_flat_copies_are_left_out_across_a_file_and_its_sidecar(photo):
    save(photo, xmp=packet(dc_subject=["dog", "sky"], lr_hierarchicalSubject=["dog"]))
    photo.with_suffix(".jpg.xmp").write_bytes(packet(lr_hierarchicalSubject=["Animals|dog"]))
    assert tags_of(photo) == {("sky",), ("Animals", "dog")}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_unmarked_iptc_is_utf8_or_windows_1252(photo, encoding):
    words = ["Výlet", "€5", "é", "Spaß; Ærø"]
    photo.write_bytes(with_iptc(encoded("jpg"), *(word.encode(encoding) for word in words)))
    assert tags_of(photo) == {("Výlet",), ("€5",), ("é",), ("Spaß",), ("Ærø",)}


def test_iptcs_damaged_copies_of_xmp_keywords_are_not_more_keywords(photo):
    words = ["long " * 20 + "one", "Žluťoučký", "a;b"]
    copies = words[0].encode()[:64], words[1].encode("ascii", "replace"), b"a;b"
    photo.write_bytes(with_iptc(encoded("jpg", xmp=packet(dc_subject=words)), *copies))
    assert tags_of(photo) == {(word,) for word in words}


def test_png_metadata_is_found_after_the_pixels(tmp_path):
    data = encoded("png")
    chunk = b"iTXtXML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(packet(dc_subject=["dog"]))
    chunk = (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
    (tmp_path / "a.png").write_bytes(data[:-12] + chunk + data[-12:])
    assert tags_of(tmp_path / "a.png") == {("dog",)}


@pytest.mark.parametrize(
    ("written", "taken"),
    [
        ("2019:06:01 10:20:30", "2019-06-01T10:20:30"),
        ("2019-06-01T10:20+02:00", "2019-06-01T10:20:00"),
        ("0000:00:00 00:00:00", None),
        ("    :  :     :  :  ", None),
    ],
)
def test_dates_are_local_and_zero_dates_are_empty(photo, written, taken):
    save(photo, exif=exif(taken=written))
    assert facts_of(photo).details.taken == taken


@pytest.mark.parametrize(
    ("written", "caption"),
    [
        ("SONY DSC   ", None),
        ("DCF 1.0", None),
        ("EPSON DSC picture", None),
        ("DCIM\\100MEDIA\\DJI_0026.JPG", None),
        ("My first digital camera", "My first digital camera"),
        ("Zürich".encode(), "Zürich"),
    ],
)
def test_camera_boilerplate_is_no_caption(photo, written, caption):
    save(photo, exif=exif(ImageDescription=written))
    assert facts_of(photo).details.caption == caption


def test_details_come_from_the_sidecar_first(photo):
    tags = exif(Make="NIKON CORPORATION", Model="NIKON D90", ImageDescription="old")
    save(photo, exif=tags, xmp=packet(xmp_Rating="2", xmp_CreatorTool="Adobe Lightroom 6"))
    photo.with_suffix(".xmp").write_bytes(
        packet(dc_description="new", photoshop_City="Bern", photoshop_Country="CH", xmp_Label="Red")
    )
    facts = facts_of(photo)
    details = facts.details
    assert (details.caption, details.rating, details.label) == ("new", 2, "Red")
    assert (details.camera, details.place, facts.from_lightroom) == ("NIKON D90", "Bern, CH", True)


def test_people_come_from_face_regions_and_takeout(photo):
    regions = b"""<r:Regions xmlns:r="http://www.metadataworkinggroup.com/schemas/regions/">
        <rdf:li><rdf:Description r:Name="Rose" r:Type="Face"/></rdf:li>
        <rdf:li><r:Name>Ann</r:Name><r:Type>Face</r:Type></rdf:li>
        <rdf:li r:Name="Rex" r:Type="Pet"/></r:Regions></rdf:Description>"""
    save(photo, xmp=packet().replace(b"</rdf:Description>", regions))
    takeout = {"photoTakenTime": {"timestamp": "0"}, "people": [{"name": "Bo"}]}
    photo.with_suffix(".jpg.json").write_text(json.dumps(takeout))
    assert set(facts_of(photo).people) == {"Rose", "Ann", "Bo"}


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: b'\n<?xml version="1.0"?>' + data + bytes(9),
        lambda data: data.decode().encode("utf-16"),
        lambda data: data.replace(b"dc:", b"q:").replace(b":dc", b":q"),
    ],
)
def test_a_sidecar_may_be_spelled_in_any_way_that_xml_allows(photo, rewrite):
    photo.with_suffix(".xmp").write_bytes(rewrite(packet(dc_subject=["猫"])))
    assert tags_of(photo) == {("猫",)}


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: packet(dc_subject=["dog"])[:-20], "malformed XML"),
        (lambda: b"<html/>", "not XMP"),
        (lambda: b"<a>" * 300 + b"</a>" * 300, "limit of 256"),
        (lambda: bytes(MAX_METADATA_BYTES + 1), "limit of 32 MiB"),
        (lambda: packet(dc_subject=["x"] * (MAX_KEYWORDS + 1)), "limit of 5,000"),
        (
            lambda: (
                b'<!DOCTYPE x [<!ENTITY e "dog">]>' + packet(dc_subject=["@"]).replace(b"@", b"&e;")
            ),
            "document type",
        ),
    ],
)
def test_a_bad_sidecar_is_reported_and_says_nothing_about_keywords(photo, make, cause):
    photo.with_suffix(".jpg.xmp").write_bytes(make())
    facts = facts_of(photo)
    assert "sidecar" not in facts.keywords
    assert cause in facts.problems[0]


def test_damaged_xmp_in_a_photo_leaves_its_other_metadata(photo):
    photo.write_bytes(with_iptc(encoded("jpg", xmp=b"<broken"), b"dog"))
    assert tags_of(photo) == {("dog",)}
    assert "XMP cannot be read" in facts_of(photo).problems[0]


@pytest.mark.parametrize("maker", ["olympus", "canon", "fujifilm"])
def test_raw_files_that_are_not_tiff_give_up_their_exif_and_sensor_data(tmp_path, maker):
    tiff, sensor = exif(Model="X-1")[6:], b"sensor data" * 100

    def box(kind, payload):
        return (len(payload) + 8).to_bytes(4) + kind + payload

    (tmp_path / "raw").write_bytes(
        {
            "olympus": b"MMOR" + tiff[4:] + sensor,
            "canon": box(b"ftyp", b"crx ")
            + box(b"moov", box(b"CMT1", tiff))
            + box(b"mdat", sensor),
            "fujifilm": b"FUJIFILMCCD-RAW".ljust(100)
            + struct.pack(">II", 114 + len(tiff), len(sensor))
            + (b"Exif\0\0" + tiff + sensor),
        }[maker]
    )
    with open(tmp_path / "raw", "rb") as stream:
        picture, blocks = raw.layout(ByteSource(stream))
        assert sensor.endswith(ByteSource(stream).at(*picture[0]))
    assert dict(blocks)["exif"].startswith(tiff)


@pytest.mark.parametrize(
    ("properties", "rating", "label"),
    [
        ({"MicrosoftPhoto_Rating": "75"}, 4, None),
        ({"MicrosoftPhoto_Rating": "1", "digiKam_ColorLabel": "4"}, 1, "Green"),
        ({"acdsee_rating": "3", "acdsee_label": "red"}, 3, "Red"),
        ({"xmp_Rating": "0", "digiKam_PickLabel": "1", "digiKam_ColorLabel": "0"}, -1, None),
        ({"xmpDM_pick": "-1", "photoshop_LabelColor": "blue"}, -1, "Blue"),
        (
            {"xmp_Rating": "2", "MicrosoftPhoto_Rating": "99", "darktable_colorlabels": ["0"]},
            2,
            "Red",
        ),
    ],
)
def test_ratings_and_labels_come_from_each_programs_field(photo, properties, rating, label):
    save(photo, xmp=packet(**properties))
    assert (facts_of(photo).details.rating, facts_of(photo).details.label) == (rating, label)


def test_the_exposure_is_one_line(photo):
    settings = {"ExposureTime": 0.004, "FNumber": 2.8, "ISOSpeedRatings": 200, "FocalLength": 50}
    save(photo, exif=exif(**settings))
    assert facts_of(photo).details.exposure == "1/250 s, f/2.8, ISO 200, 50 mm"


@pytest.mark.parametrize("stray", [b"\0old text</rdf:li>", b'<?xpacket end="w"?>\xff\xfe junk'])
def test_stray_text_after_a_packet_costs_no_keywords(photo, stray):
    save(photo, xmp=packet(dc_subject=["dog"]) + stray)
    assert (tags_of(photo), facts_of(photo).problems) == ({("dog",)}, ())


@pytest.mark.parametrize(
    ("words", "encoding"),
    [(["Łódź", "święta"], "cp1250"), (["Москва", "зима"], "cp1251"), (["さくら"], "cp932")],
)
def test_iptc_in_another_code_page_is_read_in_it(photo, words, encoding):
    photo.write_bytes(with_iptc(encoded("jpg"), *(word.encode(encoding) for word in words)))
    assert (tags_of(photo), facts_of(photo).problems) == ({(word,) for word in words}, ())


def test_a_keyword_that_xmp_repeats_settles_the_code_page(photo):
    data = encoded("jpg", xmp=packet(dc_subject=["Gdańsk"]))
    photo.write_bytes(with_iptc(data, "Gdańsk".encode("cp1250"), "koń".encode("cp1250")))
    assert (tags_of(photo), facts_of(photo).problems) == ({("Gdańsk",), ("koń",)}, ())


@pytest.mark.parametrize("flag", range(1, 9))
@pytest.mark.parametrize(
    "regions",
    [
        """<r:Regions xmlns:r="http://www.metadataworkinggroup.com/schemas/regions/"><rdf:li
        r:Name="Ann" r:Type="Face"><r:Area r:x=".25" r:y=".25" r:w=".25" r:h=".25"/></rdf:li>
        <rdf:li r:Type="Face" r:Name=""/></r:Regions>""",
        """<m:RegionInfo xmlns:m="http://ns.microsoft.com/photo/1.2/"><rdf:li><m:Rectangle>0.125,
        0.125, 0.25, 0.25</m:Rectangle><m:PersonDisplayName>Ann</m:PersonDisplayName></rdf:li>
        </m:RegionInfo>""",
    ],
    ids=["MWG", "Windows"],
)
def test_a_named_face_is_a_tag_and_lies_on_the_upright_picture(photo, regions, flag):
    stored = Image.new("L", (96, 64))
    stored.paste(255, (12, 8, 36, 24))
    xmp = packet().replace(b"</rdf:Description>", regions.encode() + b"</rdf:Description>")
    save(photo, stored, xmp=xmp, exif=exif(flag))
    ((name, *edges),), shown = facts_of(photo).faces, decode(str(photo)).convert("L")
    box = tuple(edge * length for edge, length in zip(edges, shown.size * 2, strict=True))
    assert box == shown.point(lambda level: level > 128).getbbox()
    assert (name, tags_of(photo)) == ("Ann", {("Ann",)})


def test_picasas_own_file_names_the_faces_of_each_photo_in_its_folder(photo):
    save(photo.with_name("b.jpg"))
    photo.with_name(".picasa.ini").write_text(
        "[Contacts2]\nab12=Béla;;\nbroken line\n[A.JPG]\nkeywords=sea,sky\n"
        "faces=rect64(4000ffff8000),ab12;rect64(1e00280045006e00),ffffffffffffffff\n",
        encoding="utf-8",
    )
    ((name, *edges),) = facts_of(photo).faces
    assert (name, edges) == ("Béla", pytest.approx([0, 0.25, 1, 0.5], abs=1e-4))
    assert tags_of(photo) == {("Béla",), ("sea",), ("sky",)}
    assert tags_of(photo.with_name("b.jpg")) == set()

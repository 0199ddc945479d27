import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.photos.errors import BadTagCsv
from indexer.photos.spreadsheet import format_tags, write_csv
from indexer.photos.tag_csv import CsvRow, read_tag_csv
from indexer.photos.tagnames import tidy

CLEAN = 'path,tags\nsub/é.jpg,"Paris, France;Places|Zürich;007"\nb.jpg,\n'
NAMES = st.text("=+-@'\",;|\\ <>aé猫", min_size=1, max_size=5).map(tidy).filter(bool)
TAGS = st.lists(st.lists(NAMES, min_size=1, max_size=3).map(tuple), unique=True, max_size=4)


def read(folder, data):
    (folder / "tags.csv").write_bytes(data.encode() if isinstance(data, str) else data)
    return read_tag_csv(folder / "tags.csv")


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("sub/", ".\\sub\\"),
        f"My photos, 2019\n\n{CLEAN},\n\nEnd of list\n",
        CLEAN.replace("b.jpg", "path,tags\nb.jpg"),
        'sep=;\npath;tags\nsub/é.jpg;"Paris, France;Places|Zürich;007"\nb.jpg;\n',
        "path;tags\nsub/é.jpg;Paris, France;Places|Zürich;007\nb.jpg\n",
        "Tags\tnote\tPATH\nParis, France; Places | Zürich ;007;\tx\tsub/é.jpg\n\t\tb.jpg",
        '"a, b", path , tags,,\n1, sub/é.jpg , "Paris, France\nPlaces|Zürich;007",,\n2,"b.jpg" ,',
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(tmp_path, data):
    assert [(row.path, row.tags) for row in read(tmp_path, data)] == [
        (str(tmp_path / "sub" / "é.jpg"), (("Paris, France",), ("Places", "Zürich"), ("007",))),
        (str(tmp_path / "b.jpg"), ()),
    ]


def test_rows_know_their_split_and_line_and_may_have_an_absolute_path(tmp_path):
    elsewhere = str(tmp_path.parent / "a.jpg")
    rows = read(tmp_path, f"path,split,tags\n\n{elsewhere},Train,sky\n")
    assert rows == [CsvRow(elsewhere, (("sky",),), "train", 3)]


def test_a_path_finds_its_file_in_the_other_unicode_form(tmp_path):
    (tmp_path / "e\u0301.jpg").touch()
    (row,) = read(tmp_path, "path,tags\n\u00e9.jpg,sky")
    assert (tmp_path / "e\u0301.jpg").samefile(row.path)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "no header row"),
        ("file,keywords\na.jpg,sky", "no header row"),
        ("path,tags\na.jpg,sky\nb.jpg,sky,sun", "line 3 has more cells"),
        ('path,tags\na.jpg,"sky\nb.jpg,sun\n', "line 2 has a stray or unclosed quote"),
        ("path,tags\na.jpg," + "x|" * 40, "line 2 is past the limit"),
        (b"PK\x03\x04", "workbook"),
    ],
)
def test_an_ambiguous_csv_is_refused_with_the_cause(tmp_path, data, cause):
    with pytest.raises(BadTagCsv, match=f"tags.csv: .*{cause}"):
        read(tmp_path, data)


def test_no_text_is_written_as_a_formula_and_numbers_stay_numbers():
    stream = io.StringIO()
    write_csv(stream, ["=a"], [["=1+1", " @x", "-b", "it's", -1.5]])
    assert stream.getvalue() == "'=a\n'=1+1,' @x,'-b,it's,-1.5\n"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(tags=TAGS)
def test_any_tags_survive_our_own_csv(tmp_path_factory, tags):
    stream = io.StringIO()
    write_csv(stream, ["path", "tags"], [["=a.jpg", format_tags(tags)]])
    (row,) = read(tmp_path_factory.getbasetemp(), stream.getvalue())
    assert row.tags == tuple(tags)
    assert row.path == str(tmp_path_factory.getbasetemp() / "=a.jpg")


@pytest.mark.parametrize(
    ("tags", "encoding"),
    [
        ("Łódź;plaża;żółw", "cp1250"),
        ("kočka;řeka;Plzeň", "cp1250"),
        ("erdő;Győr", "cp1250"),
        ("собака", "cp1251"),
        ("θάλασσα", "cp1253"),
        ("さくら;東京", "cp932"),
        ("café", "cp1252"),
        ("niño;montaña;España", "cp1252"),
        ("crème brûlée;forêt;cœur", "cp1252"),
        ("Tromsø;blåbær", "cp1252"),
        ("città;caffè", "cp1252"),
        ("São João;Größe;John’s;£5", "cp1252"),
    ],
)
def test_a_code_page_is_recognised_and_named(tmp_path, caplog, tags, encoding):
    text, expected = f"path,tags\n2019/IMG_1.jpg,{tags}\n", tuple(zip(tags.split(";")))
    for unicode in "utf-8", "utf-8-sig", "utf-16", "utf-16-le":
        assert read(tmp_path, text.encode(unicode))[0].tags == expected
    assert not caplog.text
    assert read(tmp_path, text.encode(encoding))[0].tags == expected
    assert f"read as Windows-{encoding[2:]}, which gives “{tags.split(';')[0][:3]}" in caplog.text


def test_the_only_accent_may_come_late_in_a_long_file(tmp_path):
    text = "path,tags\n" + "a.jpg,sky\n" * 25_000 + "b.jpg,plaża;Łódź\n"
    assert read(tmp_path, text.encode("cp1250"))[-1].tags == (("plaża",), ("Łódź",))

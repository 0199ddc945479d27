"""Damaged photos, videos, sidecars and keyword sources, read in a watched child process."""

import json
import multiprocessing
import random
import re
import tempfile
import time
import traceback
import zlib
from collections.abc import Iterator
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import psutil

from indexer.photos import thumbnails
from indexer.photos.catalogues import database_files
from indexer.photos.catalogues.database import BadCatalogue
from indexer.photos.errors import BadTagCsv, UnreadablePhoto
from indexer.photos.read import read_facts
from indexer.photos.scan import scan
from indexer.photos.sources import read_source
from indexer.photos.write_back.copies import write_copy
from indexer.photos.write_back.retag import Retagging
from indexer.photos.write_back.sidecars import write_sidecars
from testkit import catalogues, samples, videos

MEMORY_CAP = 2**30
CPU_CAP = 5
WALL_CAP = 120
FINE = ("read", "refused")

_TAGS = [("Animals", "dog"), ("<script>",), ("=1+1",), ('"a|b"',)]
_VIDEO_TAGS = {"creation_time": "2020-01-01T12:00:00Z", "location": "+52.5+013.2/", "keywords": "a"}
_REGIONS = b"""<r:Regions xmlns:r="http://www.metadataworkinggroup.com/schemas/regions/">
<r:AppliedToDimensions r:w="96" r:h="64"/><rdf:li r:Name="Ann" r:x=".5" r:y=".5" r:w=".2" r:h=".2"/>
<rdf:li r:PersonDisplayName="Bo" r:Rectangle="0.1, 0.1, 0.2, 0.2"/></r:Regions>"""
_SPLICES = [
    *(b"\0\0\0\0", b"\xff\xff\xff\xff", b"\x7f\xff", b"\0\0\0\1", b"\x40\x00", b"\xff\xd9"),
    *(b"<", b"&", b"&#0;", b'"', b"|", b";", b",", b"\n", b"\\", b"[", b"1e999", b"-", b"\xc3"),
    *(b"<!-- -->", b"<![CDATA[", b"<?a?>", b"<rdf:li/>", b"null", b"\xed\xa0\x80", b"\\ud800"),
]


class Result(NamedTuple):
    case: int
    outcome: str
    """One of `FINE`, or what went wrong."""
    cpu_seconds: float
    memory: int


@cache
def originals() -> list[tuple[str, bytes]]:
    """File names and contents, with metadata of every kind that the format can hold."""
    xmp = samples.packet(
        dc_subject=["Animals", "dog", "Spaß", "a|b"],
        lr_hierarchicalSubject=["Animals|dog"],
        digiKam_TagsList=["Animals/dog"],
        acdsee_categories='<Categories><Category Assigned="1">dog</Category></Categories>',
        dc_description="A caption",
        xmp_Rating="3",
        exif_DateTimeOriginal="2019-06-01T10:20:30",
        exif_GPSLatitude="52,31.5N",
        exif_GPSLongitude="13,22.1E",
        photoshop_DateCreated="1978-06",
        tiff_Orientation="6",
        tiff_ImageWidth="96",
        tiff_ImageLength="64",
        exif_FNumber="28/10",
        MicrosoftPhoto_Rating="75",
    ).replace(b"</rdf:Description>", _REGIONS + b"</rdf:Description>")
    exif = samples.exif(6, "2019:06:01 10:20:30", Make="Maker", XPKeywords="a;b".encode("utf-16"))
    takeout = {
        "title": "b.jpg",
        "description": "A caption",
        "photoTakenTime": {"timestamp": "1696573800"},
        "geoData": {"latitude": 48.8, "longitude": 2.3},
        "people": [{"name": "Rose"}],
    }
    csv = 'path,split,tags\na.jpg,train,"sky;Paris, France"\nb/é.jpg,test,Animals|dog;\'=1+1\n'
    photos = [
        *((ending, {"exif": exif, "xmp": xmp}) for ending in ("mpo", "webp", "avif", "heic")),
        *((ending, {"exif": exif}) for ending in ("png", "tif")),
        *((ending, {}) for ending in ("gif", "bmp", "dng")),
        ("jpg", {"progressive": True}),
        ("tif", {"compression": "tiff_lzw", "tiffinfo": {700: xmp}}),
        ("dng", {"preview": False}),
    ]
    jpeg = samples.with_iptc(samples.encoded("jpg", exif=exif, xmp=xmp), b"dog", b"Spa\xdf")
    return [
        *((f"a.{ending}", samples.encoded(ending, **options)) for ending, options in photos),
        *[("a.jpg", jpeg), ("b.jpg.xmp", xmp), ("tags.csv", csv.encode())] * 2,
        *((name, make()) for name, make in samples.UNUSUAL.items()),
        ("cut.jpg", samples.with_iptc(samples.encoded("jpg"), "Москва".encode("cp1251"))[:-9]),
        ("new.orf", b"MMOR" + exif[10:] + jpeg + bytes(999)),
        ("b.jpg.suppl(1).json", json.dumps(takeout).encode()),
        ("b.jpg.ini", b"[Contacts2]\n1=Ann;;\n[b.jpg]\nkeywords=a,b\nfaces=rect64(4000ffff8000),1"),
        ("b.jpg.json", json.dumps(takeout).encode()),
        *(
            (f"a.{ending}", videos.clip(ending, ("red", "blue"), tags=_VIDEO_TAGS))
            for ending in videos.KINDS
        ),
        *_catalogues(),
    ]


def _catalogues() -> Iterator[tuple[str, bytes]]:
    with tempfile.TemporaryDirectory() as folder:
        for made in (
            catalogues.lightroom(Path(folder, "a.lrcat"), "/old", {"x/a.jpg": "2020-01-01T12:00"}),
            catalogues.digikam(Path(folder, "digikam4.db"), "/old", ["a.jpg"]),
            catalogues.apple_photos(Path(folder, "a.photoslibrary"), ["a.jpg"]),
        ):
            # Small pages, or nearly all damage would fall on empty space.
            catalogues.execute(made, "PRAGMA page_size = 512; VACUUM")
            file = database_files(made)[0]
            yield file.relative_to(folder).as_posix(), file.read_bytes()


def mutate(data: bytes, rng: random.Random) -> bytes:
    for _ in range(rng.choice([1, 1, 2, 4, 8])):
        # Half of the damage goes to the first bytes, where the structure is.
        at = rng.randrange(1 + min(len(data), rng.choice([500, len(data)])))
        span, splice = rng.choice([1, 2, 4, 32]), rng.choice(_SPLICES)
        head, piece, tail = data[:at], data[at : at + span], data[at + span :]
        data = head + rng.choice(
            [
                *[rng.randbytes(len(piece)) + tail, splice + data[at + len(splice) :]] * 4,
                splice + piece + tail,
                piece * rng.choice([2, 300]) + tail,
                tail,
                b"",
            ]
        )
    return _with_png_checksums(data) if data.startswith(b"\x89PNG") else data


def _with_png_checksums(data: bytes) -> bytes:
    """Otherwise nearly all damage would be caught before the decoder saw it."""
    mended = bytearray(data)
    for chunk in re.finditer(b"IHDR|eXIf|IDAT", data):
        start = chunk.start()
        end = start + 4 + int.from_bytes(data[start - 4 : start])
        mended[end : end + 4] = zlib.crc32(mended[start:end]).to_bytes(4)
    return bytes(mended)


def exercise(case: int, folder: Path) -> str:
    name, original = originals()[case % len(originals())]
    file = folder / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data := mutate(original, random.Random(case)))
    try:
        if name.endswith((".csv", ".lrcat", ".db", ".sqlite")):
            records = read_source(folder / name.partition("/")[0]).records
            json.dumps([vars(each) for each in records], allow_nan=False)
            assert file.read_bytes() == data, "the catalogue changed"
            return "read"
        is_sidecar = name.startswith("b.jpg.")
        path, sidecars = (
            (samples.save(folder / "b.jpg"), [str(file)]) if is_sidecar else (str(file), [])
        )
        scan(str(folder))
        facts = read_facts(path, sidecars)
        json.dumps(
            [vars(facts.details), facts.keywords, facts.faces], ensure_ascii=False, allow_nan=False
        ).encode()
        thumbnails.contact_sheet(path, facts.details.orientation, 512)
    except (UnreadablePhoto, BadTagCsv, BadCatalogue):
        return "refused"
    retagging = Retagging(_TAGS, [("Spaß",)], [("cat",)])
    written = write_sidecars(path, sidecars, facts.details, retagging)
    write_copy(path, sidecars, facts.details, retagging, str(folder / "copy"))
    if written.status != "failed":
        tags = read_facts(path, written.paths or sidecars).keywords.get("sidecar", ())
        assert set(_TAGS) <= set(tags), "the tags did not come back as written"
    assert name.endswith(".xmp") or file.read_bytes() == data, "the original changed"
    return "refused" if is_sidecar and facts.problems else "read"


def _serve(connection: Connection, scratch: str) -> None:
    originals()
    connection.send("ready")
    while True:
        case = connection.recv()
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            try:
                connection.send(exercise(case, Path(folder)))
            except Exception:
                connection.send(traceback.format_exc())


def _watch(case: int, connection: Connection, child: psutil.Process) -> Result:
    cpu_before, deadline, memory = sum(child.cpu_times()[:2]), time.monotonic() + WALL_CAP, 0
    connection.send(case)
    while True:
        answered = connection.poll(0.01)
        cpu = sum(child.cpu_times()[:2]) - cpu_before
        memory = max(memory, child.memory_info().rss)
        if memory > MEMORY_CAP or cpu > CPU_CAP or time.monotonic() > deadline:
            return Result(case, "past the memory or time cap", cpu, memory)
        if answered:
            try:
                return Result(case, connection.recv(), cpu, memory)
            except EOFError:
                return Result(case, "the process died", cpu, memory)


def run(cases: range) -> Iterator[Result]:
    """Run the cases in order, in a fresh process after each failure."""
    pending, context = list(reversed(cases)), multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as scratch:
        while pending:
            ours, theirs = context.Pipe()
            child = context.Process(target=_serve, args=(theirs, scratch))
            child.start()
            theirs.close()
            try:
                ours.recv()
                while pending:
                    yield (result := _watch(pending.pop(), ours, psutil.Process(child.pid)))
                    if result.outcome not in FINE:
                        break
            finally:
                child.kill()
                child.join()

"""Places and occasions of four real owners, a fifth of whose photos keep their tags.

    python -m benchmarks.owners [--features classic]

Three are tables without pictures, so each row gets an unrelated Flickr photo with the row's time
and position. Every (photo, tag) pair counts alike, over the tags that the given photos have.
"""

import csv
import io
import json
import tempfile
from pathlib import Path

import click
from PIL import ExifTags, Image

import tagfill
from benchmarks import DATA

HIKERS_PLACES = "scotland nepal annapurna england hamburg mull edinburgh ottensen altona highlands"
TARGETS = {
    "hiker": (0.9, 0.88),
    "traveller": (0.9, 0.8),
    "conferences": (0.9, 0.75),
    "city": (0.8, 0.55),
}

Tags = dict[Path, set[str]]


def read_rows(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def tags_of(row: dict[str, str]) -> set[str]:
    return {name.strip().casefold() for name in row["tags"].split(";") if name}


def write_photo(picture: Path, row: dict[str, str], path: Path) -> None:
    exif = Image.Exif()
    taken = f"{row['taken'].replace('-', ':')} 00:00:00"[:19]
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
    if row["latitude"]:
        north, east = float(row["latitude"]), float(row["longitude"])
        position = "SN"[north >= 0], (abs(north), 0, 0), "WE"[east >= 0], (abs(east), 0, 0)
        exif.get_ifd(ExifTags.IFD.GPSInfo).update(enumerate(position, 1))
    Image.open(picture).save(path, exif=exif, quality=95)


def make_owner(name: str, data: Path, folder: Path) -> tuple[Path, Tags, Tags]:
    """Return the folder of an owner's photos, their given tags, and the true tags of the rest."""
    if name == "hiker":
        root = (data / "owners" / name).resolve()
        given, truth = (
            {root / row["path"]: tags_of(row) for row in read_rows(root / file) if row["tags"]}
            for file in ("user_tags.csv", "truth.csv")
        )
        return root / "images", given, {p: tags for p, tags in truth.items() if p not in given}
    folder.mkdir()
    given, truth = {}, {}
    pictures = sorted((data / "flickr" / "images").iterdir())
    for row, picture in zip(read_rows(data / "owners" / f"{name}.csv"), pictures, strict=False):
        write_photo(picture, row, path := folder / picture.name)
        (given if row["given"] == "1" else truth)[path] = tags_of(row)
    return folder, given, truth


def measure(name: str, data: Path, work: Path, **options: object) -> tuple[float, float]:
    """Return the precision and recall of the exported machine tags."""
    folder, given, truth = make_owner(name, data, work / "photos")
    with (work / "tags.csv").open("w", encoding="utf-8", newline="") as stream:
        rows = ((path, ";".join(sorted(tags))) for path, tags in given.items())
        csv.writer(stream).writerows([("path", "tags"), *rows])
    with tagfill.Library(work / "library") as library:
        library.index(folder, tags=work / "tags.csv", faces=False, **options)
        library.export(exported := io.StringIO())
    scored = set(HIKERS_PLACES.split()) if name == "hiker" else set().union(*given.values())
    found = {
        (Path(photo["path"]), tag["name"])
        for photo in map(json.loads, exported.getvalue().splitlines())
        for tag in photo["tags"]
        if Path(photo["path"]) not in given and tag["name"] in scored
    }
    true = {(path, tag) for path, tags in truth.items() for tag in tags & scored}
    return len(found & true) / max(len(found), 1), len(found & true) / len(true)


@click.command(help=__doc__)
@click.option("--data", type=click.Path(exists=True, path_type=Path), default=DATA)
@click.option("--features", default="default", help="As for `tagfill index`.")
def main(data: Path, features: str) -> None:
    for name, target in TARGETS.items():
        with tempfile.TemporaryDirectory() as work:
            precision, recall = measure(name, data, Path(work).resolve(), features=features)
        click.echo(f"{name:<12} precision {precision:.3f}, recall {recall:.3f}   target {target}")


if __name__ == "__main__":
    main()

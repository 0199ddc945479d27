"""Both papers on Corel5k: `python -m benchmarks.papers [TABLE]...`.

Prints each target beside its figure, or else remakes the named tables of docs/papers.md.
"""

import re
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

import click
import cv2
from threadpoolctl import threadpool_limits

from benchmarks import DATA, ROOT
from indexer.evaluation.published import COREL5K
from indexer.features.describe import describe
from indexer.features.groups import resolve
from indexer.photos.decode import decode
from indexer.photos.tag_csv import read_tag_csv
from tagfill import Library

PAGE = ROOT / "docs" / "papers.md"
FIGURES = {"precision": "P", "recall": "R", "f1": "F1", "n_plus": "N+"}
UNPUBLISHED = ("least-squares", "l2", "farthest-pairs", "keyword-pairs")
ON_374_WORDS = ("hpm", "group-sparse", "jec")
WITH_EMBEDDING = [
    ("zero-shot", "embedding"),
    ("hpm", "embedding"),
    ("jec", "default"),
    ("group-sparse", "default"),
    ("group-sparse", "all"),
]


class Papers:
    """Runs the papers' methods and studies, and writes each table of the page as Markdown."""

    def __init__(self, data: Path, library: Library) -> None:
        self.library, self.labels = library, data / "corel5k" / "labels.csv"
        self._results = cache(self._evaluate)
        library.storage.settings.fast = False

    def _evaluate(self, method: str, features: str, file: str) -> list[dict]:
        given = (0, 1, 2) if features == "cpam" else (0,)
        options = {"methods": [method], "features": features, "given": given, "search": False}
        return list(map(vars, self.library.evaluate(self.labels.parent / file, **options).results))

    def result(self, method: str, features: str, given: int = 0, file: str = "labels.csv") -> dict:
        return self._results(method, features, file)[given]

    def study(self, name: str, features: str) -> list[list[dict]]:
        run = self.library.evaluate(self.labels, study=name, features=features)
        return [table.rows for table in run.tables]

    def targets(self) -> Iterator[tuple[str, float, str, float]]:
        for given, target in enumerate((26, 32, 35)):
            f1 = self.result("hpm", "cpam", given)["f1"]
            yield f"HPM F1, Given {given}", 100 * f1, "≥", target
        sparse, jec = (self.result(method, "classic") for method in ("group-sparse", "jec"))
        yield "Group sparsity F1", 100 * sparse["f1"], "≥", 31.4
        yield "Group sparsity N+", sparse["n_plus"], "≥", 146
        yield "Group sparsity F1, over JEC's", 100 * sparse["f1"], "≥", 100 * jec["f1"]
        for features in ("default", "all"):
            f1 = self.result("group-sparse", features)["f1"]
            yield f"Group sparsity F1, {features}", 100 * f1, "≥", 52
        for name, result in ("HPM", self.result("hpm", "cpam")), ("Group sparsity", sparse):
            yield f"{name}, seconds to train and tag", sum(result["seconds"].values()), "≤", 34.7
        yield "Classic groups, CPU ms a photo", extraction_ms(self.labels), "≤", 60

    def methods(self) -> str:
        lines = []
        for row in (row for row in COREL5K if row.method):
            key, wider = (row.method, row.features, row.given), ""
            if row.method in ON_374_WORDS:
                wider = figures(self.result(*key, "labels_374.csv"))
            theirs, ours = figures(row._asdict() | {"f1": row.f1}), figures(self.result(*key))
            lines.append([f"{row.name} (`{row.method}`)", row.given, theirs, ours, wider])
        lines += [[f"`{m}`", 0, "", figures(self.result(m, "classic")), ""] for m in UNPUBLISHED]
        return markdown(["Method", "Given", "Published", "Ours", "Ours, 374 words"], lines)

    def embedding(self) -> str:
        names = FIGURES | {"map": "mAP"}
        lines = [[*pair, figures(self.result(*pair), names)] for pair in WITH_EMBEDDING]
        return markdown(["Method", "Features", " / ".join(names.values())], lines)

    def rank(self) -> str:
        rows = self.study("nmf-rank", "cpam")[0]
        return crossed(rows, "given", "rank", ["f1"])

    def penalty(self) -> str:
        rows = [row for row in self.study("penalty", "classic")[0] if row["penalty"]]
        return crossed(rows, "penalty", "regulariser", ["f1", "nonzero"])

    def groups(self) -> str:
        rows, shares = self.study("groups", "classic")
        rows += [row | {"use": "learnt share", "f1": row["share"]} for row in shares]
        return crossed(rows, "group", "use", ["f1"])


TABLES = ("methods", "embedding", "rank", "penalty", "groups")


def extraction_ms(file: Path) -> float:
    """Return the classic groups' CPU time a photo, at the size that the indexer decodes to."""
    images = [decode(row.path).resize((500, 375)) for row in read_tag_csv(file)[::25]]
    groups = resolve("classic")
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        describe(images[0], groups)
        started = time.process_time()
        for image in images:
            describe(image, groups)
        return 1000 * (time.process_time() - started) / len(images)


def figures(row: dict, names: Iterable[str] = FIGURES) -> str:
    def written(name: str) -> str:
        return f"{row[name]:.0f}" if name == "n_plus" else f"{100 * row[name]:.1f}"

    return " / ".join("–" if row[name] is None else written(name) for name in names)


def markdown(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def crossed(rows: list[dict], down: str, across: str, names: Sequence[str]) -> str:
    """Return a table with a line for each value of `down`, and a column for each of `across`."""
    cells = {(row[down], row[across]): figures(row, names) for row in rows}
    lines, columns = (list(dict.fromkeys(keys)) for keys in zip(*cells, strict=True))
    body = [[line, *(cells.get((line, column), "") for column in columns)] for line in lines]
    return markdown([down, *columns], body)


@click.command(help=__doc__)
@click.argument("tables", nargs=-1, type=click.Choice([*TABLES, "all"]))
@click.option("--data", type=Path, default=DATA, help="Holds corel5k.")
@click.option("--library", type=Path, help="Keep the features and runs here, for next time.")
def main(tables: Sequence[str], data: Path, library: Path | None) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        papers = Papers(data, Library(library or folder))
        for name, value, sign, target in () if tables else papers.targets():
            met = value >= target if sign == "≥" else value <= target
            click.echo(f"{name:44}{value:7.1f}  {sign} {target:5.1f}  {'met' if met else 'MISSED'}")
        for name in TABLES if "all" in tables else tables:
            click.echo(table := getattr(papers, name)())
            place = f"(?s)(?<=<!-- {name} -->\n).*?(?=<!-- end -->)"
            PAGE.write_text(re.sub(place, table, PAGE.read_text("utf-8"), count=1), "utf-8")


if __name__ == "__main__":
    main()

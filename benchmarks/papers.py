"""Both papers on Corel5k: `python -m benchmarks.papers`.

Prints each target beside its figure. With --docs it then runs every row and study of the papers
and rewrites the tables of docs/papers.md, which takes about twenty minutes of one core.
"""

import re
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click
import cv2
from threadpoolctl import threadpool_limits

from indexer.evaluation.published import COREL5K
from indexer.features.describe import describe
from indexer.features.groups import resolve
from indexer.photos.decode import decode
from indexer.photos.spreadsheet import format_tags, write_csv
from indexer.photos.tag_csv import read_tag_csv
from tagfill import Library

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "papers.md"
FIGURES = {"precision": "P", "recall": "R", "f1": "F1", "n_plus": "N+", "rate_plus": "Rate+"}
UNPUBLISHED = ("least-squares", "l2", "farthest-pairs", "keyword-pairs")

Row = dict[str, Any]


class Bench:
    def __init__(self, data: Path, library: Library, every: int) -> None:
        self.library = library
        self.words_260, self.words_374, self.flickr = (
            self._thinned(data / name, every)
            for name in ("corel5k/labels.csv", "corel5k/labels_374.csv", "flickr/user_tags.csv")
        )
        self._results: dict[tuple, Row] = {}

    def _thinned(self, file: Path, every: int) -> Path:
        if every == 1:
            return file
        rows = [(r.path, r.split or "", format_tags(r.tags)) for r in read_tag_csv(file)[::every]]
        with (self.library.root / file.name).open("w", encoding="utf-8") as stream:
            write_csv(stream, ("path", "split", "tags"), rows)
        return self.library.root / file.name

    def result(self, method: str, features: str, given: int = 0, file: Path | None = None) -> Row:
        key = file or self.words_260, method, features
        if (*key, given) not in self._results:
            protocols = (0, 1, 2) if features == "cpam" else (0,)
            run = self.library.evaluate(
                key[0], methods=[method], features=features, given=protocols, search=False
            )
            for result in run.results:
                self._results[*key, result.given] = vars(result)
        return self._results[*key, given]

    def study(self, name: str, features: str, **options: Any) -> list[list[Row]]:
        options = {"dataset": self.words_260, "study": name, "features": features} | options
        return [table.rows for table in self.library.evaluate(**options).tables]


def extraction_cost(file: Path, features: str) -> float:
    """CPU ms a photo, from the size at which the indexer decodes a camera's photos."""
    images = [decode(row.path).resize((500, 375)) for row in read_tag_csv(file)[::25]]
    groups = resolve(features)
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        describe(images[0], groups)
        started = time.process_time()
        for image in images:
            describe(image, groups)
        return 1000 * (time.process_time() - started) / len(images)


def targets(bench: Bench) -> Iterator[tuple[str, float, str, float]]:
    for given, target in enumerate((26, 32, 35)):
        yield f"HPM F1, Given {given}", 100 * bench.result("hpm", "cpam", given)["f1"], "≥", target
    sparse = bench.result("group-sparse", "classic")
    yield "Group sparsity F1", 100 * sparse["f1"], "≥", 31.4
    yield "Group sparsity N+", sparse["n_plus"], "≥", 146
    yield (
        "Group sparsity F1, over JEC's",
        100 * sparse["f1"],
        "≥",
        100 * bench.result("jec", "classic")["f1"],
    )
    for features in ("default", "all"):
        yield (
            f"Group sparsity F1, {features}",
            100 * bench.result("group-sparse", features)["f1"],
            "≥",
            52,
        )
    for name, result in ("HPM", bench.result("hpm", "cpam")), ("Group sparsity", sparse):
        yield f"{name}, seconds to train and tag", sum(result["seconds"].values()), "≤", 34.7
    yield "Classic groups, CPU ms a photo", extraction_cost(bench.words_260, "classic"), "≤", 60


def cell(name: str, value: Any) -> str:
    if isinstance(value, float) and name in (*FIGURES, "map", "nonzero", "share"):
        return f"{value if name == 'n_plus' else 100 * value:.1f}".removesuffix(
            ".0" * (name == "n_plus")
        )
    return (
        ""
        if value is None
        else f"{value:,.{0 if value >= 100 else 2}f}"
        if isinstance(value, float)
        else str(value)
    )


def figures(row: Row, names: Iterable[str] = FIGURES) -> str:
    return " / ".join(cell(name, row[name]) or "–" for name in names)


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def listed(rows: list[Row], *names: str) -> str:
    header = [{**FIGURES, "map": "mAP"}.get(name, name.replace("_", " ")) for name in names]
    return markdown(header, ([cell(name, row[name]) for name in names] for row in rows))


def crossed(rows: list[Row], down: str, across: str, *names: str) -> str:
    """One line for each value of `down`, and one column for each of `across`."""
    cells = {(row[down], row[across]): figures(row, names) for row in rows}
    lines, columns = (list(dict.fromkeys(keys)) for keys in zip(*cells, strict=True))
    header = [down, *(c if isinstance(c, str) else f"{across.title()} {c}" for c in columns)]
    return markdown(
        header, ([line, *(cells.get((line, c), "") for c in columns)] for line in lines)
    )


def tables(bench: Bench) -> Iterator[tuple[str, str]]:
    def ours(method: str, features: str, given: int = 0) -> list[str]:
        files = bench.words_260, bench.words_374
        return [figures(bench.result(method, features, given, file)) for file in files]

    rows = []
    for row in COREL5K:
        theirs = figures({name: getattr(row, name) for name in FIGURES})
        found = (
            ours(row.method, row.features, row.given) if row.method and row.features else ["", ""]
        )
        rows.append(
            [f"{row.name} (`{row.method}`)" if row.method else row.name, row.given, theirs, *found]
        )
    rows += [[f"`{method}`", 0, "", *ours(method, "classic")] for method in UNPUBLISHED]
    yield (
        "rows",
        markdown(["Method", "Given", "Published", "Ours, 260 words", "Ours, 374 words"], rows),
    )

    pairs = ("zero-shot", "embedding"), ("hpm", "embedding"), ("jec", "default")
    pairs += ("farthest-pairs", "default"), ("group-sparse", "default"), ("group-sparse", "all")
    found = [bench.result(*pair) | {"features": pair[1]} for pair in pairs]
    yield (
        "embedding",
        listed(found, "method", "features", "precision", "recall", "f1", "n_plus", "map"),
    )

    [lengths] = bench.study("annotation-length", "cpam", methods=["hpm"])
    shown = [row for row in lengths if row["length"] in (1, 3, 5, 10, 15)]
    yield "annotation-length", crossed(shown, "length", "given", "precision", "recall")
    yield "nmf-rank", crossed(bench.study("nmf-rank", "cpam")[0], "rank", "given", "f1")
    yield (
        "nmf-convergence",
        listed(bench.study("nmf-convergence", "cpam")[0], "iterations", "error", "cpu_seconds"),
    )
    costs = [row for row in bench.study("scaling", "cpam")[0] if row["given"] == 1]
    yield "scaling", listed(costs, "train_photos", "cpu_ms_per_photo", "megabytes")
    [topics] = bench.study("topics", "cpam")
    yield "topics", "".join(f"- {', '.join(row['tags'])}\n" for row in topics[:10])

    swept = [row for row in bench.study("penalty", "classic")[0] if row["penalty"]]
    yield "penalty", crossed(swept, "penalty", "regulariser", "f1", "nonzero")
    tried, weights = bench.study("groups", "classic")
    tried += [{**row, "use": "learnt share", "f1": row["share"]} for row in weights]
    yield "groups", crossed(tried, "group", "use", "f1")
    yield "pair-distances", markdown(["rule", "similar", "dissimilar", "overlap"], overlaps(bench))
    [borrowed] = bench.study(
        "transfer", "classic", dataset=bench.flickr, weights_from=bench.words_260
    )
    yield "transfer", listed(borrowed, "weights", "precision", "recall", "f1", "n_plus", "map")


def overlaps(bench: Bench) -> Iterator[tuple[str, int, int, str]]:
    """Each rule's pairs, and the area that its two histograms share."""
    [bins] = bench.study("pair-distances", "classic")
    for rule in dict.fromkeys(row["rule"] for row in bins):
        counts = [(row["similar"], row["dissimilar"]) for row in bins if row["rule"] == rule]
        similar, dissimilar = map(sum, zip(*counts, strict=True))
        shared = sum(min(a / (similar or 1), b / (dissimilar or 1)) for a, b in counts)
        yield rule, similar, dissimilar, f"{shared:.0%}"


@click.command(help=__doc__)
@click.option(
    "--data", type=Path, default=ROOT.parent / "shared" / "data", help="Holds corel5k and flickr."
)
@click.option("--library", type=Path, help="Keep the features and runs here, for next time.")
@click.option("--every", default=1, help="Use every Nth photo, for a quick trial. Writes no docs.")
@click.option("--docs", is_flag=True, help="Also remake the tables of docs/papers.md.")
def main(data: Path, library: Path | None, every: int, docs: bool) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        bench = Bench(data, Library(library or folder), every)
        for name, value, sign, target in targets(bench):
            met = value >= target if sign == "≥" else value <= target
            click.echo(f"{name:44}{value:7.1f}  {sign} {target:5.1f}  {'met' if met else 'MISSED'}")
        for name, table in tables(bench) if docs else ():
            click.echo(f"\n{name}\n{table}")
            if every == 1:
                start, rest = re.split(f"(?<=<!-- {name} -->\n)", PAGE.read_text(encoding="utf-8"))
                PAGE.write_text(
                    start + table + rest[rest.index("<!-- end -->") :], encoding="utf-8"
                )


if __name__ == "__main__":
    main()

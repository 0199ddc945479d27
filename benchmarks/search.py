"""Times publishing and searching on a synthetic library, beside Whoosh's searcher and tantivy.

python -m benchmarks.search                       # 100,000 photos, everything
python -m benchmarks.search --photos 1000000 --tags-only   # searching and the server's start
"""

import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import click
import numpy as np

from benchmarks import report
from benchmarks.search_peers import Tantivy, Whoosh
from benchmarks.synthetic import World
from indexer.api import Library
from indexer.completion.words import lexicon
from indexer.locking import sole_holder
from indexer.progress import Progress
from indexer.search.publish import publish
from indexer.search.searcher import Searcher
from indexer.storage.storage import Storage
from testkit.server import TAGFILL, serving

PAGE = 100
PHRASES = [
    f"{adjective} {noun}{place}"
    for adjective in ("rusty", "tiny", "sleeping", "painted", "huge", "broken", "wet", "old", "odd")
    for noun in ("wheelbarrow", "hedgehog at dusk", "gondola", "scarecrow", "tuba")
    for place in ("", " indoors", " by a wall")
]


def milliseconds(
    ask: Callable[[str], object],
    texts: Sequence[str],
    clock: Callable[[], float] = time.perf_counter,
) -> np.ndarray:
    """The time for each text, after one to warm up."""
    ask(texts[0])
    times = []
    for text in texts[1:]:
        start = clock()
        ask(text)
        times.append(clock() - start)
    return np.array(times) * 1000


def percentiles(times: np.ndarray) -> str:
    return f"median {np.median(times):.1f}, p95 {np.percentile(times, 95):.1f} ms"


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def tag_queries(storage: Storage, count: int, among: int | None = None) -> list[str]:
    """One or two tags, each drawn as often as photos have it, from the `among` commonest."""
    counts, tree = Searcher(storage).tag_counts(), storage.tags.tree()
    tags = sorted(counts, key=lambda tag: -sum(counts[tag]))[:among]
    weights = np.array([sum(counts[tag]) for tag in tags])
    rng, forms = np.random.default_rng(0), ["{}", "{}", "{} AND {}", "{} OR {}", "{} AND NOT {}"]
    pairs = (rng.choice(tags, 2, replace=False, p=weights / weights.sum()) for _ in range(count))
    return [forms[n % 5].format(*(tree[tag].name for tag in pair)) for n, pair in enumerate(pairs)]


def publishing(storage: Storage, world: World) -> None:
    seconds, photos = cpu_seconds(lambda: publish(storage, Progress())), len(storage.photos)
    figure = f"{seconds:.1f} s, {seconds / photos * 270_000:.0f} s per 270,000"
    report("Publishing everything, CPU", figure, "200 s per 270,000")
    world.add(storage, 10)
    seconds = cpu_seconds(lambda: publish(storage, Progress()))
    report("Publishing ten added photos, CPU", f"{seconds:.2f} s", "1 s")


def beside_peers(storage: Storage, folder: Path) -> None:
    searcher = Searcher(storage)
    whoosh, tantivy = Whoosh(storage, folder, PAGE), Tantivy(storage, PAGE)

    def counted(text: str) -> int:
        results = searcher.search(text)
        results.page(0, PAGE)
        return results.total

    def faceted(text: str) -> dict[str, int]:
        results = searcher.search(text)
        results.page(0, PAGE)
        return {facet.label: facet.count for facet in searcher.facets(results)["years"]}

    for name, among in (("any tags", None), ("the 20 commonest tags", 20)):
        texts = tag_queries(storage, 101, among)
        totals = [counted(text) for text in texts]
        if totals != [tantivy.count(text) for text in texts]:
            raise click.ClickException("tagfill and tantivy disagree on how many photos match.")
        click.echo(f"Queries on {name}, {np.mean(totals):,.0f} results on average")
        for what, ours, theirs in (
            ("with counts, against Whoosh", counted, whoosh.count),
            ("with facets, against tantivy", faceted, tantivy.facets),
        ):
            # No side keeps results from one query to the next, so repeats only remove noise.
            rounds = [
                [milliseconds(ask, texts, time.process_time) for ask in (ours, theirs)]
                for _ in range(3)
            ]
            mine, other = np.min(rounds, axis=0).mean(axis=1)
            report(f"  {what}", f"{mine:.2f} against {other:.2f} ms: {other / mine:.1f}×")


def searching(storage: Storage, appearance: bool) -> None:
    from searchapp.web.app import create_app

    texts, searcher = tag_queries(storage, 201), Searcher(storage)
    seconds = cpu_seconds(lambda: searcher.facets(searcher.search(texts[0])))
    report("Opening, and a first search with facets, CPU", f"{seconds:.2f} s", "1 s at a million")

    def whole(text: str) -> None:
        results = searcher.search(text)
        results.page(0, PAGE)
        searcher.facets(results)

    def after_an_edit(text: str) -> None:
        storage.edits.add(searcher.search(text).page(0, 1)[0], [("favourite",)])
        whole(text)

    report("A tag search with facets", percentiles(milliseconds(whole, texts)))
    report("  with an edit before it", percentiles(milliseconds(after_an_edit, texts[:41])))
    library = Library(storage.root, serving=True)
    client = create_app(library).test_client()

    def get(address: str) -> None:
        if (status := client.get(address).status_code) != 200:
            raise click.ClickException(f"{address} answered {status}.")

    def pages(what: str, addresses: Sequence[str], target: str = "p95 50 ms") -> None:
        report(what, percentiles(milliseconds(get, addresses)), target)

    def results(queries: Sequence[str]) -> list[str]:
        return [f"/search?{urlencode({'q': query})}" for query in queries]

    areas, towns = library.places()
    spoken = [f"photos from {town.place[-1]} since {2005 + n % 5}" for n, town in enumerate(towns)]
    pages("The results page of tags", results(texts))
    pages("  of a place and a date", results(spoken[:41]))
    pages("  of most of the library", results([f"rating:{n % 3}.." for n in range(41)]))
    pages("Places", ["/places", *(f"/places?in={area.place[0]}" for area in areas[:10])] * 4)
    if appearance:
        if not library.search("walrus on ice").results.by_appearance:
            raise click.ClickException("The phrase was not matched by appearance.")
        pages("The results page of a new phrase", results(PHRASES[::4]), "p95 150 ms")
        pages("  and its next page", [f"{each}&page=2" for each in results(PHRASES[-1:] * 21)])

    def command(text: str) -> None:
        arguments = ["search", text, "--library", str(storage.root)]
        subprocess.run([*TAGFILL, *arguments], check=True, capture_output=True)

    report("tagfill search, cold", percentiles(milliseconds(command, texts[:40:5])), "500 ms")


def server_start(storage: Storage) -> None:
    """From starting the process to the last byte of a page of results.

    A scan would find these photos gone, so the server's indexer is kept waiting for its lock.
    """
    photos, tag = len(storage.photos), tag_queries(storage, 1, 2)[0]
    with sole_holder(storage.root / "indexing.lock", Progress(), "indexing this library"):
        start = time.perf_counter()
        with serving(storage.root) as (_, address):
            page = build_opener(ProxyHandler({})).open(f"{address}search?q={tag}").read().decode()
            seconds = time.perf_counter() - start
    if "/thumbnail" not in page or len(storage.photos) != photos:
        raise click.ClickException("The server showed no photos, or lost some.")
    report("tagfill serve, to its first page of results", f"{seconds:.2f} s", "5 s at a million")


@click.command(help=__doc__)
@click.option("--photos", default=100_000, show_default=True)
@click.option("--tags-only", is_flag=True, help="Leave out the embedding and the peers.")
def main(photos: int, tags_only: bool) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        storage, world = Storage(Path(folder, "library")), World(towns=600)
        storage.settings.features = "hsv" if tags_only else "embedding"
        if model := storage.model():
            lexicon(model)
        world.add(storage, photos, features=not tags_only)
        world.suggest(storage, each=16)
        click.echo(f"{photos:,} photos, {world.tags:,} tags")
        if tags_only:
            publish(storage, Progress())
            server_start(storage)
        else:
            publishing(storage, world)
            beside_peers(storage, Path(folder))
        searching(storage, appearance=not tags_only)


if __name__ == "__main__":
    main()

import csv
import io
import json
import multiprocessing
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from threading import Event

import lxml.html
import pytest

from indexer.evaluation.runs import SavedRuns
from indexer.evaluation.studies import STUDIES
from searchapp.web.app import create_app
from tagfill import Library, Progress
from tests.albums import colour_album
from tests.builders import tagfill

AWKWARD = "=<b>'x\"</b>"


def client_of(storage):
    return create_app(Library(storage.root)).test_client()


def finished(client):
    while (job := client.get("/api/evaluation/job").json["job"])["running"]:
        time.sleep(0.02)
    return job


def run_from_page(client, **choices):
    assert client.post("/evaluation/runs", data=choices).location == "/evaluation/job"
    job = finished(client)
    assert job["state"] == "done", job
    return job["run"]


def html(client, address):
    response = client.get(address)
    assert response.status_code == 200, address
    return lxml.html.fromstring(response.text)


def command(storage, *options):
    return json.loads(tagfill("evaluate", "--library", storage.root, "--json", *options).stdout)


@pytest.fixture(scope="module")
def album(tmp_path_factory):
    storage = colour_album(tmp_path_factory.mktemp("album"))
    storage.edits.add(
        [photo.id for photo in storage.photos if "red" in photo.path[-12:]], [(AWKWARD,)]
    )
    return storage


@pytest.fixture(scope="module")
def dashboard(album):
    return client_of(album)


@pytest.fixture(scope="module")
def run(dashboard):
    return run_from_page(dashboard)


@pytest.mark.parametrize("given", [0, 1, 2])
def test_a_run_from_the_page_shows_the_commands_figures(album, dashboard, run, given):
    printed = command(album, "--given", given)
    row = html(dashboard, run).xpath("//*[@id='figures']//tbody/tr")[given]
    shown = [float(cell.text.strip("% ")) for cell in row[2:]]
    keys = ["precision", "recall", "f1", "n_plus", "rate_plus", "map"]
    scaled = [printed[key] * (1 if key == "n_plus" else 100) for key in keys]
    assert shown == pytest.approx(scaled, abs=0.051)
    twin = dashboard.get(f"/api{run}").json["run"]["results"][given]
    assert [twin[key] for key in keys] == [printed[key] for key in keys]


def test_the_search_and_cut_pages_hold_the_commands_figures_too(album, dashboard, run):
    search = command(album)["search"]
    assert dashboard.get(f"/api{run}").json["overview"] == search["overview"]
    assert dashboard.get(f"/api{run}/cut").json["validation"] == search["validation"]
    shown = dashboard.get(f"/api{run}/search").json["systems"]["tagfill"]
    assert shown.items() >= search["retrieval"][0].items()
    assert "search" not in command(album, "--no-search")


def test_every_page_opens_and_every_table_downloads_alike_as_csv_and_json(dashboard, run):
    other = run_from_page(dashboard, method="hpm")
    a, b = (address.rpartition("/")[2] for address in (run, other))
    pages, seen, tables = ["/evaluation", other, f"/evaluation/compare?a={a}&b={b}:0"], set(), set()
    for address in pages:
        page = html(dashboard, address)
        assert dashboard.get(f"/api{address}").is_json
        assert not page.xpath("//main//b"), "a tag's name became markup"
        for canvas in page.xpath("//canvas"):
            assert json.loads(canvas.get("data-chart"))["series"], address
        for link in set(page.xpath("//main//a/@href")) - seen:
            seen.add(link)
            if re.search(r"\.csv($|\?)", link):
                tables.add(link)
            elif link.startswith((run, "/evaluation/spot")) and not re.search(
                r"\.json|sort=", link
            ):
                pages.append(link)
        pages += ["/evaluation/runs"] * (address == other)
    names = {re.search(r"(\w+)\.csv", link)[1] for link in tables}
    assert names >= {"figures", "retrieval", "tags", "curve", "cuts", "reliability", "test", "runs"}
    for link in tables:
        rows = list(csv.DictReader(io.StringIO(dashboard.get(link).data.decode("utf-8-sig"))))
        records = dashboard.get(link.replace(".csv", ".json")).json
        assert len(rows) == len(records) > 0
        for row, record in zip(rows, records, strict=True):
            text = {key: "" if value is None else str(value) for key, value in record.items()}
            assert row == {key: f"'{v}" if v == AWKWARD else v for key, v in text.items()}


def studied(storage, study):
    return f"/evaluation/runs/{Library(storage.root).evaluate(study=study).id}"


@pytest.mark.parametrize("study", sorted(set(STUDIES) - {"transfer"}))
def test_each_study_is_drawn_or_says_what_it_needs(album, dashboard, study):
    page = html(dashboard, studied(album, study))
    assert all(json.loads(data)["series"] for data in page.xpath("//canvas/@data-chart"))
    for card in page.xpath("//main//section"):
        assert card.xpath(".//canvas | .//img") or "needs" in card.text_content()


def test_topics_come_a_page_at_a_time_but_download_whole(album, dashboard):
    address = studied(album, "topics")
    topics = dashboard.get(f"{address}/topics.json").json
    assert html(dashboard, f"{address}?limit=1&page=2").xpath("//main//h3/text()") == [
        topics[1]["tags"]
    ]


def test_a_study_with_one_point_says_what_it_needs_on_the_page_and_in_the_terminal(
    album, dashboard
):
    page = html(dashboard, run_from_page(dashboard, study="nmf-rank"))
    assert not page.xpath("//canvas")
    printed = tagfill("evaluate", "--library", album.root, "--study", "nmf-rank").stderr
    assert all("more than 20 different tags" in text for text in (page.text_content(), printed))


def test_only_a_significant_gap_is_called_real(tmp_path, dashboard, run, album):
    saved = SavedRuns(album.root).get(run.rpartition("/")[2])
    first, results = saved.results[0], []
    for shift in [0], [0.1, -0.1], [-0.2, -0.3]:
        gaps = zip(first.words, cycle(shift))
        words = [replace(word, average_precision=0.5 + gap) for word, gap in gaps]
        results.append(replace(first, words=words))
    SavedRuns(tmp_path).save(replace(saved, results=results))

    def verdict(a, b):
        address = f"/evaluation/compare?a={saved.id}:{a}&b={saved.id}:{b}"
        return html(client_of(Library(tmp_path)), address).findtext(".//main//strong")

    assert verdict(0, 1).startswith("Neither")
    assert (verdict(0, 2), verdict(2, 0)) == ("A ranks photos better", "B ranks photos better")


def test_the_tag_table_sorts_and_filters(dashboard, run):
    def column(query, key):
        return [row[key] for row in dashboard.get(f"{run}/tags/tags.json?{query}").json]

    assert column("sort=misses", "misses") == sorted(column("", "misses"), reverse=True)
    assert column("sort=hits&rising=1", "hits") == sorted(column("", "hits"))
    assert column("sort=word&q=FIRE", "word") == ["Fire", "Fire|warm"]


def test_a_benchmarks_run_shows_its_own_photos_and_changes_nothing(album, storage, tmp_path):
    with (file := tmp_path / "set.csv").open("w", newline="") as stream:
        rows = [(photo.path, re.search(r"(\w+)-\d+.jpg", photo.path)[1]) for photo in album.photos]
        csv.writer(stream).writerows([("path", "tags"), *rows[::2]])
    run = f"/evaluation/runs/{command(storage, '--dataset', file, '--workers', 1)['run']}"
    client = client_of(storage)
    page = html(client, f"{run}/tags/0")
    assert client.get(page.xpath("//main//img/@src")[0]).mimetype == "image/jpeg"
    assert client.get(f"{run}/pictures/0123456789abcdef").status_code == 404
    assert not page.xpath("//main//button")
    assert not html(client, f"{run}/cut").xpath("//main//button")


@pytest.fixture
def under_way(album):
    """A client whose run has begun to report its progress, and the process that it runs in."""
    client, others = client_of(album), set(multiprocessing.active_children())
    client.post("/api/evaluation/runs", data={"method": "all"})
    while (
        not (stage := client.get("/api/evaluation/job").json["job"]["stage"]) or not stage["total"]
    ):
        assert client.get("/api/evaluation/job").json["job"]["running"]
        time.sleep(0.02)
    (process,) = set(multiprocessing.active_children()) - others
    return client, process


def test_only_one_run_goes_at_a_time_and_cancelling_ends_its_process(album, under_way):
    (client, process), before = under_way, SavedRuns(album.root).ids()
    assert client.post("/api/evaluation/runs").status_code == 409
    client.post("/api/evaluation/job/cancel")
    assert finished(client)["state"] == "cancelled"
    assert not process.is_alive()
    assert SavedRuns(album.root).ids() == before


def test_a_run_whose_process_is_killed_says_so(under_way):
    client, process = under_way
    process.kill()
    assert "Memory may be short" in finished(client)["error"]


def test_with_too_few_tags_the_pages_say_what_is_needed(tmp_path):
    client = client_of(colour_album(tmp_path, 6))
    assert "at least 10 tagged photos" in client.get("/evaluation").text
    client.post("/evaluation/runs")
    assert "at least 10 tagged photos" in finished(client)["error"]
    assert "Tagged photos: 6" in client.get("/evaluation/job").text


def test_a_dozen_photos_give_rough_figures(tmp_path):
    client = client_of(colour_album(tmp_path, 12))
    assert "figures are rough" in client.get(run_from_page(client)).text


def test_measuring_during_the_first_indexing_waits_for_it(storage, tmp_path):
    class Paused(Progress):
        def start(self, *stage, **options):
            begun.set()
            resume.wait()

    begun, resume, client = Event(), Event(), client_of(storage)
    colour_album(tmp_path / "album", 15)
    with ThreadPoolExecutor() as pool:
        pool.submit(Library().index, tmp_path / "album" / "photos", workers=0, progress=Paused())
        begun.wait()
        client.post("/evaluation/runs", data={"method": "jec"})
        while (
            "Measuring</" in (page := client.get("/evaluation/job").text) and "Waiting" not in page
        ):
            time.sleep(0.02)
        resume.set()
    assert "Waiting" in page
    assert finished(client)["state"] == "done"


def test_measuring_again_repeats_the_runs_method(album, dashboard):
    first = command(album, "--method", "jec", "--features", "hsv", "--given", 1)["run"]
    (button,) = html(dashboard, f"/evaluation/runs/{first}").xpath("//main//button")
    again = run_from_page(dashboard, **{button.get("name"): button.get("value")})
    run = dashboard.get(f"/api{again}").json["run"]
    assert (run["features"], [(r["method"], r["given"]) for r in run["results"]]) == (
        "hsv",
        [("jec", 1)],
    )


def test_measuring_again_computes_the_features_that_the_library_lacks(tmp_path):
    storage = colour_album(tmp_path, 15)
    first = command(storage, "--method", "jec", "--features", "rgb", "--workers", 0)["run"]
    shutil.rmtree(storage.root / "datasets")
    run_from_page(client_of(storage), again=first)


def test_overview_says_when_the_cut_has_moved(dashboard, run):
    assert "has moved" not in dashboard.get(run).text
    dashboard.post("/api/evaluation/cut", data={"cut": 0.8})
    moved = dashboard.get(run).text
    dashboard.post("/api/evaluation/cut", data={"cut": 0.5})
    assert "has moved from 50% to 80%" in moved


def test_every_page_of_a_run_of_version_1_opens(tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "evaluation" / "version_1", tmp_path / "runs")
    client = client_of(library := Library(tmp_path))
    methods, study = (f"/evaluation/runs/{each}" for each in sorted(library.runs.ids()))
    for address in study, *(methods + part for part in ("", "/search", "/tags", "/tags/0", "/cut")):
        assert html(client, address).xpath("//main//table | //main//img")


def test_a_one_tag_check_speaks_of_that_tag_and_its_last_answer_can_be_changed(album, dashboard):
    tag = album.tags.tree().find(("red",))
    address = dashboard.post("/evaluation/spot-checks", data={"size": 2, "tag_id": tag.id}).location
    for number in 1, 2:
        dashboard.post(f"{address}/answer", data={"question": number, "answer": "yes"})
    page = html(dashboard, address)
    assert page.findtext(".//main//strong").startswith(
        "About 100% of the photos that tagfill tagged “red”"
    )
    (back,) = page.xpath("//a[contains(., 'Change the last answer')]/@href")
    assert html(dashboard, back).xpath("//input[@name='question']/@value") == ["2"]
    dashboard.post(f"{address}/answer", data={"question": 2, "answer": "no"})
    assert html(dashboard, address).findtext(".//main//strong").startswith("About 50%")


def test_an_unfinished_spot_check_gives_nothing_away(dashboard):
    address = dashboard.post("/evaluation/spot-checks", data={"size": 3}).location
    dashboard.post(f"{address}/answer", data={"question": 1, "answer": "yes"})
    twin = dashboard.get(f"/api{address}").json
    assert set(twin["question"]) == {"number", "tag", "picture", "answer"}
    assert not {"precision", "yes", "no"} & set(twin["check"])
    assert not re.search(r"%|\.jpg", html(dashboard, address).find(".//main").text_content())
    assert dashboard.post(f"/api{address}/teach").status_code == 400


def test_a_damaged_run_is_left_out(tmp_path):
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs" / "20240101-000000-abcdef.json").write_text('{"id": ')
    client = client_of(Library(tmp_path))
    assert client.get("/api/evaluation").json["run"] is None
    assert client.get("/evaluation/runs/20240101-000000-abcdef").status_code == 404


@pytest.mark.parametrize(
    ("request_line", "status"),
    [
        ("POST /evaluation/cut?cut=1.5", 400),
        ("POST /evaluation/cut?cut=nan", 400),
        ("POST /evaluation/cut", 400),
        ("POST /evaluation/runs?method=zero-shot", 400),
        ("POST /evaluation/runs?study=transfer", 400),
        ("POST /evaluation/spot-checks?size=0", 400),
        ("POST /evaluation/spot-checks?tag_id=9999", 404),
        ("POST /evaluation/spot-checks/999/answer?question=1&answer=yes", 404),
        ("POST /evaluation/spot-checks/1/answer?question=1", 400),
        ("GET /evaluation/spot-checks/99999999999999999999", 404),
        ("GET /evaluation/runs/..", 404),
        ("GET /evaluation/runs/RUN/tags/999", 404),
        ("GET /evaluation/runs/RUN/tags?sort=other", 400),
        ("GET /evaluation/runs/RUN/tags?result=9", 400),
        ("GET /evaluation/compare?a=RUN", 400),
        ("GET /evaluation/compare?a=RUN&b=RUN:9", 400),
    ],
)
def test_a_bad_request_gets_a_message(dashboard, run, request_line, status):
    method, address = request_line.replace("RUN", run.rpartition("/")[2]).split()
    response = dashboard.open(f"/api{address}", method=method)
    assert (response.status_code, bool(response.json["error"])) == (status, True)

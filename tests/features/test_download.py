"""Downloads from a mock hub on loopback."""

import hashlib
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants, try_to_load_from_cache

from indexer.features.download import RemoteFile, download
from indexer.progress import Cancelled, Progress

CONTENT = random.Random(0).randbytes(400_000)
REVISION = "a" * 40


class Hub(BaseHTTPRequestHandler):
    """Redirects to the file, as the real one does, and hangs up after `server.allowance` bytes."""

    def do_GET(self):
        server = self.server
        if self.path != "/file":
            self.send_response(302 if self.path.endswith(f"{REVISION}/weights") else 404)
            self.send_header("Location", "/file")
            self.end_headers()
            return
        start = int(self.headers["Range"][6:-1]) if server.ranges else 0
        self.send_response(206 if server.ranges else 200)
        self.send_header("Content-Length", str(len(server.content) - start))
        self.end_headers()
        body = server.content[start:][: min(server.allowance - server.sent, server.each_time)]
        server.sent += len(body)
        self.wfile.write(body)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.content, server.ranges, server.sent = CONTENT, True, 0
        server.allowance = server.each_time = 10 * len(CONTENT)
        url = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def fetch(progress=None, name="weights"):
    files = {name: RemoteFile(len(CONTENT), hashlib.sha256(CONTENT).hexdigest())}
    return download("maker/model", REVISION, files, progress or Progress()) / name


def cut_at_three_quarters(hub):
    hub.allowance, allowance = 300_000, hub.allowance
    with pytest.raises(Exception, match="closed connection"):
        fetch()
    hub.allowance, hub.sent = allowance, 0


def test_a_file_is_fetched_once_to_where_other_programs_keep_it(hub):
    progress = Progress()
    assert fetch(progress).read_bytes() == CONTENT
    assert str(fetch()) == try_to_load_from_cache("maker/model", "weights", revision=REVISION)
    assert hub.sent == progress.stage.done == progress.stage.total == len(CONTENT)


def test_a_download_cut_at_three_quarters_fetches_only_the_rest(hub):
    cut_at_three_quarters(hub)
    progress = Progress()
    assert fetch(progress).read_bytes() == CONTENT
    assert hub.sent == progress.stage.done == progress.stage.total == 100_000


def test_a_server_that_ignores_ranges_still_gives_the_whole_file(hub):
    cut_at_three_quarters(hub)
    hub.ranges = False
    assert fetch().read_bytes() == CONTENT


def test_a_connection_that_keeps_dropping_is_tried_again(hub):
    hub.each_time = 90_000
    assert fetch().read_bytes() == CONTENT
    assert hub.sent == len(CONTENT)


def test_a_cancelled_download_keeps_what_it_has(hub):
    class Impatient(Progress):
        def advance(self, amount=1):
            if amount:
                raise Cancelled

    with pytest.raises(Cancelled):
        fetch(Impatient())
    progress = Progress()
    assert fetch(progress).read_bytes() == CONTENT
    assert progress.stage.done < len(CONTENT)


def test_other_bytes_are_refused_and_not_built_upon(hub):
    hub.content = CONTENT[::-1]
    with pytest.raises(ValueError, match="expected file"):
        fetch()
    hub.content = CONTENT
    assert fetch().read_bytes() == CONTENT


def test_a_file_that_the_hub_lacks_is_an_error(hub):
    with pytest.raises(Exception, match="404"):
        fetch(name="absent")

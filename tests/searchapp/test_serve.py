import json
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import urlopen

import pytest

from tests.builders import tagfill, write_photo, xmp


@contextmanager
def serving(*arguments):
    command = [
        sys.executable,
        "-m",
        "searchapp",
        "serve",
        "--no-browser",
        "--port=0",
        "--workers=0",
    ]
    with subprocess.Popen([*command, *arguments], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().removeprefix("Serving ").strip()
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


def wait_for(url, query, total):
    for _ in range(600):
        with urlopen(f"{url}api/search?q={query}") as response:
            if (found := json.load(response)["total"]) == total:
                return
        time.sleep(0.1)
    pytest.fail(f"{query} finds {found}, not {total}")


def test_serve_indexes_its_folder_and_follows_changes_live(storage, tmp_path):
    folder = tmp_path / "photos"
    write_photo(folder / "a.jpg", 1, tags=["boat"])
    with serving(folder) as url:
        assert urlsplit(url).hostname == "127.0.0.1"
        wait_for(url, "user:boat", 1)
        write_photo(folder / "new/b.jpg", 2, tags=["boat"])
        wait_for(url, "user:boat", 2)
        (folder / "a.jpg.xmp").write_bytes(xmp(["harbour"]))
        wait_for(url, "user:harbour", 1)
        (folder / "a.jpg").unlink()
        wait_for(url, "user:boat", 1)


def test_beyond_loopback_a_token_is_made_up_and_required(storage):
    with serving("--host=0.0.0.0") as url:
        address = urlsplit(url)
        assert len(address.query.removeprefix("token=")) >= 24
        with pytest.raises(HTTPError) as refusal:
            urlopen(f"http://127.0.0.1:{address.port}/api/search?q=")
        assert refusal.value.code in (401, 403)


def test_a_port_in_use_gets_a_message(storage):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = tagfill("serve", "--no-browser", "--port", taken.getsockname()[1], code=1)
    assert "Try another --port" in result.stderr

"""The command as a real process: signals, exit codes, streams and slow clients."""

import csv
import io
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import pytest
from PIL import Image

from tests.builders import json_lines, tagfill, write_photo

COMMAND = [sys.executable, "-m", "searchapp"]


@pytest.fixture
def folder(tmp_path):
    write_photo(tmp_path / "photos/a.jpg", 1, tags=["Łódź"])
    tagfill("index", tmp_path / "photos", "--features=hsv", "--workers=0")
    return tmp_path / "photos"


@contextmanager
def serving(*arguments):
    command = [*COMMAND, "serve", "--no-browser", "--port=0", "--workers=0", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().removeprefix("Serving ").strip()
        finally:
            process.send_signal(signal.SIGINT)


def get(url, **headers):
    with urlopen(Request(url, headers=headers), timeout=30) as response:
        return json.load(response)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_after_a_command_the_catalogues_one_file_is_the_whole_library(tmp_path):
    write_photo(tmp_path / "photos/a.jpg", 1, tags=["boat"])
    subprocess.run([*COMMAND, "index", tmp_path / "photos", "--features=hsv"], check=True)
    (tmp_path / "copy").mkdir()
    shutil.copy(tmp_path / "library/catalogue.sqlite", tmp_path / "copy")
    assert len(json_lines(tagfill("export", "--library", tmp_path / "copy"))) == 1


def test_ctrl_c_during_a_backup_leaves_the_last_one_whole(folder, tmp_path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    tagfill("backup", file := tmp_path / "backup.json")
    before = file.read_bytes()
    monkeypatch.setattr(json.JSONEncoder, "iterencode", interrupt)
    tagfill("backup", file, code=130)
    assert file.read_bytes() == before


def test_ctrl_c_while_the_command_starts_prints_no_traceback():
    interrupt_at_click = (
        "import runpy, signal, sys\n"
        "sys.addaudithook(lambda event, arguments: event == 'import' and arguments[0] == 'click'"
        " and signal.raise_signal(signal.SIGINT))\n"
        "runpy.run_module('searchapp', run_name='__main__')"
    )
    done = subprocess.run([sys.executable, "-c", interrupt_at_click], capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers through /proc")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_workers_start_ends_the_run_cleanly(tmp_path, number):
    for n in range(200):
        write_photo(tmp_path / f"photos/{n}.jpg", n)
    command = [*COMMAND, "index", tmp_path / "photos", "--features=classic", "--workers=2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0) as process:

        def children():
            with open(f"/proc/{process.pid}/task/{process.pid}/children") as file:
                return file.read().split()

        wait_until(lambda: len(children()) >= 3)
        time.sleep(0.05)
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        errors = process.stderr.read()
    assert process.returncode == 130
    assert "Traceback" not in errors
    assert "leaked" not in errors


def test_an_export_that_fails_for_a_photo_exits_with_an_error(folder):
    (folder / "a.jpg").write_bytes(b"no longer a photo")
    assert "1 failed" in tagfill("export", "--format=xmp", code=1).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs file names that are not text")
def test_a_csv_is_utf_8_whatever_the_file_names_and_the_systems_encoding(folder):
    write_photo(folder / os.fsdecode(b"caf\xe9.jpg"), 2)
    tagfill("index", "--workers=0")
    done = subprocess.run(
        [*COMMAND, "export", "--format=csv"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    rows = {row["path"]: row["tags"] for row in csv.DictReader(io.StringIO(done.stdout.decode()))}
    assert rows == {f"{folder}/a.jpg": "Łódź", f"{folder}/caf\\udce9.jpg": ""}


def test_output_survives_a_code_page_that_lacks_its_letters(folder):
    write_photo(folder / "Łódź.jpg", 2, tags=["boat"])
    tagfill("index", "--workers=0")
    done = subprocess.run(
        [*COMMAND, "search", "user:boat"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert "Łódź.jpg" in done.stdout.decode()


@pytest.mark.skipif(sys.platform != "linux", reason="needs file names that are not text")
def test_folders_are_still_followed_after_a_name_that_is_not_text(folder):
    with serving() as url:
        for count, name in enumerate([b"first.jpg", b"caf\xe9.jpg", b"after.jpg", b"last.jpg"], 2):
            write_photo(folder / os.fsdecode(name), count)
            wait_until(lambda count=count: get(f"{url}api/search")["total"] == count)


def test_a_token_with_an_equals_sign_works_as_bearer(folder):
    with serving("--token=a=b") as url:
        assert get(f"{url.partition('?')[0]}api/search", Authorization="Bearer a=b")["total"] == 1


def test_paused_downloads_hold_up_no_search(folder):
    with (folder / "a.jpg").open("ab") as file:
        file.truncate(40 << 20)
    with serving() as url, ExitStack() as downloads:
        for _ in range(9):
            client = socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=30)
            downloads.enter_context(client).sendall(
                b"POST /selection/download?all=1 HTTP/1.1\r\n"
                b"Host: localhost\r\nContent-Length: 0\r\n\r\n"
            )
            assert client.recv(15) == b"HTTP/1.1 200 OK"
        assert get(f"{url}api/search")["total"] == 1


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_many_previews_of_a_huge_picture_take_the_memory_of_one(tmp_path):
    Image.new("RGB", (6000, 5000)).save(tmp_path / "huge.png", compress_level=1)
    script = """
import re, sys
from concurrent.futures import ThreadPoolExecutor
from indexer.photos.decode import decode

for threads in 1, 6:
    list(ThreadPoolExecutor(threads).map(decode, [sys.argv[1]] * threads))
    print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "huge.png"])
    one, six = map(int, printed.split())
    assert six < 2 * one

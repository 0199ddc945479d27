import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from huggingface_hub import constants
from PIL import Image
from skimage import data

from indexer.features.faces import model
from indexer.features.faces.finder import FaceFinder

PORTRAIT = Image.fromarray(data.astronaut())
MIDDLE = (0.44, 0.23)
"""Of her face, which is about 110 pixels high."""


@pytest.fixture(scope="module")
def find(face_model):
    finder = FaceFinder(model.prepare(face_model))
    return lambda image: finder.find(np.asarray(image))


def middles(found):
    return (found[:, :2] + found[:, 2:4]) / 2


def test_a_portrait_has_one_face_where_it_should_be(find):
    found = find(PORTRAIT)
    assert middles(found) == pytest.approx(np.array([MIDDLE]), abs=0.02)
    assert np.linalg.norm(found[0, 4:]) == pytest.approx(1, abs=0.05)


def test_she_is_the_same_when_small_tilted_or_filling_the_frame(find):
    scene = Image.new("RGB", (2000, 1500), "olive")
    scene.paste(PORTRAIT.resize((186, 186)), (1700, 1200))
    scene.paste(PORTRAIT.rotate(30), (100, 100))
    close = PORTRAIT.crop((150, 30, 300, 200)).resize((1500, 1700))
    both, one = find(scene), find(close)
    assert middles(both)[1] == pytest.approx([0.891, 0.828], abs=0.01)
    assert (len(both), len(one)) == (2, 1)
    assert (np.vstack([both, one])[:, 4:] @ find(PORTRAIT)[0, 4:]).min() > 0.7


@pytest.mark.parametrize(
    "image",
    [Image.fromarray(data.coffee()), Image.new("RGB", (1, 1)), Image.new("RGB", (4000, 3))],
    ids=["coffee", "a dot", "a line"],
)
def test_pictures_of_nobody_have_no_faces(find, image):
    assert find(image).shape == (0, 4 + model.DIMENSIONS)


@pytest.fixture
def hub(face_model, tmp_path, monkeypatch):
    """What a local stand-in for the hub sends, by address. Each answer is sent once."""
    files = {
        f"/{repository}/resolve/main/{name}": (face_model / name).read_bytes()
        for name, repository in model.REPOSITORIES.items()
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = files.pop(self.path, b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        address = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/resolve/{{revision}}/"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "{filename}")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.delenv("TAGFILL_FACE_MODEL")
        yield files
        server.shutdown()


def test_the_model_is_downloaded_once(hub, face_model):
    found = model.prepare()
    assert found.recogniser.read_bytes() == (face_model / model.RECOGNISER).read_bytes()
    assert not hub
    assert model.prepare() == found


@pytest.mark.parametrize("spoil", [lambda body: body[::-1], lambda body: b""])
def test_a_wrong_or_missing_download_is_refused_in_one_line_and_not_kept(hub, spoil):
    address, body = hub.popitem()
    hub[address] = spoil(body)
    with pytest.raises(model.FaceModelUnavailable, match=r"\A.*--face-model DIR.\Z"):
        model.prepare()
    hub[address] = body
    assert model.prepare().recogniser.read_bytes() == body


def test_a_folder_with_other_files_is_refused_and_left_alone(face_model, tmp_path):
    folder = shutil.copytree(face_model, tmp_path / "model")
    (folder / model.DETECTOR).write_bytes(b"something else")
    with pytest.raises(model.FaceModelUnavailable, match="not the published file"):
        model.prepare(folder)
    assert (folder / model.DETECTOR).exists()

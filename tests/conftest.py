import os
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings

from indexer.storage.storage import Storage
from testkit import faces
from testkit.owner import Owner

_NO_PHOTOS = "the evaluation photos are not beside the checkout, in ../shared/data"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
os.environ["TAGFILL_FACE_MODEL"] = str(faces.MODEL)  # No test downloads it.
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _spare_the_real_library(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGFILL_LIBRARY", str(tmp_path / "library"))


@pytest.fixture(autouse=True)
def _keep_the_environment():
    """A dask cluster limits the threads of all later processes, which changes their rounding."""
    with mock.patch.dict(os.environ):
        yield


@pytest.fixture
def storage(tmp_path):
    """Empty, needing no model, and the one that commands use by default."""
    storage = Storage(tmp_path / "library")
    storage.settings.features = "hsv"
    return storage


@pytest.fixture
def owner(tmp_path):
    """Drives a new library through commands and routes."""
    owner = Owner(tmp_path)
    yield owner
    owner.stop_server()


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(_NO_PHOTOS)
    return folder


@pytest.fixture(scope="session")
def model():
    from indexer.features.embedding.model import ModelUnavailable, prepare

    try:
        return prepare()
    except ModelUnavailable as error:
        pytest.skip(f"the embedding model is not available: {error}")


@pytest.fixture(scope="session")
def face_model():
    if not faces.MODEL.is_dir():
        pytest.skip("needs the face model, which .ci/face-model fetches")
    return faces.MODEL


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With TAGFILL_TEST_STRICT set, the only reason to skip is absent evaluation photos."""
    report = yield
    if os.environ.get("TAGFILL_TEST_STRICT") and report.skipped:
        reason = report.longrepr[-1]
        if _NO_PHOTOS not in reason:
            report.outcome, report.longrepr = "failed", reason
    return report

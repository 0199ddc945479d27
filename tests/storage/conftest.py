import pytest

from testkit.owner import Owner


@pytest.fixture
def owner(tmp_path):
    owner = Owner(tmp_path)
    yield owner
    owner.stop_server()

"""A small real library behind the application.

Of each colour there are 14 photos, `red-0.jpg` to `red-13.jpg`, in a folder of that name. The
first ten are tagged with it, and learning has to find the other four.
"""

import pytest

from indexer.api import Library
from searchapp.background import Indexing
from searchapp.web.app import create_app
from tests.builders import COLOURS, by_name, index, user_tags, write_photo

SIZES = [(96, 64), (64, 96), (80, 80), (128, 54)]


class Site:
    def __init__(self, root):
        self.folder = root.resolve() / "photos"
        self.folder.mkdir()
        self.library = Library(root / "library", serving=True)
        self.storage = self.library.storage
        self.storage.settings.features = "hsv"
        self.indexing = Indexing(self.library, workers=0)
        self.app = create_app(self.library, self.indexing)
        self.app.testing = True
        self.client = self.app.test_client()

    def fill(self):
        for shade, colour in enumerate(COLOURS):
            for number in range(14):
                write_photo(
                    self.folder / colour / f"{colour}-{number}.jpg",
                    100 * shade + number,
                    colour=colour,
                    tags=[colour] if number < 10 else [],
                    taken=f"{2019 + number % 2}:0{shade + 1}:{number + 1:02} 12:00:00",
                    size=SIZES[number % 4],
                )
        return self.index()

    def index(self):
        index(self.storage, self.folder)
        return self

    def photo(self, name):
        return by_name(self.storage)[name if "." in name else f"{name}.jpg"].id

    def tag(self, name):
        return self.storage.tags.tree().find(tuple(name.split("|"))).id

    def user_tags(self, name):
        return user_tags(self.storage)[f"{name}.jpg"]

    def get(self, path, **query):
        response = self.client.get(f"/api{path}", query_string=query)
        assert response.status_code == 200, response.text
        return response.json

    def post(self, path, status=200, **body):
        response = self.client.post(f"/api{path}", json=body)
        assert response.status_code == status, response.text
        return response.json

    def find(self, query, **options):
        photos = self.get("/search", q=query, stack=0, **options)["photos"]
        return [photo["name"].removesuffix(".jpg") for photo in photos]

    def pages(self):
        """An address for every page, given a filled library."""
        photo, red, folder = self.photo("red-12"), self.tag("red"), self.storage.folders.all()[0].id
        return [
            *("/", "/search?q=red", "/search?q=nothing", "/search/image", "/help", "/places"),
            *(f"/photos/{photo}{rest}" for rest in ("", "/similar", "/faces", f"/why/{red}")),
            *("/review", f"/review/{red}", "/teach", "/teach?tag=new"),
            *("/tags", f"/tags/{red}", f"/tags/{red}/merge?into=blue", "/topics", "/topics/1"),
            *("/tags/merges", "/people", "/edits", "/library", "/progress", "/library/sidecars"),
            *(f"/library/folders{rest}" for rest in ("", f"/{folder}", f"/{folder}/remove")),
        ]


@pytest.fixture
def bare(tmp_path):
    """With no photos yet."""
    return Site(tmp_path)


@pytest.fixture
def site(bare):
    return bare.fill()


@pytest.fixture(scope="session")
def shared_site(tmp_path_factory):
    """Filled, for tests that change nothing."""
    return Site(tmp_path_factory.mktemp("site")).fill()

"""A library as its owner meets it: through commands, and the routes of a server."""

import json
from pathlib import Path

from click.testing import CliRunner

from indexer.api import Library
from searchapp.background import Indexing
from searchapp.cli import main
from searchapp.web.app import create_app
from searchapp.web.services import Services
from testkit.builders import write_photo


class Owner:
    """Only one at a time may use routes."""

    _app = None

    def __init__(self, root, library="library"):
        self.photos, self.library = Path(root).resolve() / "photos", Path(root) / library
        self._opened = self._client = None

    def run(self, *arguments, code=0):
        """Run a command in this process, and return all that it printed."""
        words = [str(each) for each in (*arguments, "--library", self.library)]
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.output if code else result.stdout

    def index(self, *folders):
        return self.run("index", *folders, "--features=hsv", "--workers=0")

    def start_with(self, **keywords):
        """Index one photo for each name given, with those keywords embedded."""
        for seed, (name, tags) in enumerate(keywords.items()):
            write_photo(self.photos / f"{name}.jpg", seed, tags=tags)
        self.index(self.photos)

    def read_again(self):
        for path in self.photos.glob("*.jpg"):
            path.touch()
        self.index()

    def write_sidecars(self):
        self.run("export", "--format=xmp")

    @property
    def client(self):
        if self._client is None:
            self._opened = Library(self.library)
            # Compiling an application's routes would take a fifth of a sequence's time.
            app = Owner._app = Owner._app or create_app(self._opened)
            app.extensions["tagfill"] = Services(self._opened, Indexing(self._opened))
            self._client = app.test_client()
        return self._client

    def stop_server(self):
        if self._opened:
            self._opened.close()
        self._opened = self._client = None

    def get(self, path, /, **query):
        response = self.client.get(f"/api{path}", query_string=query)
        assert response.status_code == 200, response.text
        return response.json

    def post(self, path, /, status=200, **body):
        response = self.client.post(f"/api{path}", json=body)
        assert response.status_code == status, response.text
        return response.json

    def find(self, query, **options):
        """Return the ids of a search's photos, by file name without its extension."""
        photos = self.get("/search", q=query, stack=0, limit=1000, **options)["photos"]
        return {Path(photo["path"]).stem: photo["id"] for photo in photos}

    def tag(self, text):
        """Return what the Tags page says of the tag `A|B`."""
        listed = self.get("/tags", limit=1000)["tags"]
        return next(tag for tag in listed if "|".join(tag["path"]) == text)

    def tag_id(self, text):
        """Return a tag's id, though no photo may have it."""
        return self.client.application.extensions["tagfill"].library.tag(text).id

    def edit(self, verb, tag, *names):
        """`add` or `reject` a tag on photos, and return the edit's id."""
        return self.post(f"/edits/{verb}", tag=tag, photo=[self.find("")[n] for n in names])["edit"]

    def rename(self, tag, name):
        return self.post(f"/tags/{self.tag(tag)['id']}/rename", name=name)["edit"]

    def merge(self, tag, into):
        return self.post(f"/tags/{self.tag(tag)['id']}/merge", into_id=self.tag(into)["id"])["edit"]

    def spread(self, tag, ruling):
        return self.post(f"/tags/{self.tag(tag)['id']}/spread", spread=ruling)["edit"]

    def undo(self, edit):
        return self.post("/edits/undo", edit=edit)["redo"]

    def exported(self):
        return [json.loads(line) for line in self.run("export").splitlines()]

    def user_tags(self):
        """Return each photo's own tags as `A|B` text, without those that are another's parent."""
        tags = {}
        for photo in self.exported():
            paths = [tag["path"] for tag in photo["tags"] if tag["source"] == "user"]
            leaves = [path for path in paths if not any(path == other[:-1] for other in paths)]
            tags[Path(photo["path"]).stem] = set(map("|".join, leaves))
        return tags

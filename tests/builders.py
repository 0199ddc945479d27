"""Real photo files, libraries and commands for tests."""

import json

from click.testing import CliRunner

from searchapp.cli import main
from testkit.builders import COLOURS, index, reject, write_photo, xmp  # noqa: F401


def by_name(storage):
    return {photo.path.replace("\\", "/").rpartition("/")[2]: photo for photo in storage.photos}


def user_tags(storage):
    """Each photo's file name, and its user tags as `A|B` text."""
    tree = storage.tags.tree()
    return {
        name: {"|".join(tree[tag_id].path) for tag_id in photo.user_tags}
        for name, photo in by_name(storage).items()
    }


def tagfill(*arguments, code=0):
    """Run a command in this process, and check its exit code."""
    result = CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def json_lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]

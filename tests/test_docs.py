import re
from pathlib import Path

import click
import pytest

from indexer.api import Library
from indexer.storage.catalogue import FORMAT_VERSION
from searchapp.cli import main
from searchapp.web.app import create_app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def options(name):
    parameters = main.get_command(None, name).params
    found = (p.opts + p.secondary_opts for p in parameters if isinstance(p, click.Option))
    return {option for each in found for option in each} - {"--library"}


@pytest.mark.parametrize("name", main.commands)
def test_every_command_and_option_is_documented(name):
    section = read("docs/commands.md").split(f"\n## tagfill {name}\n")[1].split("\n## ")[0]
    shared = options("index") if name == "serve" else set()
    assert options(name) - shared - set(re.findall(r"--[a-z-]+", section)) == set()


def test_every_route_is_documented(storage):
    def general(route):
        """A JSON twin and a table's download are documented with their page."""
        route = re.sub(r"<[^>]*>|\{[^}]*\}|\b[A-Z_]+\b", "*", route)
        return route.removeprefix("/api").removesuffix("/*.*") or "/"

    text = read("docs/api.md") + read("docs/evaluation.md")
    documented = {general(route) for route in re.findall(r"[` ](/[^`\s?]*)", text)}
    routes = create_app(Library(storage.root)).url_map.iter_rules()
    assert {
        general(rule.rule) for rule in routes if rule.endpoint != "static"
    } - documented == set()


def test_the_format_version_is_documented():
    assert f"format is **{FORMAT_VERSION}**" in read("docs/storage.md")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings_that_exist(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(path), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}


def test_ci_runs_the_readmes_test_command():
    command = next(line for line in read("README.md").splitlines() if line.endswith("pytest"))
    assert command in read(".ci/run")

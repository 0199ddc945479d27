"""Installs the last commit from a wheel and from a git URL, and uses it outside the checkout.

    python -m benchmarks.install [--python PYTHON ...]

Each install gets a new virtual environment, indexes a folder, serves a page with its CSS, and
runs the examples of docs/python.md.
Anything that Python would print as a warning fails the check.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import urlopen

import click

from benchmarks import ROOT
from testkit.builders import write_photo
from testkit.server import serving


def run(*command: object, cwd: Path) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(done.stdout + done.stderr)
    return done


def use(tagfill: Path, work: Path) -> None:
    for number in range(6):
        write_photo(work / f"photos/{number}.jpg", number, tags=["boat"] * (number < 2))
    library = "--library", work / "library"
    errors = run(tagfill, "index", "photos", *library, cwd=work).stderr
    found = run(tagfill, "search", "user:boat", *library, cwd=work)
    with serving(library[1], tagfill=[tagfill], cwd=work, stderr=subprocess.PIPE) as (server, url):
        page = urlopen(url + "search?q=boat").read().decode()
        sheets = re.findall(r'href="([^"]+\.css)"', page)
        types = {urlopen(urljoin(url, each)).headers.get_content_type() for each in sheets}
        server.terminate()
        errors += found.stderr + server.stderr.read()
    if len(found.stdout.splitlines()) != 2 or types != {"text/css"} or "warn" in errors.lower():
        raise click.ClickException(f"Found:\n{found.stdout}Style sheets: {types}\n{errors}")


def run_examples(python: Path, work: Path) -> None:
    (work / "tags.csv").write_text("path,tags\nphotos/0.jpg,dog\n")
    manual = (ROOT / "docs/python.md").read_text(encoding="utf-8").replace("~/Pictures", "photos")
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        (work / "example.py").write_text(example, encoding="utf-8")
        if errors := run(python, "example.py", cwd=work).stderr:
            raise click.ClickException(errors)


@click.command(help=__doc__)
@click.option("--python", "pythons", multiple=True, default=[sys.executable])
def main(pythons: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        url, wheels = f"git+{ROOT.as_uri()}", Path(scratch)
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", url, cwd=wheels)
        for python in pythons:
            for name, source in ("a wheel", next(wheels.glob("*.whl"))), ("a git URL", url):
                with tempfile.TemporaryDirectory() as folder:
                    work = Path(folder)
                    run(python, "-m", "venv", "venv", cwd=work)
                    run(work / "venv/bin/pip", "install", source, cwd=work)
                    use(work / "venv/bin/tagfill", work)
                    run_examples(work / "venv/bin/python", work)
                    print(f"{run(python, '-V', cwd=work).stdout.strip()}, from {name}: works")


if __name__ == "__main__":
    main()

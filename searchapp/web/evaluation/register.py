"""Adds the dashboard to an application."""

from flask import Flask

from searchapp.web.evaluation import (
    compare,
    cut,
    jobs,
    overview,
    pictures,
    retrieval,
    spot_checks,
    tags,
)
from searchapp.web.evaluation.saved import SavedRuns, when
from searchapp.web.job import Job


def add_dashboard(app: Flask) -> None:
    library = app.extensions["tagfill"].library
    app.extensions["evaluation job"] = Job()
    app.extensions["saved runs"] = runs = SavedRuns(library.root)
    app.add_template_global(runs.leading, "leading_run")
    app.add_template_filter(when)
    for module in (overview, jobs, retrieval, tags, cut, compare, spot_checks, pictures):
        app.register_blueprint(module.blueprint, name=f"evaluation_{module.blueprint.name}")

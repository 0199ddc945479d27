"""The dashboard at `/evaluation`: saved runs, the cut and spot checks."""

import threading

from flask import Flask

from searchapp.job import Job
from searchapp.web.evaluation import history, jobs, overview, pictures, search, spot_checks, tags
from searchapp.web.evaluation.saved import RunCache
from searchapp.web.evaluation.tables import when


def add_dashboard(app: Flask) -> None:
    app.extensions["evaluation job"] = Job()
    app.extensions["saved runs"] = runs = RunCache(app.extensions["tagfill"].library.runs)
    app.add_template_global(runs.leading, "leading_run")
    app.add_template_filter(when)
    for module in (overview, jobs, search, tags, history, spot_checks, pictures):
        app.register_blueprint(module.blueprint, name=f"evaluation_{module.blueprint.name}")
    if runs.ids():
        threading.Thread(target=_warm_up, args=(app, runs), daemon=True).start()


def _warm_up(app: Flask, runs: RunCache) -> None:
    """Read the runs and compile the templates now, so that the first visit is quick."""
    runs.summaries()
    for name in app.jinja_env.list_templates():
        if name.startswith(("evaluation/", "parts/")):
            app.jinja_env.get_template(name)

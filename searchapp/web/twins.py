"""Gives every page and every action a JSON twin under `/api`, from one view function."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from flask import Blueprint, flash, jsonify, redirect, render_template, request
from werkzeug import Response

Data = dict[str, Any]
"""Plain data, which serves both as a template's variables and as JSON."""

MAX_MESSAGE = 300
"""Characters of a message, which travels to the next page in a cookie."""


@dataclass(frozen=True)
class Done:
    """What an action's view returns."""

    message: str
    edit: int | None = None
    """The id that undoes it, where it can be undone."""
    location: str | None = None
    """The page to go on to. Without one, the browser stays where it was."""
    data: Data = field(default_factory=dict)


def wants_json() -> bool:
    return request.path.startswith("/api/")


def html(template: str, data: Data, status: int = 200) -> Response:
    """Render a page. Bytes of a file name that are not text show as question marks."""
    body = render_template(template, **data).encode("utf-8", "replace")
    return Response(body, status, mimetype="text/html")


def page(
    blueprint: Blueprint, rule: str, template: str, methods: Sequence[str] = ("GET",)
) -> Callable[[Callable[..., Data]], Callable[..., Data]]:
    """Serve a view's data through `template` at `rule`, and as JSON at `/api` + `rule`."""

    def register(view: Callable[..., Data]) -> Callable[..., Data]:
        def respond(**arguments: Any) -> Response:
            data = view(**arguments)
            return jsonify(data) if wants_json() else html(template, data)

        _add_twins(blueprint, rule, view.__name__, respond, methods)
        return view

    return register


def action(blueprint: Blueprint, rule: str) -> Callable[[Callable[..., Done]], Callable[..., Done]]:
    """Serve a change by POST: a form is sent on to a page with a message, `/api` gets JSON."""

    def register(view: Callable[..., Done]) -> Callable[..., Done]:
        def respond(**arguments: Any) -> Response:
            done = view(**arguments)
            if wants_json():
                return jsonify(
                    message=done.message, edit=done.edit, location=done.location, **done.data
                )
            flash(done.message[:MAX_MESSAGE], str(done.edit or ""))
            return redirect(done.location or previous_page() or "/", 303)

        _add_twins(blueprint, rule, view.__name__, respond, ["POST"])
        return view

    return register


def _add_twins(
    blueprint: Blueprint,
    rule: str,
    name: str,
    respond: Callable[..., Response],
    methods: Sequence[str],
) -> None:
    blueprint.add_url_rule(rule, name, respond, methods=methods)
    blueprint.add_url_rule(f"/api{rule}", f"{name}_json", respond, methods=methods)


def previous_page() -> str | None:
    """Return the address that the request came from, if it is one of this server's."""
    referrer = request.referrer or ""
    here = (f"http://{request.host}/", f"https://{request.host}/")
    return referrer if referrer.startswith(here) else None

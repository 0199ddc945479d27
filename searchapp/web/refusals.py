"""Sends a refused form back to its page, with what was typed and the reason beside it."""

from dataclasses import dataclass, field

from flask import flash, g, redirect, request, session
from werkzeug import Response

from searchapp.web.twins import LONGEST_MESSAGE, previous_page, wants_json

_MOST_TEXT = 1500
"""Characters of a form that travel back in the cookie."""


@dataclass
class Refusal:
    """What templates see as `refused()`. It is empty unless a form has just been refused."""

    address: str = ""
    message: str = ""
    fields: dict[str, list[str]] = field(default_factory=dict)

    def typed(self, address: str, name: str, default: str = "") -> str:
        """Return what the refused form held in a field, or else the default."""
        return self.fields.get(name, [default])[-1] if address == self.address else default


def send_back(message: str) -> Response | None:
    """Return a redirect to the page that the refused form is on, if it came from one of ours."""
    if request.method != "POST" or wants_json() or not (address := previous_page()):
        return None
    fields, room = {}, _MOST_TEXT
    for name, values in sorted(request.form.lists(), key=lambda each: len(ascii(each))):
        if (room := room - len(ascii((name, values)))) >= 0:
            fields[name] = values
    session["refused"] = [request.path, message[:LONGEST_MESSAGE], fields]
    if "shows_refusal" not in request.form:
        flash(message[:LONGEST_MESSAGE], "")
    return redirect(f"{address}#refusal", 303)


def refused() -> Refusal:
    if "refusal" not in g:
        g.refusal = Refusal(*session.pop("refused", ()))
    return g.refusal

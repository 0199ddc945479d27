"""To be removed once the dashboard imports `parameters`."""

from searchapp.web.parameters import requested_page

__all__ = ["requested_page"]

"""To be removed once the dashboard imports `searchapp.job`."""

from searchapp.job import Job

__all__ = ["Job"]

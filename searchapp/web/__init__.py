"""The Flask application: pages rendered on the server, each with a JSON twin under `/api`."""

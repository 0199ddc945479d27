"""The command line, query ranking, and the Flask pages with their JSON twins."""

"""One blueprint for each part of the application."""

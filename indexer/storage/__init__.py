"""What is stored: the SQLite catalogue, the feature arrays and the Whoosh index."""

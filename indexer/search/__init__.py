"""Search: the Whoosh index and its cache of arrays, the query parser, matching and facets."""

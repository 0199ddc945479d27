"""From the text in the search box to ranked photos."""

import indexer.library.search  # noqa: F401 (silences Whoosh, which the parser imports)

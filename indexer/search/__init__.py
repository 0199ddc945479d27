"""The search index: Whoosh, a NumPy copy of its postings, and the changes not yet in either."""

import warnings

# Python warns of Whoosh's old-fashioned literals when it first compiles them.
warnings.filterwarnings("ignore", category=SyntaxWarning, module=r".*\bwhoosh\b")

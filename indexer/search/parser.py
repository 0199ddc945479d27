"""Text to a Whoosh query tree of And, Or, Not and `Clause`s.

Whoosh's parser forgives: it reads `-cat` as `cat` and drops a stray OR or bracket, and so would
search for something else in silence. Here its tokens are checked before it builds the tree.
"""

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, pairwise

from indexer.search.syntax import (
    DEEPEST_BRACKETS,
    FILTERS,
    LONGEST_QUERY,
    MOST_TERMS,
    TAG_FILTERS,
    QueryError,
)
from indexer.search.words import split_at_particles

# Python warns of Whoosh's old-fashioned literals when it first compiles them.
with warnings.catch_warnings(action="ignore"):
    from whoosh.qparser import QueryParser, plugins, syntax
    from whoosh.query import And, Every, Not, Or, Query, Term

__all__ = ["And", "Clause", "Every", "Not", "Or", "Query", "parse"]

Open, Close = plugins.GroupPlugin.OpenBracket, plugins.GroupPlugin.CloseBracket

_FILTER_LIKE = re.compile(r"([A-Za-z]+):")

TermLength = Callable[[str | None, Sequence[str]], int]
"""Returns how many of the words belong to the filter with this name, or with None to a NOT."""


class Clause(Term):
    """A leaf: neighbouring plain words, a quoted phrase or a prefix, perhaps under a filter."""

    def __init__(
        self,
        fieldname: str | None,
        text: str,
        *,
        quoted: bool = False,
        prefix: bool = False,
        spans: Sequence[tuple[int, int]] = ((0, 0),),
        outer_start: int | None = None,
    ) -> None:
        super().__init__(fieldname, text)
        self.quoted, self.prefix, self.spans = quoted, prefix, spans
        self.startchar, self.endchar = spans[0][0], spans[-1][1]
        self.plain = not (fieldname or quoted or prefix)
        self.texts = [text] if quoted else text.split(" ")
        """One for each of `spans`, which are places in the query."""
        self.outer_start = outer_start
        """Where it starts, with any NOT, if the query would be well formed without it."""
        self.stands_alone = self.plain and outer_start == self.startchar
        """Whether it is plain words that no operator or bracket applies to."""

    def part(self, start: int, stop: int) -> "Clause":
        """Return the clause of some of its words."""
        text = " ".join(self.texts[start:stop])
        return Clause(self.fieldname, text, quoted=self.quoted, spans=self.spans[start:stop])

    def split_at_particles(self) -> "Clause":
        """Return the clause with unspaced Japanese or Chinese in pieces, as if they were words."""
        pieces = [split_at_particles(text) for text in self.texts]
        if self.quoted or len(pieces) == sum(map(len, pieces)):
            return self
        spans = [
            span
            for each, (start, _) in zip(pieces, self.spans, strict=True)
            for span in pairwise(accumulate(map(len, each), initial=start))
        ]
        return Clause(None, " ".join(chain(*pieces)), spans=spans, outer_start=self.outer_start)

    def check(self) -> None:
        """Refuse a mistake in the syntax that would otherwise be searched for as a word."""
        name = None if self.fieldname else _FILTER_LIKE.match(self.text)
        if self.quoted or not (name or "*" in self.text):
            return
        if not name:
            message = "A * can only end a word, as in tig*."
        elif name[1].lower() in FILTERS:
            message = f"{name[0]} needs a word right after it."
        else:
            message = f"There is no filter {name[0]}. Use {', '.join(FILTERS)}, or quote it."
        raise QueryError(message, self.startchar)


class _Words(syntax.TextNode):
    text: str
    spans: list[tuple[int, int]]
    outer_start: int | None = None

    def __init__(
        self, name: str | None, straight: str | None, curly: str | None, bare: str | None
    ) -> None:
        self.quoted = bare is None
        self.prefix = bare is not None and bare.endswith("*") and bool(bare.strip("*"))
        text = bare or curly or (straight or "").replace('""', '"')
        super().__init__(text[:-1] if self.prefix else text)
        self.fieldname = name.lower() if name and name.lower() in FILTERS else None
        if name and not self.fieldname:
            self.text = f"{name}:{self.text}"

    def query(self, parser: QueryParser) -> Clause:
        return Clause(
            self.fieldname,
            self.text,
            quoted=self.quoted,
            prefix=self.prefix,
            spans=self.spans,
            outer_start=self.outer_start,
        )


class _WordsPlugin(plugins.TaggingPlugin):
    priority = 10
    nodetype = _Words
    expr = (
        r"(?:(?P<name>[A-Za-z]+):(?=[^\s()]))?"
        r'(?:"(?P<straight>(?:[^"]|"")*+)"|[“„](?P<curly>[^“”]*)[“”]|(?P<bare>[^\s()"“”„]+))'
    )


_PARSER = QueryParser(
    None,
    schema=None,
    plugins=[
        plugins.GroupPlugin(),
        plugins.OperatorsPlugin(
            Not=r'NOT(?![^\s()"])|-|[–—−](?=[^\s)])',
            And=r'AND(?![^\s()"])',
            Or=r'OR(?![^\s()"])',
            AndNot=None,
            AndMaybe=None,
            Require=None,
        ),
        _WordsPlugin(),
    ],
)


def parse(text: str, term_length: TermLength) -> Query:
    """Return the query's tree. NOT binds tightest, then AND, then OR. No text matches all."""
    if len(text) > LONGEST_QUERY:
        raise QueryError(f"A query can be at most {LONGEST_QUERY:,} characters.", LONGEST_QUERY)
    tokens = [token for token in _PARSER.tag(text) if not token.is_ws()]
    if not tokens:
        return Every()
    _check_terms(tokens)
    _check_brackets(tokens)
    _check_operators(tokens, text)
    tokens = list(_grouped(tokens, term_length))
    _mark_removable(tokens)
    if len(tokens) == 1:  # Most queries, for which building a tree takes longer than searching.
        return tokens[0].query(_PARSER)
    return _PARSER.filterize(syntax.AndGroup(_with_ands(tokens))).query(_PARSER)


def _check_terms(tokens: list[syntax.SyntaxNode]) -> None:
    terms = [token for token in tokens if token.is_text()]
    for term in terms:
        if not isinstance(term, _Words):
            raise QueryError("This quotation mark is never closed.", term.startchar)
    if len(terms) > MOST_TERMS:
        raise QueryError(
            f"A query can have at most {MOST_TERMS} words.", terms[MOST_TERMS].startchar
        )
    for term in terms:
        if not term.text.strip():
            raise QueryError("There is nothing between these quotation marks.", term.startchar)


def _check_brackets(tokens: list[syntax.SyntaxNode]) -> None:
    opened = []
    for token in tokens:
        if isinstance(token, Open):
            opened.append(token.startchar)
            if len(opened) > DEEPEST_BRACKETS:
                raise QueryError(f"Brackets can be at most {DEEPEST_BRACKETS} deep.", opened[-1])
        elif isinstance(token, Close):
            if not opened:
                raise QueryError("This bracket closes nothing.", token.startchar)
            opened.pop()
    if opened:
        raise QueryError("This bracket is never closed.", opened[-1])


def _check_operators(tokens: list[syntax.SyntaxNode], text: str) -> None:
    for before, token in pairwise([None, *tokens, None]):
        if isinstance(before, syntax.Operator):
            loose_dash = before.text == "-" and text[before.endchar :][:1].isspace()
            if loose_dash or not _starts_term(token):
                raise QueryError(f"“{before.text}” needs a word right after it.", before.startchar)
        if isinstance(token, syntax.InfixOperator) and not _ends_term(before):
            raise QueryError(f"“{token.text}” needs a word before it.", token.startchar)
        if isinstance(before, Open) and isinstance(token, Close):
            raise QueryError("There is nothing between these brackets.", before.startchar)


def _grouped(
    tokens: list[syntax.SyntaxNode], term_length: TermLength
) -> Iterator[syntax.SyntaxNode]:
    """Join neighbouring words. A NOT or a filter takes only those that make one term."""
    start = 0
    while start < len(tokens):
        first, end = tokens[start], start + 1
        if _is_bare(first):
            while end < len(tokens) and _is_bare(tokens[end]) and not tokens[end].fieldname:
                end += 1
            if first.fieldname or (start and isinstance(tokens[start - 1], syntax.PrefixOperator)):
                end = start + term_length(first.fieldname, [w.text for w in tokens[start:end]])
            first.text = " ".join(word.text for word in tokens[start:end])
        if isinstance(first, _Words):
            first.spans = [(word.startchar, word.endchar) for word in tokens[start:end]]
        yield first
        start = end


def _mark_removable(tokens: list[syntax.SyntaxNode]) -> None:
    """Give an `outer_start` to the words outside brackets, unless AND or OR stands among them."""
    depths = accumulate(isinstance(token, Open) - isinstance(token, Close) for token in tokens)
    outer = [token for token, depth in zip(tokens, depths, strict=True) if not depth]
    if not any(isinstance(token, syntax.InfixOperator) for token in outer):
        start = None
        for token in outer:
            start = token.startchar if start is None else start
            if isinstance(token, _Words):
                token.outer_start = start
            start = start if isinstance(token, syntax.PrefixOperator) else None


def _with_ands(tokens: list[syntax.SyntaxNode]) -> list[syntax.SyntaxNode]:
    """Write out each AND, so that it binds before OR, and cancel NOT NOT, which trips Whoosh."""
    written: list[syntax.SyntaxNode] = []
    for token in tokens:
        before = written[-1] if written else None
        if isinstance(before, syntax.PrefixOperator) and isinstance(token, syntax.PrefixOperator):
            written.pop()
            continue
        if _ends_term(before) and _starts_term(token):
            written.append(syntax.InfixOperator("AND", syntax.AndGroup))
        written.append(token)
    return written


def _is_bare(token: syntax.SyntaxNode) -> bool:
    plain = isinstance(token, _Words) and not token.quoted and not token.prefix
    return plain and token.fieldname in (None, *TAG_FILTERS, "camera", "lens", "folder", "place")


def _starts_term(token: syntax.SyntaxNode | None) -> bool:
    return isinstance(token, _Words | Open | syntax.PrefixOperator)


def _ends_term(token: syntax.SyntaxNode | None) -> bool:
    return isinstance(token, _Words | Close)

"""Text to a Whoosh query tree of And, Or, Not and `Clause`s.

Whoosh's parser forgives: it reads `-cat` as `cat` and drops a stray OR or bracket, and so would
search for something else in silence. Here its tokens are checked before it builds the tree.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from indexer.search.syntax import (
    DEEPEST_BRACKETS,
    FILTERS,
    LONGEST_QUERY,
    MOST_TERMS,
    TAG_FILTERS,
    QueryError,
)

# Python warns of Whoosh's old-fashioned literals when it first compiles them.
with warnings.catch_warnings(action="ignore"):
    from whoosh.qparser import QueryParser, plugins, syntax
    from whoosh.query import And, Every, Not, Or, Query, Term

__all__ = ["And", "Clause", "Every", "Not", "Or", "Query", "parse"]

Open, Close = plugins.GroupPlugin.OpenBracket, plugins.GroupPlugin.CloseBracket

Grouper = Callable[[Sequence[str], bool], list[int]]
"""Cuts neighbouring words into terms, and gives the number of words in each. It is also told
whether the first word is bound to a NOT or a filter."""


class Clause(Term):
    """A leaf: words, a quoted phrase or a prefix, perhaps under a filter's name."""

    def __init__(self, node: "_Words") -> None:
        super().__init__(node.fieldname, node.text)
        self.quoted, self.prefix = node.quoted, node.prefix
        self.startchar, self.endchar = node.startchar, node.endchar
        self.plain = not (self.fieldname or self.quoted or self.prefix)


class _Words(syntax.TextNode):
    text: str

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
        return Clause(self)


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
            Not=r'NOT(?![^\s()"])|-',
            And=r'AND(?![^\s()"])',
            Or=r'OR(?![^\s()"])',
            AndNot=None,
            AndMaybe=None,
            Require=None,
        ),
        _WordsPlugin(),
    ],
)


def parse(text: str, group: Grouper) -> Query:
    """NOT binds tightest, then AND, written or not, then OR. No words at all match everything."""
    if len(text) > LONGEST_QUERY:
        raise QueryError(f"A query can be at most {LONGEST_QUERY:,} characters.", LONGEST_QUERY)
    tokens = [token for token in _PARSER.tag(text) if not token.is_ws()]
    if not tokens:
        return Every()
    _check_terms(tokens)
    _check_brackets(tokens)
    _check_operators(tokens, text)
    tokens = _with_ands(list(_grouped(tokens, group)))
    if len(tokens) == 1:
        return Clause(tokens[0])
    return _PARSER.filterize(syntax.AndGroup(tokens)).query(_PARSER)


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


def _grouped(tokens: list[syntax.SyntaxNode], group: Grouper) -> Iterator[syntax.SyntaxNode]:
    """Join the neighbouring words that `group` says are one term, as in `golden retriever`."""
    start = 0
    while start < len(tokens):
        first, end = tokens[start], start + 1
        if not _is_bare(first):
            yield first
        else:
            while end < len(tokens) and _is_bare(tokens[end]) and not tokens[end].fieldname:
                end += 1
            negated = start > 0 and isinstance(tokens[start - 1], syntax.PrefixOperator)
            run = tokens[start:end]
            for length in group([word.text for word in run], negated or bool(first.fieldname)):
                words, run = run[:length], run[length:]
                words[0].text = " ".join(word.text for word in words)
                yield words[0].set_range(words[0].startchar, words[-1].endchar)
        start = end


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
    return plain and token.fieldname in (None, *TAG_FILTERS)


def _starts_term(token: syntax.SyntaxNode | None) -> bool:
    return isinstance(token, _Words | Open | syntax.PrefixOperator)


def _ends_term(token: syntax.SyntaxNode | None) -> bool:
    return isinstance(token, _Words | Close)

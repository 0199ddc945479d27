"""The names that `--method` accepts, and the tagger behind each."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from indexer.errors import TagfillError
from indexer.evaluation.dataset import Dataset
from indexer.features.groups import EMBEDDING
from indexer.tagging.base import Tagger
from indexer.tagging.coit import Coit
from indexer.tagging.completion.tagger import Completion
from indexer.tagging.group_sparse import GroupSparse
from indexer.tagging.hpm import Hpm
from indexer.tagging.jec import Jec
from indexer.tagging.zero_shot import ZeroShot


class UnknownMethod(TagfillError):
    """The method or study does not exist, or not for the features chosen."""


class Method(NamedTuple):
    """A method's title, and the function that makes its tagger."""

    title: str
    make: Callable[[Dataset], Tagger]
    groups: tuple[str, ...] | None = None
    """The only feature groups that it uses. None takes all that were chosen."""


_paper_hpm = partial(Hpm, independent=True)

METHODS = {
    "tagfill": Method("tagfill's completion", lambda data: Completion(data.source.lexicon)),
    "zero-shot": Method("The text match alone", lambda _: ZeroShot(), (EMBEDDING,)),
    "hpm": Method("Hybrid probabilistic model", lambda _: Hpm()),
    "hpm-nmf": Method("HPM, independent as in the paper", lambda _: _paper_hpm()),
    "hpm-laplace": Method("HPM, Laplace", lambda _: _paper_hpm(smoothing="laplace")),
    "hpm-jm": Method("HPM, Jelinek-Mercer", lambda _: _paper_hpm(smoothing="jelinek-mercer")),
    "hpm-gaussian": Method("HPM, Gaussian kernel", lambda _: _paper_hpm(kernel="gaussian")),
    "coit": Method("Collaborative tagging", lambda _: Coit(), ()),
    "coit-nmf": Method("Collaborative tagging with NMF", lambda _: Coit(rank=160), ()),
    "jec-cpam": Method("Equal weights, on CPAM", lambda _: Jec(), ("cpam",)),
    "jec": Method("Equal weights", lambda _: Jec()),
    "group-sparse": Method("Group sparsity", lambda _: GroupSparse()),
    "least-squares": Method("No regulariser", lambda _: GroupSparse(regulariser="none")),
    "l2": Method("L2 regulariser", lambda _: GroupSparse(regulariser="l2")),
    "l1": Method("L1 regulariser", lambda _: GroupSparse(regulariser="l1")),
    "farthest-pairs": Method("Group sparsity, farthest pairs", lambda _: GroupSparse("farthest")),
    "keyword-pairs": Method("Group sparsity, keyword pairs", lambda _: GroupSparse("keywords")),
}


def groups_of(method: str, chosen: Sequence[str]) -> tuple[str, ...]:
    """Return those of the chosen feature groups that the method uses."""
    if method not in METHODS:
        raise UnknownMethod(f"There is no method {method!r}. Use all, {', '.join(METHODS)}.")
    own = METHODS[method].groups
    if missing := set(own or ()) - set(chosen):
        raise UnknownMethod(f"{method} needs {', '.join(missing)} among the features.")
    return tuple(chosen) if own is None else own


def possible_with(chosen: Sequence[str]) -> list[str]:
    """Return every method that the chosen feature groups allow."""
    return [name for name, method in METHODS.items() if set(method.groups or ()) <= set(chosen)]


def fit(method: str, data: Dataset) -> tuple[Tagger, Dataset]:
    """Train the method. Returns its tagger, and the data with only the groups that it uses."""
    data = data.only(groups_of(method, tuple(data.photos.features)))
    return METHODS[method].make(data).fit(data.train, data.vocabulary), data

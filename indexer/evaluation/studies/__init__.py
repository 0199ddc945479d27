"""The two papers' experiments, by the names that `--study` accepts."""

from collections.abc import Callable
from typing import NamedTuple

from indexer.evaluation.dataset import StudyInputs
from indexer.evaluation.methods import UnknownMethod
from indexer.evaluation.runs import StudyTable
from indexer.evaluation.studies import hpm, sparsity


class Experiment(NamedTuple):
    """A study's title, the function that runs it, and what that needs."""

    title: str
    run: Callable[[StudyInputs], list[StudyTable]]
    uses_features: bool = True
    needs_other_photos: bool = False


STUDIES = {
    "annotation-length": Experiment(
        "Precision and recall by tags per photo", hpm.annotation_length
    ),
    "nmf-rank": Experiment("HPM by NMF's rank", hpm.nmf_rank),
    "nmf-convergence": Experiment("NMF's convergence", hpm.nmf_convergence, uses_features=False),
    "scaling": Experiment("HPM's time and memory by training photos", hpm.scaling),
    "topics": Experiment("NMF's semantic groups", hpm.topics, uses_features=False),
    "penalty": Experiment("Accuracy and sparsity by λ", sparsity.penalty),
    "groups": Experiment("Each feature group's worth", sparsity.groups),
    "pair-distances": Experiment("Distances within pairs", sparsity.pair_distances),
    "transfer": Experiment("Weights from other photos", sparsity.transfer, needs_other_photos=True),
}


def study_named(name: str, *, has_other_photos: bool) -> Experiment:
    if name not in STUDIES:
        raise UnknownMethod(f"There is no study {name!r}. Use {', '.join(STUDIES)}.")
    if STUDIES[name].needs_other_photos and not has_other_photos:
        raise UnknownMethod(f"The {name} study needs a second set: --weights-from FILE.csv.")
    return STUDIES[name]

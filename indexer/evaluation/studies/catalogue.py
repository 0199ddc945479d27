"""The names that `--study` accepts."""

from collections.abc import Callable
from typing import NamedTuple

from indexer.evaluation.methods import UnknownMethod
from indexer.evaluation.runs import Table
from indexer.evaluation.studies import hpm, sparsity
from indexer.evaluation.studies.context import Context


class Study(NamedTuple):
    title: str
    run: Callable[[Context], list[Table]]
    uses_features: bool = True
    needs_other_photos: bool = False


STUDIES = {
    "annotation-length": Study("Precision and recall by tags per photo", hpm.annotation_length),
    "nmf-rank": Study("HPM by NMF's rank", hpm.nmf_rank),
    "nmf-convergence": Study("NMF's convergence", hpm.nmf_convergence, uses_features=False),
    "scaling": Study("HPM's time and memory by training photos", hpm.scaling),
    "topics": Study("NMF's semantic groups", hpm.topics, uses_features=False),
    "penalty": Study("Accuracy and sparsity by λ", sparsity.penalty),
    "groups": Study("Each feature group's worth", sparsity.groups),
    "pair-distances": Study("Distances within pairs", sparsity.pair_distances),
    "transfer": Study("Weights from other photos", sparsity.transfer, needs_other_photos=True),
}


def study_named(name: str, *, has_other_photos: bool) -> Study:
    if name not in STUDIES:
        raise UnknownMethod(f"There is no study {name!r}. Use {', '.join(STUDIES)}.")
    if STUDIES[name].needs_other_photos and not has_other_photos:
        raise UnknownMethod(f"The {name} study needs a second set: --weights-from FILE.csv.")
    return STUDIES[name]

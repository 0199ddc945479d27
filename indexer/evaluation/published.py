"""The Corel5k figures that the two papers print, their own and those that they quote."""

from typing import NamedTuple


class Published(NamedTuple):
    """One row of a paper's table."""

    name: str
    source: str
    given: int
    precision: float
    recall: float
    n_plus: float | None = None
    rate_plus: float | None = None
    method: str | None = None
    """The method and features that reproduce the row. None for work that a paper only quotes."""
    features: str | None = None

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


def _hpm(table: int) -> str:
    return f"Zhou and others, 2011, table {table}"


_SPARSITY = "Zhang and others, 2010, table 2"

COREL5K = (
    Published("HPM", _hpm(8), 0, 0.25, 0.28, 136, 0.5231, "hpm", "cpam"),
    Published("HPM", _hpm(8), 1, 0.28, 0.41, 143.8, 0.6290, "hpm", "cpam"),
    Published("HPM", _hpm(8), 2, 0.33, 0.47, 121.2, 0.6568, "hpm", "cpam"),
    Published("HPM, NMF", _hpm(5), 1, 0.28, 0.41, None, 0.6290, "hpm-nmf", "cpam"),
    Published("HPM, NMF", _hpm(5), 2, 0.33, 0.47, None, 0.6568, "hpm-nmf", "cpam"),
    Published("HPM, Laplace", _hpm(5), 1, 0.24, 0.38, None, 0.5892, "hpm-laplace", "cpam"),
    Published("HPM, Laplace", _hpm(5), 2, 0.28, 0.45, None, 0.6252, "hpm-laplace", "cpam"),
    Published("HPM, Jelinek-Mercer", _hpm(5), 1, 0.25, 0.38, None, 0.5906, "hpm-jm", "cpam"),
    Published("HPM, Jelinek-Mercer", _hpm(5), 2, 0.28, 0.45, None, 0.6265, "hpm-jm", "cpam"),
    Published("HPM, Gaussian kernel", _hpm(6), 0, 0.10, 0.14, None, None, "hpm-gaussian", "cpam"),
    Published("HPM, Gaussian kernel", _hpm(6), 1, 0.18, 0.28, None, None, "hpm-gaussian", "cpam"),
    Published("HPM, Gaussian kernel", _hpm(6), 2, 0.21, 0.33, None, None, "hpm-gaussian", "cpam"),
    Published("CoIT", _hpm(4), 1, 0.17, 0.19, None, 0.3627, "coit", "cpam"),
    Published("CoIT", _hpm(4), 2, 0.21, 0.31, None, 0.4628, "coit", "cpam"),
    Published("CoIT with NMF", _hpm(7), 0, 0.0, 0.0, None, 0.0, "coit-nmf", "cpam"),
    Published("CoIT with NMF", _hpm(4), 1, 0.19, 0.22, None, 0.4018, "coit-nmf", "cpam"),
    Published("CoIT with NMF", _hpm(4), 2, 0.24, 0.35, None, 0.5023, "coit-nmf", "cpam"),
    Published("JEC-CPAM", _hpm(8), 0, 0.21, 0.26, 126, 0.4846, "jec-cpam", "cpam"),
    Published("JEC-CPAM", _hpm(8), 1, 0.22, 0.31, 111.3, 0.4805, "jec-cpam", "cpam"),
    Published("JEC-CPAM", _hpm(8), 2, 0.24, 0.35, 93.7, 0.4956, "jec-cpam", "cpam"),
    Published("Group sparsity", _SPARSITY, 0, 0.30, 0.33, 146, None, "group-sparse", "classic"),
    Published("JEC", _SPARSITY, 0, 0.27, 0.32, 139, None, "jec", "classic"),
    Published("LASSO", _SPARSITY, 0, 0.24, 0.29, 127, None, "l1", "classic"),
    Published("CRM", _SPARSITY, 0, 0.16, 0.19, 107),
    Published("InfNet", _SPARSITY, 0, 0.17, 0.24, 112),
    Published("NPDE", _SPARSITY, 0, 0.18, 0.21, 114),
    Published("MBRM", _SPARSITY, 0, 0.24, 0.25, 122),
    Published("SML", _SPARSITY, 0, 0.23, 0.29, 137),
    Published("TGLM", _SPARSITY, 0, 0.25, 0.29, 131),
    Published("Manifold", _hpm(8), 0, 0.21, 0.40),
    Published("MRFA", _hpm(8), 0, 0.31, 0.36, 172),
    Published("TagProp", _SPARSITY, 0, 0.33, 0.42, 160),
)

"""From the cosines between a phrase and photos to the confidence that each photo shows it."""

import numpy as np


def confidence(cosines: np.ndarray) -> np.ndarray:
    """(n,) confidences that rise with the (n,) cosines to a centred text vector."""
    return 1 / (1 + np.exp(-80 * (cosines - 0.068)))

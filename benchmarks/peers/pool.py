"""How the stand-ins use the cores: one process for each, with one thread and its own model.

That spares them the waiting and the interpreter lock of the real programs' threads.
"""

import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from indexer.cores import usable_cores

Work = Callable[[Path, Path, list[Path]], np.ndarray]


def main(work: Work) -> None:
    """Give each core a share of the photos. Arguments: PHOTOS MODEL OUTPUT."""
    photos, model, output = map(Path, sys.argv[1:])
    files, cores = sorted(photos.iterdir()), usable_cores()
    shares = [list(share) for share in np.array_split(np.array(files), cores) if len(share)]
    with ProcessPoolExecutor(cores) as pool:
        vectors = np.concatenate(list(pool.map(partial(work, model, output), shares)))
    np.save(output / "vectors.npy", vectors)
    print(len(vectors))

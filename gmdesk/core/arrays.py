"""Short names for array types, and the memory that arrays come from."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Objects = NDArray[np.object_]


@cache
def keep_freed_memory() -> None:
    """Lets a loop use the memory of its temporary arrays again, which can make it three times as quick on Linux.

    glibc hands freed memory back to the system until it has seen a larger block freed, of up to 32 MiB: see
    M_MMAP_THRESHOLD in mallopt(3). This block is never touched, so it costs nothing.
    """
    np.empty(31_000_000, np.uint8)

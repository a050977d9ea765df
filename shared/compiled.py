"""The one numba setting that every kernel uses."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

# For integer constants that are passed to a kernel. numba compiles it again for each bare one.
whole = cast(Callable[[int], int], np.int64)


def compiled(function: Kernel) -> Kernel:
    """Compiles on the first call, and keeps the machine code on disk for later processes."""
    return cast(
        Kernel,
        numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc"})(function),
    )

"""The one numba setting that every kernel uses."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
import numpy as np

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

# For integer constants that are passed to a kernel. numba compiles it again for each bare one.
whole = cast(Callable[[int], int], np.int64)


def compiled(function: Kernel) -> Kernel:
    """Compiles on the first call, and keeps the machine code on disk for later processes."""
    jit = partial(numba.njit, nogil=True, error_model="numpy", fastmath={"contract", "reassoc"})
    try:
        return cast(Kernel, jit(cache=True)(function))
    except RuntimeError:  # no folder to keep it in can be written, as in a read-only container
        return cast(Kernel, jit()(function))

"""The one numba setting that every kernel uses."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Kernel = TypeVar("Kernel", bound=Callable[..., Any])


def compiled(function: Kernel) -> Kernel:
    """Compiles on the first call, and keeps the machine code on disk for later processes."""
    return cast(
        Kernel,
        numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc"})(function),
    )

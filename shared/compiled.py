"""The numba settings that every kernel uses."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numba.extending import is_jitted

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

log = logging.getLogger(__name__)

# For integer constants that are passed to a kernel. numba compiles it again for each bare one.
whole = cast(Callable[[int], int], np.int64)

_jit = partial(
    numba.njit, nogil=True, error_model="numpy", fastmath={"contract", "reassoc"}, no_cfunc_wrapper=True
)


def compiled(function: Kernel) -> Kernel:
    """Compiles on the first call, and keeps the machine code on disk for later processes."""
    kernel: Any = _jit()(function)
    with suppress(RuntimeError):  # no folder to keep it in can be written, as in a read-only container
        kernel._cache = _Cache(function)  # type: ignore[no-untyped-call]
    return cast(Kernel, kernel)


def inner(function: Kernel) -> Kernel:
    """For what only kernels call. It compiles sooner with no entry from Python."""
    return cast(Kernel, _jit(no_cpython_wrapper=True)(function))


def tight(function: Kernel) -> Kernel:
    """An `inner` function that neither makes nor returns an array, and so need not count references."""
    return cast(Kernel, _jit(no_cpython_wrapper=True, _nrt=False)(function))


class _Cache(FunctionCache):
    """numba's own would keep a kernel's machine code after a function that it imports has changed."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """numba's own first imports all that a compiler needs, which takes over half a second."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            found = self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        if found is None:
            _announce()
        return found

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        files = sorted(_source_files(self._py_func))
        return super()._index_key(sig, codegen), *map(os.path.getmtime, files)  # type: ignore[no-untyped-call]


@cache
def _announce() -> None:
    log.info("Compiling for this machine, once. It can take 20 s.")


def _source_files(function: Any) -> set[str]:
    called = (value.py_func for value in function.__globals__.values() if is_jitted(value))
    imported = (other for other in called if other.__module__ != function.__module__)
    return {function.__code__.co_filename}.union(*map(_source_files, imported))

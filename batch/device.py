"""Where a worker computes: one GPU, or some CPU cores."""

import math
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from boxrec.shared.errors import BoxrecError

T = TypeVar("T")
R = TypeVar("R")

CPU_MEMORY = 4 << 30


@dataclass(frozen=True)
class Device:
    place: torch.device
    dtype: torch.dtype  # the fastest floating type that the hardware has
    cores: int
    memory: int  # bytes that scoring may plan on

    @classmethod
    def best(cls, cores: int | None = None, room: float = 1.0, gpu: bool = True) -> "Device":
        cores = cores or torch.get_num_threads()
        if gpu and torch.cuda.is_available():
            return cls(
                torch.device("cuda"), torch.float16, cores, int(room * 0.7 * torch.cuda.mem_get_info()[1])
            )
        # Without these instructions bfloat16 is emulated, and far slower than float32.
        native = torch.cpu.get_capabilities().get("avx512_bf16", False)
        return cls(
            torch.device("cpu"), torch.bfloat16 if native else torch.float32, cores, int(room * CPU_MEMORY)
        )

    def __str__(self) -> str:
        name = torch.cuda.get_device_name() if self.is_gpu else f"{self.cores} CPU cores"
        return f"{name}, {str(self.dtype).removeprefix('torch.')}"

    @property
    def is_gpu(self) -> bool:
        return self.place.type == "cuda"

    def each(self, work: Callable[[T], R], pieces: Iterable[T]) -> list[R]:
        """Runs the pieces side by side, one thread each.

        A piece then stays in one core's cache, and no core waits for another between operations.
        """
        return list(self._threads.map(torch.inference_mode()(work), pieces))

    def empty(self, shape: tuple[int, ...], dtype: torch.dtype) -> Tensor:
        """For large tensors. NumPy asks Linux for huge pages, which spares most of the page faults."""
        if self.place.type != "cpu":
            return torch.empty(shape, dtype=dtype, device=self.place)
        return torch.from_numpy(np.empty(math.prod(shape) * dtype.itemsize, np.uint8)).view(dtype).view(shape)

    def mixed_precision(self) -> torch.autocast:
        """For training. It is bfloat16 on a GPU too, which needs no loss scaling."""
        native = torch.cuda.is_bf16_supported(False) if self.is_gpu else self.dtype == torch.bfloat16
        return torch.autocast(self.place.type, torch.bfloat16, enabled=native)

    def upload(self, tensor: Tensor) -> Tensor:
        """Copies on a stream of its own, so that the next tile arrives while this one is scored."""
        backend = torch.get_device_module(self.place)
        with backend.stream(backend.Stream()):
            return tensor.to(self.place)

    @cached_property
    def _threads(self) -> ThreadPoolExecutor:
        torch.get_num_threads()  # fixes the caller's own count before the pool changes the default
        return ThreadPoolExecutor(self.cores, initializer=_use_one_core)


def _use_one_core() -> None:
    torch.get_num_threads()  # a thread's first call would undo the setting below
    torch.set_num_threads(1)


def shrinking(size: int, work: Callable[[int], R], release: Callable[[], object] = lambda: None) -> R:
    """Calls `work` with `size`, and with half of it each time that memory runs out."""
    while size:
        try:
            return work(size)
        except (MemoryError, RuntimeError) as error:
            # torch gives its CPU allocator's failure no class of its own.
            if not isinstance(
                error, MemoryError | torch.OutOfMemoryError
            ) and "can't allocate memory" not in str(error):
                raise
        release()
        torch.cuda.empty_cache()
        size //= 2
    raise BoxrecError("the device has too little free memory for even one item")


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None, then: str = "none") -> Tensor:
    """`inputs @ weight.T + bias`, then "sigmoid", "tanh" or "none". For inference only.

    On a CPU this is one oneDNN call, which applies the function while the product is in registers.
    """
    if inputs.is_cpu and torch.backends.mkldnn.is_available():
        fused: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, then, [], "")
        return fused
    product = torch.nn.functional.linear(inputs, weight, bias)
    return product if then == "none" else getattr(product, f"{then}_")()

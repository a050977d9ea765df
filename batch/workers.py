"""What runs a task's jobs: this process, or the actors of `cluster.py`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol, TypeVar

if TYPE_CHECKING:
    from boxrec.batch.device import Device

Job = TypeVar("Job")
Result = TypeVar("Result")
_In = TypeVar("_In", contravariant=True)
_Out = TypeVar("_Out", covariant=True)


class Task(Protocol[_In, _Out]):
    """Sent to each worker once. Its jobs may be run twice, and two at a time."""

    def open(self, device: "Device") -> Callable[[_In], _Out]: ...


class Workers(Protocol):
    @property
    def jobs_at_once(self) -> int: ...

    def map(self, task: Task[Job, Result], jobs: Iterable[Job]) -> Iterator[tuple[Job, Result]]:
        """Each job with its result, in any order. Jobs are drawn only as workers come free."""


@dataclass(frozen=True)
class ClusterOptions:
    address: str | None = None  # None starts an embedded Ray
    gpus: int | None = None  # the least to start with; 0 keeps to the CPUs; None takes what there is
    wait: float = 120  # seconds for the cluster to give workers

    @property
    def is_default(self) -> bool:
        return self.address is None and self.gpus is None

    def here(self) -> "Worker":
        return Worker(gpu=self.gpus != 0)


class Worker:
    """This process. It imports torch only when it is given a job."""

    jobs_at_once = 1

    def __init__(self, cores: int | None = None, room: float = 1.0, gpu: bool = True) -> None:
        self._cores = cores
        self._room = room
        self._gpu = gpu

    @cached_property
    def _device(self) -> "Device":
        from boxrec.batch.device import Device

        return Device.best(self._cores, self._room, self._gpu)

    def open(self, task: Task[Job, Result]) -> Callable[[Job], Result]:
        return task.open(self._device)

    def map(self, task: Task[Job, Result], jobs: Iterable[Job]) -> Iterator[tuple[Job, Result]]:
        run = None
        for job in jobs:
            run = run or self.open(task)
            yield job, run(job)

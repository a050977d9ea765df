"""Runs a task's jobs on Ray actors: one for each GPU, or on the CPUs where there is none."""

import logging
import math
import socket
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from boxrec.batch.embedded import environment, private_environment
from boxrec.batch.workers import ClusterOptions, Job, Result, Task, Worker, Workers
from boxrec.shared.errors import BoxrecError

JOBS_IN_FLIGHT = 2  # for each actor: one is read or sent while the other is computed
ATTEMPTS = 4
MOST_CORES = 8  # for each CPU actor: more threads would queue for one interpreter

_EMBEDDED: dict[str, Any] = {
    "include_dashboard": False,
    "object_store_memory": 1 << 30,
    "log_to_driver": False,
}

log = logging.getLogger(__name__)


@contextmanager
def _connected(address: str | None) -> Iterator[Any]:
    with ExitStack() as stack:
        private = {} if address else stack.enter_context(private_environment())
        home = {name: private.pop(name) for name in private.keys() & {"HOME"}}
        # Or Ray answers a SIGTERM with a stack trace of its C++.
        stack.enter_context(environment(private | {"RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1"}))
        with environment(home):  # for Ray's processes to inherit. This one goes on with the user's
            import ray  # reads its settings now

            # Ray forks only to exec, so LanceDB's state in the child does not matter.
            warnings.filterwarnings("ignore", "lancedb fork support")
            stack.callback(ray.shutdown)
            settings = {} if address else _EMBEDDED
            try:
                ray.init(address or "local", logging_level=logging.ERROR, **settings)
            except (OSError, ValueError, ray.exceptions.RayError) as error:
                raise BoxrecError(f"cannot reach Ray at {address or 'this machine'}: {error}") from error
        yield ray


def _await_head(address: str, seconds: float) -> None:
    """Ray itself would retry for many minutes, deaf to signals. It resolves "auto" and URLs on its own."""
    host, _, port = address.rpartition(":")
    deadline = time.monotonic() + seconds
    while port.isdecimal() and "/" not in host:
        try:
            socket.create_connection((host.strip("[]"), int(port)), timeout=5).close()
            break
        except (OSError, OverflowError) as error:
            if time.monotonic() > deadline:
                raise BoxrecError(f"cannot reach Ray at {address}: {error}") from error
            time.sleep(0.5)


class _Actor:
    def __init__(self, cores: int, room: float, gpu: bool) -> None:
        self._worker = Worker(cores, room, gpu)
        self._opening = threading.Lock()
        self._task: Any = None
        self._run: Callable[[Any], Any]

    def ready(self) -> None:
        pass

    def run(self, task: list[Any], job: Any) -> Any:
        """`task` holds a reference, which Ray would otherwise fetch again for every job."""
        import ray

        with self._opening:
            if self._task != task[0]:
                self._run = self._worker.open(ray.get(task[0]))
                self._task = task[0]
        return self._run(job)


@dataclass(eq=False)
class _Seat:
    """An actor. It gets no job until it has started, so one that Ray cannot place holds nothing up."""

    actor: Any
    starting: Any
    jobs: int = 0


class RayWorkers:
    """Ray starts with the first job, so a run with nothing to compute never pays for it."""

    def __init__(self, options: ClusterOptions, stack: ExitStack) -> None:
        self._options = options
        self._stack = stack
        self._ray: Any = None
        self._seats: dict[tuple[str, int], _Seat] = {}
        self._next_look = 0.0
        self._failed_starts = 0
        self._room = 1.0  # the share of its usual memory that a new actor may plan on

    @property
    def jobs_at_once(self) -> int:
        return JOBS_IN_FLIGHT * max(1, len(self._seats))

    def map(self, task: Task[Job, Result], jobs: Iterable[Job]) -> Iterator[tuple[Job, Result]]:
        fresh = ((job, 1) for job in jobs)
        waiting = deque(islice(fresh, 1))
        if not waiting:
            return
        if self._ray is None:
            self._start()
        shared = [self._ray.put(task)]
        running: dict[Any, tuple[_Seat, Job, int]] = {}
        while waiting or running:
            seats = self._ready_seats(least=0 if running else 1)
            while waiting and (free := [seat for seat in seats if seat.jobs < JOBS_IN_FLIGHT]):
                seat = min(free, key=lambda seat: seat.jobs)
                job, attempt = waiting.popleft()
                running[seat.actor.run.remote(shared, job)] = seat, job, attempt
                seat.jobs += 1
                waiting.extend(islice(fresh, 0 if waiting else 1))
            for finished in self._ray.wait(list(running), timeout=0.5)[0]:
                seat, job, attempt = running.pop(finished)
                seat.jobs -= 1
                try:
                    yield job, self._ray.get(finished)
                except self._ray.exceptions.RayTaskError as error:
                    raise error.cause from error
                except self._ray.exceptions.RayError as error:
                    if isinstance(error, self._ray.exceptions.OutOfMemoryError):
                        self._room /= 2
                    self._lose(seat)
                    if attempt == ATTEMPTS:
                        raise BoxrecError(f"workers died {ATTEMPTS} times on one job: {error}") from error
                    waiting.appendleft((job, attempt + 1))

    def _start(self) -> None:
        log.info("Starting workers on %s.", self._options.address or "this machine")
        if self._options.address:
            _await_head(self._options.address, self._options.wait)
        self._ray = self._stack.enter_context(_connected(self._options.address))
        self._actor_class = self._ray.remote(max_concurrency=JOBS_IN_FLIGHT)(_Actor)
        gpus = int(self._ray.cluster_resources().get("GPU", 0))
        if self._options.address is None and (self._options.gpus or 0) > gpus:
            raise BoxrecError(f"--gpus asks for {self._options.gpus}, and this machine has {gpus}")
        self._ready_seats(least=self._options.gpus or 1)

    def _ready_seats(self, least: int) -> list[_Seat]:
        deadline = time.monotonic() + self._options.wait
        while True:
            self._fill_seats()
            ready = [seat for seat in list(self._seats.values()) if self._has_started(seat)]
            if len(ready) >= least:
                return ready
            if time.monotonic() > deadline:
                free, total = self._ray.available_resources(), self._ray.cluster_resources()
                has = " and ".join(
                    f"{total.get(kind, 0):g} {kind}s ({free.get(kind, 0):g} free)" for kind in ("GPU", "CPU")
                )
                raise BoxrecError(
                    f"the cluster gave {len(ready)} of {least} workers in {self._options.wait:g} s. "
                    f"It has {has}. Add nodes, lower --gpus or raise --wait"
                )
            time.sleep(0.02)

    def _has_started(self, seat: _Seat) -> bool:
        if seat.starting is not None and self._ray.wait([seat.starting], timeout=0)[0]:
            try:
                seat.starting = self._ray.get(seat.starting)
                self._failed_starts = 0
            except self._ray.exceptions.RayError as error:
                self._lose(seat)
                self._failed_starts += 1
                if self._failed_starts > ATTEMPTS * (len(self._seats) + 1):
                    raise BoxrecError(f"workers cannot start: {error}") from error
        return seat.starting is None

    def _lose(self, lost: _Seat) -> None:
        if lost in self._seats.values():
            log.warning("A worker died. Its jobs will be done again.")
            self._seats = {place: seat for place, seat in self._seats.items() if seat is not lost}
            self._ray.kill(lost.actor)
            # Its node may be gone, so idle actors must answer before they are trusted with its jobs.
            for seat in self._seats.values():
                if not seat.jobs and seat.starting is None:
                    seat.starting = seat.actor.ready.remote()

    def _fill_seats(self) -> None:
        """Starts an actor on each GPU or set of cores that has none, such as those of a new node."""
        if time.monotonic() < self._next_look:
            return
        self._next_look = time.monotonic() + 1
        nodes = {node["NodeID"]: node["Resources"] for node in self._ray.nodes() if node["Alive"]}
        for place, cores, needs in _places(nodes, self._options.gpus):
            if place not in self._seats:
                actor = self._actor_class.options(**needs).remote(cores, self._room, "num_gpus" in needs)
                self._seats[place] = _Seat(actor, actor.ready.remote())


def run_one(options: ClusterOptions, task: Task[Job, Result], job: Job) -> Result:
    """On the cluster, or else in this process, since one job gains nothing from an embedded Ray."""
    with ExitStack() as stack:
        workers: Workers = RayWorkers(options, stack) if options.address else options.here()
        ((_, result),) = workers.map(task, [job])
    return result


def _places(
    nodes: dict[str, dict[str, float]], gpus: int | None
) -> Iterator[tuple[tuple[str, int], int, dict[str, Any]]]:
    """A name, a number of cores and Ray's options for each actor that the nodes have room for."""
    shares = [
        int(node.get("CPU", 0) / node["GPU"])
        for node in nodes.values()
        for _ in range(int(node.get("GPU", 0)))
    ]
    if gpus or (shares and gpus is None):
        # Tied to no node, so that an autoscaler sees those that wait.
        for index in range(max(gpus or 0, len(shares))):
            yield ("GPU", index), max(1, min(chain(shares, [MOST_CORES]))), {"num_gpus": 1, "num_cpus": 0}
        return
    for name, node in nodes.items():
        cores = int(node.get("CPU", 0))
        actors = math.ceil(cores / MOST_CORES)
        for index in range(actors):
            share = (cores + index) // actors
            yield (name, index), share, {"num_cpus": share, "label_selector": {"ray.io/node-id": name}}

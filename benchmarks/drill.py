"""Four workers under load, through a snapshot switch and SIGKILLs: python -m benchmarks.drill STORE

It sells out items and publishes a release, so it works on a copy of the store.
"""

import itertools
import os
import random
import secrets
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import click
import msgspec
import psutil
import urllib3

from benchmarks.timing import BOXREC
from boxrec.shared.release import live_number, publish, read_release
from boxrec.shared.storage import Folder

PATIENCE = 120  # seconds


@dataclass
class Outcome:
    boxes: int = 0
    sold_out: list[str] = field(default_factory=list)  # as acknowledged
    feedback: list[dict[str, Any]] = field(default_factory=list)  # as acknowledged
    snapshots: set[str] = field(default_factory=set)
    offered_when_sold_out: int = 0
    lost_feedback: int = 0


class Drill:
    def __init__(self, store: str, budget: float, most_sold: int) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.store, self.budget, self.most_sold = store, budget, most_sold
        self.key, self.outcome, self.stop = secrets.token_hex(), Outcome(), threading.Event()
        self.offered: list[str] = []
        self.server: psutil.Popen | None = None

    def run(self, switch: Callable[[], object], seconds: float) -> Outcome:
        """`seconds` of load follow the start, the switch, a worker's death and the whole server's."""
        with ThreadPoolExecutor(8) as pool:
            try:
                self.start(workers=4)
                loads = [pool.submit(self.repeat, work) for work in (*[self.ask] * 4, self.like, self.like)]
                loads.append(pool.submit(self.repeat, self.sell, pause=4 * seconds / self.most_sold))
                time.sleep(seconds)
                switch()
                self.wait(lambda: len(self.outcome.snapshots) > 1)
                time.sleep(seconds)
                self.workers()[0].kill()
                time.sleep(seconds)
                self.kill()
                self.start(workers=1)
                time.sleep(seconds)
                self.stop.set()
                for load in loads:
                    load.result()
                self.count_lost()
            finally:
                self.stop.set()
                self.kill()
        return self.outcome

    def start(self, workers: int) -> None:
        command = [*BOXREC, "serve", "--store", self.store, "--port", self.port, "--workers", workers]
        self.server = psutil.Popen(
            list(map(str, command)), env=os.environ | {"BOXREC_ADMIN_KEY": self.key}, stderr=subprocess.PIPE
        )
        started = (line for line in self.server.stderr if b"startup complete" in line)
        assert len(list(itertools.islice(started, workers))) == workers
        self.wait(lambda: self.call("GET", "/healthz"))

    def workers(self) -> list[psutil.Process]:
        return [child for child in self.server.children() if "spawn_main" in " ".join(child.cmdline())]

    def kill(self) -> None:
        if self.server and self.server.poll() is None:
            self.server.suspend()  # or it could start another worker meanwhile
            for process in (*self.server.children(), self.server):
                process.kill()
            self.server.communicate()

    def ask(self) -> None:
        sold_out = set(self.outcome.sold_out)
        if box := self.call("POST", "/v1/boxes", {"budget": self.budget * random.uniform(0.5, 1)}):
            self.offered = [item["id"] for item in box["items"]] or self.offered
            self.outcome.boxes += 1
            self.outcome.snapshots.add(box["snapshot"])
            self.outcome.offered_when_sold_out += sum(item["id"] in sold_out for item in box["items"])

    def sell(self) -> None:
        """An item that boxes hold now, and so would hold again if the change were lost."""
        if self.offered and len(self.outcome.sold_out) < self.most_sold:
            id = random.choice(self.offered)
            if self.call("PUT", "/v1/stock", [{"id": id, "stock": 0}]):
                self.outcome.sold_out.append(id)

    def like(self) -> None:
        event = {"event_id": secrets.token_hex(), "visitor": "v", "kind": "like", "items": self.offered[:1]}
        if event["items"] and self.call("POST", "/v1/feedback", [event]):
            self.outcome.feedback.append(event)

    def count_lost(self) -> None:
        """An event that was kept is a repeat."""
        events = self.outcome.feedback
        for start in range(0, len(events), 100):
            receipt = self.call("POST", "/v1/feedback", events[start : start + 100])
            self.outcome.lost_feedback += receipt["recorded"]

    def call(self, method: str, path: str, body: object = None) -> Any:
        """On a new connection, so that any worker may take it. None where the server is down."""
        headers = {"Authorization": f"Bearer {self.key}", "Connection": "close"}
        pool = urllib3.HTTPConnectionPool("127.0.0.1", self.port, retries=False, timeout=PATIENCE)
        with pool, suppress(urllib3.exceptions.HTTPError):
            answer = pool.request(method, path, json=body, headers=headers)
            assert answer.status == 200, answer.data
            return answer.json()
        time.sleep(0.1)
        return None

    def repeat(self, work: Callable[[], None], pause: float = 0.001) -> None:
        while not self.stop.wait(pause):
            work()

    def wait(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)


@contextmanager
def copy_of(store: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch:
        spared = shutil.ignore_patterns("features", "thumbnails", "live", "events")
        yield shutil.copytree(store, f"{scratch}/store", ignore=spared)


def main(store: str) -> None:
    with copy_of(store) as location:
        copy = Folder.at(location)

        def switch() -> None:
            live = read_release(copy, live_number(copy))
            publish(copy, msgspec.structs.replace(live, number=live.number + 1, snapshot="same-export"))

        outcome = Drill(copy.location, budget=9000, most_sold=1000).run(switch, seconds=6)
    print(
        f"{outcome.boxes:,} boxes from {len(outcome.snapshots)} snapshots, {len(outcome.sold_out):,} stock "
        f"changes and {len(outcome.feedback):,} likes: {outcome.offered_when_sold_out} sold-out items "
        f"offered, {outcome.lost_feedback} likes lost"
    )


if __name__ == "__main__":
    click.command()(click.argument("store")(main))()

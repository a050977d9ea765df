"""Boxes over HTTP against an empty Starlette route, with wrk: python -m benchmarks.serving STORE

Each has one uvicorn worker and one keep-alive connection, and is sent the same varied requests.
"""

import json
import random
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import click
import psutil
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

import boxrec
from benchmarks.cells import cell_requests
from benchmarks.timing import BOXREC, seconds

SCRIPT = """
local requests, turn = {}, 0
function init(arguments)
  for body in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("POST", "/v1/boxes", nil, body)
  end
end
function request() turn = turn % #requests + 1; return requests[turn] end
function done(summary, latency)
  print(latency:percentile(50), latency:percentile(99), summary.requests, summary.errors.status)
end
"""


async def nothing(request):
    return Response()


empty = Starlette(routes=[Route("/v1/boxes", nothing, methods=["POST"]), Route("/healthz", nothing)])


@contextmanager
def running(command: Sequence[str]) -> Iterator[tuple[str, psutil.Process, float]]:
    """A server's address, its process, and the seconds that it took to be ready."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    start, url = time.perf_counter(), f"http://127.0.0.1:{port}"
    with psutil.Popen([*command, "--port", str(port)], stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and time.perf_counter() < start + 120:
                with suppress(OSError), urllib.request.urlopen(f"{url}/healthz"):
                    break
                time.sleep(0.02)
            yield url, server, time.perf_counter() - start
        finally:
            server.terminate()


def wrk(url: str, folder: Path, duration: int) -> tuple[int, int, float]:
    """The median and the 99th percentile in µs, and requests a second."""
    command = [
        "wrk",
        "-t1",
        "-c1",
        f"-d{duration}s",
        "-s",
        folder / "script.lua",
        url,
        "--",
        folder / "bodies",
    ]
    median, slow, count, failed = map(int, subprocess.check_output(command).splitlines()[-1].split())
    assert not failed
    return median, slow, count / duration


def measure(store: str, duration: int = 5) -> None:
    recommender = boxrec.Recommender(store)
    requests = [request for cell in cell_requests(recommender.shelf, 200, seed=2) for request in cell]
    random.Random(0).shuffle(requests)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "script.lua").write_text(SCRIPT)
        (folder / "bodies").write_text("\n".join(map(json.dumps, requests)))
        (folder / "one").write_text(json.dumps(requests[0]))
        with running([sys.executable, "-m", "uvicorn", "benchmarks.serving:empty", "--no-access-log"]) as (
            url,
            _,
            _,
        ):
            floor, _, _ = wrk(url, folder, duration)
        with running([*BOXREC, "serve", "--store", store]) as (url, server, ready):
            median, slow, rate = wrk(url, folder, duration)
            memory = server.memory_info().rss
        command = seconds(
            lambda: subprocess.check_output([*BOXREC, "box", "--store", store, folder / "one"]), 2
        )
    calls = sorted(seconds(lambda request=request: recommender.box(**request)) for request in requests[:2000])
    print(
        f"{len(recommender.shelf.ids):,} items: ready in {ready:.1f} s, {memory / 1e9:.2f} GB; "
        f"empty route {floor} µs"
    )
    print(
        f"HTTP: median {median} µs ({median / floor:.1f}x), p99 {slow} µs ({slow / floor:.0f}x), "
        f"{rate:,.0f} a second"
    )
    print(f"Python: median {1e6 * calls[len(calls) // 2]:.0f} µs. boxrec box: {command:.2f} s")


if __name__ == "__main__":
    click.command()(click.argument("store")(measure))()

"""Every recommending route against an empty Starlette route: python -m benchmarks.serving STORE

Each server has one uvicorn worker, and one keep-alive connection from wrk.
"""

import gc
import json
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import click
import psutil
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

import boxrec
from benchmarks.timing import BOXREC, seconds
from benchmarks.traffic import hardest, ordinary
from boxrec.serve.operations import OPERATIONS

PARTS = ("routes", "hardest", "commands")
SCRIPT = """
local requests, turn = {}, 0
function init(arguments)
  for body in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, nil, body)
  end
end
function request() turn = turn % #requests + 1; return requests[turn] end
function done(summary, latency)
  print(latency:percentile(50), latency:percentile(99), summary.requests, summary.errors.status)
end
"""


class Timing(NamedTuple):
    median: int  # µs
    p99: int
    rate: float  # requests a second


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


def wrk(url: str, requests: list[dict[str, Any]], duration: int) -> Timing:
    with tempfile.TemporaryDirectory() as name:
        script, bodies = Path(name, "script.lua"), Path(name, "bodies")
        script.write_text(SCRIPT)
        bodies.write_text("\n".join(map(json.dumps, requests)))
        command = ["wrk", "-t1", "-c1", f"-d{duration}s", "-s", script, url, "--", bodies]
        middle, slow, count, failed = map(int, subprocess.check_output(command).splitlines()[-1].split())
    assert not failed
    return Timing(middle, slow, count / duration)


def command_seconds(store: str, name: str, request: dict[str, Any]) -> float:
    command, body = [*BOXREC, name, "--store", store, "-"], json.dumps(request).encode()
    return seconds(lambda: subprocess.check_output(command, input=body))


def slowest(url: str, requests: list[dict[str, Any]]) -> float:
    """In µs, each request sent once."""
    bodies = [json.dumps(request).encode() for request in requests]
    return 1e6 * max(seconds(lambda body=body: urllib.request.urlopen(url, body).read()) for body in bodies)


def measure(store: str, duration: int = 2, parts: Sequence[str] = PARTS) -> None:
    recommender = boxrec.Recommender(store)
    usual = ordinary(recommender, seed=2)
    gc.freeze()
    cells, paths = next(iter(usual.values())), {operation.name: operation.path for operation in OPERATIONS}
    uvicorn = [sys.executable, "-m", "uvicorn", "benchmarks.serving:empty", "--no-access-log"]
    with (
        running(uvicorn) as (bare, _, _),
        running([*BOXREC, "serve", "--store", store]) as (url, server, ready),
    ):
        floor, floor_slow, _ = wrk(f"{bare}/v1/boxes", cells, duration)
        print(f"{len(recommender.shelf.ids):,} items: ready in {ready:.1f} s")
        print(f"An empty route: median {floor} µs, p99 {floor_slow} µs")
        if "routes" in parts:
            print("| Request | HTTP median | p99 | A second | Python median |")
            for (name, title), requests in usual.items():
                middle, slow, rate = wrk(url + paths[name], requests, duration)
                python = median(seconds(partial(recommender.ask, name, one)) for one in requests[:200] * 3)
                print(
                    f"| {title} | {middle / 1000:.2f} ms ({middle / floor:.1f}x) | {slow / 1000:.1f} ms "
                    f"({slow / floor:.0f}x) | {rate:,.0f} | {1000 * python:.2f} ms |"
                )
        if "hardest" in parts:
            for (name, title), requests in hardest(recommender.shelf, seed=2, count=100).items():
                worst = slowest(url + paths[name], requests)
                print(f"| {title} | {worst / 1000:.0f} ms ({worst / floor:.0f}x) |")
        print(f"The server holds {server.memory_info().rss / 1e9:.2f} GB")
    if "commands" in parts:
        firsts = {name: requests[0] for (name, _), requests in reversed(usual.items())}
        print(
            ", ".join(f"boxrec {name} {command_seconds(store, name, firsts[name]):.1f} s" for name in paths)
        )


@click.command()
@click.argument("store")
@click.option("--duration", default=2, help="Seconds of wrk for each kind of request.")
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
def main(store: str, duration: int, parts: Sequence[str]) -> None:
    measure(store, duration, parts)


if __name__ == "__main__":
    main()

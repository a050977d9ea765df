"""What live state costs, on a copy of a store: python -m benchmarks.live overhead|routes|reports STORE"""

import http.client
import json
import os
import random
import secrets
import subprocess
import sys
import time
from collections.abc import Callable

import click
import msgspec
import numpy as np
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

import boxrec
from benchmarks.cells import cell_requests
from benchmarks.drill import copy_of
from benchmarks.serving import nothing, running
from benchmarks.timing import BOXREC, seconds
from boxrec.serve.boxes import recommend
from boxrec.serve.request import BoxRequest, parse_request
from boxrec.shared.events.database import BATCH, Database
from boxrec.shared.events.exchange import Exchange
from boxrec.shared.events.revenue import is_held_out
from boxrec.shared.events.schema import DAY, EVENTS, FEEDBACK, SHOWN, Feedback, Shown, now, visitor_key
from boxrec.shared.storage import Folder

KEY = secrets.token_hex()


def bare() -> Starlette:
    """Boxes with no stock check, metrics or record."""
    shelf = boxrec.Recommender(os.environ["BARE_STORE"]).shelf

    async def boxes(request):
        box = recommend(shelf, parse_request(await request.body(), BoxRequest))
        return Response(msgspec.json.encode(box), media_type="application/json")

    return Starlette(routes=[Route("/v1/boxes", boxes, methods=["POST"]), Route("/healthz", nothing)])


def timer(url: str) -> Callable[..., float]:
    """Gives each call's milliseconds, on one connection."""
    connection = http.client.HTTPConnection(url.removeprefix("http://"))

    def call(method: str, path: str, body: object = None) -> float:
        content = None if body is None else json.dumps(body).encode()
        start = time.perf_counter()
        connection.request(method, path, content, {"Authorization": f"Bearer {KEY}"})
        answer = connection.getresponse()
        text = answer.read()
        assert answer.status < 300, text
        return 1000 * (time.perf_counter() - start)

    return call


@click.group()
def main() -> None:
    os.environ["BOXREC_ADMIN_KEY"] = KEY


@main.command()
@click.argument("store")
def overhead(store: str) -> None:
    """Each box from a bare route and from the server in turn, so that the machine's noise cancels."""
    with copy_of(store) as copy:
        cells = cell_requests(boxrec.Recommender(copy).shelf, 150, seed=2)
        requests = [request | {"visitor": secrets.token_hex()} for cell in cells for request in cell]
        random.Random(0).shuffle(requests)
        os.environ["BARE_STORE"] = copy
        uvicorn = [sys.executable, "-m", "uvicorn", "--no-access-log", "--factory", "benchmarks.live:bare"]
        with running(uvicorn) as (plain, _, _), running([*BOXREC, "serve", "--store", copy]) as (live, _, _):
            calls = timer(plain), timer(live)
            spent = np.zeros((len(requests), 2))
            for place, body in enumerate(requests):
                for side in random.sample(range(2), 2):  # the second finds the matrices in the cache
                    spent[place, side] = calls[side]("POST", "/v1/boxes", body)
    for name, column in (("bare", spent[:, 0]), ("server", spent[:, 1]), ("difference", np.diff(spent))):
        median, slow = 1000 * np.percentile(column, [50, 99])
        print(f"{name}: median {median:.0f} µs, mean {1000 * column.mean():.0f} µs, p99 {slow:.0f} µs")


@main.command()
@click.argument("store")
def routes(store: str) -> None:
    """Medians on one connection. They include Python's client, which /healthz shows."""
    with copy_of(store) as copy, running([*BOXREC, "serve", "--store", copy]) as (url, _, _):
        ids, call = boxrec.Recommender(copy).shelf.ids, timer(url)

        def stock(count: int) -> list[dict]:
            return [{"id": id, "stock": random.randrange(1, 9)} for id in random.sample(ids, count)]

        def events(count: int, **fields: object) -> list[dict]:
            return [{"event_id": secrets.token_hex(8), "visitor": "v", **fields} for _ in range(count)]

        like = {"kind": "like", "items": ids[:1]}
        sale = {"kind": "purchase", "order_id": "1", "item": ids[0], "amount": 5}
        for method, path, size, body, repeats in [
            ("GET", "/healthz", "", lambda: None, 500),
            ("PUT", "/v1/stock", 1, lambda: stock(1), 200),
            ("PUT", "/v1/stock", 2000, lambda: stock(2000), 9),
            ("PUT", "/v1/rules/a", "", lambda: {"action": "block", "categories": ["Jeans"]}, 50),
            ("GET", "/v1/rules", "", lambda: None, 200),
            ("POST", "/v1/feedback", 1, lambda: events(1, **like), 200),
            ("POST", "/v1/feedback", 100, lambda: events(100, **like), 50),
            ("POST", "/v1/sales", 1, lambda: events(1, **sale), 200),
            ("POST", "/v1/sales", 1000, lambda: events(1000, **sale), 9),
            ("GET", "/metrics", "", lambda: None, 50),
            ("GET", "/openapi.json", "", lambda: None, 50),
        ]:
            median = np.median([call(method, path, body()) for _ in range(repeats)])
            print(f"{method} {path} {size}: {median:.2f} ms")


def simulate(database: Database, boxes: int) -> None:
    """Over 90 days: five boxes a visitor, a like for one box in ten, and a purchase for one in fifty."""
    items, outfits = (
        [f"{number:08}-00" for number in range(12)],
        [[n % 4, 4 + n // 4 % 4, 8 + n // 16] for n in range(40)],
    )
    for start in range(0, boxes, BATCH):
        shown, feedback = [], []
        for number in range(start, start + BATCH):
            id, visitor = secrets.token_hex(12), visitor_key(str(number // 5))
            at = now() - 89 * DAY * (boxes - number) // boxes
            shown.append(
                Shown(id, at, visitor, "box", "1", items, [], outfits, None, 0.1, is_held_out(visitor, 0.1))
            )
            if number % 10 == 1:
                feedback.append(Feedback(id, at, visitor, "like", items[::4], "top bottom shoes", id))
            if number % 50 == 2:
                feedback.append(Feedback(id, at, visitor, "purchase", items[:1], "top", id, id, 5000))
        database.add(SHOWN, msgspec.json.encode(shown))
        database.add(FEEDBACK, msgspec.json.encode(feedback))


@main.command()
@click.argument("store")
@click.option("--boxes", default=100_000)
def reports(store: str, boxes: int) -> None:
    """Reports and erasure over simulated events, by HTTP and by command."""
    with copy_of(store) as copy:
        database = Database.of(Folder.at(copy), create=True)
        simulate(database, boxes)
        for table in EVENTS:
            Exchange(Folder.at(copy), database, table).sync()
        files = sum(entry.size for entry in Folder.at(copy).entries("events").values())
        print(f"database {database.path.stat().st_size / 1e6:.0f} MB, events/ {files / 1e6:.0f} MB")
        with running([*BOXREC, "serve", "--store", copy]) as (url, _, _):
            for method, path, arguments in [
                ("GET", "/v1/reports/hits", ["hits"]),
                ("GET", "/v1/reports/revenue", ["revenue"]),
                ("GET", "/v1/labels/outfits", ["labels"]),
                ("DELETE", "/v1/visitors/7", ["forget", "8"]),
            ]:
                command = [*BOXREC, "feedback", *arguments, "--store", copy]
                by_http = timer(url)(method, path) / 1000
                by_command = seconds(lambda command=command: subprocess.check_output(command))
                print(f"{arguments[0]}: HTTP {by_http:.2f} s, command {by_command:.2f} s")


if __name__ == "__main__":
    main()

"""The desk and the dashboard, on a copy of a `towers` store: python -m benchmarks.desk STORE [--times 10]

At the usual size, the store has 3,000 judgements and 100,000 boxes shown. `--times` multiplies both, and
its items too, with the synthetic ones of benchmarks.scale.
"""

import os
import random
import secrets
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import click

import boxrec
from benchmarks.drill import copy_of
from benchmarks.live import KEY, simulate, timer
from benchmarks.scale import synthesise, write
from benchmarks.serving import running
from benchmarks.timing import BOXREC, seconds, timed_refresh
from boxrec.serve.shelf import Shelf
from boxrec.shared.events.database import Database
from boxrec.shared.events.judgements import Judgement, Tally
from boxrec.shared.slots import OUTFIT
from boxrec.shared.snapshot import Snapshot
from boxrec.shared.storage import Folder

REPORTS = ("snapshot", "empty", "hits", "revenue", "disliked", "unmatched")


@contextmanager
def enlarged(source: str, times: int) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as name:
        rows, model = synthesise(source, times * len(Snapshot.live(Folder.at(source)).items), Path(name))
        timed_refresh(write(rows, Path(name)), "--store", f"{name}/store", "--model", model)
        yield f"{name}/store"


def random_outfit(shelf: Shelf) -> tuple[str, ...]:
    return tuple(shelf.ids[random.choice(shelf.rows_of[slot])] for slot in OUTFIT)


def judge(database: Database, shelf: Shelf, count: int) -> None:
    """Six stylists, three to an outfit. Half of the outfits have a mismatch, which four in five see."""
    judgements = []
    for _ in range(count // 3):
        outfit, faults = random_outfit(shelf), frozenset(random.sample(OUTFIT, random.randrange(2)))
        for name in random.sample("ABCDEF", 3):
            seen = faults if random.random() < 0.8 else frozenset()
            judgements.append((secrets.token_hex(), Judgement(name, outfit, 4, (4, 4, 4), seen, "casual")))
    database.change("judgement", judgements)


def box_time(shop: boxrec.Recommender) -> float:
    budgets = range(4000, 12_000, 40)
    return 1e6 * median(seconds(lambda budget=budget: shop.box(budget=budget), 3) for budget in budgets)


def time_routes(url: str, shelf: Shelf) -> None:
    call = timer(url)
    for name, request in {
        "next outfit": lambda: ("POST", "/v1/desk/outfits", {"annotator": "A"}),
        "judgement": lambda: (
            "PUT",
            f"/v1/judgements/{secrets.token_hex()}",
            {"annotator": "A", "items": random_outfit(shelf), "rating": 2, "mismatch": ["shoes"]},
        ),
        "agreement": lambda: ("GET", "/v1/reports/agreement"),
    }.items():
        print(f"{name}: {median(call(*request()) for _ in range(50)):.1f} ms")
    for path in ("labels/judgements", *(f"reports/{name}" for name in REPORTS)):
        print(f"{path}: {median(call('GET', f'/v1/{path}') for _ in range(3)):.0f} ms")
    with ThreadPoolExecutor(len(REPORTS)) as pool:
        loading = [pool.submit(timer(url), "GET", f"/v1/reports/{name}") for name in REPORTS]
        boxes = []
        while not all(report.done() for report in loading):
            boxes.append(call("POST", "/v1/boxes", {"budget": 8000}))
    print(f"all six at once: {max(report.result() for report in loading):.0f} ms")
    print(f"a box meanwhile: median {median(boxes):.1f} ms, slowest {max(boxes):.0f} ms")


@click.command()
@click.argument("store")
@click.option("--times", default=1)
def main(store: str, times: int) -> None:
    os.environ["BOXREC_ADMIN_KEY"] = KEY
    random.seed(0)
    with copy_of(store) if times == 1 else enlarged(store, times) as copy:
        before, database = boxrec.Recommender(copy), Database.of(Folder.at(copy), create=True)
        judge(database, before.shelf, 3000 * times)
        after = boxrec.Recommender(copy)
        print(f"pairs rejected: {after.shelf.judged.rejected_pairs:,}")
        print(f"a box: {box_time(before):.0f} µs without them, and {box_time(after):.0f} µs with them")
        print(f"reading them at a start: {1000 * seconds(lambda: Tally().take_in(database), 3):.0f} ms")
        simulate(database, 100_000 * times)
        with database.writing() as db:  # as if a server had handed them on, day by day
            db.execute("insert into sent select 'shown', max(seq) from shown")
        with running([*BOXREC, "serve", "--store", copy]) as (url, _, _):
            time_routes(url, after.shelf)
        command = [*BOXREC, "feedback", "labels", "--kind", "judgements", "--store", copy]
        print(f"labels, by command: {seconds(lambda: subprocess.check_output(command)):.2f} s")


if __name__ == "__main__":
    main()

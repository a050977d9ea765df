"""Large and long-lived stores, from synthetic items. SOURCE is a store with a live `towers` snapshot.

    python -m benchmarks.scale size SOURCE ITEMS       a first refresh, a 1% night, and serving
    python -m benchmarks.scale year SOURCE             365 nights of 1% additions and removals

A synthetic item copies a real one's slot, text and price, and has its features with noise added.
"""

import csv
import logging
import random
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from io import StringIO
from pathlib import Path

import click
import numpy as np
import psutil

import boxrec
from benchmarks import serving
from benchmarks.cells import cell_requests
from benchmarks.timing import seconds, timed_refresh
from boxrec.batch.model import stored_model
from boxrec.batch.nightly.night import Options
from boxrec.batch.nightly.refresh import refresh
from boxrec.batch.shots import photo_hash
from boxrec.shared.features import FeatureTable
from boxrec.shared.snapshot import Snapshot
from boxrec.shared.status import read_status
from boxrec.shared.storage import Folder


def synthesise(source: str, count: int, folder: Path) -> tuple[list[tuple[str, ...]], str]:
    """Catalogue rows and the model. Each "photo" is a few bytes, with its features in folder/store."""
    snapshot = Snapshot.live(Folder.at(source))
    model = stored_model(Folder.at(source), snapshot.release.model)
    real, fake = (
        FeatureTable(Folder.at(store), model.card.encoder.hash) for store in (source, folder / "store")
    )
    features = {name: real.read(snapshot.items.text("photo"), name) for name in model.card.sizes}
    items = [snapshot.items.item(row) for row in range(len(snapshot.items))]
    generator, rows = np.random.default_rng(0), []
    (folder / "photos").mkdir()
    for start in range(0, count, 10_000):
        batch = {}
        for number in range(start, min(count, start + 10_000)):
            row, content = generator.integers(len(items)), str(number).encode()
            (folder / "photos" / str(number)).write_bytes(content)
            batch[photo_hash(items[row].slot, content)] = {
                name: (values[row] * generator.normal(1, 0.2, values.shape[1])).astype(np.float16)
                for name, values in features.items()
            }
            item = items[row]
            rows.append(
                (
                    str(number),
                    item.slot,
                    item.category,
                    item.title,
                    item.colour,
                    str(item.variants[0].price / 100),
                    f"photos/{number}",
                )
            )
        fake.append(batch)
    return rows, model.folder.location


def write(rows: list[tuple[str, ...]], folder: Path) -> str:
    with (folder / "catalogue.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "slot", "category", "title", "colour", "price", "image"), *rows])
    return file.name


@contextmanager
def peak_memory() -> Iterator[list[int]]:
    """Of all child processes together, with shared pages counted once."""
    peak, stop = [0], threading.Event()

    def watch() -> None:
        while not stop.wait(0.5):
            with suppress(psutil.Error):
                children = psutil.Process().children(recursive=True)
                peak[0] = max(peak[0], sum(child.memory_full_info().pss for child in children))

    threading.Thread(target=watch, daemon=True).start()
    yield peak
    stop.set()


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("source")
@click.argument("items", type=int)
def size(source: str, items: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, store = Path(name), Path(name, "store")
        rows, model = synthesise(source, items + items // 100, folder)
        for night, tonight in (("first", rows[:items]), ("1% new", rows)):
            with peak_memory() as peak:
                report = timed_refresh(write(tonight, folder), "--store", store, "--model", model)
            disk = read_status(Folder.at(store)).store_bytes
            print(
                f"{night}: {report['wall']:.1f} s, {report['scored_pairs']:,} pairs, {report['seconds']}, "
                f"peak {peak[0] / 1e9:.2f} GB, tiles {disk['tiles'] / 1e6:,.0f} MB of "
                f"{sum(disk.values()) / 1e6:,.0f} MB",
                flush=True,
            )
        serving.measure(str(store), parts=["routes"])


@main.command()
@click.argument("source")
@click.option("--items", default=1000)
def year(source: str, items: int) -> None:
    logging.disable()
    with tempfile.TemporaryDirectory() as name, redirect_stderr(StringIO()):
        folder, store, step = Path(name), Folder.at(Path(name, "store")), items // 100
        rows, model = synthesise(source, items + 365 * step, folder)
        live, sizes = rows[:items], []
        for night in range(366):
            refresh(write(live, folder), store, Options(model=model))
            sizes.append(sum(tile.file.size for tile in Snapshot.live(store).release.tiles))
            live = random.Random(night).sample(live, items - step) + rows[items + night * step :][:step]
        aged, on_disk = boxrec.Recommender(store.location), read_status(store).store_bytes["tiles"]
        refresh(str(folder / "catalogue.csv"), store, Options(rebuild=True))
        fresh = boxrec.Recommender(store.location)
        least = sum(tile.file.size for tile in fresh.shelf.snapshot.release.tiles)
        print(
            f"live matrices: {sizes[-1] / least:.2f}x a fresh build's, at most "
            f"{max(sizes) / least:.2f}x; kept {on_disk / least:.2f}x"
        )
        requests = [request for cell in cell_requests(fresh.shelf, 25, 0) for request in cell]
        for title, recommender in (("aged", aged), ("fresh", fresh)):
            spent = [seconds(lambda one=one, on=recommender: on.box(**one), 3) for one in requests]
            print(
                f"{title}: {len(recommender.shelf.snapshot.release.tiles)} tiles, median request "
                f"{1e6 * np.median(spent):.0f} µs"
            )


if __name__ == "__main__":
    main()

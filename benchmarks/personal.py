"""Personal boxes for simulated shoppers: python -m benchmarks.personal STORE CATALOGUE

It records the shoppers' events in a copy of the store, and refreshes that, as a night would.
"""

import os
import shutil
import tempfile
from functools import partial
from typing import Any

import click
import msgspec
import numpy as np

import boxrec
from benchmarks.cells import cells
from benchmarks.shoppers import HIT, Shoppers
from benchmarks.timing import seconds, timed_refresh
from boxrec.shared.events.database import Database
from boxrec.shared.events.schema import FEEDBACK
from boxrec.shared.slots import OUTFIT
from boxrec.shared.storage import Folder

COLUMNS = ("Items", "Unseen items", "Outfits", "Items a box", "Outfits a box", "Empty", "ms")
CAPSULE = {"budget": 1e9, "counts": dict.fromkeys(OUTFIT, (3, 3)), "variety": False}


def requests_of(shoppers: Shoppers, shopper: int) -> dict[str, dict[str, Any]]:
    """Every other way has all that the shopper liked or bought as `liked`, and offers no purchase again."""
    events = [(kind, shoppers.shelf.ids[row]) for kind, row in shoppers.events(shopper)]
    likes = {"liked": [id for kind, id in events if kind != "dislike"]}
    likes["exclude"] = [id for kind, id in events if kind == "purchase"]
    ranges, budget = list(cells())[shopper % 24]
    cell = {"budget": budget, "price_ranges": dict(zip(OUTFIT, ranges, strict=True))}
    return {
        "Personal": cell | {"shopper": str(shopper)},
        "`paper`": cell | likes | {"method": "paper"},
        "Likes alone": cell | likes,
        "3×3×3 capsule, with no budget": cell | likes | CAPSULE,
        "No likes": cell,
        "Personal 3×3×3, at any price": CAPSULE | {"shopper": str(shopper)},
        "3×3×3 capsule, at any price": CAPSULE | likes,
    }


def measure(
    shop: boxrec.Recommender, request: dict[str, Any], ranks: np.ndarray, seen: set[int]
) -> list[float]:
    box, row_of = shop.box(**request), shop.shelf.row_of
    spent = 1000 * seconds(partial(shop.box, **request))  # after another, so that no way meets cold caches
    rows = [row_of[item.id] for item in box.items]
    unseen = [row for row in rows if row not in seen]
    outfits = [ranks[[row_of[id] for id in outfit.items]].mean() for outfit in box.outfits]
    hits = (
        np.mean(np.array(some) >= HIT) if len(some) else np.nan
        for some in (ranks[rows], ranks[unseen], outfits)
    )
    return [*hits, len(rows), len(outfits), not rows, spent]


def time_wardrobes(shop: boxrec.Recommender, shoppers: Shoppers, database: Database, size: int) -> str:
    """The same items as a shopper's purchases, as `liked`, and as both `liked` and `owned`."""
    times = []
    for shopper in range(120):
        favourites = np.flatnonzero(shoppers.ranks(shopper) >= HIT)
        rows, name = (
            np.random.default_rng(shopper).choice(favourites, size, False).tolist(),
            f"{size} {shopper}",
        )
        database.add(
            FEEDBACK, msgspec.json.encode([shoppers.feedback(name, "purchase", row) for row in rows])
        )
        ids, cell = [shop.shelf.ids[row] for row in rows], requests_of(shoppers, shopper)["No likes"]
        ways = ({"shopper": name}, {"liked": ids}, {"liked": ids, "owned": ids})
        times.append([1000 * seconds(partial(shop.box, **cell, **way), 2) for way in ways])
    return "{} purchases: personal {:.2f} ms, liked {:.2f}, liked and owned {:.2f}".format(
        size, *np.median(times, 0)
    )


def simulate(store: str, catalogue: str, count: int, asking: int, seed: int) -> dict[str, np.ndarray]:
    """For each way, the mean of each column, but the median time."""
    with tempfile.TemporaryDirectory() as scratch:
        left_out = shutil.ignore_patterns("live", "events", "training")
        copy = shutil.copytree(store, f"{scratch}/store", ignore=left_out, copy_function=os.link)
        database = Database.of(Folder.at(copy), create=True)
        Shoppers(boxrec.Recommender(copy).shelf, seed).record(database, count)
        night = timed_refresh(catalogue, "--store", copy)
        click.echo(f"Seed {seed}: the night took {night['wall']:.1f} s, {night['seconds']}", err=True)
        shop = boxrec.Recommender(copy)
        shoppers, found = Shoppers(shop.shelf, seed), {}
        for shopper in range(asking):
            ranks, seen = shoppers.ranks(shopper), {row for _, row in shoppers.events(shopper)}
            for way, request in requests_of(shoppers, shopper).items():
                found.setdefault(way, []).append(measure(shop, request, ranks, seen))
        for size in (5, 15):
            click.echo(time_wardrobes(shop, shoppers, database, size), err=True)
    return {
        way: np.append(np.nanmean(rows, axis=0)[:-1], np.median(rows, axis=0)[-1])
        for way, rows in found.items()
    }


@click.command()
@click.argument("store")
@click.argument("catalogue")
@click.option("--shoppers", default=10_000, help="Whose events the night learns from.")
@click.option("--asking", default=600, help="How many of them ask for boxes.")
@click.option("--seed", "seeds", multiple=True, default=(1, 2, 3))
def main(store: str, catalogue: str, shoppers: int, asking: int, seeds: tuple[int, ...]) -> None:
    runs = [simulate(store, catalogue, shoppers, asking, seed) for seed in seeds]
    print(f"| Simulated | {' | '.join(COLUMNS)} |\n| --- |{' ---: |' * len(COLUMNS)}")
    for way in runs[0]:
        means, spreads = (sum_up([run[way] for run in runs], axis=0) for sum_up in (np.mean, np.std))
        hits = (f"{mean:.3f} ± {spread:.3f}" for mean, spread in zip(means[:3], spreads, strict=False))
        print("| {} | {} | {:.1f} | {:.1f} | {:.1%} | {:.2f} |".format(way, " | ".join(hits), *means[3:]))


if __name__ == "__main__":
    main()

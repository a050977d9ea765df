"""`best` against `paper` on the paper's 24 cells: python -m benchmarks.boxes STORE"""

import time
from typing import Any

import click
import numpy as np

import boxrec
from benchmarks.cells import CHEAP, cell_requests, cells
from boxrec.shared.item_table import VECTOR_SCALE

COLUMNS = ("items", "outfits", "price", "empty", "optimal", "distance", "ms")
WAYS = {"`paper`": {"method": "paper"}, "`best`": {"variety": False}, "With variety": {}}


def measure(recommender: boxrec.Recommender, request: dict[str, Any]) -> list[float]:
    start = time.perf_counter()
    box = recommender.box(**request)
    spent = time.perf_counter() - start
    shelf = recommender.shelf
    items, liked = (
        shelf.vectors[[shelf.row_of[id] for id in ids]] / VECTOR_SCALE
        for ids in ([item.id for item in box.items], request["liked"])
    )
    distance = np.linalg.norm(items[:, None] - liked, axis=2).min(axis=1).mean() if box.items else np.nan
    return [len(box.items), len(box.outfits), box.total, not box.items, box.optimal, distance, 1000 * spent]


@click.command()
@click.argument("store")
@click.option("--seed", default=0)
def main(store: str, seed: int) -> None:
    recommender = boxrec.Recommender(store)
    recommender.box(budget=5000)
    requests = cell_requests(recommender.shelf, 25, seed)
    results = {  # (cells, requests, columns)
        name: np.array([[measure(recommender, one | fields) for one in cell] for cell in requests])
        for name, fields in WAYS.items()
    }
    print(
        "| Top, bottom, shoes | Budget |" + "".join(f" {name}: items | outfits | price |" for name in results)
    )
    print("| --- |" + " ---: |" * 10)
    for cell, (ranges, budget) in enumerate(cells()):
        names = ", ".join("<1K" if one == CHEAP else "1–3K" for one in ranges)
        means = ("{:.1f} | {:.1f} | {:,.0f}".format(*table[cell].mean(axis=0)) for table in results.values())
        print(f"| {names} | {budget:,} | {' | '.join(means)} |")
    means = {method: np.nanmean(table, axis=(0, 1)) for method, table in results.items()}
    for method, table in results.items():
        figures = ", ".join(f"{name} {mean:.3f}" for name, mean in zip(COLUMNS, means[method], strict=True))
        print(f"{method}: {figures}; median and p99 ms {np.percentile(table[..., -1], [50, 99]).round(3)}")
        ratios = dict(zip(COLUMNS, means[method] / np.maximum(means["`paper`"], 1e-9), strict=True))
        print(f"    against `paper`: outfits {ratios['outfits']:.2f}x, distance {ratios['distance']:.3f}x")


if __name__ == "__main__":
    main()

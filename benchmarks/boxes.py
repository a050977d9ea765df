"""`best` against `paper` on the paper's 24 cells: python -m benchmarks.boxes STORE"""

import time
from typing import Any

import click
import numpy as np

import boxrec
from benchmarks.cells import CHEAP, cell_requests, cells
from boxrec.shared.item_table import VECTOR_SCALE

COLUMNS = ("items", "outfits", "price", "empty", "optimal", "distance", "ms")


def measure(recommender: boxrec.Recommender, request: dict[str, Any], method: str) -> list[float]:
    start = time.perf_counter()
    box = recommender.box(**request, method=method)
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
@click.option("--variety", is_flag=True)
def main(store: str, seed: int, variety: bool) -> None:
    recommender = boxrec.Recommender(store)
    recommender.box(budget=5000)
    requests = cell_requests(recommender.shelf, 25, seed, variety=variety)
    results = {  # (cells, requests, columns)
        method: np.array([[measure(recommender, one, method) for one in cell] for cell in requests])
        for method in ("paper", "best")
    }
    print(
        "| Top, bottom, shoes | Budget | `paper`: items | outfits | price | `best`: items | outfits | price |"
    )
    print("| --- |" + " ---: |" * 7)
    for cell, (ranges, budget) in enumerate(cells()):
        names = ", ".join("<1K" if one == CHEAP else "1–3K" for one in ranges)
        means = ("{:.1f} | {:.1f} | {:,.0f}".format(*table[cell].mean(axis=0)) for table in results.values())
        print(f"| {names} | {budget:,} | {' | '.join(means)} |")
    means = {method: np.nanmean(table, axis=(0, 1)) for method, table in results.items()}
    for method, table in results.items():
        figures = ", ".join(f"{name} {mean:.3f}" for name, mean in zip(COLUMNS, means[method], strict=True))
        print(f"{method}: {figures}; median and p99 ms {np.percentile(table[..., -1], [50, 99]).round(3)}")
    ratios = dict(zip(COLUMNS, means["best"] / np.maximum(means["paper"], 1e-9), strict=True))
    print(f"best / paper: outfits {ratios['outfits']:.2f}, distance {ratios['distance']:.3f}")


if __name__ == "__main__":
    main()

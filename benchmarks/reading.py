"""Time and peak memory of reading a catalogue: python -m benchmarks.reading [ROWS ...]"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from boxrec.batch.catalogue import read_catalogue
from boxrec.shared.items import SLOTS

HEADER = (
    "id,style_id,slot,category,title,description,colour,brand,tags,season,occasion,gender,age_group,"
    "size,stock,price,currency,image,url\n"
)
SIZES = ("S", "M", "L", "XL")


def write_catalogue(path: Path, rows: int, sizes: int) -> None:
    """Fills every column. Titles, descriptions, photos and URLs differ for each item."""
    with path.open("w", encoding="utf-8") as file:
        file.write(HEADER)
        for row in range(rows):
            n = row // sizes
            file.write(
                f"{n:08},s{n // 3},{SLOTS[n % 6]},category {n % 40},Garment number {n},"
                f'"Soft, light and easy to wear, in cut {n}",colour {n % 30},brand {n % 500},'
                f'"new, line {n % 100}",{2020 + n % 5},Casual,{("Men", "Women")[n % 2]},Adults,'
                f'{SIZES[row % sizes]},{row % 9},"{199 + n % 9000:,}.50",INR,images/{n}.jpg,'
                f"https://shop.example/p/{n}\n"
            )


def measure(path: Path) -> tuple[int, float, float]:
    """Items, seconds, and the process's peak resident megabytes."""
    start = time.perf_counter()
    catalogue = read_catalogue(path)
    seconds = time.perf_counter() - start
    assert not catalogue.problems, catalogue.problems[0]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return len(catalogue.items), seconds, peak / 1e6


def main(counts: list[int]) -> None:
    print("| Rows | Items | File, MB | Seconds | Peak memory, MB |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "catalogue.csv")
        for rows, sizes in [*((count, 1) for count in counts), (counts[-1], len(SIZES))]:
            write_catalogue(path, rows, sizes)
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                items, seconds, peak = fresh.submit(measure, path).result()
            print(f"| {rows:,} | {items:,} | {path.stat().st_size / 1e6:.0f} | {seconds:.2f} | {peak:,.0f} |")


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]] or [10_000, 100_000, 1_000_000])

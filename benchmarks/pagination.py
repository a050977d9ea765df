"""Compares Overload-and-Remove with the page counts that Grange, Kacem and Martin published for it.

Usage: python -m benchmarks.pagination INSTANCES.jsonl

Each line of the file has `capacity`, `tiles` (lists of symbols, numbered from 0) and `pages_by_solver`.
"""

import argparse
import json
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from boxrec.serve.packing.olr import paginate


@dataclass(frozen=True)
class Comparison:
    instances: int
    mean_pages: float
    published_mean_pages: float
    seconds: float


def compare(path: Path) -> Comparison:
    instances = [json.loads(line) for line in path.read_text().splitlines()]
    start = time.perf_counter()
    pages = [count_pages(instance["tiles"], instance["capacity"]) for instance in instances]
    seconds = time.perf_counter() - start
    published = [instance["pages_by_solver"]["OverloadAndRemove"] for instance in instances]
    return Comparison(len(instances), fmean(pages), fmean(published), seconds)


def count_pages(tiles: list[list[int]], capacity: int) -> int:
    prices = [1] * (max(map(max, tiles)) + 1)
    return len(paginate(prices, [tuple(tile) for tile in tiles], capacity))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("instances", type=Path)
    result = compare(parser.parse_args().instances)
    print(f"instances             {result.instances}")
    print(f"mean pages, boxrec    {result.mean_pages:.3f}")
    print(f"mean pages, published {result.published_mean_pages:.3f}")
    print(f"difference            {result.mean_pages / result.published_mean_pages - 1:+.2%}")
    print(f"seconds in all        {result.seconds:.2f}")


if __name__ == "__main__":
    main()

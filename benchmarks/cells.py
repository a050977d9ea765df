"""The 24 price and budget cells of the BOXREC paper's Table 4, as requests."""

import random
from collections.abc import Iterator
from itertools import product
from typing import Any

from boxrec.serve.shelf import Shelf
from boxrec.shared.slots import OUTFIT

CHEAP, DEAR = (0, 1000), (1000, 3000)


def cells() -> Iterator[tuple[tuple[tuple[int, int], ...], int]]:
    for ranges in product((CHEAP, DEAR), repeat=3):
        for step in range(3):
            yield ranges, 3000 + 2000 * ranges.count(DEAR) + 1000 * step


def cell_requests(shelf: Shelf, each: int, seed: int, **fields: Any) -> list[list[dict[str, Any]]]:
    """For each cell, `each` requests with two random liked items a slot."""
    generator = random.Random(seed)
    ids = [[shelf.ids[row] for row in shelf.rows_of[slot]] for slot in OUTFIT]
    return [
        [
            {
                "budget": budget,
                "price_ranges": dict(zip(OUTFIT, ranges, strict=True)),
                "liked": [id for slot in ids for id in generator.sample(slot, 2)],
                **fields,
            }
            for _ in range(each)
        ]
        for ranges, budget in cells()
    ]

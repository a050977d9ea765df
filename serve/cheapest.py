"""The cheapest outfit that a request allows: a tight budget's last resort, and the least that works."""

from collections.abc import Sequence

import numpy as np

from boxrec.serve.assembly import matches_among
from boxrec.serve.retrieval import Candidates
from boxrec.serve.shelf import Shelf
from boxrec.shared.compiled import compiled
from boxrec.shared.matches import Numbers, Scores

SEARCHED = (32, 128, 512)  # the cheapest of each slot, until no other item could do better


def cheapest_outfit(shelf: Shelf, retrieved: Sequence[Candidates]) -> list[Candidates] | None:
    """One top, one bottom and one pair of shoes."""
    prices = [shelf.prices[found.rows] for found in retrieved]
    orders = [np.argsort(slot, kind="stable") for slot in prices]
    floor = sum(int(slot.min()) for slot in prices)
    for count in SEARCHED:
        some = [found.take(np.sort(order[:count])) for found, order in zip(retrieved, orders, strict=True)]
        rows = [found.rows for found in some]
        total, *positions = _cheapest(*matches_among(shelf, rows), *(shelf.prices[slot] for slot in rows))
        steps = [
            slot[order[count]] - slot[order[0]]
            for slot, order in zip(prices, orders, strict=True)
            if len(order) > count
        ]
        if not steps or 0 <= total <= floor + min(steps):
            break
    return (
        None
        if total < 0
        else [found.take(np.array([place])) for found, place in zip(some, positions, strict=True)]
    )


@compiled
def _cheapest(
    top_bottom: Scores,
    top_shoes: Scores,
    bottom_shoes: Scores,
    tops: Numbers,
    bottoms: Numbers,
    shoes: Numbers,
) -> tuple[int, int, int, int]:
    """Takes prices, and gives the total and the three positions. The total is -1 where there is no outfit."""
    none = 1 << 62
    best, least_shoes = (none, 0, 0, 0), shoes.min()
    for top in range(len(tops)):
        for bottom in range(len(bottoms)):
            if top_bottom[top, bottom] and tops[top] + bottoms[bottom] + least_shoes < best[0]:
                for pair in range(len(shoes)):
                    total = tops[top] + bottoms[bottom] + shoes[pair]
                    if (top_shoes[top, pair] > 0) & (bottom_shoes[bottom, pair] > 0) & (total < best[0]):
                        best = (total, top, bottom, pair)
    return best if best[0] < none else (-1, 0, 0, 0)

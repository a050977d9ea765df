"""The paper's Algorithm 2: the items that a request allows, and how far each is from the shopper's taste."""

from typing import NamedTuple

import numpy as np

from boxrec.serve.shelf import Rows, Shelf
from boxrec.serve.wishes import ANY_PRICE, NO_ROWS, Wishes
from boxrec.shared.compiled import compiled
from boxrec.shared.item_table import VECTOR_SCALE, VECTOR_SIZE, Vectors
from boxrec.shared.items import SLOT_PAIRS, Slot
from boxrec.shared.matches import Numbers

UNIT = 1000  # a distance of 1 between unit vectors
FARTHEST = 2 * UNIT


class Candidates(NamedTuple):
    rows: Rows
    distances: Numbers

    def take(self, positions: Numbers) -> "Candidates":
        return Candidates(self.rows[positions], self.distances[positions])


def retrieve(shelf: Shelf, wishes: Wishes, slot: Slot) -> Candidates:
    """With likes in the slot, only their categories. Without, all, by how well they go with other likes."""
    offered = shelf.offered(slot, wishes.audience, wishes.occasion)
    low, high = wishes.price_ranges.get(slot, ANY_PRICE)
    liked = wishes.liked.get(slot, NO_ROWS)
    rows, distances = _near(
        offered, wishes.excluded, shelf.prices, low, high, liked, shelf.categories, shelf.vectors
    )
    if not len(liked):
        distances = (UNIT * (1 - _appeal(shelf, wishes, slot, rows))).astype(np.int64)
    return Candidates(rows, distances)


def _appeal(shelf: Shelf, wishes: Wishes, slot: Slot, rows: Rows) -> np.ndarray:
    scores = [
        shelf.scores(other, slot, liked, rows)
        if (other, slot) in SLOT_PAIRS
        else shelf.scores(slot, other, rows, liked).T
        for other, liked in wishes.liked.items()
        if shelf.snapshot.meets(slot, other)
    ]
    return np.concatenate(scores).mean(axis=0) / 255 if scores else shelf.versatility[rows]


@compiled
def _near(
    offered: Rows,
    excluded: Rows,
    prices: Numbers,
    low: int,
    high: int,
    liked: Rows,
    categories: Numbers,
    vectors: Vectors,
) -> tuple[Rows, Numbers]:
    """Each distance is to the nearest liked item of the same category."""
    rows, distances = np.empty(len(offered), np.int64), np.empty(len(offered), np.int64)
    count = skip = 0
    for row in offered:
        while skip < len(excluded) and excluded[skip] < row:
            skip += 1
        wanted = len(liked) == 0
        for like in liked:
            wanted |= categories[like] == categories[row]
        rows[count] = row  # kept only if counted: a branch here would often be guessed wrong
        count += (
            wanted
            & (low <= prices[row])
            & (prices[row] < high)
            & (skip == len(excluded) or excluded[skip] != row)
        )
    for position in range(count):
        row, least = rows[position], 4 * VECTOR_SCALE**2
        for like in liked:
            if categories[like] == categories[row]:
                squared = np.int32(0)
                for dimension in range(VECTOR_SIZE):
                    gap = np.int32(np.int32(vectors[row, dimension]) - np.int32(vectors[like, dimension]))
                    squared = np.int32(squared + np.int32(gap * gap))
                least = min(least, int(squared))
        distances[position] = round(np.sqrt(least) * (UNIT / VECTOR_SCALE))
    return rows[:count], distances[:count]


@compiled
def nearest(rows: Rows, distances: Numbers, count: int, styles: Numbers, variety: bool) -> Numbers:
    """The positions of the nearest `count`, ascending. With `variety`, no two share a style."""
    starts = np.zeros(FARTHEST + 2, np.int32)
    for distance in distances:
        starts[distance + 1] += 1
    for distance in range(FARTHEST):
        starts[distance + 1] += starts[distance]
    order = np.empty(len(rows), np.int32)
    for position in range(len(rows)):
        order[starts[distances[position]]] = position
        starts[distances[position]] += 1

    taken, seen = np.zeros(len(rows), np.bool_), np.zeros(len(styles) if variety else 0, np.bool_)
    for rank in range(len(order)):
        position = order[rank]
        if count == 0:
            break
        if variety:
            if seen[styles[rows[position]]]:
                continue
            seen[styles[rows[position]]] = True
        taken[position] = True
        count -= 1
    return np.flatnonzero(taken)

"""The paper's Algorithm 2: the items that a request allows, and how far each is from the shopper's taste."""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxrec.serve.choosing.wishes import NONE, Wishes, all_rows
from boxrec.serve.request import MOST_LAYERS
from boxrec.serve.shelf import LAYERS, NO_ROWS, Rows, Shelf
from boxrec.serve.shelf.stock import SOLD_OUT
from boxrec.serve.shelf.variety import squared_distance
from boxrec.shared.compiled import compiled
from boxrec.shared.item_table import VECTOR_SCALE, Vectors
from boxrec.shared.matches import Numbers, Scores
from boxrec.shared.slots import Slot

UNIT = 1000  # a distance of 1 between unit vectors
FARTHEST = 2 * UNIT
GAPS = 0.25  # how much further an item seems with none of its sizes left than with all
ANCHORS = 4  # of each slot's liked and held items, by which another slot's appeal is judged


class Candidates(NamedTuple):
    rows: Rows
    prices: Numbers
    distances: Numbers

    def take(self, positions: np.ndarray) -> "Candidates":
        return Candidates(self.rows[positions], self.prices[positions], self.distances[positions])

    def joined(self, other: "Candidates") -> "Candidates":
        both = Candidates(*map(np.concatenate, zip(self, other, strict=True)))
        return both.take(np.unique(both.rows, return_index=True)[1])


NO_CANDIDATES = Candidates(NO_ROWS, NO_ROWS, NO_ROWS)


def eligible(shelf: Shelf, wishes: Wishes, slot: Slot) -> tuple[Rows, Numbers]:
    """What may be bought beyond the held items, and its prices. With likes in the slot, their categories."""
    low, high = wishes.price_ranges.get(slot, (0, SOLD_OUT))
    sizes = wishes.sizes.get(slot)
    rows, prices = _filter(
        shelf.offered(slot, wishes.audience, wishes.occasion),
        wishes.excluded,
        wishes.held(slot),
        shelf.prices,
        low if sizes is None else 0,  # the shopper's size may be dearer than the cheapest
        high,
        wishes.liked.get(slot, NO_ROWS),
        shelf.categories,
    )
    if sizes is not None:
        prices = shelf.stock.cheapest(rows, sizes)[0]
        within = (low <= prices) & (prices < high)
        rows, prices = rows[within], prices[within]
    for layer in LAYERS:
        if layer in wishes.included and shelf.snapshot.meets(slot, layer):
            goes = weakest_with(shelf, wishes.included[layer][:MOST_LAYERS].tolist(), slot, rows) > 0
            rows, prices = rows[goes], prices[goes]
    return rows, prices


def retrieve(shelf: Shelf, wishes: Wishes, slot: Slot) -> Candidates:
    """A slot with no likes is judged by how well its items go with the liked and held ones."""
    rows, prices = eligible(shelf, wishes, slot)
    if slot in wishes.liked:
        return Candidates(rows, prices, nearest_likes(shelf, rows, wishes.liked[slot])[0])
    return Candidates(rows, prices, _by_appeal(shelf, wishes, slot, rows))


def weakest_with(shelf: Shelf, others: Iterable[int], slot: Slot, rows: Rows) -> Scores:
    """Each row's lowest score with the `others`, or 0 unless it matches them all."""
    scores = (shelf.scores(shelf.slots[row], np.array([row]), slot, rows)[0] for row in others)
    weakest: Scores = reduce(np.minimum, scores)
    return weakest


def offer_of(shelf: Shelf, wishes: Wishes, row: int) -> tuple[int, int]:
    """The price in the shopper's size, and that size's place among the variants, or -1 with no size given."""
    sizes = wishes.own_sizes.get(row, wishes.sizes.get(shelf.slots[row]))
    if sizes is None or shelf.prices[row] == SOLD_OUT:
        return int(shelf.prices[row]), -1
    (price,), (place,) = shelf.stock.cheapest(np.array([row]), sizes)
    return int(price), int(place)


def committed(shelf: Shelf, wishes: Wishes) -> int:
    """What the included items cost: SOLD_OUT or more if one is not to be had."""
    suits = shelf.suits[wishes.audience]
    return sum(
        offer_of(shelf, wishes, row)[0] if suits[row] else SOLD_OUT for row in all_rows(wishes.included)
    )


def preferred(shelf: Shelf, wishes: Wishes, slot: Slot, found: Candidates) -> Candidates:
    """Brings nearer what is boosted or to a shopper's taste, and with no size given what has most sizes."""
    distances, gaps = found.distances, 0.0 if slot in wishes.sizes else GAPS
    if wishes.taste:
        distances = _blended(distances, shelf.traits.scores(wishes.taste, found.rows), wishes.taste.say)
    distances = _shifted(found.rows, distances, shelf.rules.boosts, shelf.stock.gaps, gaps)
    return Candidates(found.rows, found.prices, distances)


def by_versatility(shelf: Shelf, rows: Rows) -> Numbers:
    """Distances for a shopper of whom nothing is known."""
    return (UNIT * (1 - shelf.popularity.versatility[rows])).astype(np.int64)


def nearest(shelf: Shelf, found: Candidates, count: int, one_each: bool = False) -> Candidates:
    """Still in order of row. With `one_each`, no two share a style."""
    return Candidates(*_nearest(*found, count, shelf.likeness.styles, one_each))


def nearest_likes(shelf: Shelf, rows: Rows, liked: Rows) -> tuple[Numbers, Numbers]:
    """Each row's distance to the nearest liked item of its category, and that item or -1."""
    return _nearest_likes(rows, liked, shelf.categories, shelf.vectors)


def _by_appeal(shelf: Shelf, wishes: Wishes, slot: Slot, rows: Rows) -> Numbers:
    anchors = {**(NONE if wishes.taste else wishes.owned), **wishes.liked, **wishes.included}
    scores = [
        shelf.scores(other, some[:: 1 + (len(some) - 1) // ANCHORS].copy(), slot, rows, matching=False)
        for other, some in anchors.items()
        if shelf.snapshot.meets(slot, other)
    ]
    return _mean_distances(np.concatenate(scores)) if scores else by_versatility(shelf, rows)


@compiled
def _mean_distances(scores: Scores) -> Numbers:
    distances = np.empty(scores.shape[1], np.int64)
    for column in range(len(distances)):
        total = 0
        for row in range(len(scores)):
            total += scores[row, column]
        distances[column] = UNIT - total * (UNIT / (255 * len(scores)))
    return distances


@compiled
def _filter(
    offered: Rows,
    excluded: NDArray[np.bool_],
    held: Rows,
    prices: Numbers,
    low: int,
    high: int,
    liked: Rows,
    categories: Numbers,
) -> tuple[Rows, Numbers]:
    wanted, is_held = np.zeros(len(prices), np.bool_), np.zeros(len(prices), np.bool_)
    for row in liked:
        wanted[categories[row]] = True
    for row in held:
        is_held[row] = True
    rows, own_prices = np.empty(len(offered), np.int64), np.empty(len(offered), np.int64)
    count = np.uint64(0)  # an unsigned index needs no check for counting from the end
    for position in range(len(offered)):
        row = np.uint64(offered[position])
        price, suits = prices[row], wanted[np.uint64(categories[row])] | (len(liked) == 0)
        # Kept only if counted: a branch here would often be guessed wrong.
        rows[count], own_prices[count] = row, price
        count += np.uint64(suits & (low <= price) & (price < high) & ~(excluded[row] | is_held[row]))
    return rows[:count], own_prices[:count]


@compiled
def _nearest_likes(rows: Rows, liked: Rows, categories: Numbers, vectors: Vectors) -> tuple[Numbers, Numbers]:
    distances, likes = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    for position, row in enumerate(rows):
        least, nearest = 4 * VECTOR_SCALE**2, -1
        for like in liked:
            if categories[like] == categories[row]:
                squared = squared_distance(vectors, row, like)
                least, nearest = (squared, like) if squared <= least else (least, nearest)
        distances[position], likes[position] = round(np.sqrt(least) * (UNIT / VECTOR_SCALE)), nearest
    return distances, likes


@compiled
def _blended(distances: Numbers, scores: np.ndarray, say: float) -> Numbers:
    blended = np.empty(len(distances), np.int64)
    for position, distance in enumerate(distances):
        blended[position] = (1 - say) * distance + say * UNIT * (1 - scores[position])
    return blended


@compiled
def _shifted(rows: Rows, distances: Numbers, boosts: np.ndarray, gaps: np.ndarray, weight: float) -> Numbers:
    shifted = np.empty(len(rows), np.int64)
    for position, row in enumerate(rows):
        shift = int(UNIT * (weight * gaps[row] - boosts[row]))
        shifted[position] = min(max(distances[position] + shift, 0), FARTHEST)
    return shifted


@compiled
def by_distance(distances: Numbers) -> Numbers:
    """The positions, nearest first. A counting sort."""
    starts = np.zeros(FARTHEST + 2, np.int64)
    for distance in distances:
        starts[distance + 1] += 1
    for distance in range(FARTHEST):
        starts[distance + 1] += starts[distance]
    order = np.empty(len(distances), np.int64)
    for position, distance in enumerate(distances):
        order[starts[distance]] = position
        starts[distance] += 1
    return order


@compiled
def _nearest(
    rows: Rows, prices: Numbers, distances: Numbers, count: int, styles: Numbers, one_each: bool
) -> tuple[Rows, Numbers, Numbers]:
    taken, seen = np.zeros(len(rows), np.bool_), np.zeros(len(styles) if one_each else 0, np.bool_)
    found = 0
    for position in by_distance(distances):
        if found == count:
            break
        if one_each:
            if seen[styles[rows[position]]]:
                continue
            seen[styles[rows[position]]] = True
        taken[position] = True
        found += 1
    kept, found = np.empty((3, found + 1), np.int64), 0
    for position in range(len(rows)):
        kept[0, found], kept[1, found], kept[2, found] = rows[position], prices[position], distances[position]
        found += taken[position]
    return kept[0, :found], kept[1, :found], kept[2, :found]

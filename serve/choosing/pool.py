"""Narrows wide lists to the pool by their matches, since the nearest items often make no outfit together."""

from collections.abc import Mapping

import numpy as np

from boxrec.serve.choosing.assembly import Shape, matches_among
from boxrec.serve.choosing.narrowing import Weights, narrow
from boxrec.serve.choosing.retrieval import NO_CANDIDATES, UNIT, Candidates, nearest, preferred, retrieve
from boxrec.serve.choosing.wishes import Wishes
from boxrec.serve.packing.arrays import Flags
from boxrec.serve.shelf import NO_ROWS, Rows, Shelf
from boxrec.shared.compiled import compiled
from boxrec.shared.matches import Numbers
from boxrec.shared.slots import Slot

Pool = Mapping[Slot, Candidates]

WIDE: dict[Slot, int] = {"top": 256, "bottom": 80, "shoes": 64, "dress": 192, "outerwear": 128, "bag": 128}
CHOOSY = 0.75  # the most that a shopper's history takes off a wide list
POOL: dict[Slot, int] = {"top": 32, "bottom": 10, "shoes": 8, "dress": 24}
PER_COLOUR: dict[Slot, int] = {"top": 3, "bottom": 2, "shoes": 2, "dress": 3}  # in the pool, with variety
ENOUGH = 6  # items of a slot, short of which that limit is lifted
COPIES = 8  # of one photo in a wide list, where more would crowd out the other photos
TASTE = 2.0  # how fast an item's weight falls with its distance
EVEN = 0.5  # with variety, this share of the mean price is added to each, so that the cheapest gain less

_ONE = np.ones(1, np.float32)


def wide_list(shelf: Shelf, wishes: Wishes, slot: Slot) -> Candidates:
    if wishes.open_places(slot)[1] <= 0:
        return NO_CANDIDATES
    found = preferred(shelf, wishes, slot, retrieve(shelf, wishes, slot))
    count = round(WIDE[slot] * (1 - CHOOSY * wishes.taste.say)) if wishes.taste else WIDE[slot]
    wide = nearest(shelf, found, count, wishes.variety)
    is_full = wishes.variety and len(wide.rows) == count
    if is_full and len(set(_photos(shelf, wide.rows[::4]).tolist())) < ENOUGH:
        return nearest(shelf, _cheapest_copies(shelf, found), count, one_each=True)
    return wide


def best_connected(shelf: Shelf, wishes: Wishes) -> Pool:
    """Where a box has two shapes, the dresses are those that go with the shoes of the separates."""
    lists = {slot: wide_list(shelf, wishes, slot) for slot in wishes.slots}
    pool: dict[Slot, Candidates] = {}
    for shape in wishes.shapes:
        if all(len(lists[slot].rows) or len(wishes.held(slot)) for slot in shape if slot):
            pool = _narrowed(shelf, wishes, shape, lists | pool) | pool
    return {slot: pool.get(slot, NO_CANDIDATES) for slot in lists}


def weights_of(found: Candidates, wishes: Wishes) -> Weights:
    """Nearer and cheaper is heavier. With variety, being below its share of the budget gains nothing."""
    floor, even = (wishes.budget // wishes.max_items, EVEN) if wishes.variety else (0, 0.0)
    return _weights(found.prices, found.distances, wishes.budget, floor, even)


def _photos(shelf: Shelf, rows: Rows) -> Numbers:
    starts: Numbers = shelf.vectors.view(np.int64)[rows, 0]  # a vector's start tells photos apart
    return starts


def _cheapest_copies(shelf: Shelf, found: Candidates) -> Candidates:
    photos = _photos(shelf, found.rows)
    order = np.lexsort((found.prices, photos))
    places = np.arange(len(order)) - photos[order].searchsorted(photos[order])
    return found.take(np.sort(order[places < COPIES]))


def _narrowed(shelf: Shelf, wishes: Wishes, shape: Shape, lists: Pool) -> dict[Slot, Candidates]:
    rows: dict[Slot, Rows] = {}
    weights, sizes = [_ONE] * 3, [1] * 3
    for place, slot in enumerate(shape):
        if slot:
            rows[slot], weights[place] = _with_held(wishes, slot, lists[slot])
            sizes[place] = max(POOL[slot], wishes.open_places(slot)[0]) + len(wishes.held(slot))
    rankings = narrow(*matches_among(shelf, shape, rows), weights[0], weights[1], weights[2], np.array(sizes))

    pool = {}
    for slot, ranked, size in zip(shape, rankings, sizes, strict=True):
        if slot:
            found, held = lists[slot], wishes.held(slot)
            if len(held):
                best = rows[slot][ranked]
                ranked = found.rows.searchsorted(best[~_among(best, held)])
            if wishes.variety:
                ranked = ranked[_varied(shelf, wishes, slot, found.rows[ranked], size - len(held))]
            pool[slot] = found.take(np.sort(ranked[: size - len(held)]))
    return pool


def _varied(shelf: Shelf, wishes: Wishes, slot: Slot, rows: Numbers, count: int) -> Numbers:
    held, enough = wishes.held(slot), max(ENOUGH, wishes.open_places(slot)[0])
    varied = shelf.likeness.distinct(slot, rows, held, count, PER_COLOUR[slot])
    return varied if len(varied) >= enough else shelf.likeness.distinct(slot, rows, held, count)


def _with_held(wishes: Wishes, slot: Slot, found: Candidates) -> tuple[Rows, Weights]:
    """The owned items together weigh as much as all that could be bought, and so does each included one."""
    rows, weights = found.rows, weights_of(found, wishes)
    if slot not in wishes.owned and slot not in wishes.included:
        return rows, weights
    total, held = weights.sum() or 1, wishes.held(slot)
    shares = np.where(_among(held, wishes.included.get(slot, NO_ROWS)), 1, 1 / len(held))
    rows, weights = np.concatenate((rows, held)), np.concatenate((weights, total * shares), dtype=np.float32)
    order = np.argsort(rows)
    return rows[order], weights[order]


@compiled
def _among(rows: Numbers, few: Numbers) -> Flags:
    """np.isin takes tens of microseconds however few they are."""
    found = np.zeros(len(rows), np.bool_)
    for other in few:
        for position, row in enumerate(rows):
            found[position] |= row == other
    return found


@compiled
def _weights(prices: Numbers, distances: Numbers, budget: int, floor: int, even: float) -> Weights:
    mean = 0.0
    for price in prices:
        mean += price / len(prices)
    weights = np.empty(len(prices), np.float32)
    for position, price in enumerate(prices):
        cheapness = (floor + mean) / (max(price, floor, 1) + even * mean) * (price <= budget)
        weights[position] = np.exp(np.float32(-TASTE / UNIT * distances[position])) * cheapness
    return weights

"""The two ways from retrieved items to a box: the paper's, and the best."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from boxrec.serve.assembly import Outfits, assemble
from boxrec.serve.cheapest import cheapest_outfit
from boxrec.serve.packing import exact, olr
from boxrec.serve.pool import best_connected
from boxrec.serve.request import Method
from boxrec.serve.retrieval import Candidates
from boxrec.serve.shelf import OUTFIT, Rows, Shelf
from boxrec.serve.wishes import NO_ROWS, Wishes

WORK = 4_000_000  # to prove the number of outfits
TIE_WORK = 150_000  # to choose among boxes that have that number

# One integer ranks boxes by outfits, then by distance from taste, then by the outfits' scores.
_OUTFIT, _DISTANCE = 1 << 40, 1 << 21
_ROLES = np.array([exact.LEAF, exact.MIDDLE, exact.OUTER])

ROUND = (15, 3, 2)  # m_t
PREFERRED_OUTFITS = 90  # L


class Choice(NamedTuple):
    pool: Rows
    outfits: Outfits  # all that the box makes
    optimal: bool


def best(shelf: Shelf, wishes: Wishes, retrieved: Sequence[Candidates]) -> Choice:
    pool = best_connected(shelf, wishes, retrieved)
    choice = _pack(shelf, wishes, pool)
    if not len(choice.outfits.items) and (cheapest := cheapest_outfit(shelf, retrieved)):
        choice = _pack(
            shelf, wishes, [_with(shelf, wishes, *slot) for slot in zip(pool, cheapest, strict=True)]
        )
    return choice


def _pack(shelf: Shelf, wishes: Wishes, pool: Sequence[Candidates]) -> Choice:
    rows, items, scores = assemble(shelf, [found.rows for found in pool])
    prices, roles = shelf.prices[rows], _ROLES.repeat([len(found.rows) for found in pool])
    limits = wishes.budget, wishes.max_items
    box = np.zeros(len(rows), np.bool_)
    optimal = exact.search(
        prices, roles, items, np.ones_like(scores), np.zeros_like(rows), *limits, box, WORK
    )
    distances = np.concatenate([found.distances for found in pool])
    exact.search(prices, roles, items, scores + _OUTFIT, distances * _DISTANCE, *limits, box, TIE_WORK)
    made = exact.made(box, items)
    return Choice(rows, Outfits(rows, items[made], scores[made]), optimal)


def _with(shelf: Shelf, wishes: Wishes, pool: Candidates, item: Candidates) -> Candidates:
    differs = shelf.styles[pool.rows] != shelf.styles[item.rows] if wishes.variety else pool.rows != item.rows
    joined = Candidates(*map(np.concatenate, zip(pool.take(np.flatnonzero(differs)), item, strict=True)))
    return joined.take(np.argsort(joined.rows))


def paper(shelf: Shelf, wishes: Wishes, retrieved: Sequence[Candidates]) -> Choice:
    """Algorithms 1 and 3. The rounds end when a slot runs out."""
    ranked = [found.rows[np.argsort(found.distances, kind="stable")] for found in retrieved]
    pool = [NO_ROWS]
    preferred: list[tuple[int, ...]] = []
    for turn in count():
        slots = [rows[turn * size : (turn + 1) * size] for rows, size in zip(ranked, ROUND, strict=True)]
        if len(preferred) >= PREFERRED_OUTFITS or not all(map(len, slots)):
            break
        rows, items, _ = assemble(shelf, [np.sort(slot) for slot in slots])
        pool.append(np.concatenate(slots))
        rank = {row: place for place, row in enumerate(pool[-1].tolist())}
        preferred += sorted(
            map(tuple, rows[items].tolist()), key=lambda outfit: [rank[row] for row in outfit]
        )
    box = olr.fullest_box(shelf.prices.data, preferred[:PREFERRED_OUTFITS], wishes.budget, wishes.max_items)
    slots = [np.array([row for row in box if shelf.snapshot.slots[row] == slot], np.int64) for slot in OUTFIT]
    return Choice(np.concatenate(pool), assemble(shelf, slots), False)


METHODS: dict[Method, Callable[[Shelf, Wishes, Sequence[Candidates]], Choice]] = {
    "best": best,
    "paper": paper,
}

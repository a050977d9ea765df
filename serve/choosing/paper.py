"""The method `paper`: Algorithms 1 and 3, with the held items in every round."""

from itertools import count

import numpy as np

from boxrec.serve.choosing.assembly import assemble
from boxrec.serve.choosing.best import Choice
from boxrec.serve.choosing.retrieval import by_distance, committed, retrieve
from boxrec.serve.choosing.wishes import Wishes, all_rows, by_slot
from boxrec.serve.packing import olr
from boxrec.serve.shelf import NO_ROWS, Rows, Shelf
from boxrec.shared.slots import OUTFIT

ROUND = (15, 3, 2)  # m_t
PREFERRED_OUTFITS = 90  # L
MOST_ROUNDS = 100


def paper(shelf: Shelf, wishes: Wishes) -> Choice:
    retrieved = [retrieve(shelf, wishes, slot) for slot in OUTFIT]
    ranked = [
        found.take(by_distance(found.distances)[: MOST_ROUNDS * size])
        for found, size in zip(retrieved, ROUND, strict=True)
    ]
    pool, preferred = _rounds(shelf, wishes, [found.rows for found in ranked])
    prices = {
        row: price
        for found in ranked
        for row, price in zip(found.rows.tolist(), found.prices.tolist(), strict=True)
    }

    included = all_rows(wishes.included)
    budget, room = wishes.budget - committed(shelf, wishes), wishes.max_items - len(included)
    box = sorted(olr.fullest_box(prices, preferred, budget, room) + included)
    held = dict.fromkeys(OUTFIT, NO_ROWS) | by_slot(shelf, box + all_rows(wishes.owned))
    outfits = assemble(shelf, [OUTFIT], held)
    if min(budget, room) < 0 or not box or not len(outfits.items):
        return Choice(pool, [], None, False)
    return Choice(pool, box, outfits, False)


def _rounds(shelf: Shelf, wishes: Wishes, ranked: list[Rows]) -> tuple[Rows, list[tuple[int, ...]]]:
    """The items retrieved, and what each preferred outfit needs of them. It ends when a slot runs out."""
    pool = [NO_ROWS]
    preferred: dict[tuple[int, ...], None] = {}
    for turn in count():
        new = [rows[turn * size : (turn + 1) * size] for rows, size in zip(ranked, ROUND, strict=True)]
        slots = {slot: np.union1d(rows, wishes.held(slot)) for slot, rows in zip(OUTFIT, new, strict=True)}
        if len(preferred) >= PREFERRED_OUTFITS or not any(map(len, new)) or not all(map(len, slots.values())):
            break
        pool.append(np.concatenate(new))
        rank = {row: place for place, row in enumerate(pool[-1].tolist())}
        outfits = assemble(shelf, [OUTFIT], slots).items.tolist()
        needs = {tuple(filter(rank.__contains__, outfit)) for outfit in outfits}
        preferred |= dict.fromkeys(
            sorted(needs - {()}, key=lambda need: (len(need), [rank[row] for row in need]))
        )
    return np.concatenate(pool), list(preferred)[:PREFERRED_OUTFITS]

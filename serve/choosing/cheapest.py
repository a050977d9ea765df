"""The cheapest box that a request allows: a tight budget's last resort, and the least that works."""

from typing import NamedTuple

import numpy as np

from boxrec.serve.choosing.assembly import Shape, matches_among, places
from boxrec.serve.choosing.retrieval import committed, eligible, weakest_with
from boxrec.serve.choosing.wishes import Wishes, all_rows
from boxrec.serve.shelf import LAYERS, NO_ROWS, Shelf
from boxrec.serve.shelf.stock import SOLD_OUT
from boxrec.shared.compiled import compiled
from boxrec.shared.matches import Numbers, Scores
from boxrec.shared.slots import SLOTS, Slot

SEARCHED = (32, 128, 512)  # the cheapest of each slot, until no other item could do better
_BARRED = 1 << 14  # as a rank


class Cheapest(NamedTuple):
    total: int  # with the included items
    prices: dict[int, int]  # of the others, by row


class _List(NamedTuple):
    """Cheapest first."""

    rows: Numbers
    prices: Numbers


def cheapest_box(shelf: Shelf, wishes: Wishes) -> Cheapest | None:
    """One outfit, in which something is bought, and as many other items as `counts` asks for."""
    spent, limits = committed(shelf, wishes), {slot: wishes.open_places(slot) for slot in SLOTS}
    included, least = len(all_rows(wishes.included)), sum(least for least, _ in limits.values())
    room = wishes.max_items - included - least
    if spent >= SOLD_OUT or room < 0 or any(most < 0 for _, most in limits.values()):
        return None
    lists = {
        slot: _by_price(shelf, wishes, slot) for slot in SLOTS if slot in wishes.slots or limits[slot][0]
    }
    if any(len(lists[slot].rows) < limits[slot][0] for slot in lists):
        return None
    extras, boxes = (0 if included + least else 1, room), []
    for shape in wishes.shapes:
        outfit = _cheapest_outfit(shelf, wishes, shape, lists, extras)
        if outfit and (box := _filled(shelf, wishes, outfit, lists)) is not None:
            boxes.append(Cheapest(spent + sum(box.values()), box))
    return min(boxes, key=lambda box: box.total, default=None)


def _by_price(shelf: Shelf, wishes: Wishes, slot: Slot) -> _List:
    rows, prices = eligible(shelf, wishes, slot) if wishes.open_places(slot)[1] else (NO_ROWS, NO_ROWS)
    if len(rows) > SEARCHED[-1]:
        cheap = prices <= np.partition(prices, SEARCHED[-1])[SEARCHED[-1]]
        rows, prices = rows[cheap], prices[cheap]
    order = np.argsort(prices, kind="stable")[: SEARCHED[-1]]
    if wishes.variety:
        order = order[shelf.likeness.unlike(slot, rows[order], wishes.held(slot))]
    return _List(rows[order], prices[order])


def _cheapest_outfit(
    shelf: Shelf, wishes: Wishes, shape: Shape, lists: dict[Slot, _List], extras: tuple[int, int]
) -> list[int]:
    """Its rows, if there is one. `extras` limits how many items it may add to the least counts."""
    choices = {slot: _choices(wishes, slot, lists[slot]) for slot in shape if slot}
    if not all(table.size for table in choices.values()):
        return []
    floor = sum(int(table[1, 0]) for table in choices.values())
    for count in SEARCHED:
        ends = {slot: count + len(wishes.held(slot)) for slot in choices}
        some = {slot: table[:, np.argsort(table[0, : ends[slot]])] for slot, table in choices.items()}
        rows = {slot: table[0].copy() for slot, table in some.items()}
        tops, bottoms, shoes = (
            some[slot][1:].copy() if slot else np.zeros((2, 1), np.int64) for slot in shape
        )
        order, added = np.lexsort(shoes[::-1]), np.arange(3)[:, None] + shoes[1]
        ranks = np.where((extras[0] <= added) & (added <= extras[1]), np.argsort(order), _BARRED)
        total, top, bottom, rank = _cheapest(
            *matches_among(shelf, shape, rows), tops, bottoms, shoes[0, order], ranks.astype(np.int16)
        )
        steps = [
            table[1, ends[slot]] - table[1, 0]
            for slot, table in choices.items()
            if table.shape[1] > ends[slot]
        ]
        if not steps or total <= floor + min(steps):
            break
    found = zip(shape, places(shape, rows), (top, bottom, order[rank]), strict=True)
    return [int(own[position]) for slot, own, position in found if slot and total < SOLD_OUT]


def _choices(wishes: Wishes, slot: Slot, found: _List) -> Numbers:
    """The rows, held ones first, over what each adds to a box's price, over what it adds to its size.

    In a slot with a least count, an item takes the place of the dearest one that would be bought anyway.
    """
    least, held = wishes.open_places(slot)[0], wishes.held(slot)
    costs = np.maximum(found.prices - found.prices[least - 1], 0) if least else found.prices
    return np.hstack(([held, 0 * held, 0 * held], [found.rows, costs, np.full(len(costs), not least)]))


def _filled(
    shelf: Shelf, wishes: Wishes, outfit: list[int], lists: dict[Slot, _List]
) -> dict[int, int] | None:
    """The outfit, then the cheapest items up to each slot's least count. Layers must go over the outfit."""
    box: dict[int, int] = {}
    for slot, (rows, prices) in lists.items():
        in_outfit = (rows == np.array(outfit)[:, None]).any(axis=0)
        order = np.argsort(~in_outfit, kind="stable")
        count = max(wishes.open_places(slot)[0], int(in_outfit.sum()))
        if slot in LAYERS:
            worn, ascending = [*outfit, *(row for row in box if shelf.slots[row] in LAYERS)], np.sort(rows)
            order = order[
                np.isin(rows, ascending[weakest_with(shelf, worn, slot, ascending) > 0], kind="table")
            ]
        if wishes.variety:
            order = order[shelf.likeness.distinct(slot, rows[order], NO_ROWS, count)]
        if len(order) < count:
            return None
        box.update(zip(rows[order[:count]].tolist(), prices[order[:count]].tolist(), strict=True))
    return box


@compiled
def _cheapest(
    top_bottom: Scores,
    top_shoes: Scores,
    bottom_shoes: Scores,
    tops: Numbers,
    bottoms: Numbers,
    shoe_costs: Numbers,
    ranks: np.ndarray,
) -> tuple[int, int, int, int]:
    """The least cost or SOLD_OUT, with its top, its bottom and the rank of its shoes.

    `tops` and `bottoms` hold costs over sizes. `ranks` ranks the shoes by cost, for each size of the two.
    """
    best = (SOLD_OUT, 0, 0, 0)
    for top in range(tops.shape[1]):
        for bottom in range(bottoms.shape[1]):
            cost, size = tops[0, top] + bottoms[0, bottom], tops[1, top] + bottoms[1, bottom]
            if top_bottom[top, bottom] and cost + shoe_costs[0] < best[0]:
                first = np.int16(_BARRED)
                for pair in range(len(shoe_costs)):
                    barred = (top_shoes[top, pair] == 0) | (bottom_shoes[bottom, pair] == 0)
                    first = min(first, np.int16(ranks[size, pair] | np.int16(_BARRED * barred)))
                if first < _BARRED and cost + shoe_costs[first] < best[0]:
                    best = (cost + shoe_costs[first], top, bottom, int(first))
    return best

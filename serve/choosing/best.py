"""The method `best`: the box of most outfits from the pool, by exact search."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from boxrec.serve.choosing.assembly import NOTHING, Outfits, assemble
from boxrec.serve.choosing.cheapest import cheapest_box
from boxrec.serve.choosing.favourite import favourite
from boxrec.serve.choosing.layers import layers_over, missing_layers, with_layers
from boxrec.serve.choosing.pool import Pool, best_connected
from boxrec.serve.choosing.retrieval import FARTHEST, NO_CANDIDATES, Candidates, committed
from boxrec.serve.choosing.wishes import Wishes, all_rows, by_slot
from boxrec.serve.packing import exact
from boxrec.serve.packing.arrays import Flags
from boxrec.serve.packing.tiers import LEAF, LEAST, ROLES
from boxrec.serve.shelf import LAYERS, Rows, Shelf
from boxrec.shared.compiled import compiled
from boxrec.shared.matches import Numbers
from boxrec.shared.slots import Slot

WORK = 3_000_000  # to prove the number of outfits
TIE_WORK = 50_000  # to choose among boxes that have that number
SKETCH_WORK = 50_000

# One integer ranks boxes by outfits, then by distance from taste, then by the outfits' scores.
_OUTFIT, _DISTANCE = 1 << 40, 1 << 21
_BY_ROLE: tuple[Slot, ...] = ("shoes", "bottom", "top", "dress")
_ROLES = np.array(ROLES)


class Choice(NamedTuple):
    pool: Rows  # what could be bought, besides the included items
    items: list[int]  # to buy; none where there is no box
    outfits: Outfits | None  # all that those and the owned items make
    optimal: bool


def best(shelf: Shelf, wishes: Wishes, work: int = WORK, sketch: list[int] | None = None) -> Choice:
    """`sketch` is a box like the one wanted, by which to choose layers."""
    for richer in _richer_wishes(shelf, wishes, sketch):
        choice = _choose(shelf, richer, work)
        if choice.outfits and _is_granted(shelf, wishes, richer, choice.items, choice.outfits):
            # A layer or a shape that was only wished for takes money that might have made another outfit.
            required = len(missing_layers(replace(wishes, layers=())))
            added = len(all_rows(richer.included)) - len(all_rows(wishes.included))
            is_free = added == required and richer.counts == wishes.counts
            return choice._replace(optimal=choice.optimal and is_free)
    choice = _choose(shelf, wishes, work)
    if not choice.items and (cheapest := cheapest_box(shelf, wishes)) and cheapest.total <= wishes.budget:
        return _from_cheapest(shelf, wishes, cheapest.prices, work)
    return choice


def _choose(shelf: Shelf, wishes: Wishes, work: int) -> Choice:
    return _pack(shelf, wishes, best_connected(shelf, wishes), work)


def _richer_wishes(shelf: Shelf, wishes: Wishes, sketch: list[int] | None) -> Iterator[Wishes]:
    """With what the count of outfits alone would never buy: layers, and with variety each shape asked for."""
    counts = dict(wishes.counts)
    for slot in _BY_ROLE[LEAF:] if wishes.variety and len(wishes.shapes) > 1 else ():
        if not len(wishes.held(slot)):
            counts.setdefault(slot, (1, wishes.open_places(slot)[1]))
    if missing_layers(wishes):
        bare = replace(wishes, counts={slot: ends for slot, ends in counts.items() if slot not in LAYERS})
        sketch = sketch or _choose(shelf, bare, SKETCH_WORK).items
        yield with_layers(shelf, replace(wishes, counts=counts), sketch)
    if counts != wishes.counts:
        yield replace(wishes, counts=counts)


def _is_granted(shelf: Shelf, wishes: Wishes, richer: Wishes, items: list[int], outfits: Outfits) -> bool:
    """Whether each shape and layer that was only wished for is in an outfit."""
    shapes = richer.counts.keys() - wishes.counts.keys()
    if not shapes <= {shelf.slots[row] for row in set(outfits.items[:, 0].tolist())}:
        return False
    held = all_rows(wishes.owned) + all_rows(wishes.included)  # all else was chosen to match the layers
    optional = [slot for slot in LAYERS if not wishes.open_places(slot)[0]]
    wished = {row for row in items if shelf.slots[row] in optional}.difference(held)
    if not (held and wished):
        return True
    return wished.issubset(layers_over(shelf, outfits, items, all_rows(wishes.owned)).ravel().tolist())


def _from_cheapest(shelf: Shelf, wishes: Wishes, prices: dict[int, int], work: int) -> Choice:
    """Adds the cheapest box to the pool, and starts the search from it."""
    wishes = wishes.including(shelf, [row for row in prices if shelf.slots[row] in LAYERS])
    pool = dict(best_connected(shelf, wishes))
    for slot, rows in by_slot(shelf, [row for row in prices if shelf.slots[row] not in LAYERS]).items():
        found = pool.get(slot, NO_CANDIDATES)
        if wishes.variety:
            found = found.take(shelf.likeness.unlike(slot, found.rows, rows))
        own_prices = np.array([prices[row] for row in rows.tolist()])
        pool[slot] = found.joined(Candidates(rows, own_prices, np.full(len(rows), FARTHEST)))
    return _pack(shelf, wishes, pool, work, start=list(prices))


def _pack(shelf: Shelf, wishes: Wishes, pool: Pool, work: int, start: list[int] | None = None) -> Choice:
    lists = [pool.get(slot, NO_CANDIDATES) for slot in _BY_ROLE]
    rows, prices, distances = map(np.concatenate, zip(*lists, strict=True))
    limits = [wishes.open_places(slot) for slot in _BY_ROLE]
    included = all_rows(wishes.included)
    budget, room = wishes.budget - committed(shelf, wishes), wishes.max_items - len(included)
    layers = [wishes.open_places(slot) for slot in LAYERS]
    if min(budget, room, *(most for _, most in limits + layers)) < 0 or any(least for least, _ in layers):
        return Choice(rows, [], None, True)

    slots = {slot: _with_held(pool[slot].rows, wishes.held(slot)) for slot in wishes.slots}
    outfits = assemble(shelf, wishes.shapes, slots)
    items, counts = _positions(outfits.table, rows, len(shelf.ids)), np.array(limits)
    roles = _ROLES.repeat([len(found.rows) for found in lists])
    box = np.isin(rows, start) if start else np.zeros(len(rows), np.bool_)

    def search(values: Numbers, penalties: Numbers, work: int) -> bool:
        return exact.search(prices, roles, items, values, penalties, counts, budget, room, box, work)

    optimal = search(np.ones(len(items), np.int64), np.zeros(len(rows), np.int64), work)
    search(outfits.scores + _OUTFIT, distances * _DISTANCE, TIE_WORK)
    if wishes.taste and box.any():

        def pack(kept: Flags, few: Numbers) -> Flags:
            other, costs = np.zeros_like(box), np.where(kept, prices, budget + 1)
            ones = np.ones(len(few), np.int64)
            exact.search(costs, roles, few, ones, 0 * costs, counts, budget, room, other, SKETCH_WORK)
            return other

        box, has_most = favourite(box, pack, shelf.traits.scores(wishes.taste, rows), roles, items)
        optimal &= has_most
    made = exact.made(box, items).nonzero()[0]
    bought = _needed(box, items.take(made, axis=0), roles, counts)
    if bought is None or not len(made) or not len(bought) + len(included):
        return Choice(rows, [], None, optimal)
    return Choice(rows, sorted(rows[bought].tolist() + included), outfits.take(made), optimal)


@compiled
def _positions(outfits: Numbers, rows: Rows, size: int) -> Numbers:
    """Each outfit as positions in `rows`. A held item is in any box, so an outfit needs NOTHING of it."""
    lookup, items = np.zeros(size + 1, np.int16), np.empty((len(outfits), 3), np.int64)
    for position, row in enumerate(rows):
        lookup[row] = position - NOTHING
    for outfit in range(len(outfits)):
        for place in range(3):
            items[outfit, place] = lookup[outfits[outfit, place]] + NOTHING
    return items


def _with_held(rows: Rows, held: Rows) -> Rows:
    return np.sort(np.concatenate((rows, held))) if len(held) else rows


def _needed(box: Flags, outfits: Numbers, roles: Numbers, counts: Numbers) -> Numbers | None:
    """The box's items that are in an outfit or make up a least count. None if it has too few."""
    needed = np.zeros(len(box) + 1, np.bool_)
    needed[outfits] = True
    needed = needed[:-1]
    for role, least in enumerate(counts[:, LEAST].tolist()):
        if least:
            own = np.flatnonzero(box & (roles == role))
            if len(own) < least:
                return None
            needed[own[np.argsort(~needed[own], kind="stable")[:least]]] = True
    return needed.nonzero()[0]

"""Complete the look: a few outfits around one item, for its product page."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from boxrec.serve.assembly import DRESS, NOTHING, SEPARATES, Outfits, Shape, assemble
from boxrec.serve.box import Looks, Note
from boxrec.serve.boxes import new_box_id
from boxrec.serve.request import LookRequest
from boxrec.serve.retrieval import UNIT, Candidates, eligible, nearest, preferred
from boxrec.serve.shelf import LAYERS, Rows, Shelf
from boxrec.serve.showing import shown_items, shown_outfits
from boxrec.serve.stock import SOLD_OUT
from boxrec.serve.wishes import Wishes, by_slot, filtered, locate
from boxrec.shared.items import Slot

HUBS = 1.0  # how much is held against an item for going with everything


class _Reach(NamedTuple):
    tier: float  # how far an item's rank by price in its slot may be from the viewed item's, as a share
    outfits: int  # about how many are tried


_REACHES = (_Reach(0.2, 600), _Reach(0.4, 8000), _Reach(1, 50_000))


class _Look(NamedTuple):
    outfit: Outfits  # of one
    layers: list[int]

    @property
    def rows(self) -> list[int]:
        return [row for row in self.outfit.items[0].tolist() if row != NOTHING] + self.layers


def complete_look(shelf: Shelf, request: LookRequest) -> Looks:
    """Outfits around one item, near its price tier. No two have another item in common."""
    viewed = locate(shelf, request.item, "item").row
    wishes = filtered(shelf, request, [viewed])
    looks = list(_pinned(shelf, wishes, viewed, request.count))
    if len(looks) < request.count and shelf.suits[wishes.audience][viewed]:
        unused = wishes.excluding([row for look in looks for row in look.rows]) if looks else wishes
        looks += _around(shelf, unused, viewed, [viewed], request.count - len(looks))
    for slot in dict.fromkeys(request.layers):
        _add_layer(shelf, _within(shelf, wishes, viewed, _REACHES[1]), looks, slot)

    layers = np.array([sorted([*look.layers, NOTHING, NOTHING])[-2:] for look in looks])
    columns = zip(*(look.outfit for look in looks), strict=True)
    outfits, uses = (
        shown_outfits(shelf, Outfits(*map(np.concatenate, columns)), layers) if looks else ([], {})
    )
    item, *others = shown_items(shelf, wishes, [viewed, *sorted(uses.keys() - {viewed, NOTHING})], uses)
    notes = [] if looks else [Note("no_matches", "Nothing that the request allows makes an outfit with it.")]
    return Looks(new_box_id(), shelf.snapshot.release.snapshot, item, others, outfits, shelf.currency, notes)


def _pinned(shelf: Shelf, wishes: Wishes, viewed: int, count: int) -> Iterator[_Look]:
    """A pinned look is shown while all of it is to be had. One that lacks a slot is completed."""
    for pin in shelf.rules.pins.get(viewed, [])[:count]:
        others = [row for row in pin if row != viewed]
        if all(
            row in _partners(shelf, wishes, shelf.slots[row], [one for one in pin if one != row]).rows
            for row in others
        ):
            yield from _around(shelf, wishes, viewed, list(pin), 1)


def _around(shelf: Shelf, wishes: Wishes, viewed: int, held: list[int], count: int) -> list[_Look]:
    """Reaches further only while there is no look at all."""
    slots = by_slot(shelf, held)
    shapes = [shape for shape in (SEPARATES, DRESS) if slots.keys() <= {*shape, *LAYERS}]
    layers = [row for row in held if shelf.slots[row] in LAYERS]
    for reach in _REACHES:
        within = _within(shelf, wishes, viewed, reach)
        for shape in shapes:
            if found := _best_outfits(shelf, within, shape, held, reach, count):
                return [_Look(outfit, list(layers)) for outfit in found]
    return []


def _within(shelf: Shelf, wishes: Wishes, viewed: int, reach: _Reach) -> Wishes:
    """Keeps to the viewed item's price tier and occasion, where the request gives no range or occasion."""
    own = shelf.price_lists[shelf.slots[viewed]]
    if reach.tier >= 1 or not len(own):
        return wishes
    price = shelf.stock.prices[viewed]
    price = shelf.stock.variant_prices[shelf.stock.variants(viewed)].min() if price == SOLD_OUT else price
    rank = int(own.searchsorted(price) + own.searchsorted(price, "right")) / (2 * len(own))
    low, high = rank - reach.tier, rank + reach.tier
    ranges = {
        slot: (
            int(prices[int(low * len(prices))]) if low > 0 else 0,
            int(prices[int(high * len(prices))]) + 1 if high < 1 else SOLD_OUT,
        )
        for slot, prices in shelf.price_lists.items()
        if len(prices)
    }
    occasion = wishes.occasion or next(iter(shelf.view(viewed).occasions), None)
    return replace(wishes, price_ranges=ranges | dict(wishes.price_ranges), occasion=occasion)


def _best_outfits(
    shelf: Shelf, wishes: Wishes, shape: Shape, held: list[int], reach: _Reach, count: int
) -> list[Outfits]:
    slots = by_slot(shelf, held)
    open_slots = [slot for slot in shape if slot and slot not in slots]
    depth = max(round(reach.outfits ** (1 / max(len(open_slots), 2))), 2 * count)
    distances = np.zeros(len(shelf.ids) + 1, np.int64)
    for slot in open_slots:
        found = _partners(shelf, wishes, slot, held)
        found = found.take(nearest(found.rows, found.distances, depth, shelf.likeness.styles, True))
        slots[slot], distances[found.rows] = found.rows, found.distances
    outfits = assemble(shelf, [shape], slots)
    costs = distances[outfits.items].sum(axis=1) - outfits.scores * (UNIT / 255)
    chosen: list[int] = []
    while len(chosen) < count and len(costs) and costs[best := int(costs.argmin())] < np.inf:
        chosen.append(best)
        costs[best] = np.inf
        for slot in open_slots:
            costs[_alike(shelf, slot, slots[slot], outfits.items[:, shape.index(slot)], best)] = np.inf
    return [outfits.take(np.array([place])) for place in chosen]


def _alike(shelf: Shelf, slot: Slot, rows: Rows, column: Rows, taken: int) -> np.ndarray:
    """Which of the `column`, drawn from `rows`, are like the one at `taken`."""
    alike = np.ones(len(shelf.ids), np.bool_)
    alike[rows[shelf.likeness.distinct(slot, rows, np.array([column[taken]]), len(rows), mutually=False)]] = (
        False
    )
    return alike[column]


def _partners(shelf: Shelf, wishes: Wishes, slot: Slot, held: Sequence[int]) -> Candidates:
    """What matches all that is held. The better it matches, for how well it matches anything, the nearer."""
    rows, prices = eligible(shelf, wishes, slot)
    scores = np.array([shelf.scores(shelf.slots[row], np.array([row]), slot, rows)[0] for row in held])
    weakest = scores.min(axis=0)
    matching = weakest.nonzero()[0]
    rows, fit = rows[matching], weakest[matching] / 255
    distances = (UNIT * (1 - fit + HUBS * shelf.versatility[rows])).astype(np.int64)
    return preferred(shelf, wishes, slot, Candidates(rows, prices[matching], distances))


def _add_layer(shelf: Shelf, wishes: Wishes, looks: list[_Look], slot: Slot) -> None:
    for look in looks:
        found = _partners(shelf, wishes, slot, look.rows)
        if len(found.rows):
            look.layers.append(int(found.rows[found.distances.argmin()]))
            wishes = wishes.excluding(look.layers)

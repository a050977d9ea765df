"""Complete the look: a few outfits around one item, for its product page."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from boxrec.serve.answers import Looks, Note
from boxrec.serve.boxes import new_box_id
from boxrec.serve.choosing.assembly import DRESS, NOTHING, SEPARATES, Outfits, Shape, assemble
from boxrec.serve.choosing.history import past_of
from boxrec.serve.choosing.retrieval import (
    FARTHEST,
    UNIT,
    Candidates,
    eligible,
    nearest,
    preferred,
    weakest_with,
)
from boxrec.serve.choosing.wishes import Wishes, by_slot, filtered, locate
from boxrec.serve.request import LookRequest
from boxrec.serve.shelf import LAYERS, Rows, Shelf
from boxrec.serve.shelf.stock import SOLD_OUT
from boxrec.serve.showing import shown_items, shown_outfits
from boxrec.shared.compiled import compiled
from boxrec.shared.events.histories import NEW_SHOPPER, History
from boxrec.shared.matches import Numbers, Scores
from boxrec.shared.slots import Slot

# So that a few items do not fill every page. Both are in units of a pair's score.
FAIRNESS = 1.3  # times its advantage is held against an item that goes with everything
LUCK = 0.2  # the most that is drawn against an item, anew for each viewed item but the same each time

WEAKEST = 0.5  # the weight of a look's weakest pair, beside its items' own scores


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


def complete_look(shelf: Shelf, request: LookRequest, history: History = NEW_SHOPPER) -> Looks:
    """Outfits around one item, near its price tier. No two have another item in common."""
    viewed = locate(shelf, request.item, "item").row
    wishes = filtered(shelf, request, [viewed], past=past_of(shelf, history, fixed=[viewed], viewed=True))
    looks = list(_pinned(shelf, wishes, viewed, request.count))
    if len(looks) < request.count and shelf.suits[wishes.audience][viewed]:
        unused = wishes.excluding([row for look in looks for row in look.rows]) if looks else wishes
        looks += _around(shelf, unused, viewed, [viewed], request.count - len(looks))
    for slot in dict.fromkeys(request.layers):
        _add_layer(shelf, _within(shelf, wishes, viewed, _REACHES[1]), looks, slot)

    layers = np.array([sorted([*look.layers, NOTHING, NOTHING])[-2:] for look in looks])
    tables = [look.outfit.table for look in looks]
    outfits, uses = shown_outfits(shelf, Outfits(np.concatenate(tables)), layers) if looks else ([], {})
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
    lists = {slot: nearest(shelf, _partners(shelf, wishes, slot, held), depth) for slot in open_slots}
    outfits = assemble(shelf, [shape], slots | {slot: found.rows for slot, found in lists.items()})
    places = {
        slot: found.rows.searchsorted(outfits.items[:, shape.index(slot)]) for slot, found in lists.items()
    }
    merits = sum(
        (FARTHEST - lists[slot].distances[own] for slot, own in places.items()),
        outfits.scores * (WEAKEST * UNIT / 255),
    )
    chosen: list[Outfits] = []
    while len(chosen) < count and merits.any():
        best = merits.argmax(0, keepdims=True)
        chosen.append(outfits.take(best))
        for slot, own in places.items():
            merits *= shelf.likeness.unlike(slot, lists[slot].rows, lists[slot].rows[own[best]])[own]
    return chosen


def _partners(shelf: Shelf, wishes: Wishes, slot: Slot, held: Sequence[int]) -> Candidates:
    """What matches all that is held. The better it matches, for how well it matches anything, the nearer."""
    rows, prices = eligible(shelf, wishes, slot)
    weakest = weakest_with(shelf, held, slot, rows)
    advantages = shelf.popularity.advantages[shelf.slots[held[0]]]
    return preferred(shelf, wishes, slot, Candidates(*_matching(rows, prices, weakest, advantages, held[0])))


def _add_layer(shelf: Shelf, wishes: Wishes, looks: list[_Look], slot: Slot) -> None:
    for look in looks:
        found = _partners(shelf, wishes, slot, look.rows)
        if len(found.rows):
            look.layers.append(int(found.rows[found.distances.argmin()]))
            wishes = wishes.excluding(look.layers)


@compiled
def _matching(
    rows: Rows, prices: Numbers, scores: Scores, advantages: np.ndarray, seed: int
) -> tuple[Rows, Numbers, Numbers]:
    """The rows that match, with their prices and distances. `rows` and `prices` are overwritten."""
    distances, count, step = np.empty(len(rows), np.int64), 0, (seed + 1) * 0x9E3779B1 % 2**32 | 1
    for position, row in enumerate(rows):
        luck = (row + 1) * step % 2**32 / 2**32
        distances[count] = UNIT * (1 - scores[position] / 255 + FAIRNESS * advantages[row] + LUCK * luck)
        rows[count], prices[count] = row, prices[position]
        count += scores[position] > 0
    return rows[:count], prices[:count], distances[:count]

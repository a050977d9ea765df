"""A request in a shelf's own terms: rows, minor units and one audience."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from boxrec.serve.choosing.assembly import DRESS, SEPARATES, Shape
from boxrec.serve.choosing.history import NO_PAST, Past, past_of
from boxrec.serve.request import MOST_HELD, MOST_OWNED, Filters, RequestError, Terms
from boxrec.serve.shelf import LAYERS, NO_ROWS, Audience, Found, Rows, Shelf
from boxrec.serve.shelf.index import word_key
from boxrec.serve.shelf.stock import SOLD_OUT, size_codes
from boxrec.serve.shelf.taste import Taste
from boxrec.shared.events.histories import History
from boxrec.shared.matches import Numbers
from boxrec.shared.money import MAX_MINOR_UNITS, ceil_minor, floor_minor
from boxrec.shared.slots import Slot

BySlot = Mapping[Slot, Rows]

NO_LIMIT = 100 * MAX_MINOR_UNITS
NONE: Mapping[Any, Any] = MappingProxyType({})
# With variety, the share of `max_items` that a slot may take, unless `counts` says otherwise.
MOST_SHARE: dict[Slot, float] = {"top": 6 / 16, "bottom": 5 / 16, "shoes": 4 / 16, "dress": 10 / 16}


class Wishes(Struct, frozen=True, gc=False):
    audience: Audience
    occasion: str | None
    price_ranges: Mapping[Slot, tuple[int, int]]
    sizes: Mapping[Slot, Numbers]
    excluded: NDArray[np.bool_]  # by row
    liked: BySlot = NONE
    owned: BySlot = NONE
    included: BySlot = NONE
    own_sizes: Mapping[int, Numbers] = NONE  # of the items that were named by one of their sizes
    budget: int = NO_LIMIT
    max_items: int = 0
    counts: Mapping[Slot, tuple[int, int]] = NONE  # of the items bought
    shapes: tuple[Shape, ...] = ()
    layers: tuple[Slot, ...] = ()  # to add one of, where one fits
    variety: bool = True
    taste: Taste | None = None

    @property
    def slots(self) -> list[Slot]:
        """Those that outfits are made from."""
        return list({slot: None for shape in self.shapes for slot in shape if slot})

    def held(self, slot: Slot) -> Rows:
        """What is in the box whatever else is."""
        if slot in self.owned and slot in self.included:
            return np.union1d(self.owned[slot], self.included[slot])
        return self.owned.get(slot, self.included.get(slot, NO_ROWS))

    def open_places(self, slot: Slot) -> tuple[int, int]:
        """The least and the most to buy beyond the included items. The most is negative if they exceed it."""
        taken = len(self.included.get(slot, ()))
        most = math.ceil(MOST_SHARE.get(slot, 1) * self.max_items) if self.variety else self.max_items
        least, most = self.counts.get(slot, (0, max(most, taken)))
        return max(least - taken, 0), most - taken

    def including(self, shelf: Shelf, rows: Iterable[int]) -> "Wishes":
        return replace(self, included=by_slot(shelf, [*all_rows(self.included), *rows]))

    def excluding(self, rows: Sequence[int] | Rows) -> "Wishes":
        excluded = self.excluded.copy()
        excluded[rows] = True
        return replace(self, excluded=excluded)


def filtered(
    shelf: Shelf, request: Filters, named: list[int], held: Sequence[int] = (), past: Past = NO_PAST
) -> Wishes:
    """The `named` items decide the audience, where the request does not, then the `held`, then the `past`."""
    excluded = np.zeros(len(shelf.ids), np.bool_)
    if past.taste:
        excluded[[*past.bought, *past.refused]] = True
    for id in request.exclude:  # one that has left the catalogue is excluded already
        for row in shelf.rows_named(id):
            excluded[row] = True
    for column, words in (
        ("brand", request.exclude_brands),
        ("category", request.exclude_categories),
        ("colour", request.exclude_colours),
    ):
        for word in set(map(word_key, words)):
            excluded[shelf.words[column].rows(word)] = True
    return Wishes(
        audience=_audience(shelf, request, (named, held, past.liked)),
        occasion=word_key(request.occasion or "") or None,
        price_ranges={
            slot: (ceil_minor(low, shelf.currency), min(ceil_minor(high, shelf.currency), SOLD_OUT))
            for slot, (low, high) in request.price_ranges.items()
        },
        sizes={slot: size_codes(sizes) for slot, sizes in request.sizes.items() if sizes},
        excluded=excluded,
        taste=past.taste,
    )


def resolve(
    shelf: Shelf, request: Terms, budget: float | None, history: History, kept: Sequence[Found] = ()
) -> Wishes:
    """`kept` is a box's items, where the request is to change one."""
    liked = [locate(shelf, id, "liked").row for id in request.liked]
    owned = {locate(shelf, id, "owned").row for id in request.owned}
    wanted = [locate(shelf, id, "include") for id in request.include]
    unwanted = (
        {row for id in request.exclude for row in shelf.rows_named(id)} if wanted or history.bought else set()
    )
    if clashing := [found.row for found in wanted if found.row in unwanted]:
        raise RequestError("invalid_field", f'"{shelf.ids[clashing[0]]}" is also in exclude', "include")
    included = {row: size for row, size in (*wanted, *kept) if row not in owned}
    past = past_of(shelf, history, liked, [*owned, *included])
    wishes = filtered(shelf, request, list(set(liked)), [*owned, *included], past)
    if past.bought:
        room = min(MOST_OWNED, MOST_HELD - max(request.max_items, len(included))) - len(owned)
        worn = (row for row in past.bought if row not in included and row not in unwanted)
        owned.update([row for row in worn if _is_for(shelf, wishes, row)][:room])

    asked = {shelf.slots[row] for row in (*liked, *included)}
    asked.update(slot for slot, (least, _) in request.counts.items() if least)
    named = asked.union(request.price_ranges)
    layers = named if request.layers is None else request.layers
    return replace(
        wishes,
        liked=by_slot(shelf, liked),
        owned=by_slot(shelf, [row for row in owned if shelf.suits[wishes.audience][row]]),
        included=by_slot(shelf, included),
        own_sizes={row: size_codes([size]) for row, size in included.items() if size},
        budget=NO_LIMIT if budget is None else min(floor_minor(budget, shelf.currency), NO_LIMIT),
        max_items=request.max_items,
        counts=request.counts,
        shapes=_shapes(request, named, {shelf.slots[row] for row in owned}),
        layers=tuple(slot for slot in LAYERS if slot in layers),
        variety=request.variety,
    )


def locate(shelf: Shelf, id: str, field: str) -> Found:
    """A product's id stands for its first colourway that is for sale, and a SKU of several sizes for any."""
    found = shelf.find(id)
    if not found:
        raise RequestError("unknown_item", f'there is no item "{id}"', field)
    if len(found) == 1:
        return found[0]
    first = min(found, key=lambda one: shelf.prices[one.row] == SOLD_OUT)
    return first if sum(one.row == first.row for one in found) == 1 else Found(first.row, None)


def by_slot(shelf: Shelf, rows: Iterable[int]) -> dict[Slot, Rows]:
    lists: dict[Slot, list[int]] = {}
    for row in sorted(set(rows)):
        lists.setdefault(shelf.slots[row], []).append(row)
    return {slot: np.array(some) for slot, some in lists.items()}


def all_rows(slots: BySlot) -> list[int]:
    return [row for rows in slots.values() for row in rows.tolist()]


def _shapes(request: Terms, named: set[Slot], owned: set[Slot]) -> tuple[Shape, ...]:
    if request.shapes:
        return tuple(
            shape for name, shape in (("separates", SEPARATES), ("dress", DRESS)) if name in request.shapes
        )
    if "dress" in named and named.isdisjoint(("top", "bottom")) and not owned >= {"top", "bottom"}:
        return (DRESS,)
    return (SEPARATES, DRESS) if "dress" in named | owned else (SEPARATES,)


def _is_for(shelf: Shelf, wishes: Wishes, row: int) -> bool:
    offered = shelf.offered(shelf.slots[row], wishes.audience, wishes.occasion).data
    return bisect_right(offered, row) > bisect_left(offered, row)


def _audience(shelf: Shelf, request: Filters, lists: Sequence[Iterable[int]]) -> Audience:
    """The one asked for, else that of most items in the first list, then in the next, else the largest."""

    def suited(audience: Audience) -> list[int]:
        suits = shelf.suits[audience].item
        return [sum(map(suits, rows)) for rows in lists]

    allowed = (
        audience
        for audience in shelf.audiences
        if request.gender in (None, audience.gender) and request.age_group in (None, audience.age_group)
    )
    return max(allowed, key=suited)

"""A request in a shelf's own terms: rows, minor units and one audience."""

from dataclasses import dataclass

import numpy as np

from boxrec.serve.request import BoxRequest, RequestError
from boxrec.serve.shelf import AUDIENCES, Audience, Rows, Shelf
from boxrec.serve.stock import SOLD_OUT
from boxrec.shared.items import Slot
from boxrec.shared.money import MAX_MINOR_UNITS, ceil_minor, floor_minor

ANY_PRICE = (0, MAX_MINOR_UNITS + 1)
NO_ROWS: Rows = np.empty(0, np.int64)


@dataclass(frozen=True, slots=True)
class Wishes:
    budget: int
    audience: Audience
    occasion: str | None
    liked: dict[Slot, Rows]
    excluded: Rows
    price_ranges: dict[Slot, tuple[int, int]]
    max_items: int
    variety: bool


def resolve(shelf: Shelf, request: BoxRequest) -> Wishes:
    for id in request.liked:
        if id not in shelf.row_of:
            raise RequestError("unknown_item", f'there is no item "{id}"', "liked")
    liked = sorted({shelf.row_of[id] for id in request.liked})
    by_slot: dict[Slot, list[int]] = {}
    for row in liked:
        by_slot.setdefault(shelf.snapshot.slots[row], []).append(row)
    # An excluded id that has left the catalogue is excluded already.
    excluded = sorted({shelf.row_of[id] for id in request.exclude if id in shelf.row_of})
    return Wishes(
        budget=floor_minor(request.budget, shelf.currency),
        audience=_audience(shelf, request, liked),
        occasion=" ".join((request.occasion or "").lower().split()) or None,
        liked={slot: np.array(rows) for slot, rows in by_slot.items()},
        excluded=np.array(excluded) if excluded else NO_ROWS,
        price_ranges={
            slot: (ceil_minor(low, shelf.currency), min(ceil_minor(high, shelf.currency), SOLD_OUT))
            for slot, (low, high) in request.price_ranges.items()
        },
        max_items=request.max_items,
        variety=request.variety,
    )


def _audience(shelf: Shelf, request: BoxRequest, liked: list[int]) -> Audience:
    """The one asked for, else that of most liked items, else the catalogue's largest."""
    asked = (
        audience
        for audience in AUDIENCES
        if request.gender in (None, audience.gender) and request.age_group in (None, audience.age_group)
    )
    return max(asked, key=lambda one: (np.count_nonzero(shelf.suits[one][liked]), shelf.audience_sizes[one]))

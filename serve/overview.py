"""What a shop has for sale, in the terms that a shopper chooses by."""

import math
import re
from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow.compute as pc

from boxrec.serve.answers import AudienceView, BudgetRange, Overview, SlotView
from boxrec.serve.choosing.assembly import DRESS, SEPARATES
from boxrec.serve.choosing.wishes import filtered
from boxrec.serve.request import Filters, OverviewRequest
from boxrec.serve.shelf import Audience, Rows, Shelf
from boxrec.serve.shelf.stock import SOLD_OUT
from boxrec.shared.matches import Numbers
from boxrec.shared.money import to_amount
from boxrec.shared.sizes import ONE_SIZE, size_name
from boxrec.shared.slots import SLOTS, Slot

# A budget's range, as so many outfits of median items. A box of 16 holds about five.
USUAL_OUTFITS, MOST_OUTFITS = 2.5, 6
LEAST_RISE = 1.25  # from one price step to the next
BUDGET_STEPS = 50  # at least, up to the most
_STEP_SIZES = [digit * 10**power for power in range(14) for digit in (1, 5)]

Racks = Mapping[Slot, Rows]


def overview(shelf: Shelf, request: OverviewRequest) -> Overview:
    """The shop's audiences, one audience's occasions, and its sizes, prices and budgets for an occasion."""
    audiences = _audiences(shelf)
    asked = request if request.gender or request.age_group or not audiences else audiences[0]
    filters = Filters(gender=asked.gender, age_group=asked.age_group, occasion=request.occasion)
    wishes = filtered(shelf, filters, [])
    racks = _for_sale(shelf, wishes.audience, wishes.occasion)
    return Overview(
        snapshot=shelf.snapshot.release.snapshot,
        currency=shelf.currency,
        audiences=[AudienceView(*audience) for audience in audiences],
        gender=wishes.audience.gender,
        age_group=wishes.audience.age_group,
        occasions=_occasions(shelf, wishes.audience),
        slots=[
            SlotView(slot, len(rows), _sizes(shelf, rows), _amounts(shelf, price_steps(shelf.prices[rows])))
            for slot, rows in racks.items()
        ],
        budget=_budget(shelf, racks),
    )


def price_steps(prices: Numbers) -> list[int]:
    """Round prices near the quartiles, with some item below the first and from each up to the next."""
    steps: list[int] = []
    for step in map(_round, np.quantile(prices, (0.25, 0.5, 0.75))):
        low = max(steps, default=0)
        if LEAST_RISE * low <= step <= prices.max() and ((low <= prices) & (prices < step)).any():
            steps.append(step)
    return steps


def size_order(size: str) -> tuple[int, str, float]:
    """Letters from small to large, then numbers by their system, then the rest."""
    if letters := re.match(r"(?:(\d)X|(X*))([SML])\b", size):
        extras = int(letters[1] or len(letters[2]))
        return 0, "", ("SML".index(letters[3]) - 1) * (1 + extras)
    if number := re.search(r"\d+(\.\d+)?", size):
        return 1, re.sub(r"[\d./-]", "", size), float(number[0])
    return 2, size, 0


def _for_sale(shelf: Shelf, audience: Audience, occasion: str | None) -> Racks:
    racks = {slot: shelf.for_sale(shelf.offered(slot, audience, occasion)) for slot in SLOTS}
    return {slot: rows for slot, rows in racks.items() if len(rows)}


def _outfit_slots(racks: Racks) -> list[Slot]:
    """Those of the first shape that the racks can fill, if there is one."""
    shapes = ([slot for slot in shape if slot] for shape in (SEPARATES, DRESS))
    return next((slots for slots in shapes if all(slot in racks for slot in slots)), [])


def _audiences(shelf: Shelf) -> list[Audience]:
    """One that has no item of its own is left out, so a catalogue that states none has one audience."""
    listed: list[Audience] = []
    for audience in shelf.audiences:
        has_its_own = all((shelf.suits[audience] & ~shelf.suits[larger]).any() for larger in listed)
        if has_its_own and _outfit_slots(_for_sale(shelf, audience, None)):
            listed.append(audience)
    return listed


def _occasions(shelf: Shelf, audience: Audience) -> list[str]:
    for_sale = shelf.suits[audience] & (shelf.prices < SOLD_OUT)
    counted = pc.value_counts(shelf.snapshot.items.columns["occasions"].chunk(0).filter(for_sale).flatten())
    commonest = (one["values"] for one in sorted(counted.to_pylist(), key=lambda one: -one["counts"]))
    return [occasion for occasion in commonest if _outfit_slots(_for_sale(shelf, audience, occasion))]


def _sizes(shelf: Shelf, rows: Rows) -> list[str]:
    first, last, starts = rows[0], rows[-1] + 1, shelf.stock.starts  # a slot's rows lie together
    wanted = np.repeat(np.bincount(rows - first) > 0, np.diff(starts[first : last + 1]))
    wanted &= shelf.stock.counts[starts[first] : starts[last]] != 0
    variants = shelf.snapshot.items.columns["variants"].chunk(0)[first:last].flatten()
    spellings = variants.field("size").filter(wanted).unique().drop_null().to_pylist()
    names = {size_name(size).casefold(): size_name(size) for size in spellings}
    return sorted(set(names.values()) - {ONE_SIZE, ""}, key=lambda size: (size_order(size), size))


def _budget(shelf: Shelf, racks: Racks) -> BudgetRange | None:
    if not (slots := _outfit_slots(racks)):
        return None
    cheap, median = np.sum([np.quantile(shelf.prices[racks[slot]], (0.1, 0.5)) for slot in slots], axis=0)
    usual, most = _round(USUAL_OUTFITS * median), _round(MOST_OUTFITS * median)
    step = max(size for size in _STEP_SIZES if size == 1 or size * BUDGET_STEPS <= most)
    stepped = (max(math.ceil(amount / step), 1) * step for amount in (cheap, usual, most))
    return BudgetRange(*_amounts(shelf, (*stepped, step)))


def _round(price: float) -> int:
    """To two digits, of which the second is 0 or 5."""
    unit: int = 5 * 10 ** int(math.log10(price) - 1) if price >= 10 else 1
    return round(price / unit) * unit


def _amounts(shelf: Shelf, prices: Iterable[int]) -> list[int | float]:
    return [to_amount(price, shelf.currency) for price in prices]

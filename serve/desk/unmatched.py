"""The items for sale that can be in no outfit, because they match nothing in a slot that it needs."""

import numpy as np
from numpy.typing import NDArray

from boxrec.serve.shelf import Audience, Rows, Shelf
from boxrec.serve.shelf.stock import SOLD_OUT
from boxrec.shared.slots import OUTFIT, SLOTS, Slot

PARTNERS_AT_ONCE = 64  # nearly every item has a match among the first few

_EITHER_SHAPE: tuple[tuple[Slot, ...], ...] = (OUTFIT, ("dress", "shoes"))
# The slots that each slot needs a match in, for each shape of outfit that it can be worn in.
_NEEDS: dict[Slot, tuple[tuple[Slot, ...], ...]] = {
    "top": (("bottom", "shoes"),),
    "bottom": (("top", "shoes"),),
    "shoes": (("top", "bottom"), ("dress",)),
    "dress": (("shoes",),),
    "outerwear": _EITHER_SHAPE,
    "bag": _EITHER_SHAPE,
}


def unmatched_rows(shelf: Shelf) -> dict[int, list[Slot]]:
    """Each with the needed slots in which it matches nothing. Partners must share an audience with it."""
    lacks: dict[int, list[Slot]] = {}
    left = shelf.prices < SOLD_OUT
    for audience in shelf.audiences:
        for slot in SLOTS:
            rows = shelf.offered(slot, audience, None)
            rows = rows[left[rows]]
            needed = [other for other in SLOTS if any(other in shape for shape in _NEEDS[slot])]
            matched = {other: _has_match(shelf, slot, rows, other, audience) for other in needed}
            worn = np.any([np.all([matched[other] for other in shape], 0) for shape in _NEEDS[slot]], 0)
            left[rows[worn]] = False
            for place in np.flatnonzero(~worn):
                lacks.setdefault(int(rows[place]), [other for other in needed if not matched[other][place]])
    return {row: lacks[row] for row in sorted(lacks) if left[row]}


def _has_match(shelf: Shelf, slot: Slot, rows: Rows, other: Slot, audience: Audience) -> NDArray[np.bool_]:
    partners = shelf.for_sale(shelf.offered(other, audience, None))
    open_ = np.arange(len(rows))
    for start in range(0, len(partners) * shelf.snapshot.meets(slot, other), PARTNERS_AT_ONCE):
        if len(open_):
            some = partners[start : start + PARTNERS_AT_ONCE]
            open_ = open_[~shelf.scores(slot, rows[open_], other, some).any(axis=1)]
    return np.isin(np.arange(len(rows)), open_, invert=True)

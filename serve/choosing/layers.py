"""Outerwear and bags: which to buy, and which go over each outfit."""

import numpy as np

from boxrec.serve.choosing.assembly import NOTHING, Outfits
from boxrec.serve.choosing.gains import gains
from boxrec.serve.choosing.pool import weights_of, wide_list
from boxrec.serve.choosing.retrieval import committed
from boxrec.serve.choosing.wishes import Wishes, all_rows, by_slot
from boxrec.serve.shelf import LAYERS, NO_ROWS, Shelf
from boxrec.shared.matches import Numbers
from boxrec.shared.slots import Slot

LAYER_SHARE = 0.5  # the most that a layer takes of the money left


def missing_layers(wishes: Wishes) -> list[Slot]:
    """A slot for each layer still to be bought."""
    missing: list[Slot] = []
    for slot in LAYERS:
        least, most = wishes.open_places(slot)
        missing += [slot] * max(least, slot in wishes.layers and slot not in wishes.included and most > 0)
    return missing


def with_layers(shelf: Shelf, wishes: Wishes, sketch: list[int]) -> Wishes:
    """Includes the layers that go best over the `sketch`, a box without them. All else must match them."""
    rest = dict.fromkeys(wishes.slots, NO_ROWS) | by_slot(shelf, [*sketch, *all_rows(wishes.owned)])
    for slot in missing_layers(wishes):
        found = wide_list(shelf, wishes, slot)
        merits = gains(shelf, wishes.shapes, rest, slot, found.rows) * weights_of(found, wishes)
        merits *= found.prices <= LAYER_SHARE * (wishes.budget - committed(shelf, wishes))
        order = np.argsort(-merits, kind="stable")[: np.count_nonzero(merits)]
        if wishes.variety:
            order = order[shelf.likeness.distinct(slot, found.rows[order], wishes.held(slot), 1)]
        wishes = wishes.including(shelf, found.rows[order[:1]].tolist())
    return wishes


def layers_over(shelf: Shelf, outfits: Outfits, bought: list[int], owned: list[int]) -> Numbers:
    """Each outfit's outerwear and bag, or NOTHING. Bought ones come first, and equals take turns."""
    layers = by_slot(shelf, [row for row in (*bought, *owned) if shelf.slots[row] in LAYERS])
    worn = outfits.items
    for slot in sorted(layers, key=lambda slot: set(bought).isdisjoint(layers[slot].tolist())):
        rows, others = layers[slot], by_slot(shelf, np.unique(worn[worn != NOTHING]).tolist())
        goes = [shelf.scores(other, some, slot, rows) > 0 for other, some in others.items()]
        table = np.vstack([np.ones((1, len(rows)), np.bool_), *goes])
        fits = np.logical_and.reduce(table[np.searchsorted([NOTHING, *all_rows(others)], worn.T)])
        turns = (np.arange(len(worn))[:, None] + np.arange(len(rows))) % len(rows)
        best = (fits * (1 + turns + len(rows) * np.array([row in bought for row in rows.tolist()]))).argmax(
            axis=1
        )
        worn = np.column_stack((worn, np.where(fits.any(axis=1), rows[best], NOTHING)))
    return np.sort(worn[:, 3:])

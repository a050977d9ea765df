"""A shopper's history in a shelf's own terms."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from boxrec.serve.shelf import Shelf
from boxrec.serve.shelf.taste import Taste
from boxrec.shared.events.histories import WEIGHTS, History

BESIDE_REQUEST = 0.5  # a history's say, where the request has likes of its own or a viewed item


class Past(NamedTuple):
    taste: Taste | None = None
    liked: Collection[int] = ()
    bought: Collection[int] = ()  # the latest first
    refused: Collection[int] = ()


NO_PAST = Past()


def past_of(
    shelf: Shelf,
    history: History,
    liked: Collection[int] = (),
    fixed: Collection[int] = (),
    viewed: bool = False,
) -> Past:
    """What the request itself has `liked`, or `fixed` in the box, is never refused."""
    row_of = shelf.row_of
    weights = {row_of[id]: weight for id, weight in history.weights.items() if id in row_of}
    if not weights:
        return NO_PAST
    say = BESIDE_REQUEST if liked or viewed else 1
    weights |= dict.fromkeys(liked, WEIGHTS["like"])
    bought = dict.fromkeys(_rows(shelf, history.bought))
    refused = set(_rows(shelf, history.refused)).difference(liked, fixed)
    # A box has every outfit that its items make, so a disliked outfit stays out only if one of them does.
    for outfit in history.refused_outfits:
        rows = _rows(shelf, outfit)
        free = [row for row in rows if row not in fixed and row not in liked]
        if free and len(rows) == len(outfit) and refused.isdisjoint(rows):
            refused.add(min(free, key=lambda row: (row in bought, weights[row])))
    return Past(
        taste=shelf.traits.taste(np.array(list(weights)), np.array(list(weights.values()), np.float32), say),
        liked=[row for row, weight in weights.items() if weight > 0],
        bought=dict.fromkeys(row for row in bought if row not in refused),
        refused=refused,
    )


def _rows(shelf: Shelf, ids: Iterable[str]) -> list[int]:
    """Of those that are still in the catalogue."""
    return [shelf.row_of[id] for id in ids if id in shelf.row_of]

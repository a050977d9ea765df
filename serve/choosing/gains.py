"""What one more item would do for a set of items."""

from collections.abc import Iterable
from typing import cast

import numpy as np

from boxrec.serve.choosing.assembly import Shape, matches_among
from boxrec.serve.choosing.wishes import BySlot
from boxrec.serve.shelf import LAYERS, Rows, Shelf
from boxrec.shared.compiled import compiled
from boxrec.shared.matches import Numbers, Scores
from boxrec.shared.slots import Slot


def gains(shelf: Shelf, shapes: Iterable[Shape], held: BySlot, slot: Slot, rows: Rows) -> Numbers:
    """How many outfits each of `rows` would add to those held, or as a layer would go over."""
    counts = np.zeros(len(rows), np.int32)
    for shape in shapes:
        if slot in shape or slot in LAYERS:
            rest = cast(Shape, tuple(None if other == slot else other for other in shape))
            first, second, third = (
                shelf.scores(other, held[other], slot, rows) if other else np.ones((1, len(rows)), np.uint8)
                for other in rest
            )
            _count(*matches_among(shelf, rest, held), first, second, third, counts)
    return counts.astype(np.int64)


@compiled
def _count(
    top_bottom: Scores,
    top_shoes: Scores,
    bottom_shoes: Scores,
    with_tops: Scores,
    with_bottoms: Scores,
    with_shoes: Scores,
    counts: np.ndarray,
) -> None:
    for top in range(len(with_tops)):
        for bottom in range(len(with_bottoms)):
            for pair in range(len(with_shoes) if top_bottom[top, bottom] else 0):
                if top_shoes[top, pair] and bottom_shoes[bottom, pair]:
                    for item in range(len(counts)):
                        weakest = min(
                            with_tops[top, item], with_bottoms[bottom, item], with_shoes[pair, item]
                        )
                        counts[item] += np.int32(weakest > 0)

"""From the items of each slot to the outfits in which every pair matches (Eq. 12)."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from boxrec.serve.shelf import OUTFIT, Rows, Shelf
from boxrec.shared.compiled import compiled
from boxrec.shared.items import Slot
from boxrec.shared.matches import Numbers, Scores

# Every shape has three places, so that one set of kernels serves all. An empty place holds NOTHING, which
# matches everything.
Shape = tuple[Slot | None, Slot | None, Slot | None]
SEPARATES: Shape = OUTFIT
DRESS: Shape = ("dress", None, "shoes")
NOTHING = -1
_ONLY_NOTHING = np.array([NOTHING])


class Matches(NamedTuple):
    """Each pair's score, or 0 where it does not match."""

    top_bottom: Scores
    top_shoes: Scores
    bottom_shoes: Scores


class Outfits(NamedTuple):
    items: Numbers  # (outfits, 3), as rows
    scores: Numbers  # of each outfit's weakest pair
    outsiders: Numbers  # the place of the item that is not in that pair

    def take(self, positions: np.ndarray) -> "Outfits":
        return Outfits(self.items[positions], self.scores[positions], self.outsiders[positions])


def places(shape: Shape, slots: Mapping[Slot, Rows]) -> list[Rows]:
    return [slots[slot] if slot else _ONLY_NOTHING for slot in shape]


def matches_among(shelf: Shelf, shape: Shape, slots: Mapping[Slot, Rows]) -> Matches:
    def between(one: Slot | None, other: Slot | None) -> Scores:
        if one and other:
            return shelf.scores(one, slots[one], other, slots[other])
        return np.full((len(slots[one]) if one else 1, len(slots[other]) if other else 1), 255, np.uint8)

    return Matches(between(shape[0], shape[1]), between(shape[0], shape[2]), between(shape[1], shape[2]))


def assemble(shelf: Shelf, shapes: Iterable[Shape], slots: Mapping[Slot, Rows]) -> Outfits:
    found = [_combine(*matches_among(shelf, shape, slots), *places(shape, slots)) for shape in shapes]
    return Outfits(*(found[0] if len(found) == 1 else map(np.concatenate, zip(*found, strict=True))))


@compiled
def _combine(
    top_bottom: Scores, top_shoes: Scores, bottom_shoes: Scores, tops: Rows, bottoms: Rows, shoes: Rows
) -> tuple[Numbers, Numbers, Numbers]:
    most = len(tops) * len(bottoms) * len(shoes)
    items, scores, outsiders = (
        np.empty((most, 3), np.int64),
        np.empty(most, np.int64),
        np.empty(most, np.int64),
    )
    count = 0
    for top in range(len(tops)):
        for bottom in range(len(bottoms)):
            for pair in range(len(shoes) if top_bottom[top, bottom] else 0):
                outer, upper = top_shoes[top, pair], top_bottom[top, bottom]
                items[count, 0], items[count, 1], items[count, 2] = tops[top], bottoms[bottom], shoes[pair]
                scores[count] = weakest = min(outer, upper, bottom_shoes[bottom, pair])
                outsiders[count] = 1 if outer == weakest else 2 * (upper == weakest)
                count += weakest > 0
    return items[:count], scores[:count], outsiders[:count]

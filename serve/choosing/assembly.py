"""From the items of each slot to the outfits in which every pair matches (Eq. 12)."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from boxrec.serve.shelf import Rows, Shelf
from boxrec.shared.compiled import compiled
from boxrec.shared.matches import Numbers, Scores
from boxrec.shared.slots import OUTFIT, Slot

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
    table: Numbers  # for each outfit its three rows, the two of its weakest pair, and that pair's score

    @property
    def items(self) -> Numbers:
        return self.table[:, :3]

    @property
    def scores(self) -> Numbers:
        return self.table[:, 5]

    def take(self, positions: Numbers) -> "Outfits":
        return Outfits(self.table.take(positions, axis=0))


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
    return Outfits(found[0] if len(found) == 1 else np.concatenate(found))


@compiled
def _combine(
    top_bottom: Scores, top_shoes: Scores, bottom_shoes: Scores, tops: Rows, bottoms: Rows, shoes: Rows
) -> Numbers:
    table, count = np.empty((len(tops) * len(bottoms) * len(shoes), 6), np.int64), 0
    for i, top in enumerate(tops):
        for j, bottom in enumerate(bottoms):
            for k in range(len(shoes) if top_bottom[i, j] else 0):
                # On a tie the first pair is named, so a dress is never paired with NOTHING.
                weakest = (top, shoes[k], top_shoes[i, k])
                upper, lower = top_bottom[i, j], bottom_shoes[j, k]
                weakest = (top, bottom, upper) if upper < weakest[2] else weakest
                weakest = (bottom, shoes[k], lower) if lower < weakest[2] else weakest
                table[count, 0], table[count, 1], table[count, 2] = top, bottom, shoes[k]
                table[count, 3], table[count, 4], table[count, 5] = weakest
                count += weakest[2] > 0
    return table[:count]

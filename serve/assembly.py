"""From tops, bottoms and shoes to the outfits in which every pair matches (Eq. 12)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boxrec.serve.shelf import Rows, Shelf
from boxrec.shared.compiled import compiled
from boxrec.shared.items import OUTFIT_PAIRS
from boxrec.shared.matches import Numbers, Scores


class Matches(NamedTuple):
    """Each pair's score, or 0 where it does not match."""

    top_bottom: Scores
    top_shoes: Scores
    bottom_shoes: Scores


class Outfits(NamedTuple):
    rows: Rows  # the items: tops, then bottoms, then shoes
    items: Numbers  # (outfits, 3), as positions in `rows`
    scores: Numbers  # of each outfit's weakest pair


def matches_among(shelf: Shelf, slots: Sequence[Rows]) -> Matches:
    tops, bottoms, shoes = slots
    found = []
    for pair, sides in zip(OUTFIT_PAIRS, ((tops, bottoms), (tops, shoes), (bottoms, shoes)), strict=True):
        scores = shelf.scores(*pair, *sides)
        scores *= scores >= shelf.snapshot.matrix(*pair).threshold
        found.append(scores)
    return Matches(*found)


def assemble(shelf: Shelf, slots: Sequence[Rows]) -> Outfits:
    return Outfits(np.concatenate(slots), *_combine(*matches_among(shelf, slots)))


@compiled
def _combine(top_bottom: Scores, top_shoes: Scores, bottom_shoes: Scores) -> tuple[Numbers, Numbers]:
    tops, (bottoms, pairs) = len(top_bottom), bottom_shoes.shape
    items, scores = (
        np.empty((tops * bottoms * pairs, 3), np.int64),
        np.empty(tops * bottoms * pairs, np.int64),
    )
    count = 0
    for top in range(tops):
        for bottom in range(bottoms):
            for shoes in range(pairs if top_bottom[top, bottom] else 0):
                items[count, 0], items[count, 1], items[count, 2] = top, tops + bottom, tops + bottoms + shoes
                scores[count] = min(
                    top_bottom[top, bottom], top_shoes[top, shoes], bottom_shoes[bottom, shoes]
                )
                count += scores[count] > 0
    return items[:count], scores[:count]

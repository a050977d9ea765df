"""Which items are too alike to be offered together."""

from collections.abc import Mapping

import numpy as np

from boxrec.serve.index import BLANK
from boxrec.shared.compiled import compiled, tight
from boxrec.shared.item_table import VECTOR_SCALE, VECTOR_SIZE, Vectors
from boxrec.shared.items import Slot
from boxrec.shared.matches import Numbers

# Near-identical is as close as the closest 1% of a slot's pairs, within these distances.
CLOSEST_SHARE, NEAR_IDENTICAL = 0.01, (0.1, 0.5)
SAME_KIND = 1.5  # times as far still counts, for two of one category and colour
_SAMPLED = 256


class Likeness:
    """Two items of a slot are alike if they are colourways of one style, or near-identical."""

    def __init__(
        self,
        vectors: Vectors,
        styles: Numbers,
        categories: Numbers,
        colours: Numbers,
        rows_of: Mapping[Slot, Numbers],
    ) -> None:
        self.styles: Numbers = np.unique(styles, return_inverse=True)[1]  # numbered from 0
        unknown = (categories == BLANK) | (colours == BLANK)
        self._kinds = np.where(unknown, np.arange(len(styles)), categories - 3 * colours)
        self._vectors = vectors
        self._limits = {slot: _near_identical(vectors[rows]) for slot, rows in rows_of.items()}

    def distinct(
        self, slot: Slot, rows: Numbers, held: Numbers, count: int, mutually: bool = True
    ) -> Numbers:
        """The positions of the first `count` rows that are unlike those `held`, and unlike each other."""
        return _distinct(
            rows, held, count, mutually, self._limits[slot], self.styles, self._kinds, self._vectors
        )


def _near_identical(vectors: Vectors) -> int:
    """As a squared distance between stored vectors."""
    sample = vectors[:: 1 + len(vectors) // _SAMPLED] / VECTOR_SCALE
    cosines = np.einsum("id,jd->ij", sample, sample)[np.triu_indices(len(sample), 1)]
    closest = np.sqrt(max(0, 2 - 2 * np.quantile(cosines, 1 - CLOSEST_SHARE))) if len(cosines) > 100 else 0
    return int((np.clip(closest, *NEAR_IDENTICAL) * VECTOR_SCALE) ** 2)


@tight
def squared_distance(vectors: Vectors, one: int, other: int) -> int:
    total = np.int32(0)
    for dimension in range(VECTOR_SIZE):
        gap = np.int32(np.int32(vectors[one, dimension]) - np.int32(vectors[other, dimension]))
        total = np.int32(total + np.int32(gap * gap))
    return int(total)


@compiled
def _distinct(
    rows: Numbers,
    held: Numbers,
    count: int,
    mutually: bool,
    limit: int,
    styles: Numbers,
    kinds: Numbers,
    vectors: Vectors,
) -> Numbers:
    positions, found = np.empty(min(count, len(rows)), np.int64), 0
    for position, row in enumerate(rows):
        if found == len(positions):
            break
        for earlier in range(len(held) + found * mutually):
            other = held[earlier] if earlier < len(held) else rows[positions[earlier - len(held)]]
            reach = limit * (SAME_KIND**2 if kinds[row] == kinds[other] else 1.0)
            if styles[row] == styles[other] or squared_distance(vectors, row, other) < reach:
                break
        else:
            positions[found] = position
            found += 1
    return positions[:found]

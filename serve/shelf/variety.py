"""Which items are too alike to be offered together."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from boxrec.serve.shelf.index import BLANK
from boxrec.shared.compiled import compiled, tight
from boxrec.shared.item_table import VECTOR_SCALE, VECTOR_SIZE, Vectors
from boxrec.shared.matches import Numbers
from boxrec.shared.slots import Slot

# Near-identical is as close as the closest 1% of a slot's pairs, within these distances.
CLOSEST_SHARE, NEAR_IDENTICAL = 0.01, (0.1, 0.5)
SAME_KIND = 1.5  # times as far still counts, for two of one category and colour
_SAMPLED = 256
_ANY = 1 << 30
_STYLE, _CATEGORY, _COLOUR = 0, 1, 2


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
        self.styles = styles
        categories, colours = (
            np.where(codes == BLANK, np.arange(len(codes)), codes) for codes in (categories, colours)
        )
        self._traits = np.column_stack((self.styles, categories, colours))
        self._vectors = vectors
        self._limits = {slot: _near_identical(vectors[rows]) for slot, rows in rows_of.items()}

    def distinct(
        self, slot: Slot, rows: Numbers, held: Numbers, count: int, per_colour: int = _ANY
    ) -> Numbers:
        """The positions of the first `count` rows that are unlike those `held`, and unlike each other."""
        return _distinct(rows, held, count, per_colour, self._limits[slot], self._traits, self._vectors)

    def unlike(self, slot: Slot, rows: Numbers, held: Numbers) -> NDArray[np.bool_]:
        """Which rows are unlike all those `held`."""
        return _unlike(rows, held, self._limits[slot], self._traits, self._vectors)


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
        gap = np.int32(np.int16(np.int16(vectors[one, dimension]) - np.int16(vectors[other, dimension])))
        total = np.int32(total + np.int32(gap * gap))
    return int(total)


@tight
def _is_unlike(row: int, others: Numbers, limit: int, traits: Numbers, vectors: Vectors) -> bool:
    for other in others:
        same_kind = (
            traits[row, _CATEGORY] == traits[other, _CATEGORY]
            and traits[row, _COLOUR] == traits[other, _COLOUR]
        )
        reach = limit * SAME_KIND**2 if same_kind else limit
        if traits[row, _STYLE] == traits[other, _STYLE] or squared_distance(vectors, row, other) < reach:
            return False
    return True


@compiled
def _unlike(rows: Numbers, held: Numbers, limit: int, traits: Numbers, vectors: Vectors) -> NDArray[np.bool_]:
    unlike = np.zeros(len(rows), np.bool_)
    for position, row in enumerate(rows):
        unlike[position] = _is_unlike(row, held, limit, traits, vectors)
    return unlike


@compiled
def _distinct(
    rows: Numbers, held: Numbers, count: int, per_colour: int, limit: int, traits: Numbers, vectors: Vectors
) -> Numbers:
    positions, taken, found = np.empty(count, np.int64), np.empty(count, np.int64), 0
    for position, row in enumerate(rows):
        if found == count:
            break
        same_colour = 0
        for other in taken[:found]:
            same_colour += traits[row, _COLOUR] == traits[other, _COLOUR]
        if (
            same_colour < per_colour
            and _is_unlike(row, held, limit, traits, vectors)
            and _is_unlike(row, taken[:found], limit, traits, vectors)
        ):
            positions[found], taken[found] = position, row
            found += 1
    return positions[:found]

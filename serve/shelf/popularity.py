"""How well each item goes with items in general, from a sample of the other slots."""

from collections.abc import Mapping
from itertools import permutations

import numpy as np

from boxrec.shared.matches import Numbers, Scores
from boxrec.shared.slots import SLOT_PAIRS, SLOTS, Slot
from boxrec.shared.snapshot import Snapshot

SAMPLED_PAIRS = 400_000  # of two slots, with between 96 and 512 partners for each item
SHARPNESS = 20  # how strongly a choice favours higher scores, in the model of `_advantages`

_ODDS = np.exp(SHARPNESS * (np.arange(256, dtype=np.float32) / 255 - 0.5))


class Popularity:
    """Both are by row, and take no notice of stock or rules."""

    def __init__(self, snapshot: Snapshot, rows_of: Mapping[Slot, Numbers]) -> None:
        size = len(snapshot.slots)
        matched, met = np.zeros(size), np.zeros(size)
        # For a partner of each slot, the score by which an item would be chosen more often than its share.
        self.advantages = {slot: np.zeros(size, np.float32) for slot in SLOTS}
        for slot, other in permutations(SLOTS, 2):
            rows, partners = rows_of[slot], rows_of[other]
            if len(rows) and len(partners) and snapshot.meets(slot, other):
                scores, threshold = _sampled(snapshot, slot, rows, other, partners)
                self.advantages[other][rows] = _advantages(scores)
                if other in ("top", "bottom", "shoes"):
                    matched[rows] += np.count_nonzero(scores >= threshold, axis=1) / scores.shape[1]
                    met[rows] += 1
        self.versatility = matched / np.maximum(
            met, 1
        )  # the share of tops, bottoms and shoes that it matches


def _sampled(
    snapshot: Snapshot, slot: Slot, rows: Numbers, other: Slot, partners: Numbers
) -> tuple[Scores, int]:
    count = min(max(SAMPLED_PAIRS // len(rows), 96), 512)
    own, others = snapshot.numbers[rows], snapshot.numbers[partners[:: 1 + len(partners) // count]]
    if (slot, other) in SLOT_PAIRS:
        matrix = snapshot.matrix(slot, other)
        return matrix.between(own, others), matrix.threshold
    matrix = snapshot.matrix(other, slot)
    return matrix.between(others, own).T, matrix.threshold


def _advantages(scores: Scores) -> np.ndarray:
    """Sinkhorn scaling: with these taken off the scores, the partners would choose all rows as often."""
    odds, scales = _ODDS[scores], np.ones(len(scores), np.float32)
    for _ in range(3):  # einsum, since BLAS would leave threads spinning beside the server
        scales = np.einsum("ij,j->i", odds, 1 / np.einsum("ij,i->j", odds, 1 / scales))
    return np.asarray(np.log(scales / scales.min()) / SHARPNESS)

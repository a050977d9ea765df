"""How much a shopper will like each item: from its photo, its words, and what shoppers like them chose."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxrec.serve.shelf.index import BLANK
from boxrec.shared.compiled import compiled
from boxrec.shared.item_table import VECTOR_SCALE, VECTOR_SIZE, Vectors
from boxrec.shared.matches import Numbers
from boxrec.shared.ranking import Floats, Related, item_scores
from boxrec.shared.slots import Slot

PHOTO, WORDS, ITEMS = 0.45, 0.3, 0.3  # the three parts' weights
OTHER_SLOTS = 0.3  # how much a photo says of taste in them, against in its own
DOUBT = 2.0  # opinions' worth of indifference, so that a short history says little

_STEPS = 4096  # of a direction in a unit, as int16


class Taste(NamedTuple):
    say: float  # the share of an item's distance that it decides
    directions: NDArray[np.int16]  # (slots, VECTOR_SIZE)
    offsets: Floats  # by slot, so that its average photo scores 0
    words: Floats  # by word
    items: Floats  # by row: their own opinion, and those of shoppers like them


class Traits:
    """What a shelf's items are like, against the others of their slot."""

    def __init__(
        self, vectors: Vectors, words: Sequence[Numbers], related: Related, rows_of: Mapping[Slot, Numbers]
    ) -> None:
        """`words` has the codes of each column that a shopper may care about."""
        self._vectors, self._related = vectors, related
        self._slots = np.repeat(np.arange(len(rows_of)), [len(rows) for rows in rows_of.values()])
        codes = np.column_stack([np.where(own == BLANK, BLANK, own + at) for at, own in enumerate(words)])
        known, numbers = np.unique(codes, return_inverse=True)
        self._words = numbers.reshape(codes.shape).astype(np.int32)
        self._means = np.zeros((len(rows_of), VECTOR_SIZE), np.float32)
        self._shares = np.zeros((len(rows_of), len(known)), np.float32)
        for slot, rows in enumerate(rows_of.values()):
            if len(rows):
                self._means[slot] = vectors[rows].mean(axis=0)
                self._shares[slot] = np.bincount(self._words[rows].ravel(), minlength=len(known)) / len(rows)
        self._is_word = known != BLANK

    def taste(self, rows: Numbers, weights: Floats, say: float) -> Taste:
        """Of a shopper who thinks that much of those items. It has that `say` only if they are many."""
        items = item_scores(self._related, rows, weights)
        items[rows] += weights
        return Taste(
            say * len(rows) / (len(rows) + DOUBT),
            *_directions(rows, weights, self._slots, self._vectors, self._means),
            _lifts(rows, weights, self._slots, self._words, self._shares, self._is_word),
            items,
        )

    def scores(self, taste: Taste, rows: Numbers) -> Floats:
        """Near 0 for an average item, and about 1 for one that they have liked."""
        return _scores(rows, *taste[1:], self._slots, self._vectors, self._words)


@compiled
def _directions(
    rows: Numbers, weights: Floats, slots: Numbers, vectors: Vectors, means: Floats
) -> tuple[NDArray[np.int16], Floats]:
    directions, offsets = np.empty(means.shape, np.int16), np.zeros(len(means), np.float32)
    for slot in range(len(means)):
        total, sums = np.float32(DOUBT), np.zeros(VECTOR_SIZE, np.float32)
        for place, row in enumerate(rows):
            weight = np.float32(weights[place] * (1 if slots[row] == slot else OTHER_SLOTS))
            total += weight * weight
            for dimension in range(VECTOR_SIZE):
                sums[dimension] += weight * (vectors[row, dimension] - means[slots[row], dimension])
        scale = _STEPS / VECTOR_SCALE / np.sqrt(total)
        for dimension in range(VECTOR_SIZE):
            directions[slot, dimension] = min(max(sums[dimension] * scale, -8 * _STEPS + 1), 8 * _STEPS - 1)
            offsets[slot] += directions[slot, dimension] * means[slot, dimension]
    return directions, offsets


@compiled
def _lifts(
    rows: Numbers, weights: Floats, slots: Numbers, words: np.ndarray, shares: Floats, is_word: np.ndarray
) -> Floats:
    """How much more each word was liked than its share of the same slots would explain."""
    lifts, signed, total = np.zeros(len(is_word), np.float32), np.zeros(len(shares)), np.zeros(len(shares))
    for place, row in enumerate(rows):
        signed[slots[row]] += weights[place]
        total[slots[row]] += abs(weights[place])
        for word in words[row]:
            lifts[word] += weights[place]
    for word in range(len(lifts)):
        expected, spread = 0.0, DOUBT
        for slot in range(len(shares)):
            expected += signed[slot] * shares[slot, word]
            spread += total[slot] * shares[slot, word]
        lifts[word] = (lifts[word] - expected) / spread * is_word[word]
    return lifts


@compiled
def _scores(
    rows: Numbers,
    directions: NDArray[np.int16],
    offsets: Floats,
    lifts: Floats,
    items: Floats,
    slots: Numbers,
    vectors: Vectors,
    words: np.ndarray,
) -> Floats:
    scores = np.empty(len(rows), np.float32)
    for position in range(len(rows)):
        row = np.uint64(rows[position])
        slot, along, lift = np.uint64(slots[row]), np.int32(0), np.float32(0)
        for dimension in range(VECTOR_SIZE):
            along = np.int32(
                along + np.int32(directions[slot, dimension] * np.int16(vectors[row, dimension]))
            )
        for column in range(words.shape[1]):
            lift += lifts[np.uint32(words[row, column])]
        photo = (along - offsets[slot]) / (_STEPS * VECTOR_SCALE)
        scores[position] = PHOTO * photo + WORDS * lift + ITEMS * items[row]
    return scores

"""The stylists' judgements, in terms of a snapshot's rows. A pair that they reject is no match."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from boxrec.shared.compiled import compiled
from boxrec.shared.events.database import Database
from boxrec.shared.events.judgements import Tally
from boxrec.shared.matches import Numbers, Scores


class Judged:
    def __init__(self, row_of: Mapping[str, int]) -> None:
        self.tally = Tally()
        self._row_of, self._size = row_of, len(row_of)
        self._index(np.empty(0, np.int64))

    @property
    def rejected_pairs(self) -> int:
        return len(self._pairs)

    def take_in(self, database: Database, after: int) -> None:
        """Reads the changes after a row."""
        outfits, row_of = self.tally.take_in(database, after), self._row_of
        margins = {
            row_of[one] * self._size + row_of[other]: self.tally.margins[one, other]
            for outfit in outfits
            for one, other in combinations(outfit, 2)
            if one in row_of and other in row_of
        }
        if margins:
            rejected = np.array([pair for pair, margin in margins.items() if margin < 0], np.int64)
            self._index(np.union1d(np.setdiff1d(self._pairs, list(margins), assume_unique=True), rejected))

    def strike(self, rows: Numbers, columns: Numbers, scores: Scores) -> None:
        """Gives the rejected pairs a score of 0. `rows` are of the earlier slot."""
        _strike(*self._partners, np.ascontiguousarray(rows), np.ascontiguousarray(columns), scores)

    def _index(self, pairs: Numbers) -> None:
        self._pairs = pairs  # each as one number, ascending
        rows, partners = np.divmod(pairs, self._size)
        self._partners = np.bincount(rows + 1, minlength=self._size + 1).cumsum(), partners


@compiled
def _strike(starts: Numbers, partners: Numbers, rows: Numbers, columns: Numbers, scores: Scores) -> None:
    for down in range(len(rows)):
        across = 0
        for pair in range(starts[rows[down]], starts[rows[down] + 1]):
            while across < len(columns) and columns[across] <= partners[pair]:
                if columns[across] == partners[pair]:
                    scores[down, across] = 0
                across += 1

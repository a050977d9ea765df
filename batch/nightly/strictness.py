"""Chooses where a match begins in tonight's catalogue. No pair is scored again for it.

A model's own thresholds may pass everything in a catalogue unlike the one that it learnt from, or nothing.
What carries over is the share of pairs that they passed there.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from boxrec.batch.model import PairCard
from boxrec.shared.release import Tile

DEFAULT = 0.5
RANGE = 8.0  # each end of the scale changes the odds that a pair passes by this factor
SLACK = 0.08  # in log-odds. A threshold this near its aim stays, so that matches do not flicker
PRIOR_PAIRS = 200  # with fewer pairs than this, the model's own threshold counts for most

_SCORES = np.arange(1, 256)


class Tally:
    """Each slot pair's number of pairs, and how many of them reach each score from 1."""

    def __init__(self, tiles: Iterable[Tile]) -> None:
        self._pairs: Counter[str] = Counter()
        self._passing: dict[str, NDArray[np.float64]] = defaultdict(lambda: np.zeros(len(_SCORES)))
        for tile in tiles:
            reaching = np.cumsum(tile.levels[::-1])[::-1] / sum(tile.levels)
            self._pairs[tile.pair] += tile.pairs
            self._passing[tile.pair] += tile.pairs * reaching[1:]

    def match_rates(self, thresholds: Mapping[str, int], least: int = 1) -> dict[str, float]:
        """The share that passes, for each slot pair that has `least` pairs or more."""
        return {
            pair: round(float(self._passing[pair][thresholds[pair] - 1] / pairs), 4)
            for pair, pairs in self._pairs.items()
            if pairs >= least
        }

    def thresholds(
        self, cards: Mapping[str, PairCard], strictness: float, live: Mapping[str, int]
    ) -> dict[str, int]:
        """`live` holds the live thresholds, where the model and the strictness are the same."""
        return {pair: self._threshold(pair, card, strictness, live.get(pair)) for pair, card in cards.items()}

    def _threshold(self, pair: str, card: PairCard, strictness: float, live: int | None) -> int:
        usual = _log_odds(card.passing)
        expected = 1 / (1 + np.exp(2 * (_log_odds(_SCORES / 255) - _log_odds(card.threshold / 255)) - usual))
        shares = (self._passing[pair] + PRIOR_PAIRS * expected) / (self._pairs[pair] + PRIOR_PAIRS)
        excess = _log_odds(shares) - usual - np.log(RANGE) * (1 - 2 * strictness)
        for score in (live, card.threshold):
            if score and abs(excess[score - 1]) <= SLACK:
                return score
        return int(_SCORES[(excess <= SLACK).argmax()] if excess[-1] <= SLACK else _SCORES[-1])


def _log_odds(shares: float | NDArray[np.float64]) -> NDArray[np.float64]:
    shares = np.clip(shares, 1e-3, 1 - 1e-3)
    return np.log(shares / (1 - shares))

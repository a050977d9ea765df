"""Chooses where a match begins in tonight's catalogue. No pair is scored again for it.

A model's own thresholds may pass everything in a catalogue unlike the one that it learnt from, or nothing.
What carries over is the share of pairs that they passed there.
"""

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


def thresholds(
    tiles: Iterable[Tile], cards: Mapping[str, PairCard], strictness: float, last: Mapping[str, int]
) -> dict[str, int]:
    """`last` holds the live thresholds, where the model and the strictness are the same."""
    counted = _counted(tiles)
    chosen = {}
    for pair, card in cards.items():
        pairs, passing = counted.get(pair, (0, np.zeros(len(_SCORES))))
        usual = _log_odds(card.passing)
        expected = 1 / (1 + np.exp(2 * (_log_odds(_SCORES / 255) - _log_odds(card.threshold / 255)) - usual))
        shares = (passing + PRIOR_PAIRS * expected) / (pairs + PRIOR_PAIRS)
        excess = _log_odds(shares) - usual - np.log(RANGE) * (1 - 2 * strictness)
        kept = [last.get(pair), card.threshold]
        chosen[pair] = next(
            (score for score in kept if score and abs(excess[score - 1]) <= SLACK),
            int(_SCORES[(excess <= SLACK).argmax()] if excess[-1] <= SLACK else _SCORES[-1]),
        )
    return chosen


def match_rates(tiles: Iterable[Tile], thresholds: Mapping[str, int], least: int = 1) -> dict[str, float]:
    """The share that passes, for each slot pair that has `least` pairs or more."""
    return {
        pair: round(float(passing[thresholds[pair] - 1] / pairs), 4)
        for pair, (pairs, passing) in _counted(tiles).items()
        if pairs >= least
    }


def _counted(tiles: Iterable[Tile]) -> dict[str, tuple[int, NDArray[np.float64]]]:
    """Each slot pair's number of pairs, and how many of them reach each score from 1."""
    counted: dict[str, tuple[int, NDArray[np.float64]]] = {}
    for tile in tiles:
        pairs, passing = counted.get(tile.pair, (0, np.zeros(len(_SCORES))))
        reaching = np.cumsum(tile.levels[::-1])[::-1] / sum(tile.levels)
        counted[tile.pair] = pairs + tile.pairs, passing + tile.pairs * reaching[1:]
    return counted


def _log_odds(shares: float | NDArray[np.float64]) -> NDArray[np.float64]:
    shares = np.clip(shares, 1e-3, 1 - 1e-3)
    return np.log(shares / (1 - shares))

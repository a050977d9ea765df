"""Turns logits into probabilities, and chooses where a match begins."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

TRUE_KEPT = 0.85
MOST_PASSING = 0.47
UNLABELLED = (0.45, -1.05)  # the slope and intercept of the stylist, for one true pair in four


def platt(logits: Floats, good: Flags) -> tuple[float, float]:
    """The slope and intercept of most likelihood, with Platt's softened targets to keep them finite."""
    centre, spread = logits.mean(), logits.std() + 1e-6
    inputs = np.column_stack(((logits - centre) / spread, np.ones(len(logits))))
    targets = np.where(good, (good.sum() + 1) / (good.sum() + 2), 1 / ((~good).sum() + 2))
    weights = np.zeros(2)
    curvature = np.linalg.inv(inputs.T @ inputs / 4 + 1e-6 * np.eye(2))  # a bound, so no step overshoots
    for _ in range(500):
        weights += curvature @ inputs.T @ (targets - sigmoid(inputs @ weights))
    # However weak the evidence, scores keep the model's order and enough levels to set a threshold in.
    slope = max(weights[0], 0.3) / spread
    return float(slope), float(weights[1] - slope * centre)


def evidence(logits: Floats, good: Flags) -> float:
    """The log-likelihood of the labels, at the logits' best calibration."""
    slope, intercept = platt(logits, good)
    return float(-np.logaddexp(0, np.where(good, -1, 1) * (slope * logits + intercept)).sum())


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def threshold(probabilities: Floats, good: Flags, all_pairs: NDArray[np.uint8]) -> int:
    """The least score that matches. `probabilities` are of held-out pairs, and `all_pairs` is a sample.

    It keeps 85% of true pairs, and any pair that is likelier than a held-out pair is on average. But it
    passes under half of all pairs.
    """
    generous = np.rint(255 * min(np.quantile(probabilities[good], 1 - TRUE_KEPT), good.mean()))
    strict = np.quantile(all_pairs, 1 - MOST_PASSING, method="lower") + 1.0
    return int(max(1, min(max(generous, strict), all_pairs.max())))


def auc(scores: Floats, good: Flags, weights: Floats | float = 1.0) -> float:
    """The chance that a true pair outscores a false one, with ties as halves."""
    return weighted_auc(scores, good)(weights)


def weighted_auc(scores: Floats, good: Flags) -> Callable[[Floats | float], float]:
    """Ranks the scores once, for many sets of weights."""
    ranks = np.unique(scores, return_inverse=True)[1]

    def weighted(weights: Floats | float) -> float:
        true, false = np.bincount(ranks, good * weights), np.bincount(ranks, ~good * weights)
        return float(true @ (false.cumsum() - false / 2) / (true.sum() * false.sum()))

    return weighted

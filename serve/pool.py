"""Narrows wide lists to the pool by their matches, since the nearest items often make no outfit together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from boxrec.serve.assembly import matches_among
from boxrec.serve.retrieval import UNIT, Candidates, nearest
from boxrec.serve.shelf import Shelf
from boxrec.serve.wishes import Wishes
from boxrec.shared.compiled import compiled
from boxrec.shared.matches import Numbers, Scores

Weights = NDArray[np.float32]

WIDE = (256, 80, 64)
POOL = (32, 10, 8)
TASTE = 6.0  # how fast an item's weight falls with its distance


def best_connected(shelf: Shelf, wishes: Wishes, retrieved: Sequence[Candidates]) -> list[Candidates]:
    wide = [
        found.take(nearest(*found, count, shelf.styles, wishes.variety))
        for found, count in zip(retrieved, WIDE, strict=True)
    ]
    weights = [_weights(*found, shelf.prices, wishes.budget) for found in wide]
    kept = _narrow(*matches_among(shelf, [found.rows for found in wide]), *weights)
    return [found.take(positions) for found, positions in zip(wide, kept, strict=True)]


@compiled
def _weights(rows: Numbers, distances: Numbers, prices: Numbers, budget: int) -> Weights:
    weights = np.empty(len(rows), np.float32)
    for position in range(len(rows)):
        price = prices[rows[position]]
        weights[position] = np.exp(-TASTE / UNIT * distances[position]) * min(budget / price, 1e6) * (price < budget)
    return weights


@compiled
def _narrow(
    top_bottom: Scores, top_shoes: Scores, bottom_shoes: Scores, top_weights: Weights, bottom_weights: Weights, shoe_weights: Weights
) -> tuple[Numbers, Numbers, Numbers]:
    """Scores each item by the weight of the outfits that it is in, drops the worse half, and repeats."""
    tops, bottoms, shoes = np.arange(len(top_weights)), np.arange(len(bottom_weights)), np.arange(len(shoe_weights))
    while len(tops) > POOL[0] or len(bottoms) > POOL[1] or len(shoes) > POOL[2]:
        with_shoes = _weighted(top_shoes, tops, shoes, shoe_weights)
        bottom_with_shoes = _weighted(bottom_shoes, bottoms, shoes, np.ones_like(shoe_weights))
        top_scores, bottom_scores = np.zeros(len(tops), np.float32), np.zeros(len(bottoms), np.float32)
        shoe_scores = np.zeros(len(shoes), np.float32)
        for top in range(len(tops)):
            for bottom in range(len(bottoms)):
                if top_bottom[tops[top], bottoms[bottom]]:
                    both = top_weights[tops[top]] * bottom_weights[bottoms[bottom]]
                    total = np.float32(0)
                    for pair in range(len(shoes)):
                        outfit = both * with_shoes[top, pair] * bottom_with_shoes[bottom, pair]
                        shoe_scores[pair] += outfit
                        total += outfit
                    top_scores[top] += total
                    bottom_scores[bottom] += total
        tops = _better_half(tops, top_scores, POOL[0])
        bottoms = _better_half(bottoms, bottom_scores, POOL[1])
        shoes = _better_half(shoes, shoe_scores, POOL[2])
    return tops, bottoms, shoes


@compiled
def _weighted(scores: Scores, rows: Numbers, columns: Numbers, weights: Weights) -> Weights:
    """Each column's weight where the pair matches, else 0."""
    out = np.empty((len(rows), len(columns)), np.float32)
    for row in range(len(rows)):
        for column in range(len(columns)):
            out[row, column] = weights[columns[column]] * (scores[rows[row], columns[column]] > 0)
    return out


@compiled
def _better_half(positions: Numbers, scores: Weights, least: int) -> Numbers:
    kept = np.empty(min(len(positions), max(least, len(positions) // 2)), np.int64)
    count = 0
    for one in range(len(positions)):
        # Counting those ahead takes a few vector comparisons, where a sort would mispredict branches.
        ahead = np.int32(0)
        for other in range(len(positions)):
            ahead = np.int32(ahead + ((scores[other] > scores[one]) | ((scores[other] == scores[one]) & (other < one))))
        if ahead < len(kept):
            kept[count] = positions[one]
            count += 1
    return kept

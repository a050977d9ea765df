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
TASTE = 2.0  # how fast an item's weight falls with its distance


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
        weights[position] = (
            np.exp(-TASTE / UNIT * distances[position]) * min(budget / price, 1e6) * (price < budget)
        )
    return weights


@compiled
def _narrow(
    top_bottom: Scores,
    top_shoes: Scores,
    bottom_shoes: Scores,
    top_weights: Weights,
    bottom_weights: Weights,
    shoe_weights: Weights,
) -> tuple[Numbers, Numbers, Numbers]:
    """Scores each item by the weight of the outfits that it is in, drops the worse half, and repeats."""
    tops, bottoms, shoes = (
        np.arange(len(top_weights)),
        np.arange(len(bottom_weights)),
        np.arange(len(shoe_weights)),
    )
    ones, shoes_bottom = np.ones(max(WIDE), np.float32), bottom_shoes.T.copy()
    while len(tops) > POOL[0] or len(bottoms) > POOL[1] or len(shoes) > POOL[2]:
        with_bottoms = _weighted(top_bottom, tops, bottoms, bottom_weights)
        with_shoes = _weighted(top_shoes, tops, shoes, shoe_weights)
        through_bottoms = _product(with_bottoms, _weighted(bottom_shoes, bottoms, shoes, ones))
        through_shoes = _product(with_shoes, _weighted(shoes_bottom, shoes, bottoms, ones))
        top_scores, shoe_scores = _outfit_sums(tops, top_weights, with_shoes, through_bottoms)
        bottom_scores = _outfit_sums(tops, top_weights, with_bottoms, through_shoes)[1]
        tops = _better_half(tops, top_scores, POOL[0])
        bottoms = _better_half(bottoms, bottom_scores, POOL[1])
        shoes = _better_half(shoes, shoe_scores, POOL[2])
    return tops, bottoms, shoes


@compiled
def _weighted(scores: Scores, rows: Numbers, columns: Numbers, weights: Weights) -> Weights:
    """Each column's weight where the pair matches, else 0."""
    out = np.empty((len(rows), len(columns)), np.float32)
    for row in range(len(rows)):
        cells = scores[rows[row]]
        if len(columns) == len(cells):  # no gathering, so it is vectorised
            for column in range(len(columns)):
                out[row, column] = weights[column] if cells[column] else np.float32(0)
        else:
            for column in range(len(columns)):
                place = np.uint64(columns[column])
                out[row, column] = weights[place] * np.float32(cells[place] > 0)
    return out


@compiled
def _product(left: Weights, right: Weights) -> Weights:
    """A matrix product. BLAS would wake a pool of threads for it, which takes longer than the product."""
    out = np.zeros((len(left), right.shape[1]), np.float32)
    terms = np.zeros(len(right) + 4, np.uint32)
    for row in range(len(left)):
        count = 0
        for term in range(len(right)):
            terms[count] = term
            count += left[row, term] != 0
        for first in range(0, count, 4):  # four at a time, for a quarter of the loads and stores
            i, j, k, m = terms[first], terms[first + 1], terms[first + 2], terms[first + 3]
            a, b = left[row, i], left[row, j] * np.float32(first + 1 < count)
            c, d = left[row, k] * np.float32(first + 2 < count), left[row, m] * np.float32(first + 3 < count)
            for column in range(right.shape[1]):
                out[row, column] += (
                    a * right[i, column] + b * right[j, column] + c * right[k, column] + d * right[m, column]
                )
    return out


@compiled
def _outfit_sums(
    tops: Numbers, top_weights: Weights, partners: Weights, thirds: Weights
) -> tuple[Weights, Weights]:
    """The weight of each top's outfits, and of each partner's. `thirds` weighs what completes each pair."""
    by_top, by_partner = np.empty(len(tops), np.float32), np.zeros(partners.shape[1], np.float32)
    for top in range(len(tops)):
        weight, total = top_weights[tops[top]], np.float32(0)
        for partner in range(partners.shape[1]):
            outfits = weight * partners[top, partner] * thirds[top, partner]
            by_partner[partner] += outfits
            total += outfits
        by_top[top] = total
    return by_top, by_partner


@compiled
def _better_half(positions: Numbers, scores: Weights, least: int) -> Numbers:
    kept = np.empty(min(len(positions), max(least, len(positions) // 2)), np.int64)
    count = 0
    for one in range(len(positions)):
        # Counting those ahead takes a few vector comparisons, where a sort would mispredict branches.
        ahead = np.int32(0)
        for other in range(len(positions)):
            ahead = np.int32(
                ahead + ((scores[other] > scores[one]) | ((scores[other] == scores[one]) & (other < one)))
            )
        if ahead < len(kept):
            kept[count] = positions[one]
            count += 1
    return kept

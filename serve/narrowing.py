"""Ranks items by the weight of the outfits that they are in, dropping the worse half each round."""

import numpy as np
from numpy.typing import NDArray

from boxrec.shared.compiled import compiled, inner
from boxrec.shared.matches import Numbers, Scores

Weights = NDArray[np.float32]

_TIES = 511  # no slot may have more items than one over this


@compiled
def narrow(
    top_bottom: Scores,
    top_shoes: Scores,
    bottom_shoes: Scores,
    top_weights: Weights,
    bottom_weights: Weights,
    shoe_weights: Weights,
    sizes: tuple[int, int, int],
) -> tuple[Numbers, Numbers, Numbers]:
    """Each slot's positions, best first. The rounds go on until each slot is down to its size."""
    tops, bottoms, shoes = _all(top_weights), _all(bottom_weights), _all(shoe_weights)
    ranked = _all(top_weights), _all(bottom_weights), _all(shoe_weights)
    ones, shoes_bottom = (
        np.empty(len(bottoms) + len(shoes), np.float32),
        np.empty(bottom_shoes.shape[::-1], np.uint8),
    )
    for position in range(len(ones)):
        ones[position] = 1
    for bottom in bottoms:
        for pair in shoes:
            shoes_bottom[pair, bottom] = bottom_shoes[bottom, pair]
    while True:
        with_bottoms = _weighted(top_bottom, tops, bottoms, bottom_weights)
        through_bottoms = _product(with_bottoms, _weighted(bottom_shoes, bottoms, shoes, ones))
        with_shoes = _weighted(top_shoes, tops, shoes, shoe_weights)
        top_scores, shoe_scores = _outfit_sums(tops, top_weights, with_shoes, through_bottoms)
        tops = _better_half(tops, top_scores, sizes[0], ranked[0])
        shoes = _better_half(shoes, shoe_scores, sizes[2], ranked[2])

        # The bottoms are judged by the tops and shoes that are left, for a quarter of the work.
        with_shoes = _weighted(top_shoes, tops, shoes, shoe_weights)
        through_shoes = _product(with_shoes, _weighted(shoes_bottom, shoes, bottoms, ones))
        with_bottoms = _weighted(top_bottom, tops, bottoms, bottom_weights)
        bottom_scores = _outfit_sums(tops, top_weights, with_bottoms, through_shoes)[1]
        bottoms = _better_half(bottoms, bottom_scores, sizes[1], ranked[1])
        if len(tops) <= sizes[0] and len(bottoms) <= sizes[1] and len(shoes) <= sizes[2]:
            return ranked


@inner
def _all(weights: Weights) -> Numbers:
    positions = np.empty(len(weights), np.int64)
    for position in range(len(weights)):
        positions[position] = position
    return positions


@inner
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


@inner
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


@inner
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


@inner
def _better_half(positions: Numbers, scores: Weights, least: int, ranked: Numbers) -> Numbers:
    """Also writes all the positions to the front of `ranked`, best first."""
    kept = np.empty(min(len(positions), max(least, len(positions) // 2)), np.int64)
    # Floats that are not negative have the order of their bits, and the lowest bits can break ties.
    bits, keys = scores.view(np.int32), np.empty(len(positions), np.int32)
    for one in range(len(positions)):
        keys[one] = (bits[one] | _TIES) - one
    count = 0
    for one in range(len(positions)):
        # Counting those ahead takes a few vector comparisons, where a sort would mispredict branches.
        ahead = np.int32(0)
        for other in range(len(positions)):
            ahead = np.int32(ahead + (keys[other] > keys[one]))
        ranked[ahead] = positions[one]
        if ahead < len(kept):
            kept[count] = positions[one]
            count += 1
    return kept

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
    sizes: Numbers,
) -> tuple[Numbers, Numbers, Numbers]:
    """Each slot's positions, best first. The rounds go on until each slot is down to its size."""
    tops, bottoms, shoes = _all(len(top_weights)), _all(len(bottom_weights)), _all(len(shoe_weights))
    ranked = _all(len(top_weights)), _all(len(bottom_weights)), _all(len(shoe_weights))
    upper, outer, lower = top_bottom, top_shoes, bottom_shoes  # among the items that are left
    while True:
        thirds = _weighted(lower, bottoms, bottom_weights, shoes, shoe_weights, np.bool_(False))
        top_scores, shoe_scores = _outfit_sums(tops, top_weights, upper, outer, thirds)
        tops, kept_tops = _better_half(tops, top_scores, sizes[0], ranked[0])
        shoes, kept_shoes = _better_half(shoes, shoe_scores, sizes[2], ranked[2])
        left = _all(len(bottoms))
        upper, outer = _among(upper, kept_tops, left), _among(outer, kept_tops, kept_shoes)
        lower = _among(lower, left, kept_shoes)

        # The bottoms are judged by the tops and shoes that are left, for a quarter of the work.
        thirds = _weighted(lower, shoes, shoe_weights, bottoms, bottom_weights, np.bool_(True))
        bottom_scores = _outfit_sums(tops, top_weights, outer, upper, thirds)[1]
        bottoms, kept = _better_half(bottoms, bottom_scores, sizes[1], ranked[1])
        if len(tops) <= sizes[0] and len(bottoms) <= sizes[1] and len(shoes) <= sizes[2]:
            return ranked
        upper, lower = _among(upper, _all(len(tops)), kept), _among(lower, kept, _all(len(shoes)))


@inner
def _all(count: int) -> Numbers:
    positions = np.empty(count, np.int64)
    for position in range(count):
        positions[position] = position
    return positions


@inner
def _among(scores: Scores, rows: Numbers, columns: Numbers) -> Scores:
    out = np.empty((len(rows), len(columns)), np.uint8)
    for place, row in enumerate(rows):
        if len(columns) == scores.shape[1]:  # no gathering, so it is vectorised
            for column in range(len(columns)):
                out[place, column] = scores[row, column]
        else:
            for column in range(len(columns)):
                out[place, column] = scores[row, np.uint64(columns[column])]
    return out


@inner
def _weighted(
    scores: Scores,
    rows: Numbers,
    row_weights: Weights,
    columns: Numbers,
    column_weights: Weights,
    turned: np.bool_,
) -> Weights:
    """The product of a pair's two weights where it matches, else 0. With `turned`, `scores` is transposed."""
    out = np.empty((len(rows), len(columns)), np.float32)
    for i, row in enumerate(rows):
        for j, column in enumerate(columns):
            matches = (scores[j, i] if turned else scores[i, j]) > 0
            out[i, j] = row_weights[row] * column_weights[np.uint64(column)] * np.float32(matches)
    return out


@inner
def _outfit_sums(
    tops: Numbers, top_weights: Weights, seconds: Scores, thirds: Scores, pairs: Weights
) -> tuple[Weights, Weights]:
    """The weight of each top's outfits, and of each third item's. `pairs` weighs seconds with thirds.

    This is a matrix product. BLAS would wake a pool of threads for it, which takes longer than the product.
    """
    by_top, by_third = np.empty(len(tops), np.float32), np.zeros(pairs.shape[1], np.float32)
    terms, sums = np.empty(len(pairs) + 4, np.uint64), np.empty(pairs.shape[1], np.float32)
    for top in range(len(tops)):
        count = 0
        for second in range(len(pairs)):
            terms[count] = second
            count += seconds[top, second] > 0
        for third in range(len(sums)):
            sums[third] = 0
        for first in range(0, count - 3, 4):  # four at a time, for a quarter of the loads and stores
            i, j, k, m = terms[first], terms[first + 1], terms[first + 2], terms[first + 3]
            for third in range(len(sums)):
                sums[third] += pairs[i, third] + pairs[j, third] + pairs[k, third] + pairs[m, third]
        for term in range(count - count % 4, count):
            for third in range(len(sums)):
                sums[third] += pairs[terms[term], third]
        weight, total = top_weights[tops[top]], np.float32(0)
        for third in range(len(sums)):
            outfits = weight * sums[third] if thirds[top, third] else np.float32(0)
            by_third[third] += outfits
            total += outfits
        by_top[top] = total
    return by_top, by_third


@inner
def _better_half(positions: Numbers, scores: Weights, least: int, ranked: Numbers) -> tuple[Numbers, Numbers]:
    """Those kept, and their places in `positions`. It writes all to the front of `ranked`, best first."""
    kept = np.empty((2, min(len(positions), max(least, len(positions) // 2))), np.int64)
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
        if ahead < kept.shape[1]:
            kept[0, count], kept[1, count] = positions[one], one
            count += 1
    return kept[0], kept[1]

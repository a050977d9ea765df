"""The formula that scores a bundle from its items alone, and so also a box that no one has seen."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boxrec.shared.compiled import compiled

Floats = NDArray[np.float32]


class Related(NamedTuple):
    """Item i's neighbours are `items[starts[i] : starts[i + 1]]`, in no order."""

    starts: NDArray[np.int64]
    items: NDArray[np.int32]
    weights: Floats


def item_scores(related: Related, history: ArrayLike, weights: ArrayLike) -> Floats:
    """For every item, the weighted sum of how related it is to each item of the history."""
    history, weights = np.asarray(history, np.int64), np.asarray(weights, np.float32)
    scores = np.zeros(len(related.starts) - 1, np.float32)
    _spread(*related, history, weights, scores)
    return scores


def bundle_scores(scores: Floats, starts: ArrayLike, items: ArrayLike) -> Floats:
    """Bundle b is `items[starts[b] : starts[b + 1]]`. It scores their sum over the root of their number."""
    return _gather(scores, np.asarray(starts, np.int64), np.asarray(items, np.int32))


@compiled
def _spread(
    starts: np.ndarray,
    items: np.ndarray,
    closeness: Floats,
    history: np.ndarray,
    weights: Floats,
    scores: Floats,
) -> None:
    if len(history) != len(weights):
        raise ValueError("each item of a history needs one weight")
    for place, item in enumerate(history):
        if not 0 <= item < len(scores):
            raise IndexError("the history has an item that the related items lack")
        for at in range(starts[item], starts[item + 1]):
            scores[items[at]] += weights[place] * closeness[at]


@compiled
def _gather(scores: Floats, starts: np.ndarray, items: np.ndarray) -> Floats:
    totals = np.zeros(len(starts) - 1, np.float32)
    for bundle in range(len(totals)):
        total = 0.0
        for at in range(starts[bundle], starts[bundle + 1]):
            if not 0 <= items[at] < len(scores):
                raise IndexError("a bundle has an item with no score")
            total += scores[items[at]]
        totals[bundle] = total / np.sqrt(max(starts[bundle + 1] - starts[bundle], 1))
    return totals

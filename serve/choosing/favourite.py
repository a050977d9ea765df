"""The ranker's choice among the best few boxes, for a shopper whose taste is known."""

from collections.abc import Callable

import numpy as np

from boxrec.serve.packing import exact
from boxrec.serve.packing.arrays import Flags
from boxrec.shared.compiled import compiled
from boxrec.shared.matches import Numbers
from boxrec.shared.ranking import Floats, bundle_scores

KEPT = (0.7, 0.45)  # the shares of each slot's pool, best liked first, from which further boxes are packed
LEAST_OUTFITS = 0.7  # that such a box must add, as a share of the most


def favourite(
    most: Flags, pack: Callable[[Flags, Numbers], Flags], scores: Floats, roles: Numbers, outfits: Numbers
) -> tuple[Flags, bool]:
    """The box that ranks highest, and whether it has as many outfits as `most`.

    `pack` gives the box of most outfits from some of the pool's items, and the outfits that those make.
    """
    outfits = outfits[~exact.made(np.zeros_like(most), outfits)]  # those of held items alone are in any box
    boxes, counts = [most], [np.count_nonzero(exact.made(most, outfits))]
    for share in KEPT:
        kept = _best_liked(scores, roles, share)
        box = pack(kept, outfits[exact.made(kept, outfits)])
        if (count := np.count_nonzero(exact.made(box, outfits))) < max(LEAST_OUTFITS * counts[0], 1):
            break
        boxes.append(box)
        counts.append(count)
    which, items = np.nonzero(boxes)
    best = bundle_scores(scores, which.searchsorted(np.arange(len(boxes) + 1)), items).argmax()
    return boxes[best], bool(counts[best] >= counts[0])


@compiled
def _best_liked(scores: Floats, roles: Numbers, share: float) -> Flags:
    kept = np.zeros(len(scores), np.bool_)
    for item in range(len(scores)):
        better, rivals = 0, 0
        for other in range(len(scores)):
            rivals += roles[other] == roles[item]
            better += (roles[other] == roles[item]) & (scores[other] > scores[item])
        kept[item] = better < share * rivals
    return kept

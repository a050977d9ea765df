"""Finds, in outfits that name no slots, the roles that the exact search needs."""

import numpy as np

from boxrec.serve.packing.arrays import Flags, Integers
from boxrec.serve.packing.tiers import LEAF, MIDDLE, OUTER
from boxrec.shared.compiled import compiled, inner

_FEW_MIDDLE = 12
_DENSE = 0.25


@compiled
def find_roles(outfits: Integers, items: int) -> Integers:
    """Any roles that no outfit repeats give the right box. The fewer the outer items, the sooner."""
    roles = np.full(items, OUTER)
    leaves = _independent_items(outfits, roles == OUTER)
    roles[leaves] = LEAF
    middle = _independent_items(outfits, roles == OUTER)
    meetings = {(-1, -1)}
    for outfit in outfits:
        for first in outfit:
            for second in outfit:
                if first >= 0 and second >= 0 and middle[first] and leaves[second]:
                    meetings.add((first, second))
    # The middle's bound supposes that each meets each leaf. Where few do, the outer bound is far tighter.
    if middle.sum() <= _FEW_MIDDLE or len(meetings) > _DENSE * middle.sum() * leaves.sum():
        roles[middle] = MIDDLE
    return roles


@inner
def _independent_items(outfits: Integers, free: Flags) -> Flags:
    """Many free items of which no two share an outfit. It tries by position in the outfit, and by rarity."""
    flat, width = outfits.ravel(), outfits.shape[1]
    cells = np.argsort(flat, kind="mergesort")  # each item's cells, together
    starts = np.searchsorted(flat[cells], np.arange(len(free) + 1))
    uses = starts[1:] - starts[:-1]
    positions = cells[starts[:-1]] % width
    peers = np.bincount(positions[free], minlength=width)[positions]

    best = np.zeros(len(free), np.bool_)
    for keys in (positions - peers * width, uses):
        taken, blocked = np.zeros(len(free), np.bool_), ~free
        for item in np.argsort(keys, kind="mergesort"):
            if not blocked[item]:
                taken[item] = True
                for cell in cells[starts[item] : starts[item + 1]]:
                    for other in outfits[cell // width]:
                        blocked[other if other >= 0 else item] = True
        if taken.sum() > best.sum():
            best = taken
    return best

"""Branch and bound for the box of most value. An outfit in the box adds value; an item takes some away.

The search stops after a fixed amount of work, never of time, so that one input gives one box.
"""

from typing import NamedTuple

import numpy as np

from boxrec.serve.packing.arrays import UNLIMITED, Flags, Integers, affordable, highest, zeros
from boxrec.serve.packing.bounds import (
    Peaks,
    highest_of,
    largest_rises,
    leaves_worth,
    may_exceed,
    most_outfits,
    peaks_of,
    raised,
)
from boxrec.serve.packing.knapsack import Knapsack, best_leaves, empty_knapsack
from boxrec.serve.packing.tiers import LEAF, LEAST, MIDDLE, OUTER, ROLES, VALUE, WORK, Tier, grouped, tier_of
from boxrec.shared.compiled import compiled, inner, tight, whole

# The slow bound pays for itself only with many outer items, and few outfits for each item.
_MANY_OUTER, _SPARSE = 12, 20


class _State(NamedTuple):
    grid: Integers  # the value of the outfits that the chosen outer items allow, by middle item and leaf
    sums: Integers  # for each depth among the middle items, the sum of their rows of the grid
    tops: Integers  # the highest leaf in each of those
    path: Integers  # the middle items
    chosen: Flags  # the outer items
    tally: Integers


@compiled
def search(
    prices: Integers,
    roles: Integers,
    outfits: Integers,
    values: Integers,
    penalties: Integers,
    counts: Integers,
    budget: int,
    most_items: int,
    box: Flags,
    work: int,
) -> bool:
    """Replaces `box` with a better one where there is one, and says whether the search was complete.

    `outfits` has an outfit in each row, padded with -1. Every value must be above every penalty. `counts`
    has the least and the most items for each role. `box` must keep to every limit but the least counts.
    """
    places = zeros(len(prices))
    outer = tier_of(whole(OUTER), roles, prices, penalties, counts, places)
    middle = tier_of(whole(MIDDLE), roles, prices, penalties, counts, places)
    leaves = tier_of(whole(LEAF), roles, prices, penalties, counts, places)
    rows, columns = len(middle.items) + 1, len(leaves.items) + 1
    groups = grouped(outfits, roles, places, len(outer.items), rows - 1, columns - 1)
    cells, path, chosen = zeros(rows * columns), zeros(len(outer.items)), np.zeros(len(prices), np.bool_)
    grid, sums = cells.reshape((rows, columns)), zeros(rows * columns).reshape((rows, columns))
    rises = largest_rises(groups, values, grid, cells, leaves)

    tally = zeros(whole(2))
    tally[VALUE], tally[WORK] = _value(box, roles, outfits, values, penalties, counts), work
    state, sack = _State(grid, sums, zeros(rows), zeros(rows), chosen, tally), empty_knapsack(columns)
    depth, penalty, candidate, sign = whole(0), whole(0), whole(-1), whole(1)
    while tally[WORK] > 0:
        # Puts the candidate in or takes it out. The first candidate, -1, is no item.
        for position in range(groups.starts[candidate + 1], groups.starts[candidate + 2]):
            outfit = groups.order[position]
            if not groups.several or _has_outer_items(outfits[outfit], roles, chosen):
                cells[groups.cells[outfit]] += sign * values[outfit]
        tally[WORK] -= groups.starts[candidate + 2] - groups.starts[candidate + 1] + 1 + len(cells) // 2
        peaks, room = peaks_of(grid, leaves), most_items - depth
        if sign < 0:
            chosen[outer.items[candidate]] = False
        elif depth >= outer.least:
            _search_middle(state, sack, peaks, middle, leaves, counts, budget, room, -penalty, box)
        candidate += 1

        hopeful, remaining = False, len(outer.items) - candidate
        for more in range(max(outer.least - depth, 1), min(remaining, room, outer.most - depth) + 1):
            left = budget - outer.least_price[candidate + more] + outer.least_price[candidate]
            if left < 0 or hopeful:
                break
            need, hoped = tally[VALUE] + penalty + outer.least_penalty[more], raised(peaks, rises, more)
            hopeful = may_exceed(need, hoped, middle, whole(-1), whole(0), leaves, left, room - more)
        if hopeful and remaining > _MANY_OUTER and len(outfits) < _SPARSE * len(prices):
            most = most_outfits(outfits, prices, chosen, outer.items[:candidate], budget)
            hopeful = most * highest(values) > tally[VALUE]
            tally[WORK] -= 10 * outfits.size

        if hopeful:
            path[depth], sign = candidate, 1
            chosen[outer.items[candidate]] = True
        elif depth == 0:
            return bool(tally[WORK] > 0)
        else:
            candidate, sign = path[depth - 1], -1
        depth += sign
        budget -= sign * outer.prices[candidate]
        penalty += sign * outer.penalties[candidate]
    return False


@tight
def _search_middle(
    state: _State,
    sack: Knapsack,
    peaks: Peaks,
    middle: Tier,
    leaves: Tier,
    counts: Integers,
    budget: int,
    room: int,
    base: int,
    box: Flags,
) -> None:
    grid, sums, tops, path, chosen, tally = state
    none = len(leaves.items)
    depth, candidate, arrived = whole(0), len(middle.items), True
    while tally[WORK] > 0:
        if arrived:
            for leaf in range(none + 1):
                sums[depth, leaf] = grid[candidate, leaf] + (sums[depth - 1, leaf] if depth else 0)
            tops[depth] = top = highest_of(whole(0), sums[depth], leaves)
            most = affordable(leaves.least_price, budget, min(room - depth, leaves.most))
            need = tally[VALUE] - base - sums[depth, none]
            tally[WORK] -= 20 + none
            if depth >= middle.least and leaves_worth(leaves, most, top, peaks.other_leaf) > need:
                count, value = best_leaves(sack, sums[depth], leaves, counts, budget, most, need, tally)
                if value > need:
                    tally[VALUE] += value - need
                    for item in range(len(box)):
                        box[item] = chosen[item]
                    for step in range(depth):
                        box[middle.items[path[step]]] = True
                    for step in range(count):
                        box[leaves.items[sack.best[step]]] = True
            candidate = candidate + 1 if depth else 0

        here = Peaks(peaks.pair, tops[depth], peaks.other_leaf, peaks.middle, sums[depth, none])
        arrived = may_exceed(
            tally[VALUE] - base, here, middle, candidate, depth, leaves, budget, room - depth
        )
        if arrived:
            path[depth] = candidate
            depth += 1
            budget -= middle.prices[candidate]
            base -= middle.penalties[candidate]
        elif depth == 0:
            return
        else:
            depth -= 1
            budget += middle.prices[path[depth]]
            base += middle.penalties[path[depth]]
            candidate = path[depth] + 1


@compiled
def made(box: Flags, outfits: Integers) -> Flags:
    """Which outfits the box makes."""
    is_made = np.zeros(len(outfits), np.bool_)
    for outfit in range(len(outfits)):
        has_all = True
        for column in range(outfits.shape[1]):
            has_all &= outfits[outfit, column] < 0 or box[outfits[outfit, column]]
        is_made[outfit] = has_all
    return is_made


@inner
def _value(
    box: Flags, roles: Integers, outfits: Integers, values: Integers, penalties: Integers, counts: Integers
) -> int:
    """Below that of any other box, for one with too few items of a role."""
    total, is_made, taken = 0, made(box, outfits), zeros(len(counts))
    for outfit in range(len(outfits)):
        total += values[outfit] * is_made[outfit]
    for item in range(len(box)):
        total -= penalties[item] * box[item]
        taken[roles[item]] += box[item]
    for role in ROLES:
        if taken[role] < counts[role, LEAST]:
            return -UNLIMITED
    return total


@tight
def _has_outer_items(outfit: Integers, roles: Integers, chosen: Flags) -> bool:
    for item in outfit:  # noqa: SIM110 - numba has no generator expressions
        if item >= 0 and roles[item] == OUTER and not chosen[item]:
            return False
    return True

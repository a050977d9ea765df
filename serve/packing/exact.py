"""Branch and bound for the box of most value. An outfit in the box adds value; an item takes some away.

Each item has one of three roles. No outfit has two LEAF items, or two MIDDLE items:

    OUTER   (shoes)    every subset is tried, cheapest first, unless a bound rules it out
    MIDDLE  (bottoms)  the same, within each subset of the outer items
    LEAF    (tops)     with the rest chosen each has a known value, so they are a knapsack

The search stops after a fixed amount of work, never of time, so that one input gives one box.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxrec.shared.compiled import compiled, whole

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

OUTER, MIDDLE, LEAF = 0, 1, 2
UNLIMITED = 1 << 62
# The slow bound pays for itself only with many outer items, and few outfits for each item.
_MANY_OUTER, _SPARSE = 12, 20
_PARTS = 256  # of a unit of money, when a price is shared out
_VALUE, _WORK = 0, 1  # in a tally


class Tier(NamedTuple):
    """The items of one role, cheapest first."""

    items: Integers
    prices: Integers
    penalties: Integers
    least_price: Integers  # of n of them, for each n from 0
    least_penalty: Integers


@compiled
def search(
    prices: Integers,
    roles: Integers,
    outfits: Integers,
    values: Integers,
    penalties: Integers,
    budget: int,
    most_items: int,
    box: Flags,
    work: int,
) -> bool:
    """Replaces `box` with a better one where there is one, and says whether the search was complete.

    `outfits` has an outfit in each row, padded with -1. Every value must be above every penalty.
    """
    places = np.empty(len(prices), np.int64)  # in its tier
    outer = _tier(whole(OUTER), roles, prices, penalties, places)
    middle = _tier(whole(MIDDLE), roles, prices, penalties, places)
    leaves = _tier(whole(LEAF), roles, prices, penalties, places)
    groups = _by_last_outer_item(
        outfits, roles, places, len(outer.items), len(middle.items), len(leaves.items)
    )
    starts, order, cells, no_middle, no_leaf, needs_others = groups
    # The value of the outfits that the chosen outer items allow. The last row and column stand for no item.
    grid = np.zeros((len(middle.items) + 1, len(leaves.items) + 1), np.int64)
    rise = _largest_rise(cells, starts, order, values, grid.size)

    tally = np.empty(2, np.int64)
    tally[_VALUE], tally[_WORK] = _value(box, outfits, values, penalties), work
    chosen = np.zeros(len(prices), np.bool_)
    path = np.empty(len(outer.items), np.int64)
    flat = grid.reshape(grid.size)
    depth, penalty, candidate, sign = whole(0), whole(0), whole(-1), whole(1)
    while tally[_WORK] > 0:
        # Puts the candidate in or takes it out. The first candidate, -1, is no item.
        for position in range(starts[candidate + 1], starts[candidate + 2]):
            outfit = order[position]
            if not needs_others or _has_outer_items(outfits[outfit], roles, chosen):
                flat[cells[outfit]] += sign * values[outfit]
        tally[_WORK] -= starts[candidate + 2] - starts[candidate + 1] + 1
        if sign > 0:
            _search_middle(grid, middle, leaves, budget, most_items - depth, -penalty, chosen, box, tally)
        else:
            chosen[outer.items[candidate]] = False
        candidate += 1

        hopeful = False
        peak = _highest(flat)
        for more in range(1, min(len(outer.items) - candidate, most_items - depth) + 1):
            left = budget - outer.least_price[candidate + more] + outer.least_price[candidate]
            if left < 0 or hopeful:
                break
            cell = peak + more * rise
            need = tally[_VALUE] + penalty + outer.least_penalty[more]
            hopeful = _may_exceed(
                need,
                middle,
                whole(0),
                whole(0),
                leaves,
                left,
                most_items - depth - more,
                no_middle * cell,
                cell,
                no_leaf * cell,
                no_leaf * cell,
            )
        if hopeful and len(outer.items) - candidate > _MANY_OUTER and len(outfits) < _SPARSE * len(prices):
            most = _most_outfits(outfits, prices, chosen, outer.items[:candidate], budget)
            hopeful = most * _highest(values) > tally[_VALUE]
            tally[_WORK] -= 10 * outfits.size

        if hopeful:
            path[depth], sign = candidate, 1
            chosen[outer.items[candidate]] = True
        elif depth == 0:
            return bool(tally[_WORK] > 0)
        else:
            candidate, sign = path[depth - 1], -1
        depth += sign
        budget -= sign * outer.prices[candidate]
        penalty += sign * outer.penalties[candidate]
    return False


@compiled
def _search_middle(
    grid: Integers,
    middle: Tier,
    leaves: Tier,
    budget: int,
    room: int,
    base: int,
    chosen: Flags,
    box: Flags,
    tally: Integers,
) -> None:
    rows, none = len(middle.items), len(leaves.items)
    cell = lone = whole(0)
    for row in range(rows):
        cell, lone = max(cell, _highest(grid[row, :none])), max(lone, grid[row, none])
    # For each depth, what each leaf would add, and last what the outfits with no leaf come to.
    sums = np.empty((min(rows, room) + 1, none + 1), np.int64)
    peaks = np.empty(len(sums), np.int64)
    path = np.empty(len(sums), np.int64)
    scratch = np.empty((6, none + 2), np.int64)
    tally[_WORK] -= grid.size
    depth, candidate, arrived = whole(0), rows, True
    while tally[_WORK] > 0:
        if arrived:
            peak = 0
            for leaf in range(none + 1):
                sums[depth, leaf] = grid[candidate, leaf] + (sums[depth - 1, leaf] if depth else 0)
            for leaf in range(none):
                peak = max(peak, sums[depth, leaf])
            peaks[depth] = peak
            most = min(room - depth, _affordable(leaves.least_price, budget))
            need = tally[_VALUE] - base - sums[depth, none]
            tally[_WORK] -= 20 + none
            if most * peak - leaves.least_penalty[most if peak else 0] > need:
                count, value = _knapsack(sums[depth], leaves, budget, most, need, scratch, tally)
                if value > need:
                    tally[_VALUE] += value - need
                    for item in range(len(box)):
                        box[item] = chosen[item]
                    for step in range(depth):
                        box[middle.items[path[step]]] = True
                    for step in range(count):
                        box[leaves.items[scratch[0, step]]] = True
            candidate = candidate + 1 if depth else 0

        arrived = _may_exceed(
            tally[_VALUE] - base,
            middle,
            candidate,
            whole(1),
            leaves,
            budget,
            room - depth,
            peaks[depth],
            cell,
            sums[depth, none],
            lone,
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
def _knapsack(
    sums: Integers, leaves: Tier, budget: int, most: int, need: int, scratch: Integers, tally: Integers
) -> tuple[int, int]:
    """The count and value of the best set of at most `most` leaves, if over `need`. It goes in row 0."""
    best, ranked, values, ahead, path, cheapest = (
        scratch[0],
        scratch[1],
        scratch[2],
        scratch[3],
        scratch[4],
        scratch[5],
    )
    size = 0
    for leaf in range(len(leaves.items) if most else 0):
        value = sums[leaf] - leaves.penalties[leaf]
        if leaves.prices[leaf] > budget:
            break
        # A leaf is of no use once a full box of cheaper ones is worth as much each.
        if value > (values[most - 1] if size >= most else 0):
            place = size
            while place and values[place - 1] < value:
                values[place], ranked[place] = values[place - 1], ranked[place - 1]
                place -= 1
            values[place], ranked[place] = value, leaf
            tally[_WORK] -= 4 + size - place
            size += 1
    ahead[0] = 0
    for place in range(size):
        ahead[place + 1] = ahead[place] + values[place]

    count, depth, place, total = 0, 0, 0, 0
    found = max(need, 0)
    cheapest[0] = (
        budget + 1
    )  # of those tried at each depth: a later leaf is worth no more, so it must cost less
    more = most
    while tally[_WORK] > 0:
        tally[_WORK] -= 4
        while place < size and leaves.prices[ranked[place]] >= cheapest[depth]:
            place += 1
        if place < size and total + ahead[min(size, place + more)] - ahead[place] > found:
            path[depth], cheapest[depth] = place, leaves.prices[ranked[place]]
            budget -= cheapest[depth]
            total += values[place]
            depth += 1
            cheapest[depth] = budget + 1
            if total > found:
                found, count = total, depth
                for step in range(depth):
                    best[step] = ranked[path[step]]
        elif depth == 0:
            break
        else:
            depth -= 1
            place = path[depth]
            budget += cheapest[depth]
            total -= values[place]
        place += 1
        more = min(most - depth, _affordable(leaves.least_price, budget))
    return count, found


@compiled
def _may_exceed(
    need: int,
    middle: Tier,
    first: int,
    least: int,
    leaves: Tier,
    budget: int,
    room: int,
    leaf: int,
    leaf_rise: int,
    leafless: int,
    leafless_rise: int,
) -> bool:
    """Whether `least` or more middle items from `first` on, and then leaves, may be worth over `need`.

    A leaf is worth at most `leaf`, and the outfits with none `leafless`. Each middle item raises both.
    """
    for more in range(least, min(len(middle.items) - first, room) + 1):
        left = budget - middle.least_price[first + more] + middle.least_price[first]
        if left < 0:
            break
        each = leaf + more * leaf_rise
        count = min(room - more, _affordable(leaves.least_price, left)) if each else 0
        penalty = middle.least_penalty[more] + leaves.least_penalty[count]
        if count * each + leafless + more * leafless_rise - penalty > need:
            return True
    return False


@compiled
def _most_outfits(outfits: Integers, prices: Integers, chosen: Flags, passed: Integers, budget: int) -> int:
    """A bound: each item's price is shared among its outfits, and the cheapest outfits are bought."""
    costs, uses = prices.copy(), np.zeros(len(prices), np.int64)
    for item in passed:
        costs[item] = 0 if chosen[item] else budget + 1
    possible, shares, count = np.empty(len(outfits), np.int64), np.zeros(len(outfits), np.int64), 0
    for outfit in range(len(outfits)):
        missing = 0
        for item in outfits[outfit]:
            missing = min(missing + (costs[item] if item >= 0 else 0), budget + 1)
        if missing <= budget:
            possible[count] = outfit
            count += 1
            for item in outfits[outfit]:
                uses[max(item, 0)] += item >= 0
    for index in range(count):
        for item in outfits[possible[index]]:
            shares[index] += costs[item] * _PARTS // uses[item] if item >= 0 else 0
    return _affordable(_running_total(_ascending(shares[:count])), budget * _PARTS)


@compiled
def _value(box: Flags, outfits: Integers, values: Integers, penalties: Integers) -> int:
    total, is_made = 0, made(box, outfits)
    for outfit in range(len(outfits)):
        total += values[outfit] * is_made[outfit]
    for item in range(len(box)):
        total -= penalties[item] * box[item]
    return total


@compiled
def made(box: Flags, outfits: Integers) -> Flags:
    """Which outfits the box makes."""
    is_made = np.empty(len(outfits), np.bool_)
    for outfit in range(len(outfits)):
        has_all = True
        for column in range(outfits.shape[1]):
            has_all &= (outfits[outfit, column] < 0) | box[outfits[outfit, column]]
        is_made[outfit] = has_all
    return is_made


@compiled
def _tier(role: int, roles: Integers, prices: Integers, penalties: Integers, places: Integers) -> Tier:
    items, count = np.empty(len(roles), np.int64), 0
    for item in range(len(roles)):
        if roles[item] == role:
            place = count
            while place and prices[items[place - 1]] > prices[item]:
                items[place] = items[place - 1]
                place -= 1
            items[place] = item
            count += 1
    own_prices, own_penalties = np.empty(count, np.int64), np.empty(count, np.int64)
    for place in range(count):
        item = items[place]
        places[item], own_prices[place], own_penalties[place] = place, prices[item], penalties[item]
    return Tier(
        items[:count],
        own_prices,
        own_penalties,
        _running_total(own_prices),
        _running_total(_ascending(own_penalties)),
    )


@compiled
def _by_last_outer_item(
    outfits: Integers, roles: Integers, places: Integers, outers: int, rows: int, columns: int
) -> tuple[Integers, Integers, Integers, bool, bool, bool]:
    """Groups the outfits. Group 0 has no outer item, and group n + 1 is complete once item n is in, if ever.

    Gives where each group starts, the outfits in that order, each outfit's cell in the grid, and whether
    any has no middle item, no leaf, or several outer items.
    """
    groups, cells = np.empty(len(outfits), np.int64), np.empty(len(outfits), np.int64)
    starts = np.zeros(outers + 3, np.int64)
    no_middle = no_leaf = several = False
    for outfit in range(len(outfits)):
        last, row, column = -1, rows, columns
        for position in range(outfits.shape[1]):
            item = outfits[outfit, position]
            if item >= 0 and roles[item] == OUTER:
                several |= last >= 0
                last = max(last, places[item])
            elif item >= 0 and roles[item] == MIDDLE:
                row = places[item]
            elif item >= 0:
                column = places[item]
        no_middle, no_leaf = no_middle | (row == rows), no_leaf | (column == columns)
        groups[outfit], cells[outfit] = last + 1, row * (columns + 1) + column
        starts[last + 2] += 1
    starts = _running_total(starts)[1:]
    order, ends = np.empty(len(outfits), np.int64), starts.copy()
    for outfit in range(len(outfits)):
        order[ends[groups[outfit]]] = outfit
        ends[groups[outfit]] += 1
    return starts, order, cells, no_middle, no_leaf, several


@compiled
def _largest_rise(cells: Integers, starts: Integers, order: Integers, values: Integers, size: int) -> int:
    """The most that one outer item can add to one cell."""
    largest = 0
    for group in range(1, len(starts) - 2):
        rises = np.zeros(size, np.int64)
        for outfit in order[starts[group] : starts[group + 1]]:
            rises[cells[outfit]] += values[outfit]
            largest = max(largest, rises[cells[outfit]])
    return largest


@compiled
def _has_outer_items(outfit: Integers, roles: Integers, chosen: Flags) -> bool:
    for item in outfit:  # noqa: SIM110 - numba has no generator expressions
        if item >= 0 and roles[item] == OUTER and not chosen[item]:
            return False
    return True


# NumPy's own versions of these four would more than double the time that numba takes to compile this file.


@compiled
def _affordable(least_price: Integers, budget: int) -> int:
    count = 0
    while count + 1 < len(least_price) and least_price[count + 1] <= budget:
        count += 1
    return count


@compiled
def _highest(values: Integers) -> int:
    found = 0
    for index in range(len(values)):
        found = max(found, values[index])
    return found


@compiled
def _running_total(values: Integers) -> Integers:
    totals = np.zeros(len(values) + 1, np.int64)
    for index in range(len(values)):
        totals[index + 1] = min(totals[index] + values[index], UNLIMITED)
    return totals


@compiled
def _ascending(values: Integers) -> Integers:
    """Shell sort."""
    values, gap = values.copy(), len(values)
    while gap > 1:
        gap = gap // 3 + 1 if gap > 2 else 1
        for index in range(gap, len(values)):
            place, value = index, values[index]
            while place >= gap and values[place - gap] > value:
                values[place] = values[place - gap]
                place -= gap
            values[place] = value
    return values

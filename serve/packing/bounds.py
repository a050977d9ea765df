"""Upper bounds on what a part of the exact search can still find."""

from typing import NamedTuple

from boxrec.serve.packing.arrays import Flags, Integers, affordable, ascending, highest, running_total, zeros
from boxrec.serve.packing.tiers import Groups, Tier
from boxrec.shared.compiled import inner, tight, whole

_PARTS = 256  # of a unit of money, when a price is shared out


class Peaks(NamedTuple):
    """The most that is added by..."""

    pair: int  # a middle item and a leaf together
    leaf: int  # a leaf, whatever middle items follow
    other_leaf: int
    middle: int  # a middle item, whatever leaves follow
    neither: int


@tight
def peaks_of(grid: Integers, leaves: Tier) -> Peaks:
    rows, columns = grid.shape[0] - 1, grid.shape[1] - 1
    pair = middle = whole(0)
    for row in range(rows):
        pair, middle = max(pair, highest(grid[row, :columns])), max(middle, grid[row, columns])
    leaf, other = highest_of(whole(0), grid[rows], leaves), highest_of(whole(1), grid[rows], leaves)
    return Peaks(pair, leaf, other, middle, grid[rows, columns])


@tight
def highest_of(kind: int, values: Integers, leaves: Tier) -> int:
    found = 0
    for leaf in range(len(leaves.kinds)):
        found = max(found, values[leaf] if leaves.kinds[leaf] == kind else 0)
    return found


@tight
def leaves_worth(leaves: Tier, count: int, plain: int, other: int) -> int:
    """The most that `count` leaves add, where each adds at most `plain`, or as an OTHER_LEAF `other`."""
    plains = min(count, leaves.most_plain) if plain > other else 0
    others = count - plains if other else 0
    return int(plains * plain + others * other - leaves.least_penalty[plains + others])


@tight
def raised(peaks: Peaks, rises: Peaks, times: int) -> Peaks:
    return Peaks(
        peaks.pair + times * rises.pair,
        peaks.leaf + times * rises.leaf,
        peaks.other_leaf + times * rises.other_leaf,
        peaks.middle + times * rises.middle,
        peaks.neither + times * rises.neither,
    )


@tight
def largest_rises(groups: Groups, values: Integers, grid: Integers, cells: Integers, leaves: Tier) -> Peaks:
    """The most that one outer item can add to the peaks. `cells` is `grid`, flat; it is left empty."""
    pair = leaf = other = middle = neither = whole(0)
    for group in range(1, len(groups.starts) - 1):
        for position in range(groups.starts[group], groups.starts[group + 1]):
            cells[groups.cells[groups.order[position]]] += values[groups.order[position]]
        own = peaks_of(grid, leaves)
        pair, leaf, other = max(pair, own.pair), max(leaf, own.leaf), max(other, own.other_leaf)
        middle, neither = max(middle, own.middle), max(neither, own.neither)
        for cell in range(len(cells)):
            cells[cell] = 0
    return Peaks(pair, leaf, other, middle, neither)


@tight
def may_exceed(
    need: int, peaks: Peaks, middle: Tier, first: int, taken: int, leaves: Tier, budget: int, room: int
) -> bool:
    """Whether middle items from `first` on, beyond those `taken`, and then leaves, may be worth over `need`.

    With `first` at -1, no middle item at all is an option too.
    """
    least, first = max(middle.least - taken, 0 if first < 0 else 1), max(first, 0)
    count = leaves.most
    for more in range(least, min(len(middle.items) - first, room, middle.most - taken) + 1):
        left = budget - middle.least_price[first + more] + middle.least_price[first]
        count = affordable(leaves.least_price, left, min(count, room - more))
        if left < 0 or count < leaves.least:
            break
        worth = leaves_worth(leaves, count, peaks.leaf + more * peaks.pair, peaks.other_leaf)
        if worth + peaks.neither + more * peaks.middle - middle.least_penalty[more] > need:
            return True
    return False


@inner
def most_outfits(outfits: Integers, prices: Integers, chosen: Flags, passed: Integers, budget: int) -> int:
    """Each item's price is shared among its outfits, and the cheapest outfits are bought."""
    costs, uses = zeros(len(prices)), zeros(len(prices))
    for item in range(len(prices)):
        costs[item] = prices[item]
    for item in passed:
        costs[item] = 0 if chosen[item] else budget + 1
    possible, shares, count = zeros(len(outfits)), zeros(len(outfits)), whole(0)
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
    return affordable(running_total(ascending(shares[:count])), budget * _PARTS, count)

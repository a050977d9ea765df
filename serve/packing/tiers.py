"""Items and outfits, laid out for the exact search.

Each item has a role. No outfit has two MIDDLE items, or two leaves:

    OUTER       (shoes)    every subset is tried, cheapest first, unless a bound rules it out
    MIDDLE      (bottoms)  the same, within each subset of the outer items
    LEAF        (tops)     with the rest chosen each has a known value, so they are a knapsack
    OTHER_LEAF  (dresses)  in the same knapsack, but counted apart, and in no outfit with a MIDDLE item
"""

from typing import NamedTuple

from boxrec.serve.packing.arrays import Integers, ascending, running_total, zeros
from boxrec.shared.compiled import inner

OUTER, MIDDLE, LEAF, OTHER_LEAF = ROLES = 0, 1, 2, 3
LEAST, MOST = 0, 1  # the columns of `counts`, which has a row for each role
VALUE, WORK = 0, 1  # in a tally: the best box's value, and the work left


class Tier(NamedTuple):
    """The outer items, the middle ones or the leaves, cheapest first."""

    items: Integers
    kinds: Integers  # 1 for an OTHER_LEAF, else 0
    prices: Integers
    penalties: Integers
    least_price: Integers  # of n of them, for each n from 0
    least_penalty: Integers
    least: int  # of them in a box
    most: int
    most_plain: int  # that are no OTHER_LEAF


class Groups(NamedTuple):
    """The outfits by their last outer item. Group 0 has none, and group n + 1 waits for item n."""

    starts: Integers  # of each group in `order`
    order: Integers
    cells: Integers  # each outfit's place in the grid of middle items by leaves
    several: bool  # whether any outfit has several outer items


@inner
def tier_of(
    role: int, roles: Integers, prices: Integers, penalties: Integers, counts: Integers, places: Integers
) -> Tier:
    """Also writes each of its items' place in it to `places`."""
    items, size = zeros(len(roles)), 0
    for item in range(len(roles)):
        if min(roles[item], LEAF) == role:
            place = size
            while place and prices[items[place - 1]] > prices[item]:
                items[place] = items[place - 1]
                place -= 1
            items[place] = item
            size += 1
    kinds, own_prices, own_penalties, others = zeros(size), zeros(size), zeros(size), 0
    for place in range(size):
        item = items[place]
        places[item], kinds[place] = place, roles[item] - role
        own_prices[place], own_penalties[place] = prices[item], penalties[item]
        others += kinds[place]
    least = counts[role, LEAST] + (counts[OTHER_LEAF, LEAST] if role == LEAF else 0)
    plain = min(counts[role, MOST], size - others)
    most = plain + min(counts[OTHER_LEAF, MOST], others)
    least_price, least_penalty = running_total(own_prices), running_total(ascending(own_penalties))
    return Tier(
        items[:size], kinds, own_prices, own_penalties, least_price, least_penalty, least, most, plain
    )


@inner
def grouped(
    outfits: Integers, roles: Integers, places: Integers, outers: int, rows: int, columns: int
) -> Groups:
    """The grid has one more row and column, for the outfits with no middle item and with no leaf."""
    groups, cells, sizes = zeros(len(outfits)), zeros(len(outfits)), zeros(outers + 1)
    several = False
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
        groups[outfit], cells[outfit] = last + 1, row * (columns + 1) + column
        sizes[last + 1] += 1
    order, ends = zeros(len(outfits)), running_total(sizes)
    for outfit in range(len(outfits)):
        order[ends[groups[outfit]]] = outfit
        ends[groups[outfit]] += 1
    return Groups(running_total(sizes), order, cells, several)

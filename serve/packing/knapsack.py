"""The exact search's last step: the best leaves, once each has a known value."""

from typing import NamedTuple

from boxrec.serve.packing.arrays import UNLIMITED, Integers, affordable, zeros
from boxrec.serve.packing.tiers import LEAF, LEAST, MOST, WORK, Tier
from boxrec.shared.compiled import inner, tight


class Knapsack(NamedTuple):
    """Working space, made once for a search. What is for each kind of leaf alternates between the two."""

    best: Integers  # the answer
    ranked: Integers  # the useful leaves, most valuable first
    values: Integers  # of those
    ahead: Integers  # the running total of the values above zero
    path: Integers
    ceilings: Integers  # for each depth and kind, what the next leaf must cost less than
    floors: Integers  # for each kind, what a leaf must be worth more than
    taken: Integers  # of each kind


@inner
def empty_knapsack(leaves: int) -> Knapsack:
    size = 2 * leaves + 4
    return Knapsack(
        zeros(size), zeros(size), zeros(size), zeros(size), zeros(size), zeros(size), zeros(size), zeros(size)
    )


@tight
def best_leaves(
    sack: Knapsack,
    sums: Integers,
    leaves: Tier,
    counts: Integers,
    budget: int,
    most: int,
    need: int,
    tally: Integers,
) -> tuple[int, int]:
    """The size and value of the best set of at most `most` leaves, if over `need`. It goes in `sack.best`."""
    size = _rank(sack, sums, leaves, counts, budget, most, tally)
    ranked, ahead, ceilings, taken = sack.ranked, sack.ahead, sack.ceilings, sack.taken
    short, more = leaves.least, most  # how many more leaves there must be, and may be
    found = need if short else max(need, 0)
    count = depth = place = total = taken[0] = taken[1] = 0
    ceilings[0] = ceilings[1] = budget + 1
    while tally[WORK] > 0:
        tally[WORK] -= 4
        # A later leaf is worth no more than those of its kind tried at this depth, so it must cost less.
        while (
            place < size and leaves.prices[ranked[place]] >= ceilings[2 * depth + leaves.kinds[ranked[place]]]
        ):
            place += 1
        if (
            place < size
            and max(short, 1) <= more
            and total + ahead[min(size, place + more)] - ahead[place] > found
        ):
            kind, price = leaves.kinds[ranked[place]], leaves.prices[ranked[place]]
            sack.path[depth], ceilings[2 * depth + kind] = place, price
            short -= taken[kind] < counts[LEAF + kind, LEAST]
            budget, total, depth = budget - price, total + sack.values[place], depth + 1
            taken[kind] += 1
            for kind in range(2):
                ceilings[2 * depth + kind] = budget + 1 if taken[kind] < counts[LEAF + kind, MOST] else 0
            if total > found and not short:
                found, count = total, depth
                for step in range(depth):
                    sack.best[step] = ranked[sack.path[step]]
        elif depth == 0:
            break
        else:
            place = sack.path[depth - 1]
            kind, price = leaves.kinds[ranked[place]], leaves.prices[ranked[place]]
            taken[kind] -= 1
            budget, total, depth = budget + price, total - sack.values[place], depth - 1
            short += taken[kind] < counts[LEAF + kind, LEAST]
        place += 1
        more = affordable(leaves.least_price, budget, most - depth)
    return count, found


@tight
def _rank(
    sack: Knapsack, sums: Integers, leaves: Tier, counts: Integers, budget: int, most: int, tally: Integers
) -> int:
    """Gives how many leaves are of use. One is not once a full box of cheaper ones is worth as much each."""
    ranked, values, floors = sack.ranked, sack.values, sack.floors
    for kind in range(2):
        floors[kind] = -UNLIMITED if counts[LEAF + kind, LEAST] else 0
        if not min(most, counts[LEAF + kind, MOST]):
            floors[kind] = UNLIMITED
    size = 0
    for leaf in range(len(leaves.items)):
        kind, value = leaves.kinds[leaf], sums[leaf] - leaves.penalties[leaf]
        if leaves.prices[leaf] > budget:
            break
        if value > floors[kind]:
            place = size
            while place and values[place - 1] < value:
                values[place], ranked[place] = values[place - 1], ranked[place - 1]
                place -= 1
            values[place], ranked[place] = value, leaf
            tally[WORK] -= 8 + size - place
            size += 1
            missing = min(most, counts[LEAF + kind, MOST])
            for place in range(size if size >= missing else 0):
                missing -= leaves.kinds[ranked[place]] == kind
                if not missing:
                    floors[kind] = values[place]
                    break
    for place in range(size):
        sack.ahead[place + 1] = sack.ahead[place] + max(values[place], 0)
    return size

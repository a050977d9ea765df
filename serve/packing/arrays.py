"""Small steps on arrays. NumPy's own would more than double the time that numba takes to compile."""

import numpy as np
from numpy.typing import NDArray

from boxrec.shared.compiled import inner, tight

Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

UNLIMITED = 1 << 61


@tight
def affordable(least_price: Integers, budget: int, most: int) -> int:
    """How many items the budget buys, up to `most`. `least_price` is the running total of their prices."""
    count = 0
    while count < most and least_price[count + 1] <= budget:
        count += 1
    return count


@tight
def highest(values: Integers) -> int:
    found = 0
    for index in range(len(values)):
        found = max(found, values[index])
    return found


@inner
def zeros(size: int) -> Integers:
    values = np.empty(size, np.int64)
    for index in range(size):
        values[index] = 0
    return values


@inner
def running_total(values: Integers) -> Integers:
    totals = zeros(len(values) + 1)
    for index in range(len(values)):
        totals[index + 1] = min(totals[index] + values[index], UNLIMITED)
    return totals


@inner
def ascending(unsorted: Integers) -> Integers:
    """Shell sort."""
    values, gap = zeros(len(unsorted)), len(unsorted)
    for index in range(len(values)):
        values[index] = unsorted[index]
    while gap > 1:
        gap = gap // 3 + 1 if gap > 2 else 1
        for index in range(gap, len(values)):
            place, value = index, values[index]
            while place >= gap and values[place - gap] > value:
                values[place] = values[place - gap]
                place -= gap
            values[place] = value
    return values

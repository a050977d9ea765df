"""Chooses the items that make the most outfits within a budget."""

import operator
import threading
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Generic, TypeVar

import numpy as np

from boxrec.serve.packing import exact, olr
from boxrec.serve.packing.arrays import UNLIMITED, Flags, Integers
from boxrec.serve.packing.roles import find_roles
from boxrec.serve.packing.tiers import ROLES

Id = TypeVar("Id", bound=Hashable)

MOST_MONEY = 1 << 53
_BRIEF = 100_000_000  # work for about a tenth of a second


@dataclass(frozen=True)
class Packed(Generic[Id]):
    items: list[Id]
    outfits: list[tuple[Id, ...]]  # every one that the items make
    total: int
    optimal: bool  # proven so


def pack(
    prices: Mapping[Id, int], outfits: Iterable[Sequence[Id]], budget: int, method: str = "exact"
) -> Packed[Id]:
    """The box of most outfits, by `exact` search, which runs until it is proven, or by the paper's `olr`."""
    if method not in _PACKERS:
        raise ValueError(f'there is no method "{method}"; choose {" or ".join(_PACKERS)}')
    listed = [tuple(outfit) for outfit in outfits]
    places = {id: place for place, id in enumerate(dict.fromkeys(chain.from_iterable(listed)))}
    costs = [_money(prices.get(id), f"the price of {id!r}") for id in places]
    if sum(costs) > MOST_MONEY:
        raise ValueError(f"the prices add up to more than {MOST_MONEY}")
    budget = min(_money(budget, "the budget"), sum(costs))
    if not places:
        return Packed([], listed, 0, True)

    width = max(map(len, listed))
    rows = np.array(
        [[places[id] for id in outfit] + [-1] * (width - len(outfit)) for outfit in listed], np.int64
    )
    for column in range(1, width):  # an item named twice in an outfit is bought once
        rows[(rows[:, :column] == rows[:, column, None]).any(axis=1), column] = -1
    box, proven = _PACKERS[method](np.array(costs, np.int64), rows, budget)

    made = [listed[index] for index in np.flatnonzero(exact.made(box, rows))]
    items = list(dict.fromkeys(chain.from_iterable(made)))
    return Packed(items, made, sum(costs[places[id]] for id in items), proven or len(made) == len(listed))


def _money(amount: int | None, name: str) -> int:
    if not isinstance(amount, int | np.integer) or amount < 0:
        raise ValueError(f"{name} must be a whole number of 0 or more, not {amount!r}")
    return operator.index(amount)


def _exact(prices: Integers, outfits: Integers, budget: int) -> tuple[Flags, bool]:
    box, ones, zeros = np.zeros(len(prices), np.bool_), np.ones(len(outfits), np.int64), np.zeros_like(prices)
    roles, counts = find_roles(outfits, len(prices)), np.array([(0, len(prices)) for _ in ROLES])
    search = partial(exact.search, prices, roles, outfits, ones, zeros, counts, budget, len(prices), box)
    if not search(_BRIEF):
        # Compiled code is deaf to Ctrl-C, so a long search runs beside the caller.
        thread = threading.Thread(target=search, args=(UNLIMITED,), daemon=True)
        thread.start()
        thread.join()
    return box, True


def _olr(prices: Integers, outfits: Integers, budget: int) -> tuple[Flags, bool]:
    distinct = dict.fromkeys(
        tuple(sorted(item for item in outfit if item >= 0)) for outfit in outfits.tolist()
    )
    box = np.zeros(len(prices), np.bool_)
    box[olr.fullest_box(prices.tolist(), list(filter(None, distinct)), budget)] = True
    return box, False


_PACKERS: dict[str, Callable[[Integers, Integers, int], tuple[Flags, bool]]] = {"exact": _exact, "olr": _olr}

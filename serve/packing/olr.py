"""Overload-and-Remove with decantation: the paper's Algorithm 3.

An outfit's size is its number of items. Its relative size in a box is the sum of 1/μ over its items, where
the multiplicity μ counts the box's outfits that hold the item. Ties go to the earliest box, and to the outfit
that has been in its box longest.
"""

import math
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

Prices = Sequence[int] | Mapping[int, int]


def paginate(
    prices: Prices, outfits: Sequence[tuple[int, ...]], budget: int, max_items: int | None = None
) -> list[list[int]]:
    """Shares the outfits out among few boxes, each a list of indices into `outfits`.

    Items are indices into `prices`. An outfit that does not fit a box alone is left out.
    """
    problem = _Problem(prices, outfits, budget, len(prices) if max_items is None else max_items)
    boxes = _overload_and_remove(problem)
    for split in (_whole_box, _connected_components, _single_outfits):
        boxes = _decant(boxes, split)
    return [sorted(box.outfits) for box in boxes]


def fullest_box(
    prices: Prices, outfits: Sequence[tuple[int, ...]], budget: int, max_items: int | None = None
) -> list[int]:
    """The items of the box that was given the most outfits."""
    fullest: list[int] = max(paginate(prices, outfits, budget, max_items), key=len, default=[])
    return sorted({item for outfit in fullest for item in outfits[outfit]})


@dataclass(frozen=True, slots=True)
class _Problem:
    prices: Prices
    items_of: Sequence[tuple[int, ...]]
    budget: int
    max_items: int


class _Box:
    def __init__(self, problem: _Problem) -> None:
        self.problem = problem
        self.outfits: list[int] = []  # in order of arrival
        self.multiplicity: dict[int, int] = {}  # only of the items that are in the box
        self.total = 0

    def add(self, outfit: int) -> None:
        self.outfits.append(outfit)
        for item in self.problem.items_of[outfit]:
            if item not in self.multiplicity:
                self.multiplicity[item] = 0
                self.total += self.problem.prices[item]
            self.multiplicity[item] += 1

    def remove(self, outfit: int) -> None:
        self.outfits.remove(outfit)
        for item in self.problem.items_of[outfit]:
            self.multiplicity[item] -= 1
            if not self.multiplicity[item]:
                del self.multiplicity[item]
                self.total -= self.problem.prices[item]

    def fits(self, items: Iterable[int] = ()) -> bool:
        """Whether the box, with these items added, is within its capacity."""
        count, total = len(self.multiplicity), self.total
        for item in items:
            if item not in self.multiplicity:
                count += 1
                total += self.problem.prices[item]
        return count <= self.problem.max_items and total <= self.problem.budget


class _RelativeSizes:
    """Counts in whole multiples of a common denominator, so that equal sizes compare as equal."""

    def __init__(self, items_of: Sequence[tuple[int, ...]]) -> None:
        uses = Counter(item for items in items_of for item in items)
        multiplicities = range(1, max(uses.values(), default=0) + 1)
        # The second factor keeps the division by an outfit's size exact.
        self._one = math.lcm(*multiplicities) * math.lcm(*map(len, items_of))
        self._reciprocal = [0, *(self._one // multiplicity for multiplicity in multiplicities)]
        self._items_of = items_of

    def best_box(self, outfit: int, boxes: Iterable[_Box]) -> _Box | None:
        """The box in which the outfit would be smallest, of those that share an item with it."""
        items = self._items_of[outfit]
        best, smallest = None, self._one * len(items)
        for box in boxes:
            size = 0
            for item in items:
                # The newcomer counts itself; as printed, the paper divides by zero.
                size += self._reciprocal[box.multiplicity.get(item, 0) + 1]
            if size < smallest:
                best, smallest = box, size
        return best

    def least_shared(self, box: _Box) -> int:
        """The outfit with the lowest ratio of size to relative size."""
        shares = {item: self._reciprocal[count] for item, count in box.multiplicity.items()}

        def mean_share(outfit: int) -> int:
            items = self._items_of[outfit]
            return sum(map(shares.__getitem__, items)) // len(items)

        return max(box.outfits, key=mean_share)


def _overload_and_remove(problem: _Problem) -> list[_Box]:
    sizes = _RelativeSizes(problem.items_of)
    empty = _Box(problem)
    queue = deque(outfit for outfit, items in enumerate(problem.items_of) if empty.fits(items))
    # No box is ever emptied and no outfit enters a box twice, so the loop ends.
    tried: dict[int, set[_Box]] = {outfit: set() for outfit in queue}
    boxes: list[_Box] = []
    while queue:
        outfit = queue.popleft()
        box = sizes.best_box(outfit, [box for box in boxes if box not in tried[outfit]])
        if box is None:
            box = _Box(problem)
            boxes.append(box)
        tried[outfit].add(box)
        box.add(outfit)
        while not box.fits():
            removed = sizes.least_shared(box)
            box.remove(removed)
            queue.append(removed)
    return boxes


# Outfits that move together, and their distinct items.
_Group = tuple[list[int], Collection[int]]


def _decant(boxes: list[_Box], split: Callable[[_Box], list[_Group]]) -> list[_Box]:
    """Moves each group of each box, in the outfits' order, to the first earlier box with room for it."""
    settled: list[_Box] = []
    for box in boxes:
        for outfits, items in sorted(split(box), key=lambda group: min(group[0])):
            target = next((earlier for earlier in settled if earlier.fits(items)), None)
            if target is not None:
                for outfit in outfits:
                    box.remove(outfit)
                    target.add(outfit)
        if box.outfits:
            settled.append(box)
    return settled


def _whole_box(box: _Box) -> list[_Group]:
    return [(list(box.outfits), list(box.multiplicity))]


def _connected_components(box: _Box) -> list[_Group]:
    components: list[_Group] = []
    for outfit in box.outfits:
        outfits, items = [outfit], set(box.problem.items_of[outfit])
        apart: list[_Group] = []
        for other_outfits, other_items in components:
            if items.isdisjoint(other_items):
                apart.append((other_outfits, other_items))
            else:
                outfits += other_outfits
                items.update(other_items)
        components = [*apart, (outfits, items)]
    return components


def _single_outfits(box: _Box) -> list[_Group]:
    return [([outfit], box.problem.items_of[outfit]) for outfit in box.outfits]

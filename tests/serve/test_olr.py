from collections import deque
from collections.abc import Iterable
from fractions import Fraction
from itertools import product
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.pagination import compare
from boxrec.serve.packing.olr import fullest_box, paginate

INSTANCES = Path(__file__).resolve().parents[2].parent / "shared/data/pagination/instances.jsonl"

seeded = settings(derandomize=True, deadline=None, max_examples=100)


class Problem(NamedTuple):
    prices: list[int]
    outfits: list[tuple[int, ...]]
    budget: int
    max_items: int | None

    def items(self, box: Iterable[int]) -> set[int]:
        return {item for outfit in box for item in self.outfits[outfit]}

    def fits(self, box: Iterable[int]) -> bool:
        items = self.items(box)
        few_enough = self.max_items is None or len(items) <= self.max_items
        return few_enough and sum(self.prices[item] for item in items) <= self.budget


@st.composite
def problems(draw: st.DrawFn) -> Problem:
    prices = draw(st.lists(st.integers(0, 9), min_size=8, max_size=14))
    outfit = st.frozensets(st.integers(0, len(prices) - 1), min_size=1, max_size=4)
    outfits = [tuple(sorted(items)) for items in draw(st.lists(outfit, min_size=8, max_size=24, unique=True))]
    budget = sum(prices) * draw(st.integers(2, 7)) // 10
    return Problem(prices, outfits, budget, draw(st.none() | st.integers(3, 8)))


def plain_overload_and_remove(problem: Problem) -> list[list[int]]:
    """Lines 2 to 17 of Algorithm 3, in fractions and with nothing kept between steps."""

    def mean_share(outfit: int, box: list[int]) -> Fraction:
        items = problem.outfits[outfit]
        counts = [sum(item in problem.outfits[other] for other in {*box, outfit}) for item in items]
        return sum((Fraction(1, count) for count in counts), Fraction()) / len(items)

    queue = deque(outfit for outfit in range(len(problem.outfits)) if problem.fits([outfit]))
    boxes: list[list[int]] = []
    tried: set[tuple[int, int]] = set()
    while queue:
        outfit = queue.popleft()
        offers = [(mean_share(outfit, box), n) for n, box in enumerate(boxes) if (outfit, n) not in tried]
        share, number = min(offers, default=(1, 0))
        if share == 1:
            number = len(boxes)
            boxes.append([])
        tried.add((outfit, number))
        box = boxes[number]
        box.append(outfit)
        while not problem.fits(box):
            shares = [mean_share(other, box) for other in box]
            queue.append(box.pop(shares.index(max(shares))))
    return boxes


def plain_decant(problem: Problem, boxes: list[list[int]]) -> list[list[int]]:
    def component(outfit: int, box: list[int]) -> list[int]:
        reached = [outfit]
        for _ in box:
            reached = [other for other in box if problem.items([other]) & problem.items(reached)]
        return reached

    for group_of in (lambda _, box: list(box), component, lambda outfit, _: [outfit]):
        for number, box in enumerate(boxes):
            for group in sorted({tuple(sorted(group_of(outfit, box))) for outfit in box}):
                for earlier in boxes[:number]:
                    if earlier and problem.fits([*earlier, *group]):
                        earlier.extend(group)
                        box[:] = [outfit for outfit in box if outfit not in group]
                        break
    return [sorted(box) for box in boxes if box]


@seeded
@given(problems())
def test_every_outfit_that_fits_alone_is_in_one_box_within_capacity(problem: Problem) -> None:
    boxes = paginate(*problem)
    affordable = [outfit for outfit in range(len(problem.outfits)) if problem.fits([outfit])]
    assert sorted(outfit for box in boxes for outfit in box) == affordable
    assert all(box and problem.fits(box) for box in boxes)


@seeded
@given(problems())
def test_the_boxes_are_those_of_the_plain_algorithm(problem: Problem) -> None:
    assert paginate(*problem) == plain_decant(problem, plain_overload_and_remove(problem))


@seeded
@given(problems())
def test_the_fullest_box_has_the_items_of_the_longest_page(problem: Problem) -> None:
    longest: list[int] = max(paginate(*problem), key=len, default=[])
    assert fullest_box(*problem) == sorted(problem.items(longest))


@seeded
@given(problems())
def test_the_numbering_of_items_changes_nothing(problem: Problem) -> None:
    last = len(problem.prices) - 1
    mirrored = [tuple(last - item for item in reversed(outfit)) for outfit in problem.outfits]
    assert paginate(problem.prices[::-1], mirrored, problem.budget, problem.max_items) == paginate(*problem)


def test_an_overloaded_box_gives_up_the_outfit_that_shares_least() -> None:
    # The third outfit makes six items. The relative sizes are then 7/3, 11/6 and 11/6.
    outfits = [(0, 1, 2), (2, 3, 4), (2, 3, 5)]
    assert paginate([1] * 6, outfits, budget=5) == [[1, 2], [0]]
    assert fullest_box([1] * 6, outfits, budget=5) == [2, 3, 4, 5]


def test_decanting_merges_boxes_that_share_nothing() -> None:
    assert paginate([1] * 6, [(0, 1), (2, 3), (4, 5)], budget=4) == [[0, 1], [2]]


def test_decanting_moves_a_component_before_single_outfits() -> None:
    # Outfit 5 pushes out outfit 3, which cuts outfit 4 off from the rest of the second box.
    # So 4 takes the room in the first box, which outfit 1 would otherwise have had.
    outfits = [(0,), (1,), (1, 2), (1, 3, 4, 5), (3,), (1, 2, 6)]
    assert paginate([7, 1, 3, 3, 1, 1, 2], outfits, budget=10) == [[0, 4], [1, 2, 5], [3]]


def test_decanting_moves_single_outfits() -> None:
    assert paginate([3, 1, 1, 1], [(0,), (1,), (1, 2), (2, 3)], budget=4) == [[0, 1], [2, 3]]


def test_max_items_limits_a_box_that_the_budget_does_not() -> None:
    outfits = list(product((0, 1), (2, 3), (4,)))
    assert fullest_box([10] * 5, outfits, budget=50) == [0, 1, 2, 3, 4]
    assert [len(box) for box in paginate([10] * 5, outfits, budget=50, max_items=4)] == [2, 2]


@pytest.mark.parametrize(
    "problem", [Problem([], [], 10, None), Problem([6, 5], [(0, 1)], 10, None), Problem([1], [(0,)], 10, 0)]
)
def test_there_is_no_box_where_no_outfit_fits(problem: Problem) -> None:
    assert paginate(*problem) == []
    assert fullest_box(*problem) == []


@pytest.mark.skipif(not INSTANCES.exists(), reason="the published pagination instances are absent")
def test_the_mean_page_count_is_within_two_percent_of_the_published_one() -> None:
    result = compare(INSTANCES)
    assert result.mean_pages == pytest.approx(result.published_mean_pages, rel=0.02)

import random
from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boxrec
from boxrec.serve.packing import exact, tiers
from boxrec.serve.packing.arrays import UNLIMITED


def subsets(items):
    return (set(some) for size in range(len(items) + 1) for some in combinations(items, size))


def most_outfits(prices, outfits, budget):
    affordable = (box for box in subsets(list(prices)) if sum(prices[item] for item in box) <= budget)
    return max(sum(box.issuperset(outfit) for outfit in outfits) for box in affordable)


@st.composite
def any_outfits(draw):
    prices = draw(st.dictionaries(st.sampled_from("abcdefghijk"), st.integers(0, 12), min_size=1))
    outfit = st.lists(st.sampled_from(sorted(prices)), max_size=5).map(tuple)
    return prices, draw(st.lists(outfit, max_size=30)), draw(st.integers(0, 50))


@st.composite
def slotted_outfits(draw):
    slots = [
        [f"{slot}{n}" for n in range(draw(st.integers(1, most)))]
        for slot, most in zip("tbs", (5, 3, 3), strict=True)
    ]
    prices = {item: draw(st.integers(1, 9)) for slot in slots for item in slot}
    return prices, [outfit for outfit in product(*slots) if draw(st.integers(0, 2))], draw(st.integers(0, 45))


@given(any_outfits() | slotted_outfits())
def test_exact_equals_brute_force(case):
    packed = boxrec.pack(*case)
    assert len(packed.outfits) == most_outfits(*case)
    assert packed.optimal


@pytest.mark.parametrize("method", ["exact", "olr"])
@given(case=any_outfits() | slotted_outfits())
def test_a_box_keeps_its_budget_and_lists_all_that_it_makes(method, case):
    prices, outfits, budget = case
    packed = boxrec.pack(prices, outfits, budget, method=method)
    assert packed.total == sum(prices[item] for item in packed.items) <= budget
    assert packed.outfits == [outfit for outfit in outfits if set(outfit) <= set(packed.items)]
    assert set(packed.items) == {item for outfit in packed.outfits for item in outfit}
    assert not packed.optimal or len(packed.outfits) == most_outfits(*case)


@pytest.mark.parametrize("seed", range(12))
def test_many_loosely_joined_items_equal_brute_force_over_outfits(seed):
    generator = random.Random(seed)
    prices = {item: generator.randint(1, 30) for item in range(45)}
    outfits = [tuple(generator.sample(range(45), generator.randint(2, 6))) for _ in range(13)]
    costs = {len(some): [] for some in subsets(outfits)}
    for some in subsets(outfits):
        costs[len(some)].append(sum(prices[item] for item in set().union(*some)))
    assert len(boxrec.pack(prices, outfits, 250).outfits) == max(n for n in costs if min(costs[n]) <= 250)


def test_a_long_search_goes_on_to_the_optimum(monkeypatch):
    monkeypatch.setattr("boxrec.serve.packing._BRIEF", 1)
    prices = dict(zip("abcdef", (3, 1, 4, 1, 5, 9), strict=True))
    case = prices, list(combinations(prices, 3)), 14
    assert len(boxrec.pack(*case).outfits) == most_outfits(*case)


def test_outfits_that_share_nothing_are_bought_cheapest_first():
    generator = random.Random(0)
    prices = {item: generator.randint(100, 3000) for item in range(600)}
    outfits = [(item, item + 1, item + 2) for item in range(0, 600, 3)]
    running = np.cumsum(sorted(sum(prices[item] for item in outfit) for outfit in outfits))
    assert len(boxrec.pack(prices, outfits, 60_000).outfits) == (running <= 60_000).sum()


@settings(max_examples=600)
@given(st.integers(0, 10**9))
def test_the_search_finds_the_most_value_under_every_limit(seed):
    generator = random.Random(seed)
    sizes = [generator.randint(0, most) for most in (2, 3, 3, 2)]
    roles = np.repeat(tiers.ROLES, sizes)
    shoes, bottoms, tops, dresses = ([*np.flatnonzero(roles == role), -1] for role in tiers.ROLES)  # or owned
    possible = [*product(tops, bottoms, shoes), *product(dresses, [-1], shoes)]
    outfits = [outfit for outfit in possible if generator.random() < 0.5]
    prices = np.array([generator.randint(1, 9) for _ in roles], np.int64)
    values = np.array([generator.randint(20, 30) for _ in outfits], np.int64)
    penalties = np.array([generator.randint(0, 19) for _ in roles], np.int64)
    counts = np.array(
        [sorted((generator.choice([0, 0, size, 1]), generator.randint(0, 3))) for size in sizes]
    )
    budget, most_items = generator.randint(0, 50), generator.randint(0, 10)

    def worth(box):
        made = [set(outfit) <= {*box, -1} for outfit in outfits]
        return values[made].sum() - penalties[list(box)].sum()

    def is_allowed(box):
        taken = Counter(roles[list(box)].tolist())
        within = all(least <= taken[role] <= most for role, (least, most) in enumerate(counts))
        return within and len(box) <= most_items and prices[list(box)].sum() <= budget

    box, rows = np.zeros(len(roles), bool), np.array(outfits, np.int64).reshape(-1, 3)
    assert exact.search(prices, roles, rows, values, penalties, counts, budget, most_items, box, UNLIMITED)
    found = set(np.flatnonzero(box).tolist())
    if allowed := list(filter(is_allowed, subsets(range(len(roles))))):
        assert found in allowed
        assert worth(found) == max(map(worth, allowed))
    else:
        assert not found


def test_a_search_that_runs_out_of_work_says_so_and_keeps_the_budget():
    generator = np.random.default_rng(0)
    outfits = np.array(list(product(range(32), range(32, 42), range(42, 50))))[generator.random(2560) < 0.3]
    prices, roles = (
        generator.integers(500, 600, 50),
        np.repeat([tiers.LEAF, tiers.MIDDLE, tiers.OUTER], [32, 10, 8]),
    )
    box = np.zeros(50, bool)
    assert not exact.search(
        prices,
        roles,
        outfits,
        np.ones(len(outfits), int),
        0 * prices,
        np.array([(0, 50)] * 4),
        8000,
        16,
        box,
        5000,
    )
    assert 0 < prices[box].sum() <= 8000


@pytest.mark.parametrize(
    ("prices", "budget", "method", "message"),
    [
        ({}, 5, "exact", "the price of 'a'"),
        ({"a": 1.5}, 5, "exact", "whole number"),
        ({"a": -1}, 5, "exact", "0 or more"),
        ({"a": 1}, -5, "exact", "the budget"),
        ({"a": 10**30}, 5, "exact", "add up to"),
        ({"a": 1}, 5, "greedy", "exact or olr"),
    ],
)
def test_bad_arguments_are_named(prices, budget, method, message):
    with pytest.raises(ValueError, match=message):
        boxrec.pack(prices, [("a",)], budget, method=method)

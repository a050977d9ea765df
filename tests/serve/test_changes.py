"""Swaps, additions, looks and listings, held against the plain rules."""

import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import boxrec
from boxrec.serve.shelf.stock import StockChange
from tests.serve.toys import LAYERS, SHAPES

seeds = st.integers(0, 10**9)


def random_box(toys, seed):
    generator = random.Random(seed)
    toy = generator.choice(toys)
    ids = generator.sample(
        [id for id, item in toy.items.items() if toy.price(id, {}) and item.slot not in LAYERS], 7
    )
    items, owned = ids[:5], ids[5 : generator.randint(5, 7)]
    budget = sum(toy.price(id, {}) for id in items) / 100 + generator.randint(0, 40)
    return toy, {"items": items, "owned": owned, "budget": budget, "shapes": list(SHAPES), "variety": False}


def gains(toy, request, items, slots):
    held, left = items + request["owned"], request["budget"] * 100 - sum(toy.price(id, {}) for id in items)
    others = (
        id for slot in slots for id in toy.of(slot) if id not in request["items"] and toy.allows(id, request)
    )
    added = {
        id: len(toy.outfits([*held, id], SHAPES) - toy.outfits(held, SHAPES))
        for id in others
        if toy.price(id, {}) <= left
    }
    return {id: count for id, count in added.items() if count}


@given(seeds)
def test_a_swap_keeps_the_rest_and_takes_the_best_replacement(toys, seed):
    toy, request = random_box(toys, seed)
    old, *kept = request["items"]
    box, expected = toy.ask("swap", **request, swap=old), gains(toy, request, kept, [toy.items[old].slot])
    ids = [item.id for item in box.items]

    assert {one.item.id: one.adds for one in box.replacements} == expected
    assert sorted(ids) == sorted(kept + [one.item.id for one in box.replacements[:1]])
    assert [one.adds for one in box.replacements] == sorted(expected.values(), reverse=True)
    assert {tuple(outfit.items) for outfit in box.outfits} == toy.outfits(ids + request["owned"], SHAPES)
    assert box.total <= request["budget"]
    assert ("swap" in {note.code for note in box.notes}) == (not expected)


@given(seeds)
def test_each_addition_adds_what_it_says(toys, seed):
    toy, request = random_box(toys, seed)
    answer = toy.ask("additions", **request, count=50, layers=["bag"])
    outfits = toy.outfits(request["items"] + request["owned"], SHAPES)
    assert answer.outfits == len(outfits)
    added = {one.item.id: one.adds for one in answer.additions if one.item.slot != "bag"}
    assert added == gains(toy, request, request["items"], ("top", "bottom", "shoes", "dress"))
    assert list(added.values()) == sorted(added.values(), reverse=True)
    for one in answer.additions[len(added) :]:
        assert (one.adds, one.covers) == (0, sum(toy.all_match([*outfit, one.item.id]) for outfit in outfits))


def test_a_swap_leaves_out_what_has_sold_out_meanwhile(roomy):
    toy = roomy.fresh()
    first, second, *rest = (item.id for item in toy.ask("box", budget=150).items)
    toy.shelf.restock([StockChange(toy.shelf.row_of[id], None, 0) for id in (first, second)])
    box = toy.ask("swap", budget=150, items=[first, second, *rest], swap=first)
    assert {item.id for item in box.items} == {*rest, box.replacements[0].item.id}
    assert [(note.code, second in note.message) for note in box.notes] == [("stock", True)]


def test_a_swap_must_name_one_of_the_items(roomy):
    with pytest.raises(boxrec.RequestError, match="is not one of the items"):
        roomy.ask("swap", budget=100, items=["top1"], swap="top2")


@given(seeds)
def test_an_item_gets_a_look_exactly_if_it_has_one(toys, seed):
    generator = random.Random(seed)
    toy = generator.choice(toys)
    viewed = generator.choice(list(toy.items))
    request = generator.choice(
        [{}, {"sizes": {"shoes": ["M"]}}, {"exclude_brands": ["Oak"]}, {"layers": LAYERS}]
    )
    answer, allowed = (
        toy.ask("look", item=viewed, **request),
        {id for id in toy.items if toy.allows(id, request)},
    )
    possible = [
        outfit
        for outfit in toy.outfits(allowed | {viewed}, SHAPES)
        if viewed in outfit or (toy.items[viewed].slot in LAYERS and toy.all_match([*outfit, viewed]))
    ]
    assert bool(answer.outfits) == bool(possible) != bool(answer.notes)
    others = Counter(id for look in answer.outfits for id in (*look.items, *look.layers))
    assert others.pop(viewed, 0) == len(answer.outfits)
    assert others == Counter(item.id for item in answer.items)
    assert others.keys() <= allowed
    for look in answer.outfits:
        assert tuple(look.items) in possible
        assert toy.all_match([*look.items, *look.layers])


def test_looks_stay_near_the_price_tier_and_are_spread(roomy):
    tops = sorted((id for id in roomy.of("top") if roomy.price(id, {})), key=lambda id: roomy.price(id, {}))
    answers = [roomy.ask("look", item=id) for id in tops]
    assert {len(answer.outfits) for answer in answers} == {3}
    assert max(item.price for item in answers[0].items) < 20 < min(item.price for item in answers[-1].items)
    assert len({item.id for answer in answers for item in answer.items}) > 60  # of 80


def test_similar_items_are_the_nearest_of_other_styles(roomy):
    request, own = {"liked": ["bottom39"], "sizes": {"bottom": ["M"]}}, roomy.vectors["bottom39"]
    allowed = [id for id in roomy.of("bottom")[:-2] if roomy.allows(id, request)]
    distances = sorted(np.linalg.norm(roomy.vectors[id] / 127 - own / 127) for id in allowed)
    answer = roomy.ask("similar", item="bottom39", count=5, sizes=request["sizes"])
    assert [item.distance for item in answer.items] == pytest.approx(distances[:5], abs=1e-3)
    assert answer.found == len(allowed)


def test_the_pages_of_a_slot_hold_each_allowed_item_once(roomy):
    request = {"price_ranges": {"shoes": (10, 35)}, "exclude_colours": ["red"]}
    expected = [
        id for id in roomy.of("shoes") if roomy.allows(id, request) and roomy.items[id].category == "shoes a"
    ]
    pages = [
        roomy.ask("browse", slot="shoes", category="Shoes A", count=7, offset=start, **request)
        for start in range(0, 42, 7)
    ]
    assert sorted(item.id for page in pages for item in page.items) == sorted(expected)
    assert pages[0].found == len(expected) > 7

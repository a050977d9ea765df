"""Boxes under every kind of constraint, held against brute force."""

import json
import math
import random
from collections import Counter
from itertools import combinations, product

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import boxrec
from tests.serve import toys as toymaker
from tests.serve.toys import LAYERS, SHAPES, SIZES, make_toy

seeds = st.integers(0, 10**9)
MOST_SHARE = {"top": 6 / 16, "bottom": 5 / 16, "shoes": 4 / 16, "dress": 10 / 16}


def random_request(toys, seed, slots=tuple(SIZES)):
    generator = random.Random(seed)
    toy = generator.choice(toys)
    ids = generator.sample([id for slot in slots for id in toy.of(slot)], 9)
    fields = {
        "liked": ids[: generator.randint(1, 3)],
        "owned": ids[2 : generator.randint(3, 6)],
        "include": ids[6 : generator.randint(7, 8)],
        "exclude": ids[8:],
        "exclude_brands": ["Ash"],
        "exclude_colours": ["red"],
        "exclude_categories": ["top b"],
        "sizes": {slot: [generator.choice("SM")] for slot in generator.sample(slots, 2)},
        "price_ranges": {generator.choice(slots): (generator.randint(0, 20), generator.randint(21, 45))},
        "counts": {
            slot: sorted([generator.randint(0, 2), generator.randint(1, 3)])
            for slot in generator.sample(slots, 2)
        },
        "max_items": generator.randint(1, 8),
        "layers": [slot for slot in LAYERS if slot in slots],
    }
    shapes = generator.choice([["separates"], ["dress"], ["separates", "dress"]])
    always = {"budget": generator.randint(10, 220), "variety": generator.random() < 0.4, "shapes": shapes}
    return toy, always | {name: value for name, value in fields.items() if generator.random() < 0.3}


def keeps_limits(toy, request, ids):
    prices, taken = [toy.price(id, request) for id in ids], Counter(toy.items[id].slot for id in ids)
    most, included = request.get("max_items", 16), request.get("include", [])
    counts = {
        slot: (0, max(math.ceil(share * most), len(toy.of(slot, included))))
        for slot, share in MOST_SHARE.items()
        if request["variety"]
    } | request.get("counts", {})
    return (
        None not in prices
        and sum(prices) <= request["budget"] * 100
        and len(ids) <= most
        and set(included) <= set(ids)
        and all(low <= taken[slot] <= high for slot, (low, high) in counts.items())
    )


def boxes_from(toy, request, ids):
    """Each box that keeps the limits, and its number of outfits."""
    included, owned = request.get("include", []), request.get("owned", [])
    outfits = [set(outfit) for outfit in toy.outfits({*ids, *included, *owned}, request["shapes"])]
    free = sorted(set(ids) - set(included))
    for size in range(len(free) + 1):
        for some in combinations(free, size):
            if keeps_limits(toy, request, box := (*some, *included)):
                held = {*box, *owned}
                yield box, sum(outfit <= held for outfit in outfits)


@settings(max_examples=500)
@given(seeds)
def test_a_box_keeps_every_term_and_optimal_is_true(toys, seed):
    toy, request = random_request(toys, seed)
    box = toy.ask("box", **request, explain=True)
    ids, included, owned = (
        [item.id for item in box.items],
        request.get("include", []),
        request.get("owned", []),
    )

    assert sorted(item.id for item in box.owned) == sorted(owned)
    assert sorted(tuple(outfit.items) for outfit in box.outfits) == sorted(
        toy.outfits(ids + owned, request["shapes"])
    )
    assert round(box.total * 100) == sum(toy.price(id, request) for id in ids)
    if not ids:
        assert box.notes
        return
    assert box.outfits
    assert keeps_limits(toy, request, ids)
    assert set(ids) <= set(box.pool)
    assert all(toy.allows(id, request) for id in set(box.pool) - set(included))
    if request["variety"]:
        assert not any(
            toy.are_twins(one, other)
            for one in set(ids) - set(included)
            for other in ids + owned
            if one != other
        )
    if box.optimal:
        assert len(box.outfits) == max(count for _, count in boxes_from(toy, request, box.pool))


@settings(max_examples=300)
@given(seeds)
def test_without_variety_the_box_is_the_best_in_a_small_shop(toys, seed):
    toy, request = random_request(toys, seed, ("top", "bottom", "shoes", "dress"))
    request |= {"variety": False}
    slots = {slot for name in request["shapes"] for slot in SHAPES[name]} | request.get("counts", {}).keys()
    allowed = [id for slot in slots for id in toy.of(slot) if toy.allows(id, request)]
    box, most = (
        toy.ask("box", **request),
        max((count for _, count in boxes_from(toy, request, allowed)), default=0),
    )
    assert len(box.outfits) == max(most, len(toy.outfits(request.get("owned", []), request["shapes"])))
    assert box.optimal


@settings(max_examples=300)
@given(seeds, st.booleans())
def test_an_empty_box_gives_a_request_that_works_at_the_least_budget(toys, seed, poor):
    toy, request = random_request(toys, seed)
    request |= {"budget": 1} if poor else {}
    box = toy.ask("box", **request)
    if box.retry:
        retry = request | json.loads(msgspec.json.encode(box.retry))
        assert {note.code for note in box.notes} - {"stock"} == box.retry.keys() - {"gender", "age_group"}
        assert toy.ask("box", **retry).items
        if "budget" in box.retry and not retry["variety"] and not set(LAYERS) & set(retry.get("counts", {})):
            assert not toy.ask("box", **retry | {"budget": retry["budget"] - 0.01}).items
    else:
        assert box.items or not toy.outfits([id for id in toy.items if toy.price(id, {})], SHAPES)


@given(seeds)
def test_the_reasons_are_the_real_numbers(toys, seed):
    toy, request = random_request(toys, seed)
    box = toy.ask("box", **request)
    for outfit in box.outfits:
        weakest = min(toy.score(*pair) for pair in combinations(outfit.items, 2))
        assert toy.score(*outfit.weakest) == weakest == round(outfit.score * 255)
        assert set(outfit.weakest) <= set(outfit.items)
        assert toy.all_match([*outfit.items, *outfit.layers])
        layers = (item.id for item in box.items + box.owned if item.slot in LAYERS)
        assert outfit.layers or not any(toy.all_match([*outfit.items, id]) for id in layers)
    for item in box.items + box.owned:
        assert item.outfits == [
            n for n, one in enumerate(box.outfits) if item.id in (*one.items, *one.layers)
        ]
        likes = (id for id in request.get("liked", []) if toy.items[id].category == item.category)
        distances = {id: np.linalg.norm(toy.vectors[id] / 127 - toy.vectors[item.id] / 127) for id in likes}
        assert item.distance == (pytest.approx(min(distances.values()), abs=1e-3) if distances else None)
        assert distances.get(item.near) == min(distances.values(), default=None)
    for item in box.items:
        assert round(item.price * 100) == toy.price(item.id, request)
        if item.slot != "bag":
            sizes = request.get("sizes", {}).get(item.slot)
            assert (item.variant and item.variant.sku) == (sizes and f"{item.id}/{sizes[0]}")
    if box.outfits:
        assert box.cost_per_outfit == pytest.approx(box.total / len(box.outfits), abs=0.0051)


@given(seeds)
def test_the_papers_method_keeps_the_terms_that_it_takes(toys, seed):
    toy, request = random_request(toys, seed)
    request = {name: value for name, value in request.items() if name not in ("counts", "layers")}
    request |= {"method": "paper", "shapes": ["separates"], "variety": False}
    box = toy.ask("box", **request)
    ids = [item.id for item in box.items]
    assert {tuple(outfit.items) for outfit in box.outfits} == toy.outfits(
        ids + request.get("owned", []), ["separates"]
    )
    assert keeps_limits(toy, request, ids) if ids else box.notes


def slots_of(box):
    return Counter(item.slot for item in box.items)


def test_what_a_request_names_decides_the_shapes_and_layers(roomy):
    def slots(**fields):
        return set(slots_of(roomy.ask("box", budget=300, **fields)))

    separates = {"top", "bottom", "shoes"}
    assert (
        slots()
        == slots(liked=["dress0"], shapes=["separates"])
        == slots(liked=["bag0"], layers=[])
        == separates
    )
    assert slots(liked=["dress0"]) == slots(shapes=["dress"]) == {"dress", "shoes"}
    assert slots(liked=["dress0", "top0"]) == separates | {"dress"}
    assert slots(liked=["bag0"]) == separates | {"bag"}
    assert slots(layers=LAYERS) == separates | set(LAYERS)


def test_layers_go_over_outfits_without_adding_to_their_number(roomy):
    box = roomy.ask("box", budget=400, layers=["bag"], counts={"outerwear": (2, 2)})
    taken = slots_of(box)
    assert (taken["outerwear"], taken["bag"], box.optimal) == (2, 1, False)
    assert len(box.outfits) == taken["top"] * taken["bottom"] * taken["shoes"]
    assert all(len(outfit.layers) == 2 for outfit in box.outfits)
    assert all(item.outfits for item in box.items)


def test_variety_stops_a_pile_of_cheap_tops(roomy):
    request = {"budget": 250, "price_ranges": {"top": (0, 12), "bottom": (35, 50), "shoes": (35, 50)}}
    assert slots_of(roomy.ask("box", **request, variety=False))["top"] > 6
    varied = roomy.ask("box", **request)
    assert slots_of(varied)["top"] <= 6
    assert max(Counter((item.slot, item.colour) for item in varied.items).values()) <= 3


def test_an_empty_box_is_explained_with_the_largest_wardrobe(roomy):
    box = roomy.ask(
        "box", budget=100, owned=roomy.of("top")[:50], price_ranges={"top": (0, 9), "shoes": (0, 1)}
    )
    assert box.retry == {"price_ranges": {"top": (0, 9)}}


def test_an_optional_layer_is_bought_only_for_an_outfit(toys):
    bought = 0
    for toy, seed in product(toys, range(40)):
        owned = random.Random(seed).sample([id for slot in SHAPES["separates"] for id in toy.of(slot)], 3)
        layers = [
            item
            for item in toy.ask("box", budget=120, owned=owned, layers=LAYERS).items
            if item.slot in LAYERS
        ]
        assert all(item.outfits for item in layers)
        bought += len(layers)
    assert bought


def test_the_retry_for_an_empty_paper_box_is_of_separates_too(toys):
    request = {"budget": 1, "price_ranges": {"dress": (0, 1)}, "method": "paper"}
    assert toys[0].ask("box", **request | toys[0].ask("box", **request).retry).items


def test_alternatives_share_only_what_is_included(roomy):
    box = roomy.ask("box", budget=120, alternatives=3, include=["top5"])
    styles = Counter(item.style_id for one in (box, *box.alternatives) for item in one.items)
    assert styles.pop("top5") == 4
    assert set(styles.values()) == {1}
    assert box.items == roomy.ask("box", budget=120, include=["top5"]).items


def test_a_product_id_or_a_sku_stands_for_its_item(roomy):
    top, bottom = (
        next(id for id in roomy.of(slot) if roomy.price(id, {"sizes": {slot: ["M"]}}))
        for slot in ("top", "bottom")
    )
    by_id = roomy.ask("box", budget=99, liked=["shoes1"], owned=["shoes2"], exclude=[bottom], include=[top])
    by_product = roomy.ask(
        "box",
        budget=99,
        liked=["shoes1/S"],
        owned=["p/shoes2"],
        exclude=[f"{bottom}/M"],
        include=[f"p/{top}"],
    )
    assert by_id.items == by_product.items
    sized = roomy.ask("box", budget=99, include=[f"{top}/M"])
    assert next(item for item in sized.items if item.id == top).variant.size == "M"


def toy_with(monkeypatch, folder, fields):
    """All its pairs match, and each item has the `fields` that a function gives for it."""
    plain = toymaker._item
    monkeypatch.setattr(toymaker, "_item", lambda *given: replace(item := plain(*given), **fields(item)))
    return make_toy(folder, 0, least_score=100)


def test_liked_items_decide_the_audience_before_owned_ones(monkeypatch, tmp_path):
    toy = toy_with(monkeypatch, tmp_path, lambda item: {"gender": "men" if "0" in item.id else "women"})
    assert toy.ask("box", budget=99, liked=["top0"], owned=["top1", "shoes1"]).gender == "men"
    assert toy.ask("box", budget=99, liked=["top0", "top1"], owned=["shoes0"]).gender == "men"


def test_a_sku_that_all_sizes_share_fixes_none(monkeypatch, tmp_path):
    def variants(item):
        return {"variants": tuple(replace(one, stock=1, sku=f"sku-{item.id}") for one in item.variants)}

    toy = toy_with(monkeypatch, tmp_path, variants)
    box = toy.ask("box", budget=200, include=["sku-top0"], sizes={"top": ["M"]})
    assert {item.variant.size for item in box.items if item.slot == "top"} == {"M"}


def test_a_box_for_a_dress_lists_the_outfits_of_owned_separates(roomy):
    owned = ["top0", "bottom0"]
    box = roomy.ask("box", budget=99, liked=["dress0"], owned=owned)
    assert "dress" in slots_of(box)
    made = roomy.outfits([item.id for item in box.items] + owned, SHAPES)
    assert {tuple(outfit.items) for outfit in box.outfits} == made


def test_copies_of_one_photo_do_not_crowd_out_the_others(monkeypatch, tmp_path):
    def write_items(store, number, items, records, vectors):
        shoes = np.flatnonzero([item.slot == "shoes" for item in items])
        vectors[shoes] = vectors[shoes[np.arange(len(shoes)) % 3]]
        return plain(store, number, [replace(item, category="") for item in items], records, vectors)

    plain = toymaker.write_items
    monkeypatch.setattr(toymaker, "write_items", write_items)
    toy = make_toy(tmp_path, 0, SIZES | {"shoes": 450}, least_score=100)
    assert slots_of(toy.ask("box", budget=999, liked=["shoes0"]))["shoes"] == 3


def test_a_pin_of_two_tops_is_no_look(roomy):
    toy = roomy.fresh({"action": "pin", "items": [top := "top5", "top6"]})
    assert all(toy.price(id, {}) for id in (top, "top6"))
    assert toy.ask("look", item=top).outfits == roomy.ask("look", item=top).outfits


def test_sizes_and_words_ignore_letter_case(roomy):
    box = roomy.ask(
        "box", budget=200, sizes={"top": [" m"]}, exclude_brands=["ASH"], exclude_colours=["Red "]
    )
    assert {item.variant.size for item in box.items if item.slot == "top"} == {"M"}
    assert not any(item.brand == "Ash" or item.colour == "red" for item in box.items)


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"owned": ["nothing"]}, "owned"),
        ({"include": ["nothing"]}, "include"),
        ({"include": ["top1"], "exclude": ["top1"]}, "include"),
        ({"include": ["top1"], "exclude": ["p/top1"]}, "include"),
        ({"counts": {"top": (3, 2)}}, "counts"),
        ({"counts": {"bag": (9, 9)}}, "counts"),
        ({"shapes": []}, "shapes"),
        ({"layers": ["hat"]}, "layers"),
        ({"method": "paper", "layers": ["bag"]}, "layers"),
        ({"owned": ["top1"] * 51}, "owned"),
        ({"owned": ["top1"] * 50, "max_items": 17}, "owned"),
    ],
)
def test_a_bad_term_is_named(roomy, fields, field):
    with pytest.raises(boxrec.RequestError) as caught:
        roomy.ask("box", budget=100, **fields)
    assert caught.value.field == field

"""Boxes from the sample shop, held against the catalogue file and the stored scores."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boxrec
from boxrec.serve.choosing.narrowing import narrow

SLOTS = ("top", "bottom", "shoes")


@pytest.fixture(scope="module")
def recommender(published):
    return boxrec.Recommender(published.store)


@pytest.fixture(scope="module")
def catalogue(published):
    """A row that is in stock for each item that has one, with its price in cents."""
    return {
        row["id"]: row | {"cents": round(float(row["price"]) * 100)}
        for row in published.rows()
        if int(row["stock"])
    }


def outfits_of(ids, catalogue, recommender):
    slots = [[id for id in ids if catalogue[id]["slot"] == slot] for slot in SLOTS]
    score = recommender.shelf.snapshot.score
    return {outfit for outfit in product(*slots) if all(score(*pair)[1] for pair in combinations(outfit, 2))}


def allowed(row, request, catalogue, gender):
    low, high = request.get("price_ranges", {}).get(row["slot"], (0, 1e9))
    kinds = {
        catalogue[id]["category"] for id in request.get("liked", []) if catalogue[id]["slot"] == row["slot"]
    }
    return (
        low * 100 <= row["cents"] < high * 100
        and row["gender"] in (gender, "unisex")
        and (not row["occasion"] or request.get("occasion") in (None, row["occasion"]))
        and (not kinds or row["category"] in kinds)
        and row["id"] not in request.get("exclude", [])
    )


def requests(catalogue):
    ids = st.lists(
        st.sampled_from(sorted(id for id, row in catalogue.items() if row["slot"] in SLOTS)), max_size=4
    )
    ranges = st.tuples(st.integers(0, 40), st.integers(41, 200))
    fields = {
        "gender": st.sampled_from(["men", "women"]),
        "occasion": st.sampled_from(["casual", "formal"]),
        "liked": ids,
        "exclude": ids,
        "price_ranges": st.dictionaries(st.sampled_from(SLOTS), ranges),
        "max_items": st.integers(2, 20),
        "method": st.sampled_from(["best", "paper"]),
        "variety": st.booleans(),
    }
    return st.fixed_dictionaries({"budget": st.integers(50, 900)}, optional=fields)


@given(data=st.data())
def test_every_box_keeps_its_request_and_lists_every_outfit(data, recommender, catalogue):
    request = data.draw(requests(catalogue))
    box = recommender.box(**request, explain=True)
    ids = [item.id for item in box.items]

    assert round(box.total * 100) == sum(catalogue[id]["cents"] for id in ids) <= request["budget"] * 100
    assert len(ids) <= request.get("max_items", 16)
    assert box.gender == request.get("gender", box.gender)
    assert all(allowed(catalogue[id], request, catalogue, box.gender) for id in box.pool)
    assert set(ids) <= set(box.pool)
    assert sorted(tuple(outfit.items) for outfit in box.outfits) == sorted(
        outfits_of(ids, catalogue, recommender)
    )
    assert set(ids) == {id for outfit in box.outfits for id in outfit.items}
    assert bool(box.notes) != bool(ids)
    for outfit in box.outfits[:3]:
        weakest = min(recommender.shelf.snapshot.score(*pair)[0] for pair in combinations(outfit.items, 2))
        assert outfit.score == pytest.approx(weakest, abs=1e-4)
    if request.get("variety", True) and request.get("method") != "paper":
        assert len({catalogue[id]["style_id"] for id in ids}) == len(ids)
    assert recommender.box(**request).items == box.items


@settings(max_examples=60)
@given(data=st.data())
def test_best_is_empty_only_where_no_outfit_is_possible(data, recommender, catalogue):
    request = data.draw(requests(catalogue)) | {"method": "best", "max_items": 16, "budget": 1}
    box = recommender.box(**request)
    eligible = [id for id, row in catalogue.items() if allowed(row, request, catalogue, box.gender)]
    costs = [
        sum(catalogue[id]["cents"] for id in outfit)
        for outfit in outfits_of(eligible, catalogue, recommender)
    ]
    if costs:
        assert f"{min(costs) / 100:g}" in box.notes[0].message
        assert recommender.box(**request | {"budget": min(costs) / 100}).outfits
        assert not recommender.box(**request | {"budget": (min(costs) - 1) / 100}).outfits
    else:
        assert not recommender.box(**request | {"budget": 1e6}).outfits


@pytest.mark.parametrize("budget", [220, 300, 380])
def test_the_box_has_most_outfits_then_is_nearest_then_best_matched(budget, recommender, catalogue):
    roomy = recommender.box(budget=1e4, gender="men", occasion="casual", max_items=11, variety=False)
    ids = [item.id for item in roomy.items]
    liked = list({(item.slot, item.category): item.id for item in roomy.items}.values())
    box = recommender.box(
        budget=budget, gender="men", liked=liked, exclude=sorted(set(catalogue) - set(ids)), variety=False
    )
    shelf, made = recommender.shelf, outfits_of(ids, catalogue, recommender)
    vector = {id: shelf.vectors[shelf.row_of[id]] / 127 for id in ids}
    distance = {
        id: min(
            round(1000 * np.linalg.norm(vector[id] - vector[like]))
            for like in liked
            if catalogue[like]["category"] == catalogue[id]["category"]
        )
        for id in ids
    }
    weakest = {
        outfit: round(255 * min(shelf.snapshot.score(*pair)[0] for pair in combinations(outfit, 2)))
        for outfit in made
    }

    def merit(some):
        scores = [score for outfit, score in weakest.items() if set(outfit) <= set(some)]
        return len(scores), -sum(distance[id] for id in some), sum(scores)

    boxes = (some for size in range(12) for some in combinations(ids, size))
    best = max(merit(some) for some in boxes if sum(catalogue[id]["cents"] for id in some) <= budget * 100)
    assert best[0] > 0
    assert merit([item.id for item in box.items]) == best
    assert box.optimal


def test_the_papers_first_round_is_the_nearest_15_3_and_2(recommender, catalogue):
    request = {"budget": 500, "gender": "men", "liked": ["top-001", "shoes-001"]}
    box, shelf = recommender.box(**request, method="paper", explain=True), recommender.shelf
    for liked, count in (("top-001", 15), ("shoes-001", 2)):
        slot = catalogue[liked]["slot"]
        eligible = [
            id
            for id, row in catalogue.items()
            if row["slot"] == slot and allowed(row, request, catalogue, "men")
        ]
        eligible.sort(
            key=lambda id: np.linalg.norm(
                shelf.vectors[shelf.row_of[id]] - 1.0 * shelf.vectors[shelf.row_of[liked]]
            )
        )
        assert set([id for id in box.pool if catalogue[id]["slot"] == slot][:count]) == set(eligible[:count])
    assert not box.optimal


def test_the_audience_is_that_of_most_liked_items(recommender, catalogue):
    of = {
        gender: [id for id, row in catalogue.items() if row["gender"] == gender]
        for gender in ("men", "women")
    }
    assert recommender.box(budget=400, liked=of["men"][:2] + of["women"][:1]).gender == "men"
    assert recommender.box(budget=400, liked=of["men"][:1] + of["women"][:2]).gender == "women"
    assert recommender.box(budget=400).gender == max(of, key=lambda gender: len(of[gender]))


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"budget": 5}, "budget"),
        ({"max_items": 2}, "max_items"),
        ({"age_group": "kids"}, "audience"),
        ({"occasion": "Skiing"}, "occasion"),
        ({"price_ranges": {"shoes": [0, 1]}}, "price_ranges"),
        ({"liked": ["shoes-001"], "occasion": "casual"}, "liked"),
    ],
)
def test_an_empty_box_names_what_is_in_the_way(fields, code, recommender):
    box = recommender.box(**{"budget": 500} | fields)
    assert (box.items, box.total, box.notes[0].code) == ([], 0, code)


def test_a_range_includes_its_lower_end_and_excludes_its_upper(recommender, catalogue):
    price = catalogue["top-001"]["cents"] / 100
    for ends, present in (([price, price + 0.01], True), ([price - 50, price], False)):
        box = recommender.box(
            budget=900, liked=["top-001"], price_ranges={"top": [max(0, ends[0]), ends[1]]}, explain=True
        )
        assert ("top-001" in box.pool) == present


@given(st.integers(0, 10**6), st.integers(1, 140), st.integers(1, 45), st.integers(1, 40))
def test_narrowing_equals_the_plain_formula(seed, tops, bottoms, shoes):
    generator = np.random.default_rng(seed)
    sizes = (tops, bottoms, shoes)
    matches = [(generator.random(shape) < 0.6).astype(np.uint8) * 200 for shape in combinations(sizes, 2)]
    weights = [
        generator.integers(1, 3, size).astype(np.float32) for size in sizes
    ]  # whole, so that sums are exact
    outfits = np.einsum("tb,ts,bs,t,b,s->tbs", *(matrix > 0 for matrix in matches), *weights)
    kept, least = [np.arange(size) for size in sizes], (32, 10, 8)
    while any(len(slot) > size for slot, size in zip(kept, least, strict=True)):
        for axis, others in ((0, (1, 2)), (2, (0, 1)), (1, (0, 2))):
            if axis != 2:  # the tops and the shoes are judged together
                left = outfits[np.ix_(*kept)]
            ranked = np.argsort(-left.sum(axis=others), kind="stable")
            kept[axis] = np.sort(kept[axis][ranked[: max(least[axis], len(ranked) // 2)]])
    for ranked, expected, size in zip(narrow(*matches, *weights, np.array(least)), kept, sizes, strict=True):
        assert sorted(ranked[: len(expected)]) == expected.tolist()
        assert sorted(ranked) == list(range(size))

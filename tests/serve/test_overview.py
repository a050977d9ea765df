"""The operations that a shopper's page starts from: the overview, a varied few, and items by id."""

from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import boxrec
from boxrec.serve.overview import price_steps, size_order
from tests.serve.storefront import Storefront


@pytest.fixture(scope="module")
def recommender(published):
    return boxrec.Recommender(published.store)


def for_sale(shop, gender, occasion=None):
    return [
        row
        for row in shop.rows()
        if int(row["stock"])
        and row["gender"] in (gender, "unisex")
        and (not occasion or row["occasion"] in (occasion, ""))
    ]


@pytest.mark.parametrize(("gender", "occasion"), [("men", "formal"), ("women", "casual"), ("women", None)])
def test_the_overview_agrees_with_the_catalogue(published, recommender, gender, occasion):
    overview, rows = (
        recommender.overview(gender=gender, occasion=occasion),
        for_sale(published, gender, occasion),
    )
    audiences = [(one.gender, one.age_group) for one in overview.audiences]
    assert audiences == [("women", "adults"), ("men", "adults")]
    assert (sorted(overview.occasions), overview.currency) == (["casual", "formal"], "EUR")
    counts = Counter({row["id"]: row["slot"] for row in rows}.values())
    assert {one.slot: one.items for one in overview.slots} == counts
    for one in overview.slots:
        assert set(one.sizes) == {row["size"] for row in rows if row["slot"] == one.slot} - {""}
    budget = overview.budget
    assert budget.least < budget.usual < budget.most
    assert budget.least % budget.step == budget.usual % budget.step == budget.most % budget.step == 0
    assert len(recommender.box(budget=budget.usual, gender=gender, occasion=occasion).outfits) > 3


def test_the_overview_follows_stock(shop):
    site = Storefront(shop.store)
    shoes = [row for row in shop.rows() if row["slot"] == "shoes"]
    site.restock(*({"id": row["id"], "size": "40", "stock": 0} for row in shoes if row["size"] == "40"))
    site.restock(*({"id": row["id"], "stock": 0} for row in shoes if row["gender"] != "men"))
    men = site.post("/v1/overview", json={}).json()
    assert (men["gender"], men["audiences"]) == ("men", [{"gender": "men", "age_group": "adults"}])
    assert men["slots"][2]["sizes"] == ["41", "42", "43", "44", "45"]
    women = site.post("/v1/overview", json={"gender": "women"}).json()
    assert (women["occasions"], women["budget"]) == ([], None)


@given(st.lists(st.integers(0, 10**13) | st.integers(0, 9000), min_size=1))
def test_every_range_between_price_steps_has_an_item(prices):
    steps = price_steps(np.array(prices))
    assert {sum(step <= price for step in steps) for price in prices} == set(range(len(steps) + 1))
    assert all(len(str(step).rstrip("0")) <= 2 for step in steps)


def test_price_steps_are_round_and_near_the_quartiles():
    assert price_steps(np.arange(999, 9000, 100)) == [3000, 5000, 7000]


def test_sizes_go_from_small_to_large():
    sizes = ["3XS", "XS", "S", "M/L", "L", "XXL", "4XL", "8", "9.5", "10", "6M", "UK 7", "2-3Y", "Petite"]
    assert sorted(Random(0).sample(sizes, len(sizes)), key=size_order) == sizes


def test_a_varied_few_differ_and_more_of_them_show_every_item_once(published, recommender):
    first = recommender.varied(slot="top", gender="women").items
    assert len({item.style_id for item in first}) == 8
    assert len({item.colour for item in first}) >= 7
    assert {item.category for item in first} == {"Blouse", "T-shirt", "Jumper", "Shirt"}
    seen = [item.id for item in first]
    while more := recommender.varied(slot="top", gender="women", seen=seen).items:
        if len(seen) == 8:
            assert not {item.style_id for item in more} & {item.style_id for item in first}
        seen += [item.id for item in more]
    assert sorted(seen) == sorted({row["id"] for row in for_sale(published, "women") if row["slot"] == "top"})


def test_items_are_looked_up_with_their_sizes_in_stock(published, recommender):
    found = recommender.lookup(items=["top-020", "gone", "shoes-001", "top-020"])
    assert [(item.id, item.in_stock) for item in found.items] == [("top-020", False), ("shoes-001", True)]
    assert found.unknown == ["gone"]
    assert [(one.size, one.price) for one in found.items[1].variants] == [
        (row["size"], float(row["price"])) for row in for_sale(published, "men") if row["id"] == "shoes-001"
    ]

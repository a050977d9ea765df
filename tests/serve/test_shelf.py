"""Stock changes and merchandising rules, as answers show them."""

import cProfile
import gc
import random

import numba
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from boxrec.jobs.cli import main
from boxrec.serve.operations import OPERATIONS, warm_up
from boxrec.serve.recommender import Recommender
from boxrec.serve.shelf.stock import StockChange
from tests.serve.test_terms import random_request
from tests.serve.toys import SHAPES, THRESHOLD

EVERYTHING = {"budget": 9999, "variety": False, "shapes": list(SHAPES)}


def outfits(box):
    return {tuple(outfit.items) for outfit in box.outfits}


def for_sale(toy):
    return [id for id in toy.items if toy.price(id, {})]


@settings(max_examples=30)
@given(st.integers(0, 10**9))
def test_answers_follow_every_change_of_stock_and_price(toys, seed):
    generator = random.Random(seed)
    toy = generator.choice(toys).fresh()
    for _ in range(4):
        request = EVERYTHING | generator.choice([{}, {"sizes": {"top": ["S"], "shoes": ["M"]}}])
        box = toy.ask("box", **request)
        assert outfits(box) == toy.outfits([id for id in toy.items if toy.allows(id, request)], SHAPES)
        for item in box.items:
            assert round(item.price * 100) == toy.price(item.id, request)
            assert item.sizes == [variant.size for variant in toy.items[item.id].variants if variant.stock]

        for id in generator.sample(list(toy.items), 5):
            size, fields = (
                generator.choice([None, "s", "XL"]),
                generator.choice([{"stock": 0}, {"stock": 3}, {"price": 777}]),
            )
            toy.shelf.restock([StockChange(toy.shelf.find(id)[0].row, size, **fields)])
            old = toy.items[id]
            new = (
                replace(one, **fields) if size is None or one.size == size.upper() else one
                for one in old.variants
            )
            toy.items = toy.items | {id: replace(old, variants=tuple(new))}


@settings(max_examples=60)
@given(st.integers(0, 10**9))
def test_blocks_bans_and_forced_pairs_decide_the_outfits(toys, seed):
    generator = random.Random(seed)
    toy = generator.choice(toys)
    pairs = generator.sample(sorted(map(sorted, toy.scores)), 24)
    rules = [{"action": "ban", "items": pair} for pair in pairs[:10]]
    rules += [{"action": "force", "items": [f"p/{second}", first]} for first, second in pairs[5:]]
    field, name, is_blocked = generator.choice(
        [
            ("items", "shoes1/M", lambda item: item.id == "shoes1"),
            ("brands", "OAK", lambda item: item.brand == "Oak"),
            ("tags", "Sale", lambda item: item.tags),
            ("categories", "top b", lambda item: item.category == "top b"),
        ]
    )
    ruled = toy.fresh(*rules, {"action": "block", field: [name, "unknown"]})
    forced = {frozenset(pair): max(THRESHOLD, toy.score(*pair)) for pair in pairs[5:]}
    ruled.scores = toy.scores | forced | dict.fromkeys(map(frozenset, pairs[:10]), 0)
    allowed = [id for id in for_sale(toy) if not is_blocked(toy.items[id])]
    assert outfits(ruled.ask("box", **EVERYTHING)) == ruled.outfits(allowed, SHAPES)

    ruled.shelf.set_rules([])
    assert outfits(ruled.ask("box", **EVERYTHING)) == toy.outfits(for_sale(toy), SHAPES)


def test_a_blocked_item_is_offered_nowhere_even_after_a_delivery(roomy):
    toy = roomy.fresh({"action": "block", "tags": ["sale"]})
    toy.shelf.restock([StockChange(toy.shelf.row_of["top1"], None, 5)])
    assert "top1" not in {item.id for item in toy.ask("browse", slot="top", count=100).items}
    assert "top1" not in {item.id for item in toy.ask("similar", item="top0", count=50).items}
    assert toy.ask("box", budget=200, include=["top1"]).notes[0].code == "include"


def test_a_slot_with_nothing_for_sale_is_named(roomy):
    toy = roomy.fresh({"action": "block", "items": roomy.of("top")})
    assert [note.code for note in toy.ask("box", budget=200).notes] == ["rules", "shapes"]
    toy.shelf.restock(StockChange(row, None, 0) for row in toy.shelf.rows_of["shoes"].tolist())
    box = toy.ask("box", budget=200)
    assert ([note.code for note in box.notes], box.retry) == (["rules", "stock"], None)


def test_a_boost_brings_items_forward(roomy):
    def shares(strength):
        toy = roomy.fresh({"action": "boost", "brands": ["Elm"], "strength": strength})
        answers = (
            toy.ask("box", budget=999, liked=["top3"]),
            toy.ask("look", item="top3"),
            toy.ask("browse", slot="top", count=5),
        )
        return [sum(item.brand == "Elm" for item in answer.items) for answer in answers]

    assert all(boosted > buried for boosted, buried in zip(shares(0.8), shares(-0.8), strict=True))


def test_with_no_size_given_items_with_most_sizes_left_come_first(roomy):
    assert {len(item.sizes) for item in roomy.ask("box", budget=9999, max_items=6).items} == {2}


@pytest.mark.parametrize("pinned", [("top", "bottom", "shoes", "bag"), ("top", "shoes"), ("dress", "shoes")])
def test_a_pinned_look_comes_first_while_it_is_in_stock(toys, pinned):
    look = [toys[0].of(slot, for_sale(toys[0]))[-1] for slot in pinned]
    toy = toys[0].fresh({"action": "pin", "items": look})
    for id in look:
        first = toy.ask("look", item=id).outfits[0]
        assert set(look) <= {*first.items, *first.layers}
    toy.shelf.restock([StockChange(toy.shelf.row_of[look[1]], None, 0)])
    assert look[1] not in {item.id for item in toy.ask("look", item=look[0]).items}


def test_no_request_waits_for_the_compiler_after_the_warm_up(toys):
    kernels = [kernel for kernel in gc.get_objects() if type(kernel) is numba.core.registry.CPUDispatcher]
    served = ("boxrec.serve", "boxrec.shared")
    ours = [kernel for kernel in kernels if kernel.__module__.startswith(served) and kernel.stats.cache_path]
    with cProfile.Profile() as profile:
        warm_up(toys[0].fresh().shelf)
    warmed = {entry.code for entry in profile.getstats()}
    cold = {kernel.__name__ for kernel in ours if kernel.__code__ not in warmed}
    assert cold <= {"find_roles"}  # which only `pack` runs
    compiled = [len(kernel.signatures) for kernel in ours]

    for seed in range(60):
        toy, request = random_request(toys, seed)
        items = [item.id for item in toy.ask("box", **request, alternatives=1).items]
        toy.ask("additions", **request, items=items)
        if items:
            toy.ask("swap", **request, items=items, swap=items[0])
            toy.ask("look", item=items[-1], layers=["bag"], sizes=request.get("sizes", {}))
            toy.ask("similar", item=items[0])
            toy.ask("curated", liked=items[:1], bundles=[{"id": "a", "items": items}])
            toy.ask("browse", slot="top", category="top a")
            toy.ask("box", budget=100, include=items[:1], method="paper")
    assert [len(kernel.signatures) for kernel in ours] == compiled
    # Earlier tests may have compiled what the warm-up lacks. Only the ranking formula has batch callers too.
    assert {kernel.__module__ for kernel in ours if len(kernel.signatures) > 1} <= {"boxrec.shared.ranking"}


def test_every_operation_has_a_method_and_a_command():
    for operation in OPERATIONS:
        assert callable(getattr(Recommender, operation.name))
        assert operation.name in main.commands

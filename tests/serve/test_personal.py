"""A returning shopper's boxes, and who may ask for them."""

import hashlib
import hmac
import shutil
import time

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import boxrec
from benchmarks.shoppers import HIT, Shoppers
from boxrec.jobs.cli import main
from boxrec.serve.boxes import recommend
from boxrec.serve.request import BoxRequest
from boxrec.shared.events.database import Database
from boxrec.shared.events.histories import all_histories, summed_up
from boxrec.shared.storage import Folder
from tests.serve.storefront import ADMIN, Storefront, refusal
from tests.serve.toys import SIZES

SECRET = "a secret of the shop's backend"
IDS = [f"{slot}{number}" for slot, count in SIZES.items() for number in range(count)]
OUTFITS = st.tuples(*(st.sampled_from(IDS[start:end]) for start, end in ((0, 4), (4, 7), (7, 10))))
EVENTS = st.lists(
    st.tuples(
        st.sampled_from(["like", "dislike", "cart", "purchase", "return"]), st.tuples(st.sampled_from(IDS))
    )
    | st.tuples(st.sampled_from(["like", "dislike"]), OUTFITS),
    max_size=8,
)


@pytest.fixture
def site(shop, monkeypatch):
    monkeypatch.setenv("BOXREC_SHOPPER_KEY", SECRET)
    return Storefront(shop.store)


def signed(shopper):
    return {"shopper": shopper, "signature": boxrec.sign(shopper)}


def says(site, shopper, kind, *items):
    assert site.react(kind, *items, visitor=None, **signed(shopper)).json()["recorded"] == 1


def ids(items):
    return [item["id"] for item in items]


def history(events):
    return summed_up(
        (True, at, kind, list(items), "1" * (kind in ("purchase", "return")))
        for at, (kind, items) in enumerate(events)
    )


@given(st.integers(0, 5), EVENTS, st.integers(20, 200), st.booleans())
def test_a_personal_box_keeps_to_the_history_and_lists_all_its_outfits(toys, which, events, budget, variety):
    toy, request = toys[which], BoxRequest(budget, shopper="ann", variety=variety, explain=True)
    box = recommend(toy.shelf, request, history(events))
    offered, owned = [item.id for item in box.items], [item.id for item in box.owned]
    outfits = {tuple(outfit.items) for outfit in box.outfits}
    kinds = {items: [kind for kind, same in events if same == items] for _, items in events}
    for items, said in kinds.items():
        is_kept = said.count("purchase") > said.count("return")
        if said[-1] == "dislike" or (said[-1] == "return" and not is_kept):
            assert items not in outfits if len(items) > 1 else items[0] not in offered + owned
        assert not (is_kept and items[0] in offered)
        if is_kept and said[-1] != "dislike" and all(len(other) == 1 for other in kinds):
            assert items[0] in owned
    assert all(kinds[id,].count("purchase") for id in owned)
    shapes = ["separates", *["dress"] * any(id.startswith("dress") for id in owned)]
    assert outfits == toy.outfits(offered + owned, shapes)
    assert box.total <= budget


def test_the_ranker_gives_up_few_outfits_and_says_when_it_has(published):
    shelf, outcomes = boxrec.Recommender(published.store).shelf, set()
    shoppers = Shoppers(shelf, 0)
    for shopper in range(60):
        events = [(kind, [shelf.ids[row]]) for kind, row in shoppers.events(shopper)]
        events = [("purchase" if kind == "like" and shopper % 2 else kind, ids) for kind, ids in events]
        budget = (15, 60, 500)[shopper % 3]
        box = recommend(shelf, BoxRequest(budget, variety=False, explain=True), history(events))
        outside = tuple(set(shelf.ids) - set(box.pool))
        owned = tuple(item.id for item in box.owned)
        plain = BoxRequest(budget, gender=box.gender, variety=False, exclude=outside, owned=owned)
        added, most = (
            sum(not set(outfit.items) <= set(owned) for outfit in one.outfits)
            for one in (box, recommend(shelf, plain))
        )
        assert 0.7 * most <= added <= most
        outcomes.add((box.optimal, added == most))
    assert outcomes - {(False, True)} == {(True, True), (False, False)}  # a search may end unproven


def test_simulated_shoppers_like_their_own_boxes_more_than_others(published):
    shelf, hits = boxrec.Recommender(published.store).shelf, []
    shoppers = Shoppers(shelf, 1)
    for shopper in range(40):
        events = [(kind, [shelf.ids[row]]) for kind, row in shoppers.events(shopper)]
        box = recommend(shelf, BoxRequest(500), history(events))
        rows = [shelf.row_of[item.id] for item in box.items]
        hits.append([np.mean(shoppers.ranks(judge)[rows] >= HIT) for judge in (shopper, shopper + 1)])
    own, others = np.mean(hits, axis=0)
    assert own > others + 0.05


def test_what_a_shopper_does_changes_their_very_next_box(site, shop):
    plain = site.box()
    assert site.box(**signed("ann"))["items"] == plain["items"]
    bought, disliked, returned = ids(plain["items"])[:3]
    says(site, "ann", "dislike", disliked)
    site.sell("o1", bought, 20, shopper="ann")
    site.sell("o1", returned, 20, shopper="ann")
    site.sell("o1", returned, 20, kind="return")
    box = site.box(**signed("ann"))
    assert ids(box["owned"]) == [bought]
    assert not {bought, disliked, returned} & set(ids(box["items"]))
    same = boxrec.Recommender(shop.store).box(budget=500, shopper="ann")
    assert [item.id for item in same.items] == ids(box["items"])

    wanted = site.box(**signed("ann"), include=[disliked, bought])
    assert {disliked, bought} <= set(ids(wanted["items"]))
    assert site.box(**signed("ann"), exclude=[bought])["owned"] == []
    site.admin("DELETE", "/v1/visitors/ann", status=204)
    assert site.box(**signed("ann"))["items"] == plain["items"]


def test_a_return_undoes_only_its_own_order(site):
    site.sell("o1", "top-001", 20, shopper="ann")
    for refund in "12":
        site.sell("o1", "top-001", 10, kind="return", event_id=refund)
    site.sell("o2", "top-001", 20, shopper="ann")
    site.sell("unknown", "top-002", 20, kind="return", shopper="ann")
    request = {"bundles": [{"id": "both", "items": ["top-001", "top-002"]}]} | signed("ann")
    (ranked,) = site.post("/v1/bundles/rank", json=request).json()["bundles"]
    assert (ranked["owned"], ranked["disliked"]) == (["top-001"], ["top-002"])


@pytest.mark.parametrize("state", ["new", "catalogue.csv/unwritable"])
def test_another_machine_knows_the_history_from_its_first_box(site, shop, state):
    first = site.box()["items"][0]["id"]
    with site:
        says(site, "ann", "dislike", first)
    assert first not in ids(Storefront(shop.store, shop.folder / state).box(**signed("ann"))["items"])


def test_looks_and_swaps_leave_out_what_was_disliked(site):
    look, box = {"item": "top-001"}, ids(site.box()["items"])
    swap = {"budget": 600, "items": box, "swap": box[0]}
    for path, request in (("/v1/looks", look), ("/v1/boxes/swap", swap)):
        first = next(id for id in ids(site.post(path, json=request).json()["items"]) if id not in box)
        says(site, "ann", "dislike", first)
        assert first not in ids(site.post(path, json=request | signed("ann")).json()["items"])


def test_a_box_that_the_history_empties_says_so(toys):
    refusing = history([("dislike", [id]) for id in toys[0].of("shoes")])
    box = recommend(toys[0].shelf, BoxRequest(500, shopper="ann"), refusing)
    assert ([note.code for note in box.notes], box.retry["shopper"]) == (["shopper"], None)


def test_a_guessed_id_neither_reads_nor_changes_a_history(site):
    plain = site.box()
    first = plain["items"][0]["id"]
    site.react("dislike", first, visitor="ann")
    site.sell("o1", first, 20, visitor="ann")  # the id of a cookie, which its owner can choose
    assert site.box(**signed("ann"))["items"] == plain["items"]

    expiry, _, mark = boxrec.sign("ann").partition(".")
    for signature in (None, "", "é", mark, boxrec.sign("bob"), f"{int(expiry) + 1}.{mark}"):
        name = {"shopper": "ann", "signature": signature}
        for path, fields in (
            ("/v1/boxes", {"budget": 500}),
            ("/v1/boxes/swap", {"budget": 500, "items": [first], "swap": first}),
            ("/v1/boxes/additions", {}),
            ("/v1/looks", {"item": first}),
            ("/v1/bundles/rank", {"bundles": []}),
        ):
            answer = site.post(path, json=fields | name)
            assert (answer.status_code, *refusal(answer)) == (403, "bad_signature", "signature")
        assert site.react("dislike", first, visitor=None, **name).is_client_error
    old = {"budget": 500, "shopper": "ann", "signature": boxrec.sign("ann", -5)}
    assert refusal(site.post("/v1/boxes", json=old))[0] == "expired_signature"
    assert site.post("/v1/boxes", json=old, headers=ADMIN).json()["items"] == plain["items"]
    assert refusal(site.post("/v1/boxes", json=old | {"visitor": "bob"}))[1] == "visitor"


def test_any_language_can_sign_and_a_weak_or_missing_key_lets_no_one_in(site, shop, monkeypatch):
    def by_hand(key):
        expiry = int(time.time()) + 60
        mark = hmac.new(key.encode(), f"{expiry}.zoë".encode(), hashlib.sha256).hexdigest()
        return {"budget": 500, "shopper": "zoë", "signature": f"{expiry}.{mark.upper()}"}

    assert site.box(**by_hand(SECRET))["outfits"]
    monkeypatch.setenv("BOXREC_SHOPPER_KEY", "")
    assert Storefront(shop.store).post("/v1/boxes", json=by_hand("")).status_code == 403
    monkeypatch.setenv("BOXREC_SHOPPER_KEY", "short")
    with pytest.raises(boxrec.BoxrecError, match="BOXREC_SHOPPER_KEY needs at least 16"):
        Storefront(shop.store)


def test_a_night_learns_what_the_same_shoppers_choose(site, shop, without_ray):
    def scores():
        bundles = [{"id": f"shoes-{number:03}", "items": [f"shoes-{number:03}"]} for number in range(1, 30)]
        ranked = boxrec.Recommender(shop.store).curated(shopper="ann", bundles=bundles).bundles
        return {bundle.id: bundle.score for bundle in ranked}

    says(site, "ann", "like", "top-001")
    before = scores()
    least = min(before, key=before.get)
    for order in range(5):
        site.sell(str(order), "top-001", 20)
        site.sell(str(order), least, 20)
    site.react("like", "shoes-030", visitor="ann")
    assert len(list(all_histories(Database.of(Folder.at(shop.store), create=False)))) == 7
    shop.refresh()
    after = scores()
    assert [id for id in before if after[id] != before[id]] == [least]
    assert after[least] > before[least] + 0.1


def test_earlier_orders_join_histories_once(site, shop):
    site.sell("live", "top-001", 20, shopper="ann")
    site.sell("live", "top-001", 20, kind="return")
    says(site, "ann", "dislike", "top-006")
    (orders := shop.folder / "orders.csv").write_text(
        "Order ID;Item ID;Customer ID;Status\n"
        "live;top-001;ann;\n1;socks;ann;\n1;top-002;;\n1;top-003;;returned\n"
        "1;top-004;bob;\n2;top-005;;\n1;top-006;;\n1;top-007;;cancelled\n"
    )
    arguments = ["feedback", "import", "--store", str(shop.store), str(orders)]
    first, again = (CliRunner().invoke(main, arguments) for _ in range(2))
    assert first.stdout == "Orders: 3. Shoppers: 1. New purchases and returns: 6.\n"
    assert 'row 3: item "socks" is not' in first.stderr
    assert "row 6: an earlier row" in first.stderr
    assert "returns: 0." in again.stdout
    shutil.rmtree(shop.store / "live")  # as on another machine
    bundles = [{"id": "all", "items": [f"top-00{number}" for number in range(1, 8)]}]
    (ranked,) = boxrec.Recommender(shop.store).curated(shopper="ann", bundles=bundles).bundles
    assert (ranked.owned, ranked.disliked) == (["top-002"], ["top-001", "top-003", "top-006"])


def test_curated_bundles_are_ranked_by_taste_with_the_unsuitable_last(site):
    def ranked(**fields):
        answer = site.post("/v1/bundles/rank", json={"bundles": bundles} | fields)
        return {bundle["id"]: bundle for bundle in answer.json()["bundles"]}

    names = {"gone": ["top-001", "socks"], "a": ["top-002", "shoes-002"], "b": ["top-003", "shoes-003"]}
    bundles = [{"id": name, "items": items} for name, items in names.items()]
    assert ranked()["gone"]["unavailable"] == ["socks"]
    assert list(ranked(liked=names["a"])) == ["a", "b", "gone"]
    for item in names["b"]:
        says(site, "ann", "like", item)
    assert list(ranked(**signed("ann"))) == ["b", "a", "gone"]
    says(site, "ann", "dislike", "top-003")
    assert [one["disliked"] for one in ranked(**signed("ann")).values()] == [[], ["top-003"], []]
    says(site, "ann", "dislike", *names["a"])
    assert ranked(**signed("ann"))["a"]["disliked"] == names["a"]

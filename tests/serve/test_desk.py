"""The desk's and the dashboard's routes."""

from collections import Counter
from itertools import combinations, permutations, product

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boxrec
from boxrec.batch.catalogue import read_catalogue
from boxrec.batch.labels import read_labels
from boxrec.serve.desk.queue import QueueRequest, next_outfits
from boxrec.serve.desk.unmatched import unmatched_rows
from boxrec.shared.events.agreement import agreement
from boxrec.shared.events.database import Database
from boxrec.shared.events.exchange import Exchange, gathered
from boxrec.shared.events.judgements import Judgement, Tally, record, undo
from boxrec.shared.events.labels import label_file
from boxrec.shared.events.schema import CHANGES, DAY, now
from boxrec.shared.slots import OUTFIT
from boxrec.shared.storage import Folder
from tests.serve.storefront import Storefront, refusal
from tests.serve.stylists import exported, judge, pairs_in
from tests.serve.toys import make_toy
from tests.shop import until


def asked(shelf, annotator, count=10, shown=(), **fields):
    request = QueueRequest(annotator, count, **fields)
    queue = next_outfits(shelf, request, Counter(shown), np.random.default_rng(0))
    return [tuple(item.id for item in question.items) for question in queue.outfits]


def judged(toy, *judgements):
    database, toy = Database(None), toy.fresh()
    for id, judgement in enumerate(judgements):
        record(database, str(id), judgement)
    toy.shelf.judged.take_in(database, 0)
    return toy.shelf


def test_a_retry_counts_once_and_never_brings_back_what_was_undone(shop):
    site = Storefront(shop.store)
    outfit = site.box()["outfits"][0]["items"]
    for _ in range(2):
        judge(site, outfit, id="first", mismatch=["top", "shoes"])
    judge(site, outfit, id="first", status=409)
    for _ in range(2):
        judge(site, outfit, " a", 5, id="second")
        site.admin("DELETE", "/v1/judgements/second", status=204)
    assert [(row["rating"], row["mismatch"]) for row in exported(site)] == [("4", "top shoes")]
    assert [one["annotator"] for one in judge(site, outfit, "B")["others"]] == ["A"]
    assert refusal(judge(site, outfit[::-1], status=422)) == ("invalid_field", "items")
    assert judge(site, ["gone", *outfit[1:]])["unknown"] == ["gone"]
    assert len(exported(site)) == 3


def test_a_rejected_pair_leaves_every_machines_boxes_until_it_is_undone(shop, tmp_path, monkeypatch):
    monkeypatch.setattr("boxrec.serve.live.upkeep.CHANGES_SECONDS", 0.05)
    with Storefront(shop.store) as site, Storefront(shop.store, tmp_path / "other") as other:
        top, bottom, shoes = site.box()["outfits"][0]["items"]
        wanted = {"include": [top, bottom, shoes]}
        judge(site, [top, bottom, shoes], id="1", mismatch=["shoes"])
        assert pairs_in(site.box(**wanted)).isdisjoint({(top, shoes), (bottom, shoes)})
        assert site.admin("GET", "/v1/reports/snapshot")["rejected_pairs"] == 2
        box = boxrec.Recommender(shop.store).box(budget=500, **wanted)
        assert (top, shoes) not in pairs_in(msgspec.to_builtins(box))
        until(lambda: (top, shoes) not in pairs_in(other.box(**wanted)), 20)
        other.admin("DELETE", "/v1/judgements/1", status=204)
        until(lambda: (top, shoes) in pairs_in(site.box(**wanted)), 20)


def test_judgements_and_their_undoing_never_expire(tmp_path):
    store, database = Folder.at(tmp_path), Database(None)
    for id in "ab":
        record(database, id, Judgement(id, ("t", "b", "s"), 4))
    undo(database, "b")
    database.expire(now() + DAY, now() + DAY)
    Exchange(store, database, CHANGES).sync()
    assert label_file(gathered(store, CHANGES), 0, "judgements").splitlines()[1:] == ["t,b,s,1,,a,,4,,,"]


def test_the_export_teaches_what_was_meant_and_stays_text(shop, tmp_path):
    shop.write([row | {"id": row["id"].replace("top-001", "=1+1")} for row in shop.rows()])
    site = Storefront(shop.store)
    judge(site, ["=1+1", "bottom-001", "shoes-001"], '=A1,\r"x', 4, mismatch=["shoes"], occasion="@home")
    judge(site, ["top-002", "bottom-002", "shoes-002"], rating=3, stars=[5, 1, 2])
    judge(site, ["top-003", "bottom-003", "shoes-003"], rating=2)
    first = exported(site)[0]
    assert (first["top"], first["annotator"], first["occasion"]) == ("'=1+1", "'=A1, \"x", "'@home")
    (tmp_path / "judged.csv").write_text(site.admin("GET", "/v1/labels/judgements"))
    labels = read_labels([str(tmp_path / "judged.csv")], read_catalogue(shop.catalogue))
    assert (labels.problems, len(labels.pairs)) == ((), 9)
    assert {(pair.first, pair.second) for pair in labels.pairs if pair.good} == {
        ("=1+1", "bottom-001"),
        *combinations(["top-002", "bottom-002", "shoes-002"], 2),
    }


judgements = st.builds(
    Judgement,
    st.sampled_from("ABC"),
    st.tuples(*(st.sampled_from([f"{slot}0", f"{slot}1"]) for slot in OUTFIT)),
    st.sampled_from([1, 4, 5]),
    mismatch=st.frozensets(st.sampled_from(OUTFIT), max_size=1),
)


@settings(max_examples=25)
@given(st.lists(judgements | st.integers(0, 12), min_size=4, max_size=20))
def test_rejections_and_agreement_follow_every_judgement_and_undo(toys, script):
    toy, database, given = toys[0].fresh(), Database(None), {}
    for id, step in enumerate(script):
        after = database.last_change()
        if isinstance(step, int):
            undo(database, str(step))
        else:
            record(database, str(id), step)
        toy.shelf.judged.take_in(database, after)
    for id, step in enumerate(script):
        if not isinstance(step, int) and id not in script:
            given.setdefault(step.items, {})[step.annotator] = step

    margins = Counter()
    for outfit, panel in given.items():
        half, said = len(panel) / 2, panel.values()
        blamed = [sum(slot in one.mismatch for one in said) > half for slot in OUTFIT]
        explained = [one for one in said if one.mismatch or one.rating > 2]
        passed = [sum(slot not in one.mismatch for one in explained) > half for slot in OUTFIT]
        for a, b in combinations(range(3), 2):
            margins[outfit[a], outfit[b]] += (passed[a] and passed[b]) - (blamed[a] or blamed[b])
    for one, other in combinations(OUTFIT, 2):
        scores = toy.shelf.scores(other, toy.shelf.rows_of[other], one, toy.shelf.rows_of[one], False)
        assert scores.T.tolist() == [
            [toy.score(a, b) * (margins[a, b] >= 0) for b in toy.of(other)] for a in toy.of(one)
        ]

    units = [[one.is_good for one in panel.values()] for panel in given.values() if len(panel) > 1]
    values, found = [value for unit in units for value in unit], agreement(toy.shelf.judged.tally)
    assert (found.outfits, found.compared) == (len(given), len(units))
    if len(set(values)) == 2:
        observed = sum(a != b for unit in units for a, b in permutations(unit, 2) if len(unit) == 2)
        observed += sum(a != b for unit in units for a, b in permutations(unit, 2) if len(unit) == 3) / 2
        expected = np.mean([a != b for a, b in permutations(values, 2)])
        assert found.agreement == pytest.approx(1 - observed / len(values), abs=1e-4)
        assert found.alpha == pytest.approx(1 - observed / len(values) / expected, abs=1e-4)


def test_alpha_is_that_of_krippendorffs_example_of_two_observers():
    database, tally = Database(None), Tally()
    for name, values in (("A", "0100000010"), ("B", "1110010000")):
        for unit, value in enumerate(values):
            record(database, f"{name}{unit}", Judgement(name, (str(unit), "b", "s"), 1 + 4 * int(value)))
    tally.take_in(database)
    assert agreement(tally).alpha == pytest.approx(0.095, abs=0.001)


def test_the_queue_asks_about_doubtful_pairs_and_items_that_shoppers_see(tmp_path):
    toy = make_toy(tmp_path, 0, dict.fromkeys(OUTFIT, 60) | {"dress": 2, "outerwear": 2, "bag": 2})
    for outfit in asked(toy.shelf, "A"):  # scores are even from 0 to 255, so 55% are below 140
        assert min(abs(toy.score(*pair) - 140) for pair in combinations(outfit, 2)) < 15
    seen = [id for id in toy.of("shoes") if toy.price(id, {})][:5]
    assert sum(shoes in seen for *_, shoes in asked(toy.shelf, "A", shown=seen * 50)) >= 5


def test_the_queue_gathers_three_judgements_of_each_and_the_disputed_first(toys):
    old, disputed, done, own = asked(toys[0].fresh().shelf, "A", 4)
    shelf = judged(
        toys[0],
        Judgement("A", old, 4),
        Judgement("A", disputed, 4),
        Judgement("B", disputed, 1),
        *(Judgement(name, done, 4) for name in "ABD"),
        Judgement("c ", own, 4),
        Judgement("A", ("gone", *old[1:]), 4),
    )
    first, second, *new = asked(shelf, "C")
    assert (first, second) == (disputed, old)
    assert len({old, disputed, done, own, *new}) == 4 + len(new)
    assert asked(shelf, "C", 1, skip=(disputed,)) == [old]


def test_the_queue_ends_only_when_all_that_is_for_sale_is_judged(toys):
    toy = toys[1]
    last, *others = product(*([id for id in toy.of(slot) if toy.price(id, {})] for slot in OUTFIT))
    assert asked(judged(toy, *(Judgement("A", outfit, 4) for outfit in others)), "A") == [last]


def test_an_outfit_to_judge_has_one_audience_and_occasion(shop):
    queue = Storefront(shop.store).admin("POST", "/v1/desk/outfits", {"annotator": "A", "count": 10})
    assert len(queue["outfits"]) == 10
    for outfit in queue["outfits"]:
        assert len({item["gender"] for item in outfit["items"]} - {None}) <= 1
        assert all(outfit["occasion"] in item["occasions"] for item in outfit["items"] if item["occasions"])


def test_unmatched_items_are_those_that_lack_a_partner(toys, monkeypatch):
    monkeypatch.setattr("boxrec.serve.desk.unmatched.PARTNERS_AT_ONCE", 2)
    shapes, counts = ({"top", "bottom", "shoes"}, {"dress", "shoes"}), []
    for toy in (toy.fresh() for toy in toys):
        for_sale, expected = [id for id in toy.items if toy.price(id, {})], set()
        for id in for_sale:
            slot = toy.items[id].slot
            has = {slot} | {toy.items[other].slot for other in for_sale if toy.all_match([id, other])}
            if not any(shape <= has and slot in (*shape, "outerwear", "bag") for shape in shapes):
                expected.add(id)
        assert {toy.shelf.ids[row] for row in unmatched_rows(toy.shelf)} == expected
        counts.append(len(expected))
    assert any(counts)


def test_the_reports_count_empty_boxes_and_the_outfits_of_disliked_items(shop):
    site = Storefront(shop.store)
    top, bottom, shoes = site.box(alternatives=1)["outfits"][0]["items"]
    for fields in ({"budget": 1}, {"budget": 2}, {"price_ranges": {"top": [0, 1]}}):
        site.box(**fields)
    assert site.admin("GET", "/v1/reports/empty")["boxes"] == {
        "asked": 4,
        "empty": 3,
        "causes": [{"cause": "budget", "count": 2}, {"cause": "price_ranges", "count": 1}],
    }
    for visitor, kind, *items in [
        ("a", "dislike", top),
        ("b", "dislike", top),
        ("a", "dislike", shoes),
        ("a", "dislike", bottom),
        ("a", "like", bottom),
        ("a", "dislike", top, bottom, shoes),
        ("a", "like", top, bottom, shoes),
        ("b", "dislike", top, bottom, shoes),
        ("c", "like", bottom, shoes),
        ("c", "cart", top, shoes),
    ]:
        site.react(kind, *items, visitor=visitor)
    assert [
        (one["item"]["id"], one["dislikes"], one["liked_outfits"], one["disliked_outfits"])
        for one in site.admin("GET", "/v1/reports/disliked")
    ] == [(shoes, 1, 2, 1), (top, 2, 1, 1)]

"""Stock and rules, on one machine and on several."""

import os
import shutil
import time
from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boxrec
from boxrec.serve.live.shelf import LiveShelf, bring_up_to_date
from boxrec.serve.live.stock import StockUpdate
from boxrec.serve.shelf import Shelf
from boxrec.shared.events.database import Database
from boxrec.shared.events.schema import CHANGES, HOUR, Change, now
from boxrec.shared.storage import Folder
from tests.serve.storefront import Storefront, refusal
from tests.shop import until


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr("boxrec.serve.live.upkeep.CHANGES_SECONDS", 0.02)


def item_now(shop, id):
    shelf = Shelf(shop.snapshot())
    return bring_up_to_date(shelf, Folder.at(shop.store)).view(shelf.row_of[id])


def test_a_change_holds_at_once_for_every_worker_and_after_a_restart(shop):
    one, other = Storefront(shop.store), Storefront(shop.store)
    gone, cheap, *_ = other.offered()
    assert one.restock({"id": gone, "stock": 0}, {"id": cheap, "price": 0.1 + 0.2})["changed"] == 2
    for worker in (other, one, Storefront(shop.store)):
        assert gone not in worker.offered()
        assert worker.offered()[cheap]["price"] == 0.3
    one.restock({"id": gone, "stock": 3.0, "price": 1})
    assert gone in other.offered()


def test_only_a_later_export_undoes_a_change(shop):
    Storefront(shop.store).restock({"id": "top-001", "size": "xs", "stock": 0})
    shop.refresh()
    assert "XS" not in item_now(shop, "top-001").sizes
    os.utime(shop.catalogue, (time.time(), time.time()))
    shop.refresh()
    assert "XS" in item_now(shop, "top-001").sizes


def test_an_export_dated_ahead_does_not_shut_changes_out(shop):
    os.utime(shop.catalogue, (time.time() + 7200,) * 2)
    shop.refresh()
    Storefront(shop.store).restock({"id": "top-001", "stock": 0})
    assert not item_now(shop, "top-001").in_stock


def test_an_item_that_sells_out_while_its_snapshot_is_built_stays_sold_out(shop, without_ray):
    shop.write([*shop.rows(), shop.copy_of(shop.rows()[0], "new")])
    answer = Storefront(shop.store).restock({"id": "new", "stock": 0}, {"id": "top-001", "stock": 1})
    assert answer == {"changed": 1, "unknown": [{"id": "new", "stock": 0}]}
    shop.refresh()
    assert not item_now(shop, "new").in_stock


@pytest.mark.parametrize(
    ("change", "code", "field"),
    [
        ({"id": "top-001"}, "missing_field", "[1].stock"),
        ({"id": "top-001", "price": 1.999}, "invalid_field", "[1].price"),
        ({"id": "top-001", "stock": 0.5}, "invalid_field", "[1].stock"),
        ({"id": "top-001", "price": 0}, "invalid_field", "[1].price"),
        ({"id": "top-001", "stok": 1}, "unknown_field", "[1].stok"),
    ],
)
def test_a_bad_change_is_named_and_none_of_its_list_is_made(shop, change, code, field):
    answer = Storefront(shop.store).restock({"id": "top-001", "stock": 0}, change, status=422)
    assert refusal(answer) == (code, field)
    assert item_now(shop, "top-001").in_stock


def test_changes_that_meet_nothing_are_refused(shop):
    backend = Storefront(shop.store)
    assert refusal(backend.restock({"id": "top-1", "stock": 0}, status=422)) == ("unknown_item", "[0].id")
    assert refusal(backend.restock({"id": "top-001", "size": "9", "stock": 0}, status=422))[1] == "[0].size"


updates = st.builds(
    StockUpdate,
    id=st.just("top-001"),
    size=st.sampled_from([None, "S", "m", "M"]),
    stock=st.none() | st.integers(0, 2),
    price=st.none() | st.integers(1, 3),
)


@settings(max_examples=40)
@given(st.lists(updates, max_size=6).flatmap(lambda made: st.permutations(list(enumerate(made)))))
def test_changes_hold_in_the_order_made_whatever_order_they_arrive_in(published, arriving):
    live, database, start = LiveShelf(Shelf(published.snapshot())), Database(None), now()
    row = live.shelf.row_of["top-001"]
    expected = {
        variant.size: [variant.stock, variant.price] for variant in live.shelf.shown([row])[0].variants
    }
    for place, update in arriving:
        change = Change("stock", update.key, start + place, msgspec.json.encode(update).decode())
        database.add(CHANGES, msgspec.json.encode([change]))
        live.current(database)
    for _, update in sorted(arriving):
        for size in [update.size.upper()] if update.size else expected:
            stock, price = expected[size]
            expected[size] = [
                stock if update.stock is None else update.stock,
                100 * (update.price or 0) or price,
            ]
    assert {
        variant.size: [variant.stock, variant.price] for variant in live.shelf.shown([row])[0].variants
    } == expected


def test_a_rule_holds_between_its_dates(shop, monkeypatch):
    one, other = Storefront(shop.store), Storefront(shop.store)
    id, *_ = other.offered()
    start, end = ((datetime.now(UTC) + timedelta(hours=hours)).isoformat() for hours in (1, 2))
    rule = {"action": "block", "items": [id, "typo"], "start": start, "end": end}
    stored = one.admin("PUT", "/v1/rules/recall", rule)
    assert (stored["in_force"], stored["unknown"]) == (False, ["typo"])
    assert other.admin("GET", "/v1/rules") == [stored]
    for hours, offered in ((0.9, True), (1.1, False), (2.1, True)):
        monkeypatch.setattr("boxrec.serve.live.shelf.now", lambda hours=hours: now() + hours * HOUR)
        assert (id in other.offered()) == offered


def test_a_rule_is_checked_replaced_and_deleted(shop):
    backend = Storefront(shop.store)
    first, second, *_ = backend.offered()
    for id in (first, second):
        backend.admin("PUT", "/v1/rules/recall", {"action": "block", "items": [id]})
        assert id not in backend.offered()
    assert len(backend.admin("GET", "/v1/rules")) == 1
    backwards = {"start": "2030-01-02T00:00:00Z", "end": "2030-01-01T00:00:00Z", "tags": ["sale"]}
    for fields, field in ((backwards, "end"), ({}, "items")):
        assert refusal(backend.admin("PUT", "/v1/rules/x", {"action": "boost"} | fields, 422))[1] == field
    backend.admin("DELETE", "/v1/rules/recall", status=204)
    assert {first, second} <= backend.offered().keys()
    backend.admin("DELETE", "/v1/rules/recall", status=404)


def test_machines_hand_each_other_stock_and_rules(shop, tmp_path):
    with Storefront(shop.store) as one, Storefront(shop.store, state=tmp_path / "other") as other:
        sold, blocked, *_ = one.offered()
        one.restock({"id": sold, "stock": 0})
        other.admin("PUT", "/v1/rules/recall", {"action": "block", "items": [blocked]})
        assert until(lambda: not {sold, blocked} & {*one.offered(), *other.offered()})
    assert not {sold, blocked} & Storefront(shop.store, state=tmp_path / "new").offered().keys()


def test_a_server_that_cannot_write_serves_boxes_and_follows_the_others(shop):
    with Storefront(shop.store) as writer, Storefront(shop.store, state=shop.catalogue) as reader:
        sold, *_ = reader.offered()
        assert refusal(reader.restock({"id": sold, "stock": 0}, status=503))[0] == "read_only"
        assert reader.react("like", sold).status_code == 503
        writer.restock({"id": sold, "stock": 0})
        assert until(lambda: sold not in reader.offered())


def test_a_read_only_server_has_the_changes_that_a_killed_one_never_handed_on(shop, monkeypatch):
    killed = Storefront(shop.store)
    sold, *_ = killed.offered()
    killed.restock({"id": sold, "stock": 0})
    access = os.access  # permissions do not bind root
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK and access(path, mode))
    reader = Storefront(shop.store)
    assert sold not in reader.offered()
    assert reader.react("like", sold).status_code == 503


def test_reading_a_store_creates_nothing_in_it(shop):
    shutil.rmtree(shop.store / "live", ignore_errors=True)
    before = set(shop.store.rglob("*"))
    assert item_now(shop, "top-001").in_stock
    assert set(shop.store.rglob("*")) == before


def test_a_damaged_database_stops_the_start_and_is_rebuilt_from_the_store(shop, tmp_path):
    with Storefront(shop.store, state=tmp_path / "other") as backend:
        sold, *_ = backend.offered()
        backend.restock({"id": sold, "stock": 0})
    Folder.at(shop.store).write("live/state.db", b"not a database" * 100)
    with pytest.raises(boxrec.BoxrecError, match=r"state\.db is damaged"):
        Storefront(shop.store)
    shutil.rmtree(shop.store / "live")
    assert sold not in Storefront(shop.store).offered()

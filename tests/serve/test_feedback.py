"""Feedback and sales, and what comes of them."""

import gzip
import json
import sqlite3
from datetime import UTC, datetime, timedelta
from itertools import combinations

import pytest
from click.testing import CliRunner

from boxrec.batch.catalogue import read_catalogue
from boxrec.batch.labels import read_labels
from boxrec.jobs.cli import main
from boxrec.shared.events.schema import visitor_key
from tests.serve.storefront import ADMIN, Storefront, refusal
from tests.shop import until


def command(shop, name, *arguments):
    done = CliRunner().invoke(main.commands["feedback"], [name, "--store", str(shop.store), *arguments])
    assert done.exit_code == 0, done.output
    return done.stdout


def rows(shop, query):
    return sqlite3.connect(shop.store / "live/state.db").execute(query).fetchall()


def test_a_retry_counts_once_and_another_visitors_id_is_no_retry(shop):
    one, other = Storefront(shop.store), Storefront(shop.store)
    assert one.react("like", "top-001", event_id="1").json() == {"recorded": 1, "repeated": 0}
    assert other.react("like", "top-001", event_id="1").json() == {"recorded": 0, "repeated": 1}
    assert other.react("like", "top-001", event_id="1", visitor="bob").json()["recorded"] == 1
    assert [one.sell("o1", item, 5)["recorded"] for item in ("top-001", "socks", "socks")] == [1, 1, 0]
    assert rows(shop, "select count(*), sum(amount) from feedback") == [(4, 1000)]


def test_bad_feedback_names_its_field(shop):
    site = Storefront(shop.store)
    assert refusal(site.react("purchase", "top-001")) == ("invalid_field", "[0].kind")
    assert refusal(site.react("like", "socks")) == ("unknown_item", "[0].items")
    assert refusal(site.react("like", "top-001", "top-002")) == ("invalid_field", "[0].items")
    assert refusal(site.sell("o1", "socks", 5, at="2999-01-01T00:00:00Z", status=422))[1] == "[0].at"
    assert rows(shop, "select * from feedback") == []


def test_public_feedback_is_limited_and_the_backends_is_not(shop):
    site = Storefront(shop.store, feedback_rate=2)
    *allowed, refused = (site.react("like", "top-001") for _ in range(3))
    assert [answer.status_code for answer in (*allowed, refused)] == [200, 200, 429]
    assert 0 < int(refused.headers["Retry-After"]) <= 60
    site.headers.update(ADMIN)
    assert site.react("like", "top-001").status_code == 200


def test_boxes_are_recorded_with_the_cause_of_an_empty_one(shop):
    with Storefront(shop.store) as site:
        full, empty = site.box(visitor="ann", alternatives=1), site.box(budget=1)
        look = site.post("/v1/looks", json={"item": full["items"][0]["id"]}).json()
    query = "select visitor, cause, json_array_length(outfits) from shown where id = '{box_id}'"
    for answer, visitor in ((full, "ann"), (full["alternatives"][0], "ann"), (look, None)):
        assert rows(shop, query.format(**answer)) == [(visitor_key(visitor), None, len(answer["outfits"]))]
    assert rows(shop, query.format(**empty)) == [(None, "budget", 0)]


def test_a_nearly_full_disk_stops_only_the_record_of_boxes(shop, monkeypatch):
    monkeypatch.setattr("boxrec.serve.live.shown.SPARED_BYTES", 2**62)
    monkeypatch.setattr("boxrec.serve.live.shown.MOST_WAITING", 1)
    with Storefront(shop.store) as site:
        boxes = [site.box(visitor="ann") for _ in range(3)]
        assert site.react("like", boxes[-1]["items"][0]["id"]).json()["recorded"] == 1
        assert "boxrec_shown_dropped_total 2.0" in site.admin("GET", "/metrics")
    assert rows(shop, "select * from shown where visitor is not null") == []


def test_the_mean_hit_ratio_is_that_of_equations_20_and_21(shop):
    site = Storefront(shop.store)
    small, large, _ = (site.box(budget=budget) for budget in (400, 900, 500))
    first, second, third, *_ = (item["id"] for item in large["items"])
    site.react("like", first, box_id=large["box_id"])
    site.react("dislike", first, box_id=large["box_id"])  # the latest holds
    site.react("cart", second, box_id=large["box_id"])
    site.sell("o1", third, 5, box_id=large["box_id"])
    site.react("like", "bag-001", *reversed(small["outfits"][0]["items"]), box_id=small["box_id"])
    site.react("like", first, box_id="no such box")

    found = site.admin("GET", "/v1/reports/hits?days=1")
    items, outfits = len(large["items"]), len(small["outfits"])
    assert (found["shown"] >= 3, found["judged"]) == (True, 2)
    expected = {"liked": (0 + 2 / items) / 2, "not_disliked": (1 + (items - 1) / items) / 2}
    assert found["items"] == pytest.approx(expected, abs=1e-4)
    assert found["outfits"] == pytest.approx({"liked": (1 / outfits + 0) / 2, "not_disliked": 1}, abs=1e-4)
    assert json.loads(command(shop, "hits", "--json")) == found
    assert f"items: {found['items']['liked']:.3f} liked" in command(shop, "hits")


def test_training_reads_the_label_files(shop, tmp_path):
    site = Storefront(shop.store)
    site.react("dislike", "top-001", "bottom-001", "shoes-001")
    site.react("like", "shoes-001", "top-001", "bottom-001")
    site.react("dislike", "top-002", "bottom-002", "shoes-002")
    site.react("like", "dress-001", "shoes-003")
    site.react("dislike", "top-004", "bottom-004")
    site.react("like", "top-005")
    files = [tmp_path / "outfits", tmp_path / "pairs"]
    for file in files:
        file.write_text(command(shop, "labels", "--kind", file.name))
        assert file.read_text() == site.admin("GET", f"/v1/labels/{file.name}")
    labels = read_labels(list(map(str, files)), read_catalogue(shop.catalogue))
    assert not labels.problems
    good, bad = ({(pair.first, pair.second) for pair in labels.pairs if pair.good == side} for side in (1, 0))
    assert good == {*combinations(("top-001", "bottom-001", "shoes-001"), 2), ("shoes-003", "dress-001")}
    assert bad == {*combinations(("top-002", "bottom-002", "shoes-002"), 2), ("top-004", "bottom-004")}


def test_orders_come_out_with_their_returns_and_as_text(shop, tmp_path):
    site = Storefront(shop.store)
    for item in ("top-001", "bottom-001", "socks"):
        site.sell("=1+1", item, 5)
    site.sell("=1+1", "top-001", 5, kind="return")
    site.sell("older than the records", "top-001", 5, kind="return")
    (tmp_path / "orders.csv").write_text(text := command(shop, "labels", "--kind", "orders"))
    assert not read_labels([str(tmp_path / "orders.csv")], read_catalogue(shop.catalogue)).problems
    assert sorted(text.splitlines()) == [
        "'=1+1,bottom-001,0",
        "'=1+1,top-001,1",
        "order_id,item_id,returned",
    ]


def test_held_out_visitors_get_nothing_from_any_server_and_count_in_revenue(shop):
    one, other = Storefront(shop.store, holdout=0.5), Storefront(shop.store, holdout=0.5)
    one.sell("before entering", "top-001", 1000, visitor="v0")
    groups = {200: [], 204: []}
    for visitor in (f"v{number}" for number in range(12)):
        first, again = (
            site.post("/v1/boxes", json={"budget": 400, "visitor": visitor}) for site in (one, other)
        )
        assert first.status_code == again.status_code
        groups[first.status_code].append(visitor)
    shown, held_out = groups.values()
    one.sell("o1", "top-001", 60.5, visitor=shown[0])
    one.sell("o1", "socks", 10, visitor=shown[0])
    one.sell("o1", "socks", 10, kind="return")
    one.sell("o2", "top-001", 12, visitor=held_out[0])
    one.sell("o3", "top-001", 99, visitor="never asked for a box")

    found = one.admin("GET", "/v1/reports/revenue")
    assert [found[group]["visitors"] for group in ("shown", "held_out")] == [len(shown), len(held_out)]
    gain = pytest.approx(60.5 / len(shown) - 12 / len(held_out), abs=1e-4)
    assert found["gain_per_visitor"] == {"value": gain, "low": None, "high": None}
    assert json.loads(command(shop, "revenue", "--json")) == found
    assert "Too few buyers" in command(shop, "revenue")


@pytest.mark.parametrize("by_command", [False, True])
def test_a_forgotten_visitor_leaves_every_machine_and_the_store(shop, tmp_path, monkeypatch, by_command):
    monkeypatch.setattr("boxrec.serve.live.upkeep.EVENTS_SECONDS", 0.02)
    monkeypatch.setattr("boxrec.serve.live.upkeep.CHANGES_SECONDS", 0.02)
    ann = "ann/1@example.com"

    def holders(visitor):
        files = [gzip.decompress(path.read_bytes()) for path in shop.store.glob("events/[fs]*/*.gz")]
        labels = [site.admin("GET", "/v1/labels/outfits").encode() for site in (one, other)]
        return sum(visitor_key(visitor).encode() in content for content in (b"".join(files), *labels))

    with Storefront(shop.store) as one, Storefront(shop.store, state=tmp_path / "other") as other:
        for site, visitor in ((one, "bob"), (other, "bob"), (other, ann)):
            site.react("like", *site.box(visitor=visitor)["outfits"][0]["items"], visitor=visitor)
        assert until(lambda: holders(ann) == 3)
        if by_command:
            command(shop, "forget", ann)
        else:
            one.admin("DELETE", f"/v1/visitors/{ann}", status=204)
        assert until(lambda: holders(ann) == 0)
    assert (holders(ann), holders("bob")) == (0, 3)
    assert rows(shop, f"select * from shown where visitor = '{visitor_key(ann)}'") == []


def test_old_events_expire(shop):
    long_ago = (datetime.now(UTC) - timedelta(days=3)).isoformat()
    with Storefront(shop.store) as site:
        site.sell("old", "top-001", 5, at=long_ago)
        site.sell("new", "top-001", 5)
    assert len(list(shop.store.glob("events/feedback/*"))) == 2
    with Storefront(shop.store, keep_days=2):
        assert until(lambda: len(list(shop.store.glob("events/feedback/*"))) == 1)
    assert rows(shop, "select order_id from feedback") == [("new",)]

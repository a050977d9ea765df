import gzip
import os
import shutil
import sqlite3
import tempfile

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boxrec.shared.errors import BoxrecError
from boxrec.shared.events.database import Database
from boxrec.shared.events.exchange import Exchange, gathered
from boxrec.shared.events.place import database_path
from boxrec.shared.events.revenue import Sums, estimate, is_held_out, revenue
from boxrec.shared.events.schema import (
    CHANGES,
    EVENTS,
    FEEDBACK,
    FORMAT,
    HOUR,
    SHOWN,
    Feedback,
    Shown,
    now,
    visitor_key,
)
from boxrec.shared.storage import Folder
from tests.fixtures.write_events import answers
from tests.shop import ROOT


def add(database, table, *rows):
    return database.add(table, msgspec.json.encode(rows))


def like(id, at, visitor):
    return Feedback(str(id), at, visitor, "like", ["a"], "top", None)


def contents(database):
    stock = database.values("select json_array(key, value) from changes where kind = 'stock'", kind=tuple)
    return set(database.values("select id from feedback")), dict(stock)


steps = st.tuples(
    st.integers(0, 1),
    st.sampled_from(["like", "stock", "erase", "sync", "sync", "tidy"]),
    st.sampled_from("ab"),
)


@settings(max_examples=40)
@given(st.lists(steps, min_size=5, max_size=25))
def test_machines_and_the_store_end_with_what_one_machine_would_have(script):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr("boxrec.shared.events.exchange.SPARE_FILES", 1)
        store, machines = Folder.at(folder), [Database(None) for _ in range(3)]
        exchanges = [
            [Exchange(store, machine, table) for table in (CHANGES, FEEDBACK)] for machine in machines
        ]
        likes, stock = {}, {}
        for step, (machine, action, name) in enumerate(script):
            if action == "like":
                add(machines[machine], FEEDBACK, like(step, now(), name))
                likes[str(step)] = name
            elif action == "stock":
                machines[machine].change("stock", [(name, step)])
                stock[name] = str(step)
            elif action == "erase":
                machines[machine].change("erasure", [(name, None)])
                likes = {id: visitor for id, visitor in likes.items() if visitor != name}
            else:
                for exchange in exchanges[machine]:
                    getattr(exchange, action)()
        for machine in (0, 1, 0, 2):  # the last is new, and has only the store to go by
            for exchange in exchanges[machine]:
                exchange.sync()
        assert [contents(machine) for machine in machines] == [(set(likes), stock)] * 3
        files = [gzip.decompress(store.read(name)) for name in store.entries("events/feedback")]
        assert {row["id"] for file in files for row in msgspec.json.decode(file)} == set(likes)


def test_small_files_are_merged_and_bad_ones_passed_over(tmp_path):
    store, database, other = Folder.at(tmp_path), Database(None), Database(None)
    exchange = Exchange(store, database, FEEDBACK)
    for id in range(5):
        add(database, FEEDBACK, like(id, HOUR, "a"))
        exchange.sync()
    exchange.tidy()
    (merged,) = store.entries("events")
    store.write("events/feedback/1-0a.v1.json.gz", store.read(merged)[:-9])
    store.write("events/feedback/1-0b.v1.json.gz", b"")
    store.write("events/feedback/1-0c.v99.json.gz", gzip.compress(b'[{"new": 1}]'))
    Exchange(store, other, FEEDBACK).pull()
    assert contents(other) == contents(database)


def test_expiry_spares_rules_and_the_stock_that_still_overrides_an_export():
    database = Database(None)
    database.change("rule", [("old rule", 1)])
    database.change("stock", [("before the export", 1)])
    exported = database.value("select max(at) from changes") + 1
    database.change("stock", [("after it", 1)])
    database.expire(now() + HOUR, exported)
    assert set(database.values("select key from changes")) == {"old rule", "after it"}


def test_the_held_out_share_is_met_and_a_larger_one_keeps_a_smaller():
    keys = [visitor_key(str(number)) for number in range(20_000)]
    none, small, large = ({key for key in keys if is_held_out(key, share)} for share in (0, 0.1, 0.2))
    assert not none
    assert small < large
    assert len(small) == pytest.approx(2000, abs=130)  # three deviations


def test_revenue_counts_the_orders_made_during_the_experiment_less_their_returns():
    generator, database = np.random.default_rng(0), Database(None)
    groups = [generator.integers(1, 9000, size) * (generator.random(size) < 0.3) for size in (900, 300)]
    groups[0] *= 2
    shown, sales = [Shown("later", 50, None, "box", "1", [], [], [], None, 0, False)], []
    for held_out, spent in enumerate(groups):
        for number, amount in enumerate(spent.tolist()):
            id = f"{held_out}-{number}"
            shown += [
                Shown(f"{id}-{at}", at, id, "box", "1", [], [], [], None, 0.25, held_out) for at in (10, 30)
            ]
            lines = [(5, "purchase", "early", 77), (60, "purchase", "late", 77)]
            lines += [(20, "purchase", "o", amount + 500), (70, "return", "o", 500)] if amount else []
            for at, kind, order, paid in lines:
                sales.append(Feedback(f"{id}-{at}", at, id, kind, ["a"], "top", None, id + order, paid))
    add(database, SHOWN, *shown)
    add(database, FEEDBACK, *sales)

    found = revenue(database, 0, "EUR")
    error = groups[0].std(ddof=1) * np.sqrt(1 / 900 + 1 / 300)
    interval = (groups[0].mean() - groups[1].mean() + np.array([-1.96, 1.96]) * error) / 100
    assert (found.gain_per_visitor.low, found.gain_per_visitor.high) == pytest.approx(
        tuple(interval), abs=0.001
    )
    assert (found.verdict, found.held_out.buyers) == ("earns", np.count_nonzero(groups[1]))


@pytest.mark.parametrize("lift", [1, 1.3])
def test_the_interval_seldom_misses_a_known_gain_on_skewed_orders(lift):
    generator = np.random.default_rng(0)

    def group(visitors, rate):
        orders = generator.lognormal(4, 0.9, generator.binomial(visitors, rate))
        return Sums(visitors, len(orders), orders.sum(), orders @ orders)

    gain = 0.03 * (lift - 1) * np.exp(4 + 0.9**2 / 2)
    found = [estimate(group(18_000, 0.03 * lift), less=group(2000, 0.03)) for _ in range(2000)]
    assert np.mean([each.low > gain for each in found]) < 0.025
    assert np.mean([each.high < gain for each in found]) < 0.025
    assert np.mean([each.low < gain < each.high for each in found]) < 0.999  # nor is it needlessly wide


def test_a_store_on_a_network_mount_has_its_database_elsewhere(tmp_path, monkeypatch):
    device, mounts = tmp_path.stat().st_dev, tmp_path / "mountinfo"
    monkeypatch.setattr("boxrec.shared.events.place.MOUNTS", mounts)
    for kind, inside in (("ext4", True), ("nfs4", False), ("fuse.gcsfuse", False)):
        mounts.write_text(f"36 35 {os.major(device)}:{os.minor(device)} / /mnt rw shared:1 - {kind} x rw\n")
        assert database_path(Folder.at(tmp_path)).is_relative_to(tmp_path) == inside


@pytest.mark.parametrize(
    "kept", sorted((ROOT / "tests/fixtures").glob("events-*")), ids=lambda path: path.name
)
@pytest.mark.parametrize("part", ["live", "events"])
def test_the_database_and_the_files_of_every_format_still_give_their_answers(kept, part, tmp_path):
    shutil.copytree(kept / part, tmp_path / part)
    database = gathered(Folder.at(tmp_path), CHANGES, *EVENTS)
    expected = msgspec.json.decode((kept / "answers.json").read_bytes())
    assert {name: answer for name, answer in answers(database).items() if answer} == expected
    assert add(database, FEEDBACK, like("new", now(), "a")) == 1


def test_todays_format_is_kept_as_a_fixture():
    assert (ROOT / f"tests/fixtures/events-{FORMAT}").is_dir(), "run python -m tests.fixtures.write_events"


def test_a_newer_database_is_refused(tmp_path):
    sqlite3.connect(tmp_path / "state.db").execute(f"pragma user_version = {FORMAT + 1}")
    with pytest.raises(BoxrecError, match="upgrade"):
        Database(tmp_path / "state.db")

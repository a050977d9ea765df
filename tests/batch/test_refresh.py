import json
import os
import shutil
from collections import Counter
from datetime import timedelta

import pytest
import torch

import boxrec
from boxrec.batch import limits, training
from boxrec.batch.model import SCORER, Model
from boxrec.batch.nightly import night, plan, retention, scoring
from boxrec.batch.nightly.forecast import forecast
from boxrec.batch.scorers.base import Features
from boxrec.batch.scorers.towers import Towers
from boxrec.shared.features import FeatureTable
from boxrec.shared.release import roll_back
from boxrec.shared.slots import SLOT_PAIRS
from boxrec.shared.status import read_status
from boxrec.shared.storage import Folder
from tests.shop import all_scores, largest_gap, run

pytestmark = pytest.mark.usefixtures("without_ray")


def error_against_the_plain_formula(shop):
    snapshot, model = shop.snapshot(), Model(Folder.at(shop.model))
    scorer, table = (
        model.card.load_scorer(model.read(SCORER)),
        FeatureTable(Folder.at(shop.store), model.card.encoder.hash),
    )
    texts = [snapshot.items.item(row).text for row in range(len(snapshot.items))]
    arrays = {name: table.read(snapshot.items.text("photo"), name) for name in model.card.sizes}
    items, stored = (
        Features.of_items(arrays, texts, snapshot.slots, model.card.vocabulary),
        all_scores(snapshot),
    )
    errors = []
    for position, name in enumerate(model.card.pairs):
        pairs = [
            pair for pair in stored if "-".join(snapshot.slots[snapshot.row_of[id]] for id in pair) == name
        ][-1000:]
        first, second = (
            items.rows(torch.tensor([snapshot.row_of[pair[side]] for pair in pairs])) for side in (0, 1)
        )
        plain = 255 * scorer.probabilities(position, first, second)
        errors.append((plain - torch.tensor([stored[pair] for pair in pairs])).abs().max())
    return max(errors)


def pairs_among(rows):
    counts = Counter({row["id"]: row["slot"] for row in rows}.values())
    return sum(counts[first] * counts[second] for first, second in SLOT_PAIRS)


def test_the_first_refresh_scores_every_pair_and_encodes_nothing_that_training_did(published):
    report = published.snapshot().release.report
    assert (report.encoded, report.scored_pairs) == (0, pairs_among(published.rows()))
    assert error_against_the_plain_formula(published) <= 0.51


def test_a_night_does_only_what_is_new_and_the_forecast_says_how_much(shop):
    rows, before = shop.rows(), shop.snapshot()
    gone, retitled, new = "bottom-002", "top-003", shop.copy_of(rows[-1], "new")
    twin = new | {"id": "twin"}
    rows = [
        row | {"title": "Plain red shirt"} if row["id"] == retitled else row
        for row in rows
        if row["id"] != gone
    ]
    shop.write([twin, *reversed(rows), new])
    files = sorted(shop.store.rglob("*"))
    expected = forecast(str(shop.catalogue), Folder.at(shop.store), night.Options())
    assert sorted(shop.store.rglob("*")) == files

    report = shop.refresh()

    unchanged = [row for row in rows if row["id"] != retitled]
    assert (report.encoded, report.scored_pairs) == (1, pairs_among(shop.rows()) - pairs_among(unchanged))
    assert (expected.photos_to_encode, expected.pairs_to_score) == (report.encoded, report.scored_pairs)
    assert set(before.release.tiles) < set(shop.snapshot().release.tiles)
    assert gone not in shop.snapshot().row_of
    assert error_against_the_plain_formula(shop) <= 0.51


def test_a_new_photo_at_the_same_path_is_encoded(shop):
    row = shop.rows()[0]
    shutil.copy(shop.folder / shop.copy_of(row, "other")["image"], shop.folder / row["image"])
    assert shop.refresh().encoded == 1


def test_price_stock_size_and_audience_need_no_model_and_no_ray(shop):
    shop.write(
        [
            row | {"price": "10", "stock": "3", "size": row["size"] + "L", "gender": "women"}
            for row in shop.rows()
        ]
    )
    for photo in shop.folder.glob("images/*"):
        os.utime(photo)
    done = run(
        "refresh",
        shop.catalogue,
        "--store",
        shop.store,
        "--json",
        env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"},
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "lancedb" in imported
    assert "Photos" not in done.stderr
    assert not imported & {"torch", "ray"}
    report = json.loads(done.stdout)
    assert (report["encoded"], report["scored_pairs"]) == (0, 0)
    assert {item.price for item in boxrec.Recommender(shop.store).box(budget=100).items} == {10}


def test_a_new_model_scores_again_from_the_same_features(shop, encoder):
    looks, options = [str(shop.folder / "looks.csv")], training.Options(encoder=str(encoder), epochs=1)
    training.train(str(shop.catalogue), looks, Folder.at(shop.store), Folder.at(shop.model), options)
    report = shop.refresh(model=str(shop.model))
    assert (report.encoded, report.scored_pairs) == (0, pairs_among(shop.rows()))
    assert error_against_the_plain_formula(shop) <= 0.51


def test_many_nights_stay_small_and_equal_a_fresh_build(shop, monkeypatch):
    monkeypatch.setattr(plan, "MOST_STRIPS", 4)
    monkeypatch.setattr(retention, "UNUSED_AGE", timedelta(0))
    originals = list({row["id"]: row for row in shop.rows()}.values())
    rows = originals
    for number in range(11):
        rows = [
            *(row for place, row in enumerate(rows) if place % 60 != 30),
            shop.copy_of(originals[number * 20], f"n{number}"),
        ]
        shop.write(rows)
        assert shop.refresh(keep=2).scored_pairs < pairs_among(rows) / 20
    aged = shop.snapshot()
    shop.refresh(rebuild=True, keep=2)
    fresh = shop.snapshot()

    assert largest_gap(aged, fresh) <= 1
    assert sum(tile.file.size for tile in aged.release.tiles) < 2 * sum(
        tile.file.size for tile in fresh.release.tiles
    )
    needed = {tile.file.name for snapshot in (aged, fresh) for tile in snapshot.release.tiles}
    assert {f"tiles/{path.name}" for path in shop.store.glob("tiles/*")} == needed
    (table,) = FeatureTable.all(Folder.at(shop.store))
    assert (
        set(fresh.items.text("photo"))
        <= set(table.rows)
        == {path.name for path in shop.store.glob("thumbnails/*")}
    )
    assert len(table.rows) < len(originals)


def test_a_run_that_dies_leaves_the_snapshot_and_the_next_resumes(shop, monkeypatch):
    before, rows = shop.snapshot().release, shop.rows()
    shop.write([*rows, shop.copy_of(rows[0], "new")])
    finished, score = [], scoring.TileScorer.__call__

    def dying(self, job):
        if len(finished) == 2:
            raise KeyboardInterrupt
        finished.append(job.pairs)
        return score(self, job)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(scoring.TileScorer, "__call__", dying)
        shop.refresh()
    assert shop.snapshot().release == before
    assert "interrupted" in read_status(Folder.at(shop.store)).failure.message
    report = shop.refresh()
    assert (report.encoded, report.scored_pairs) == (
        0,
        pairs_among(shop.rows()) - pairs_among(rows) - sum(finished),
    )
    assert error_against_the_plain_formula(shop) <= 0.51


def test_of_two_refreshes_at_once_the_slower_is_refused(shop, monkeypatch):
    winners, settle = [], night.Night.settle

    def overtaken(self, photos):
        monkeypatch.setattr(night.Night, "settle", settle)
        winners.extend(shop.refresh(keep=2) for _ in range(3))  # retention frees the slow run's number
        return settle(self, photos)

    monkeypatch.setattr(night.Night, "settle", overtaken)
    with pytest.raises(boxrec.BoxrecError, match="another run published"):
        shop.refresh()
    assert shop.snapshot().release.snapshot == winners[-1].snapshot


def test_a_device_short_of_memory_gets_smaller_blocks(shop, monkeypatch):
    scores = Towers.scores

    def cramped(self, pair, rows, columns, *rest):
        if len(rows) * len(columns) > 1500:
            raise torch.OutOfMemoryError
        return scores(self, pair, rows, columns, *rest)

    monkeypatch.setattr(Towers, "scores", cramped)
    assert shop.refresh(rebuild=True).scored_pairs == pairs_among(shop.rows())
    assert error_against_the_plain_formula(shop) <= 0.51


def test_scores_that_stray_from_the_plain_formula_are_not_published(shop, monkeypatch):
    scores = Towers.scores
    monkeypatch.setattr(Towers, "scores", lambda *arguments: scores(*arguments) + 2)
    with pytest.raises(boxrec.BoxrecError, match="from the plain formula"):
        shop.refresh(rebuild=True)
    assert shop.snapshot().release.number == 1


def test_bad_rows_and_photos_are_reported_and_the_rest_goes_on(shop):
    rows = shop.rows()
    (shop.folder / "page.jpg").write_text("<html>")
    images = {"missing": "nowhere.jpg", "html": "page.jpg", "outside": "../shop/page.jpg"}
    shop.write(
        [
            *rows,
            rows[0] | {"id": "free", "price": "ask us"},
            *(rows[0] | {"id": id, "image": image} for id, image in images.items()),
        ]
    )
    (shop.folder / rows[0]["image"]).unlink()

    for report in (shop.refresh(), shop.refresh()):
        problems = {problem["id"]: problem for problem in report.problems}
        assert list(problems) == [rows[0]["id"], "free", *images]
        assert problems["html"]["row"] == len(rows) + 4
        assert "none of JPEG" in problems["html"]["reason"]
        assert "last good photo" in problems[rows[0]["id"]]["reason"]
        assert set(shop.snapshot().row_of) == {row["id"] for row in rows}


def truncated(shop):
    shop.write(shop.rows()[: len(shop.rows()) // 2])


def without_bags(shop):
    shop.write([row for row in shop.rows() if row["slot"] != "bag"])


def sold_out(shop):
    shop.write([row | {"stock": 0} for row in shop.rows()])


def in_dollars(shop):
    shop.write([row | {"currency": "USD"} for row in shop.rows()])


def truncated_while_the_live_items_are_damaged(shop):
    truncated(shop)
    next(shop.store.glob("items/*.arrow")).write_bytes(b"")


def photos_gone(shop):
    shutil.rmtree(shop.folder / "images")


def nothing_matches(shop):
    card = json.loads((shop.model / "model.json").read_text())
    card["pairs"]["top-shoes"]["threshold"] = 255
    (shop.model / "model.json").write_text(json.dumps(card))


@pytest.mark.parametrize(
    ("mishap", "reason"),
    [
        (truncated, "live items are not usable"),
        (without_bags, "in the slot bag"),
        (sold_out, "in stock would fall"),
        (in_dollars, "from EUR to USD"),
        (truncated_while_the_live_items_are_damaged, "live items are not usable"),
        (photos_gone, "photo that cannot be read"),
        (nothing_matches, "top-shoes match rate"),
    ],
)
def test_a_guard_stops_a_bad_night_until_it_is_forced(shop, mishap, reason):
    mishap(shop)
    with pytest.raises(boxrec.BoxrecError, match=f"{reason}.*--force"):
        shop.refresh(model=str(shop.model))
    status = read_status(Folder.at(shop.store))
    assert status.release == 1
    assert reason in status.failure.message
    shop.refresh(model=str(shop.model), force=True)
    status = read_status(Folder.at(shop.store))
    assert (status.release, status.failure) == (2, None)


def test_too_large_a_catalogue_is_refused_before_any_work(shop, monkeypatch):
    monkeypatch.setattr(limits, "MOST_PAIRS", pairs_among(shop.rows()))
    shop.refresh()
    shop.write([*shop.rows(), shop.rows()[0] | {"id": "one more"}])
    with pytest.raises(boxrec.BoxrecError, match="a store holds at most"):
        shop.refresh(force=True)


def test_rollbacks_walk_back_and_the_next_night_builds_on_them(shop):
    store, first = Folder.at(shop.store), shop.snapshot().release.snapshot
    shop.write([*shop.rows(), shop.copy_of(shop.rows()[0], "new")])
    second, _ = shop.refresh().snapshot, shop.refresh()
    assert [roll_back(store).snapshot, roll_back(store).snapshot] == [second, first]
    assert "new" not in shop.snapshot().row_of
    with pytest.raises(boxrec.BoxrecError, match="no earlier snapshot"):
        roll_back(store)
    assert shop.refresh().encoded == 0
    assert error_against_the_plain_formula(shop) <= 0.51


def test_a_rollback_passes_over_a_damaged_parent(shop):
    first = shop.snapshot().release.snapshot
    shop.refresh(), shop.refresh()
    (shop.store / "releases/2.json").write_text("{")
    assert roll_back(Folder.at(shop.store)).snapshot == first


def test_a_rollback_never_returns_to_a_snapshot_that_was_rolled_back(shop):
    store, first = Folder.at(shop.store), shop.snapshot().release.snapshot
    shop.refresh(), shop.refresh(), roll_back(store), shop.refresh()  # 4 is 2 again, and 5 follows it
    next(shop.store.glob("items/2-*.arrow")).unlink()
    assert roll_back(store).snapshot == first


def test_a_damaged_manifest_does_not_cost_the_snapshots_before_it(shop):
    shop.refresh(), shop.refresh()
    (shop.store / "releases/2.json").write_text("{")
    shop.refresh()
    assert read_status(Folder.at(shop.store)).releases == [4, 3, 1]


def test_retention_leaves_files_that_are_not_its_own(shop):
    own = [shop.store / name for name in ("items/1-front.jpg", "items/shirt #2.jpg", "readers/list.csv")]
    for path in own:
        path.parent.mkdir(exist_ok=True)
        path.touch()
        os.utime(path, (0, 0))
    shop.refresh()
    assert all(path.exists() for path in own)


def test_an_export_that_is_replaced_while_it_is_read_keeps_its_older_time(shop, monkeypatch):
    os.utime(shop.catalogue, (1000, 1000))
    read = night.read_usable
    monkeypatch.setattr(night, "read_usable", lambda *given: (read(*given), shop.catalogue.touch())[0])
    shop.refresh()
    assert shop.snapshot().release.exported.timestamp() == 1000


def test_a_write_that_is_refused_because_of_its_own_first_try_has_published(shop, monkeypatch):
    create = Folder.create
    monkeypatch.setattr(Folder, "create", lambda *given: create(*given) and create(*given))
    assert shop.refresh().snapshot == shop.snapshot().release.snapshot


def test_an_altered_card_in_the_store_is_refused_until_a_sound_model_is_given(shop):
    card = next(shop.store.glob("models/*/model.json"))
    card.write_text(card.read_text().replace('"effort": 0', '"effort": 1'))
    with pytest.raises(boxrec.BoxrecError, match=r"model\.json is missing or damaged"):
        shop.refresh()
    shop.refresh(model=str(shop.model))
    assert shop.refresh().scored_pairs == 0


@pytest.mark.parametrize("pattern", ["tiles/*", "items/2-*/data/*", "items/2-*.arrow", "releases/2.json"])
def test_a_refresh_mends_a_damaged_snapshot(shop, published, pattern):
    shop.refresh()
    damaged = next(shop.store.glob(pattern))
    damaged.write_bytes(bytes(damaged.stat().st_size))
    with pytest.raises(boxrec.BoxrecError, match="is damaged"):
        shop.snapshot()
    shop.refresh()
    assert largest_gap(shop.snapshot(), published.snapshot()) <= 1


def test_a_store_that_had_a_model_never_falls_back_to_the_stylist(shop):
    (shop.store / "releases/1.json").write_text("{")
    with pytest.raises(boxrec.BoxrecError, match="pass its model as --model"):
        shop.refresh()
    assert shop.refresh(model=str(shop.model)).encoded == 0

"""`boxrec bundles`, on a small shop whose users keep to one of four tastes."""

import csv
import io
import json
import pickle
import shutil

import numpy as np
import pytest
from click.testing import CliRunner

from boxrec.batch.bundles.choices import read_choices
from boxrec.batch.bundles.model import CARD
from boxrec.batch.bundles.rankers import RANKERS, Lesson
from boxrec.batch.bundles.training import Fit
from boxrec.batch.workers import Worker
from boxrec.jobs.cli import main
from boxrec.shared.storage import Folder

TASTES, BUNDLES, USERS, ITEMS = 4, 120, 160, 80
HEADERS = {"bundle-items": "bundle_id,item_id", "user-items": "user_id,item_id"}


def bundles(*arguments):
    return CliRunner().invoke(main, ["bundles", *map(str, arguments)], catch_exceptions=False)


def write(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, pairs in files.items():
        name = name.replace("_", "-")
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([HEADERS.get(name, "user_id,bundle_id").split(","), *pairs])
    return folder


def trained(folder, *options):
    result = bundles("train", folder, "--out", folder / "model", *options)
    assert result.exit_code == 0, result.stderr
    return folder / "model"


def ranked(model, *options):
    header, *rows = csv.reader(io.StringIO(bundles("rank", model, *options).stdout))
    assert header == ["user_id", "rank", "bundle_id"]
    lists = {}
    for user, rank, bundle in rows:
        lists.setdefault(user, []).append(bundle)
        assert int(rank) == len(lists[user])
    return lists


def pairs_of(path):
    return list(csv.reader(path.read_text().splitlines()))[1:]


@pytest.fixture(scope="module", params=RANKERS)
def shop(request, tmp_path_factory):
    """A number's taste is its remainder. No one has chosen the last bundle of each taste."""
    random = np.random.default_rng(0)

    def draw(owners, things, count):
        suiting = [np.arange(owner % TASTES, things, TASTES) for owner in range(owners)]
        return [
            (owner, thing)
            for owner, some in enumerate(suiting)
            for thing in random.choice(some, count, False)
        ]

    chosen = draw(USERS, BUNDLES - TASTES, 6)
    folder = write(
        tmp_path_factory.mktemp("bundles"),
        bundle_items=draw(BUNDLES, ITEMS, 4),
        user_items=draw(USERS, ITEMS, 5),
        train=[pair for place, pair in enumerate(chosen) if place % 6],
        test=chosen[::6],
    )
    trained(folder, "--ranker", request.param, "--epochs", 5)
    return folder


def test_each_user_gets_every_other_bundle_with_their_own_taste_first(shop):
    lists, chosen = ranked(shop / "model", "--top", 10**9), pairs_of(shop / "train.csv")

    assert list(lists) == list(map(str, range(USERS)))
    for user, listed in lists.items():
        own = [bundle for who, bundle in chosen if who == user]
        assert sorted(map(int, listed + own)) == list(range(BUNDLES))
    assert np.mean([int(b) % TASTES == int(user) % TASTES for user in lists for b in lists[user][:20]]) > 0.9
    assert ranked(shop / "model", "--top", 3) == {user: listed[:3] for user, listed in lists.items()}


def test_a_bundle_that_no_one_chose_is_ranked_by_its_items(shop):
    lists = ranked(shop / "model", "--top", BUNDLES)
    first_new = {user: next(int(b) for b in lists[user] if int(b) >= BUNDLES - TASTES) for user in lists}
    assert np.mean([bundle % TASTES == int(user) % TASTES for user, bundle in first_new.items()]) > 0.9


def test_evaluate_agrees_with_the_printed_ranks(shop):
    lists = ranked(shop / "model", "--top", BUNDLES)
    ranks = np.array([lists[user].index(bundle) + 1 for user, bundle in pairs_of(shop / "test.csv")])

    found = json.loads(bundles("evaluate", shop / "model", shop / "test.csv", "--json").stdout)

    assert found["recall_at_20"] == pytest.approx(np.mean(ranks <= 20))
    assert found["ndcg_at_20"] == pytest.approx(np.mean((ranks <= 20) / np.log2(ranks + 1)))
    assert np.mean(ranks <= 5) <= found["recall_at_5"] < found["recall_at_20"]  # 99 rivals of 114


def test_strangers_get_the_most_chosen_bundles_and_are_measured_one_by_one(shop, tmp_path):
    times = np.bincount([int(bundle) for _, bundle in pairs_of(shop / "train.csv")])
    lists = ranked(shop / "model", "--user", "new", "--user", 7, "--top", 4)
    assert list(lists) == ["new", "7"]
    assert [times[int(bundle)] for bundle in lists["new"]] == sorted(times, reverse=True)[:4]

    best, seen = lists["new"][0], pairs_of(shop / "train.csv")[0]
    write(tmp_path, test=[("a", best), ("b", best), ("c", BUNDLES - 1), ("a", "unlisted"), seen])
    result = bundles("evaluate", shop / "model", tmp_path / "test.csv")
    assert "Recall@20 0.667" in result.stdout
    assert "1 name a bundle that the ranker lacks, and 1 were in its train.csv" in result.stderr
    assert "no pair to measure" in bundles("evaluate", shop / "model", shop / "train.csv").stderr


@pytest.mark.parametrize("ranker", RANKERS)
def test_ids_are_text_and_may_be_in_only_some_files(ranker, tmp_path):
    write(
        tmp_path,
        bundle_items=[("007", "tee"), ("007", "tee"), ("7", "tee"), ('a,"b"', "été"), ("=1+1", "hat")],
        user_items=[("only likes", "tee"), ("ann", "in no bundle")],
        train=[("ann", "007"), ("ann", "007"), ("@bo", "empty"), ("@bo", "7")],
        valid=[("only valid", "7"), ("ann", "007")],
    )
    lists = ranked(trained(tmp_path, "--ranker", ranker, "--epochs", 1))

    every = {"007", "7", 'a,"b"', "'=1+1", "empty"}
    assert {user: every - set(listed) for user, listed in lists.items()} == {
        "ann": {"007"},
        "'@bo": {"empty", "7"},
        "only likes": set(),
        "only valid": set(),
    }


@pytest.mark.parametrize("ranker", RANKERS)
def test_one_choice_and_no_items_are_enough(ranker, tmp_path):
    write(tmp_path, bundle_items=[], user_items=[], train=[("ann", "a")])
    model = trained(tmp_path, "--ranker", ranker, "--epochs", 1)
    assert ranked(model) == {}
    assert ranked(model, "--user", "bo") == {"bo": ["a"]}


@pytest.fixture
def tiny(tmp_path):
    contents = [("a", "tee"), ("b", "tee"), ("b", "hat"), ("c", "cap"), ("d", "hat")]
    return write(
        tmp_path, bundle_items=contents, user_items=[("cy", "cap")], train=[("ann", "a"), ("bo", "c")]
    )


def test_a_handful_of_choices_give_the_obvious_ranking(tiny):
    lists = ranked(trained(tiny))
    assert (lists["ann"][0], lists["cy"][0]) == ("b", "c")

    bundles("rank", tiny / "model", "--out", tiny / "ranks.csv")
    assert (tiny / "ranks.csv").read_text() == bundles("rank", tiny / "model").stdout


@pytest.mark.parametrize("ranker", RANKERS)
def test_a_worker_fits_a_lesson_that_arrives_read_only_as_ray_sends_it(ranker, tiny):
    job, buffers = (Fit(ranker), Lesson(*read_choices(Folder.at(tiny)), epochs=1)), []
    sent = pickle.loads(pickle.dumps(job, 5, buffer_callback=buffers.append), buffers=map(bytes, buffers))
    np.testing.assert_equal(*(Worker(gpu=False).open(task)(lesson) for task, lesson in (job, sent)))


def test_training_again_replaces_only_the_model_and_a_seed_repeats(tiny):
    (tiny / "model").mkdir()
    (tiny / "model/model.json").write_text("another model")
    first, second, third = (set(trained(tiny, "--seed", seed).iterdir()) for seed in (0, 1, 0))

    assert first == third != second
    assert len(second) == 3
    assert (tiny / "model/model.json").read_text() == "another model"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("train.csv", "user_id,bundle_id\nann,a\nbo,\n", "train.csv, row 3: bundle_id is blank"),
        ("train.csv", "user_id,bundle_id\n", "train.csv has no rows"),
        ("valid.csv", "user_id,item_id\nann,a\n", 'valid.csv, row 1: the header has no column "bundle_id"'),
        ("user-items.csv", None, "user-items.csv: no such file"),
    ],
)
def test_a_bad_file_is_named(tiny, name, text, message):
    (tiny / name).write_text(text) if text else (tiny / name).unlink()
    result = bundles("train", tiny, "--out", tiny / "model")
    assert result.exit_code == 1
    assert message in result.stderr


@pytest.mark.parametrize(
    ("pattern", "change", "message"),
    [
        ("*.safetensors", lambda content: content[:-1] + b"?", "safetensors is damaged"),
        (CARD, lambda content: content[:-1], "json is damaged"),
        (CARD, lambda _: b'{"format": 99}', "has format 99"),
    ],
)
def test_a_damaged_model_is_refused(shop, tmp_path, pattern, change, message):
    (path,) = shutil.copytree(shop / "model", tmp_path / "model").glob(pattern)
    path.write_bytes(change(path.read_bytes()))
    result = bundles("rank", tmp_path / "model")
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_an_unknown_ranker_and_a_folder_with_no_model_are_refused(tiny):
    assert "blend or dam" in bundles("train", tiny, "--out", tiny / "model", "--ranker", "best").stderr
    assert "no bundle ranker in" in bundles("rank", tiny).stderr

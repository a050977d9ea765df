from dataclasses import replace

import pytest
import safetensors.torch
import torch

from boxrec import BoxrecError
from boxrec.batch import training
from boxrec.batch.evaluation import evaluate, read_questions
from boxrec.batch.model import ENCODER, SCORER
from boxrec.batch.scorers import SCORERS, fitting
from boxrec.batch.training import checkpoints
from boxrec.shared.storage import Folder


@pytest.fixture
def train(shop, encoder, monkeypatch, without_ray):
    monkeypatch.setitem(SCORERS, "towers", replace(SCORERS["towers"], widths=(32, 16)))

    def train(labels="looks.csv", **given):
        options = training.Options(**{"encoder": str(encoder), "epochs": 3} | given)
        files = [str(shop.folder / labels)]
        return training.train(
            str(shop.catalogue), files, Folder.at(shop.store), Folder.at(shop.model), options
        )

    return train


def keep_looks(shop, keep):
    header, *rows = (shop.folder / "looks.csv").read_text().splitlines()
    (shop.folder / "some.csv").write_text("\n".join([header, *keep(rows)]))
    return "some.csv"


@pytest.mark.parametrize(("is_damaged", "epochs"), [(False, [0, 1, 1]), (True, [0, 1, 0, 1])])
def test_a_killed_run_goes_on_and_gives_what_an_unbroken_one_does(
    shop, train, monkeypatch, is_damaged, epochs
):
    given = {"labels": keep_looks(shop, lambda rows: rows[:300]), "epochs": 2}
    unbroken = train(**given).hash
    monkeypatch.setattr(checkpoints, "SECONDS_UNSAVED", 0)
    monkeypatch.setattr(checkpoints, "MOST_SPENT_SAVING", 1e9)
    begun, epoch = [], fitting.Fitting.epoch

    def dying_once(self):
        begun.append(len(self.aucs))
        if begun == [0, 1]:
            raise KeyboardInterrupt
        return epoch(self)

    monkeypatch.setattr(fitting.Fitting, "epoch", dying_once)
    with pytest.raises(KeyboardInterrupt):
        train(**given)
    (checkpoint,) = shop.store.glob("training/*")
    if is_damaged:
        checkpoint.write_bytes(checkpoint.read_bytes()[:-4] + b"rot!")
    assert train(**given).hash == unbroken
    assert begun == epochs
    assert not checkpoint.exists()


def test_another_seed_gives_another_model(shop, train):
    labels = keep_looks(shop, lambda rows: rows[:60])
    assert train(labels, epochs=1).hash != train(labels, epochs=1, seed=1).hash


def test_a_model_that_cannot_be_written_whole_leaves_the_old_one(shop):
    before = {path.name: path.read_bytes() for path in shop.model.iterdir()}
    with pytest.raises(BoxrecError, match="cannot write"):
        Folder.at(shop.model).write_together({SCORER: b"new", f"{ENCODER}/below a file": b""})
    assert {path.name: path.read_bytes() for path in shop.model.iterdir()} == before


def test_it_stops_when_held_out_labels_gain_no_more_and_keeps_the_best_epoch(train, monkeypatch):
    seen, aucs = [], iter([0.6, 0.7, 0.65, 0.69])

    def judge(self):
        seen.append(self.state()["weights/members.0.diagonals"].clone())
        return next(aucs)

    monkeypatch.setattr(fitting, "PATIENCE", 2)
    monkeypatch.setattr(fitting.Fitting, "_held_out_auc", judge)
    kept = safetensors.torch.load(train(epochs=50).read(SCORER))["members.0.diagonals"]
    assert [torch.equal(kept, one) for one in seen] == [False, True, False, False]


def test_a_few_labels_leave_most_to_the_stylist_which_also_scores_what_has_none(shop, train):
    model = train(keep_looks(shop, lambda rows: [row for row in rows[:60] if "bag" not in row]))
    trust = dict(zip(model.card.pairs, safetensors.torch.load(model.read(SCORER))["trust"], strict=True))
    assert trust["top-bottom"] < 0.3
    assert trust["top-bag"] == 0
    assert 0.35 < shop.refresh(model=str(shop.model), force=True).match_rates["top-bag"] < 0.55


@pytest.mark.parametrize("way", ["categories", "end-to-end"])
def test_a_tuned_encoder_is_the_one_that_the_model_keeps_and_refreshes_with(shop, published, train, way):
    labels = keep_looks(shop, lambda rows: rows[:500])
    model = train(labels, tune=(way,), tune_epochs=1, epochs=16)
    before, after = (
        safetensors.torch.load(content)["patch_embed.proj.weight"]
        for content in ((published.model / ENCODER).read_bytes(), model.read(ENCODER))
    )
    assert 0 < (before - after).abs().max() < 0.01
    assert shop.refresh(model=str(shop.model), force=True).encoded == 0
    questions = read_questions([str(shop.folder / labels)], shop.snapshot())
    assert evaluate(shop.snapshot(), questions).figures["pair_auc"].value > 0.7


def test_labels_that_are_all_bad_are_refused(shop, train):
    rows = "".join(f"top-{n:03},bottom-{n:03},0\n" for n in range(1, 20))
    (shop.folder / "bad.csv").write_text(f"item_a,item_b,label\n{rows}")
    with pytest.raises(BoxrecError, match="0 good pairs and 19 bad"):
        train("bad.csv")

"""Every store and model that a release has written must open, whole, in this one."""

import json
import shutil

import pytest

import boxrec
from boxrec.shared.release import roll_back
from boxrec.shared.storage import Folder
from tests.shop import ROOT, Shop, all_scores


@pytest.fixture(params=sorted((ROOT / "tests/fixtures").glob("format-*")), ids=lambda path: path.name)
def kept(request, tmp_path):
    return Shop(shutil.copytree(request.param, tmp_path / "shop"))


def gap_from_recorded(shop):
    snapshot = shop.snapshot()
    recorded = json.loads((shop.folder / "scores.json").read_text())[snapshot.release.model]
    scores = all_scores(snapshot)
    return max(abs(scores[tuple(pair.split())] - score) for pair, score in recorded.items())


def test_it_serves_and_rolls_back(kept):
    assert gap_from_recorded(kept) == 0
    assert boxrec.Recommender(kept.store).box(budget=900).outfits
    roll_back(Folder.at(kept.store))
    assert gap_from_recorded(kept) == 0


@pytest.mark.parametrize("rollbacks", [0, 1], ids=["towers", "attention"])
def test_its_models_and_features_give_the_same_scores(kept, rollbacks, without_ray):
    for _ in range(rollbacks):
        roll_back(Folder.at(kept.store))
    kept.write([*kept.rows(), kept.copy_of(kept.rows()[0], "new")])
    assert kept.refresh().encoded == 1
    kept.refresh(rebuild=True)
    assert gap_from_recorded(kept) <= 2

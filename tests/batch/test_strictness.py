import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxrec.batch.model import PairCard
from boxrec.batch.nightly.strictness import Tally
from boxrec.shared.release import Tile
from tests.shop import all_scores

PAIR = "top-bottom"
CARDS = {PAIR: PairCard(threshold=60, effort=0, held_out=0, auc=None, true_kept=None, passing=0.45)}


def scores(centre, count=50_000, seed=0):
    return np.rint(255 / (1 + np.exp(-np.random.default_rng(seed).normal(centre, 0.8, count)))).astype(int)


def tally(*parts):
    levels = [tuple(np.bincount(part, minlength=256)) for part in parts]
    return Tally(Tile(PAIR, (0, 0), (0, 0), sum(counts), counts, None) for counts in levels)


@given(st.floats(-2, 2))
def test_any_catalogue_passes_the_share_that_the_model_meant_and_less_when_stricter(centre):
    found = scores(centre)
    parts = tally(found[:900], found[900:])
    chosen = [parts.thresholds(CARDS, strictness, {}) for strictness in (0, 0.5, 1)]
    shares = [(found >= one[PAIR]).mean() for one in chosen]
    assert shares == pytest.approx([0.867, 0.45, 0.093], abs=0.035)
    assert [parts.match_rates(one)[PAIR] for one in chosen] == pytest.approx(shares, abs=1e-4)


def test_a_threshold_that_is_near_its_aim_stays():
    parts = tally(scores(0))
    aimed = parts.thresholds(CARDS, 0.5, {})[PAIR]
    assert parts.thresholds(CARDS, 0.5, {PAIR: aimed + 2}) == {PAIR: aimed + 2}
    assert parts.thresholds(CARDS, 0.5, {PAIR: aimed + 30}) == {PAIR: aimed}


def test_a_few_good_pairs_are_not_turned_down_to_make_up_a_share():
    found = scores(1, count=6)
    assert tally(found).thresholds(CARDS, 0.5, {})[PAIR] <= found.min()


def test_strictness_scores_nothing_and_later_nights_keep_it(shop):
    def passing():
        snapshot = shop.snapshot()
        return np.mean([snapshot.score(*pair)[1] for pair in list(all_scores(snapshot))[:2000]])

    usual = passing()
    assert shop.refresh(strictness=0.9).scored_pairs == 0
    strict = passing()
    shop.refresh()
    assert 0 < passing() == strict < usual / 2

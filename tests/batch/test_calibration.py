import random
from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from boxrec import BoxrecError
from boxrec.batch import calibration, holdout
from boxrec.batch.votes import LabelledPair
from boxrec.shared.items import Item


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans())))
def test_auc_is_the_share_of_pairs_in_order(judged):
    true, false = ([score for score, good in judged if good == wanted] for wanted in (True, False))
    assume(true and false)
    scores, good = map(np.array, zip(*judged, strict=True))
    assert calibration.auc(scores, good) == pytest.approx(
        np.mean([(a > b) + (a == b) / 2 for a, b in product(true, false)])
    )


def test_platt_finds_the_curve_that_drew_the_labels():
    generator = np.random.default_rng(0)
    logits = generator.normal(5, 3, 50_000)
    good = generator.random(len(logits)) < 1 / (1 + np.exp(4 - 0.6 * logits))
    assert calibration.platt(logits, good) == pytest.approx((0.6, -4), rel=0.03)


@pytest.mark.parametrize(("gap", "kept"), [(0.3, 0.55), (1.2, 0.84), (4, 0.96)])
def test_a_threshold_keeps_what_it_can_of_true_pairs_and_passes_under_half(gap, kept):
    generator = np.random.default_rng(0)
    good = generator.random(40_000) < 0.25
    logits = generator.normal(gap * good)
    slope, intercept = calibration.platt(logits, good)
    probabilities = calibration.sigmoid(slope * logits + intercept)
    scores = np.rint(255 * probabilities).astype(np.uint8)
    matches = scores >= calibration.threshold(probabilities, good, scores[~good])
    assert matches[good].mean() > kept
    assert matches[~good].mean() < 0.5


ITEMS = {
    f"{slot}{n}": Item(f"{slot}{n}", slot, "", "", (), style=f"{slot}{n // 2}", season=str(n % 2))
    for slot, n in product(("top", "bottom", "shoes"), range(60))
}


def looks(seed, count):
    generator, pairs = random.Random(seed), {}
    for _ in range(count):
        top, bottom, shoes = (f"{slot}{generator.randrange(60)}" for slot in ("top", "bottom", "shoes"))
        pairs |= {
            pair: LabelledPair(*pair, True, top) for pair in ((top, bottom), (top, shoes), (bottom, shoes))
        }
    return list(pairs.values())


@given(st.integers(0, 999), st.integers(20, 150))
def test_no_held_out_style_is_trained_on_and_no_drawn_pair_is_true(seed, count):
    labels = looks(seed, count)
    training, held_out = (
        [pair for pairs in part.values() for pair in pairs] for part in holdout.split(labels, [], ITEMS, seed)
    )
    assert {ITEMS[pair.lead].style for pair in held_out}.isdisjoint(
        ITEMS[pair.lead].style for pair in training
    )
    assert {*training, *(pair for pair in held_out if pair.good)} == set(labels)
    assert {(pair.first, pair.second) for pair in held_out if not pair.good}.isdisjoint(
        (pair.first, pair.second) for pair in labels
    )
    assert not all(pair.good for pair in held_out)


def test_given_pairs_are_not_trained_on_and_other_slot_pairs_are_still_held_out():
    labels = looks(0, 100)
    valid = [pair for pair in labels if pair.second.startswith("bottom")][:9]
    training, held_out = holdout.split(labels, valid, ITEMS, 0)
    assert [pair for pair in held_out["top-bottom"] if pair.good] == valid
    assert set(valid).isdisjoint(training["top-bottom"])
    assert held_out["top-shoes"]


def test_labels_that_leave_no_good_pair_to_hold_out_are_refused():
    labels = [
        LabelledPair(top, f"{slot}{n}", (top == "top0") == (slot == "bottom"), top)
        for top, slot, n in product(("top0", "top2"), ("bottom", "shoes"), range(6))
    ]
    with pytest.raises(BoxrecError, match="label more styles"):
        holdout.split(labels, [], ITEMS, 0)


def test_too_few_labels_are_refused():
    with pytest.raises(BoxrecError, match="9 good pairs"):
        holdout.split(looks(0, 3), [], ITEMS, 0)


@pytest.mark.parametrize(
    ("bad_every", "are_looks", "draws"), [(31, False, True), (2, True, True), (2, False, False)]
)
def test_false_pairs_are_drawn_for_looks_and_where_few_judgements_are_bad(bad_every, are_looks, draws):
    labels = [
        LabelledPair(pair.first, pair.second, good, pair.lead, judged=not (good and are_looks))
        for place, pair in enumerate(looks(0, 150))
        for good in [place % bad_every > 0]
    ]
    for pairs in holdout.split(labels, [], ITEMS, 0)[1].values():
        assert bool(set(pairs) - set(labels)) == draws

"""Measures a bundle ranker on a file of held-out pairs."""

import logging

import numpy as np

from boxrec.batch.bundles.choices import BUNDLE, USER, less, numbers, ones, read_pairs
from boxrec.batch.bundles.model import BundleModel
from boxrec.batch.bundles.protocols import Figures, measure
from boxrec.shared.errors import BoxrecError

log = logging.getLogger(__name__)


def evaluate(model: BundleModel, location: str, seed: int) -> Figures:
    """A user whom the ranker does not know is a stranger, and has a row like any other."""
    pairs, choices = read_pairs(location, USER, BUNDLE).unique(), model.choices
    bundles = numbers(pairs[BUNDLE], choices.bundles)
    ids = pairs[USER].unique().sort()
    users, listed = numbers(ids, choices.users), bundles < len(choices.bundles)
    chosen = choices.chosen[users]
    held_out = less(ones(numbers(pairs[USER], ids.to_list())[listed], bundles[listed], chosen.shape), chosen)
    left_out = (
        f"{np.sum(~listed):,} name a bundle that the ranker lacks, "
        f"and {listed.sum() - held_out.nnz:,} were in its train.csv"
    )
    if not held_out.nnz:
        raise BoxrecError(f"{location} has no pair to measure: {left_out}")
    if held_out.nnz < pairs.height:
        log.warning("%s: some pairs are left out: %s.", location, left_out)
    return measure(lambda rows: model.scores(users[rows]), chosen, held_out, seed)

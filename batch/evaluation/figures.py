"""The BOXREC paper's metrics (5.3.2), fill in the blank, and calibration, each with a bootstrap interval."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations

import numpy as np
from msgspec import Struct

from boxrec.batch.calibration import Flags, Floats, weighted_auc
from boxrec.batch.evaluation.questions import Blank, Ids, Questions
from boxrec.shared.matches import Numbers
from boxrec.shared.slots import OUTFIT_PAIRS, SLOT_PAIRS, pair_name
from boxrec.shared.snapshot import Snapshot

RESAMPLES = 400
BANDS = 10

# Each question's figure, given how many times it is drawn.
Metric = Callable[[Floats], float]


class Figure(Struct, frozen=True):
    value: float
    low: float  # of its 95% interval
    high: float
    questions: int


class Band(Struct, frozen=True):
    """Judged pairs of about one score."""

    score: float
    true: float
    pairs: int


class Evaluation(Struct, frozen=True):
    snapshot: str
    figures: dict[str, Figure]
    calibration: list[Band]
    passing: dict[str, float]  # the share of all the snapshot's pairs that match
    problems: list[str]


def evaluate(snapshot: Snapshot, questions: Questions) -> Evaluation:
    styles = np.unique(snapshot.items.text("style"), return_inverse=True)[1]

    def leads(asked: Sequence[Ids]) -> Numbers:
        return styles[[min(map(snapshot.row_of.__getitem__, ids)) for ids in asked]]

    figures: dict[str, Figure] = {}
    bands: list[Band] = []
    if questions.pairs:
        asked, scores, matches, good = judged(snapshot, questions.pairs)
        slots = np.array(["-".join(snapshot.slots[snapshot.row_of[id]] for id in ids) for ids in asked])
        figures |= _with_intervals(_pair_metrics(slots, scores[:, 0], matches[:, 0], good), leads(asked))
        bands = [
            Band(round(scores[band].mean().item(), 4), round(good[band].mean().item(), 4), len(band))
            for band in _bands(scores[:, 0])
        ]
    if questions.outfits:
        asked, scores, matches, good = judged(snapshot, questions.outfits)
        figures |= _with_intervals(_outfit_metrics(scores, matches.min(axis=1), good), leads(asked))
    if questions.blanks:
        credit = np.array([_credit(snapshot, blank) for blank in questions.blanks])
        metric = "fill_in_the_blank", partial(_mean, credit), len(credit)
        figures |= _with_intervals([metric], leads([(*one.given, one.answer) for one in questions.blanks]))
    release = snapshot.release
    return Evaluation(release.snapshot, figures, bands, release.report.match_rates, questions.problems)


def judged(
    snapshot: Snapshot, labelled: Sequence[tuple[Ids, bool]]
) -> tuple[list[Ids], Floats, Flags, Flags]:
    """The questions, the scores and matches of each one's pairs, and the labels."""
    asked = [ids for ids, _ in labelled]
    found = np.array([[snapshot.score(*pair) for pair in combinations(ids, 2)] for ids in asked])
    return asked, found[..., 0], found[..., 1] > 0, np.array([good for _, good in labelled])


def _pair_metrics(
    slots: np.ndarray, scores: Floats, matches: Flags, good: Flags
) -> Iterator[tuple[str, Metric, int]]:
    def within(places: Numbers) -> Metric:
        metric = weighted_auc(scores[places], good[places])
        return lambda weights: metric(weights[places])

    asked = {name: np.flatnonzero(slots == name) for name in map(pair_name, SLOT_PAIRS)}
    aucs = {name: within(places) for name, places in asked.items() if len(set(good[places])) == 2}
    for name, metric in aucs.items():
        yield f"auc_{name}", metric, len(asked[name])
    if main := [name for name in aucs if name in map(pair_name, OUTFIT_PAIRS)] or list(aucs):
        count = sum(len(asked[name]) for name in main)
        yield "pair_auc", lambda weights: float(np.mean([aucs[name](weights) for name in main])), count
    yield "true_kept", lambda weights: _mean(matches, weights * good), int(good.sum())
    yield "false_passing", lambda weights: _mean(matches, weights * ~good), int((~good).sum())
    yield "brier", partial(_mean, (scores - good) ** 2), len(good)
    gaps, bands = scores - good, _bands(scores)
    yield (
        "calibration_error",
        lambda weights: sum(abs(gaps[band] @ weights[band]) for band in bands) / weights.sum(),
        len(good),
    )


def _outfit_metrics(scores: Floats, matches: Flags, good: Flags) -> Iterator[tuple[str, Metric, int]]:
    """C1 ranks an outfit by the mean of its pairs' scores, and C2 by whether they all match."""
    for name, values in (
        ("c1", scores.mean(axis=1)),
        ("c2", matches.astype(np.float64)),
        ("weakest_pair", scores.min(axis=1)),
    ):
        yield f"{name}_auc", weighted_auc(values.round(6), good), len(good)
    yield "accuracy", partial(_mean, matches == good), len(good)


def _credit(snapshot: Snapshot, blank: Blank) -> float:
    """Choices that tie for the best share the credit."""
    totals = [
        round(sum(snapshot.score(given, choice)[0] for given in blank.given), 6)
        for choice in (blank.answer, *blank.others)
    ]
    return (totals[0] == max(totals)) / totals.count(max(totals))


def _bands(scores: Floats) -> list[Numbers]:
    """Of about as many pairs each. Equal scores share a band."""
    bands = np.searchsorted(np.quantile(scores, np.arange(1, BANDS) / BANDS), scores)
    return [np.flatnonzero(bands == band) for band in np.unique(bands)]


def _mean(values: Floats | Flags, weights: Floats) -> float:
    return float(values @ weights / weights.sum())


@np.errstate(invalid="ignore")  # a resample may lack a class
def _with_intervals(metrics: Iterable[tuple[str, Metric, int]], styles: Numbers) -> dict[str, Figure]:
    """Whole styles are drawn, since the questions about one garment are not independent."""
    distinct, places = np.unique(styles, return_inverse=True)
    chances = np.full(len(distinct), 1 / len(distinct))
    draws = np.random.default_rng(0).multinomial(len(distinct), chances, RESAMPLES).astype(float)
    figures = {}
    for name, metric, count in metrics:
        if np.isfinite(value := metric(np.ones(len(styles)))):
            low, high = np.nanquantile([metric(draw[places]) for draw in draws], (0.025, 0.975))
            figures[name] = Figure(round(float(value), 4), round(float(low), 4), round(float(high), 4), count)
    return figures

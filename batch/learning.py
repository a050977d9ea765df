"""A worker's side of training: from cached features and labels to a calibrated scorer."""

import tempfile
from dataclasses import dataclass

import numpy as np
import safetensors.torch
import torch

from boxrec.batch import calibration
from boxrec.batch.calibration import Flags, Floats
from boxrec.batch.device import Device
from boxrec.batch.model import PairCard
from boxrec.batch.progress import progress
from boxrec.batch.scorers import SCORERS, Shape, fitting, words
from boxrec.batch.scorers.base import Features, Scorer
from boxrec.batch.scorers.checking import checked_scores
from boxrec.batch.training import Learnt, Lesson
from boxrec.batch.votes import LabelledPair
from boxrec.shared.errors import BoxrecError
from boxrec.shared.features import FeatureTable

ENOUGH_TRUE_PAIRS = 30  # a slot pair with fewer held out is calibrated on all slot pairs together
PAIRS_CHECKED = 128


@dataclass(frozen=True)
class _Judged:
    logits: Floats
    good: Flags


def learn(lesson: Lesson, device: Device) -> Learnt:
    torch.manual_seed(lesson.seed)
    kind = SCORERS[lesson.scorer]
    table = FeatureTable(lesson.store, lesson.encoder)
    if not table.rows:
        raise BoxrecError(
            f"a worker cannot see {lesson.store}; use an s3:// store, or mount it on every node"
        )
    vocabulary = words.vocabulary(item.text for item in lesson.items)
    sizes = {name: table.shape(name)[-1] for name in kind.reads}
    scorer = kind.build(Shape(tuple(lesson.training), len(vocabulary), sizes, kind.widths)).eval()
    items = load_items(lesson, table, scorer, vocabulary, device)
    rows = {item.id: row for row, item in enumerate(lesson.items)}
    training, held_out = (
        [examples(pairs, rows) for pairs in part.values()] for part in (lesson.training, lesson.held_out)
    )

    for stage in scorer.stages(lesson.epochs):
        with progress("Training", fitting.steps(stage, training), "steps") as bar:
            for _ in fitting.fit(scorer, stage, items, seasons(lesson), training, device):
                bar.update()
    scorer.requires_grad_(False)

    judged = [
        _Judged(fitting.example_logits(scorer, pair, items, held, device).double().numpy(), held.good.numpy())
        for pair, held in enumerate(held_out)
    ]
    pooled = _Judged(
        np.concatenate([one.logits for one in judged]), np.concatenate([one.good for one in judged])
    )
    cards = {}
    for pair, name in enumerate(lesson.training):
        sides = [
            items.rows(torch.tensor([rows[id] for id in lesson.samples[slot]])) for slot in name.split("-")
        ]
        cards[name] = _calibrate(scorer, pair, judged[pair], pooled, sides, device)
    return Learnt(safetensors.torch.save(scorer.cpu().state_dict()), cards, scorer.shape, vocabulary)


def load_items(
    lesson: Lesson, table: FeatureTable, scorer: Scorer, vocabulary: tuple[str, ...], device: Device
) -> Features:
    """Also fits the scorer's statistics to them."""
    arrays = {}
    for name in scorer.shape.sizes:
        # In a file, since maps of regions can outgrow memory. The map outlives its file's name.
        with tempfile.TemporaryFile() as file:
            out = np.memmap(file, np.float16, "w+", shape=(len(lesson.photos), *table.shape(name)))
        arrays[name] = table.read(lesson.photos, name, out)
    items = Features.of(arrays | {"words": words.numbered([item.text for item in lesson.items], vocabulary)})
    fitting.standardise(scorer, items)
    return scorer.hoist(items, device).apply(
        lambda tensor: tensor.clone() if tensor.is_inference() else tensor
    )


def seasons(lesson: Lesson) -> torch.Tensor:
    numbers = {"": 0}
    return torch.tensor([numbers.setdefault(item.season, len(numbers)) for item in lesson.items])


def examples(pairs: list[LabelledPair], rows: dict[str, int]) -> fitting.Examples:
    columns = torch.tensor(
        [(rows[pair.first], rows[pair.second], pair.good) for pair in pairs], dtype=torch.long
    )
    first, second, good = columns.view(-1, 3).T
    return fitting.Examples(first, second, good.bool())


@torch.no_grad()
def _calibrate(
    scorer: Scorer, pair: int, own: _Judged, pooled: _Judged, sides: list[Features], device: Device
) -> PairCard:
    has_both = 0 < own.good.sum() < len(own.good)
    basis = own if has_both and own.good.sum() >= ENOUGH_TRUE_PAIRS else pooled
    slope, intercept = calibration.platt(basis.logits, basis.good)
    scorer.calibration[pair] = torch.tensor([slope, intercept])
    rows, columns = (scorer.prepare(side.apply(device.upload), device) for side in sides)
    scores, _, effort = checked_scores(scorer, pair, rows, columns, device, 0, PAIRS_CHECKED)
    threshold = calibration.threshold(
        calibration.sigmoid(slope * basis.logits + intercept), basis.good, scores.numpy()
    )
    true_scores = np.rint(255 * calibration.sigmoid(slope * own.logits[own.good] + intercept))
    return PairCard(
        threshold=threshold,
        effort=effort,
        held_out=len(true_scores),
        auc=round(calibration.auc(own.logits, own.good), 4) if has_both else None,
        true_kept=round(float((true_scores >= threshold).mean()), 4) if len(true_scores) else None,
        passing=round(float((scores >= threshold).float().mean()), 4),
    )

"""A worker's side of training: from cached features and labels to a calibrated scorer."""

import math
import os
import tempfile
from dataclasses import dataclass

import numpy as np
import safetensors.torch
import torch

from boxrec.batch import calibration
from boxrec.batch.calibration import Flags, Floats
from boxrec.batch.device import Device
from boxrec.batch.holdout import BySlotPair
from boxrec.batch.model import PairCard
from boxrec.batch.scorers import SCORERS, Shape, words
from boxrec.batch.scorers.base import Features
from boxrec.batch.scorers.checking import checked_scores
from boxrec.batch.scorers.examples import Examples
from boxrec.batch.scorers.fitting import Fitting, Material, cached, example_logits
from boxrec.batch.stylist import cues
from boxrec.batch.training.checkpoints import run_stage
from boxrec.batch.training.lesson import Learnt, Lesson
from boxrec.shared.errors import BoxrecError
from boxrec.shared.features import FeatureTable, Values
from boxrec.shared.slots import SLOT_PAIRS, pair_name

ENOUGH_TRUE_PAIRS = 30  # a slot pair with fewer held out is calibrated on all slot pairs together
PAIRS_CHECKED = 128


def learn(lesson: Lesson, device: Device) -> Learnt:
    pupil = Pupil(lesson, device)
    if lesson.learnt:
        pupil.scorer.load_state_dict(safetensors.torch.load(lesson.learnt))
    else:
        pupil.train()
    cards = pupil.calibrate()
    return Learnt(pupil.weights(), cards, pupil.scorer.shape, pupil.vocabulary)


@dataclass(frozen=True)
class _Judged:
    logits: Floats
    good: Flags


class Pupil:
    """A new scorer, with a lesson's items and labels as tensors."""

    def __init__(self, lesson: Lesson, device: Device) -> None:
        self._lesson = lesson
        self._device = device
        self._rows = {item.id: row for row, item in enumerate(lesson.items)}
        kind = SCORERS[lesson.recipe.scorer]
        table = FeatureTable.for_worker(lesson.store, lesson.encoder.hash)
        self.vocabulary = words.vocabulary(
            (item.text for item in lesson.items), () if kind.needs_labels else cues.WORDS
        )
        shape = Shape(
            pairs=tuple(lesson.training if kind.needs_labels else map(pair_name, SLOT_PAIRS)),
            words=len(self.vocabulary),
            sizes={name: table.shape(name)[-1] for name in kind.reads if name != "meaning" or lesson.anchors},
            widths=kind.widths if lesson.training else (0, 0),
        )
        torch.manual_seed(lesson.recipe.seed)
        self.scorer = kind.build(shape).eval()
        self.items = self._load_items(table)
        self.training, self.held_out = self._examples(lesson.training), self._examples(lesson.held_out)

    def train(self) -> None:
        recipe = self._lesson.recipe
        for number, stage in enumerate(self.scorer.stages(recipe.epochs)):
            material = Material(
                cached(self.items, stage, self._device), self.training, self.held_out, recipe.seed
            )
            run_stage(Fitting(self.scorer, stage, material, self._device), self._lesson, str(number))

    def weights(self) -> bytes:
        return safetensors.torch.save({name: one.cpu() for name, one in self.scorer.state_dict().items()})

    @torch.no_grad()
    def calibrate(self) -> dict[str, PairCard]:
        self.scorer.to(self._device.place).requires_grad_(False)
        good = np.concatenate([held.good.numpy() for held in self.held_out])
        self.scorer.weigh(
            list(map(len, self.training)), lambda: np.concatenate(self._held_out_logits()), good
        )
        logits = self._held_out_logits()
        pooled = _Judged(np.concatenate(logits), good)
        sides = {
            slot: self.scorer.prepare(self._rows_of(ids).apply(self._device.upload), self._device)
            for slot, ids in self._lesson.samples.items()
            if ids
        }
        cards = {}
        for pair, name in enumerate(self.scorer.shape.pairs):
            own = _Judged(logits[pair], self.held_out[pair].good.numpy())
            pair_sides = [sides[slot] for slot in name.split("-") if slot in sides]
            cards[name] = self._card(pair, own, pooled, pair_sides)
        return cards

    def _card(self, pair: int, own: _Judged, pooled: _Judged, sides: list[Features]) -> PairCard:
        """A slot pair with no labels is the stylist's, whose scale is stated and not measured."""
        if not len(self.training[pair]):
            self.scorer.calibration[pair] = torch.tensor(calibration.UNLABELLED)
            return PairCard()
        has_both = 0 < own.good.sum() < len(own.good)
        basis = own if has_both and own.good.sum() >= ENOUGH_TRUE_PAIRS else pooled
        slope, intercept = calibration.platt(basis.logits, basis.good)
        self.scorer.calibration[pair] = torch.tensor([slope, intercept])
        scores, _, effort = checked_scores(
            self.scorer, pair, sides[0], sides[1], self._device, 0, PAIRS_CHECKED
        )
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

    def _held_out_logits(self) -> list[Floats]:
        return [
            example_logits(self.scorer, pair, self.items, held, self._device).double().numpy()
            for pair, held in enumerate(self.held_out)
        ]

    def _load_items(self, table: FeatureTable) -> Features:
        """Also adapts the scorer to them."""
        items, arrays = self._lesson.items, {}
        for name in self.scorer.shape.sizes:
            out = _on_disk((len(items), *table.shape(name)))
            arrays[name] = table.read(self._lesson.photos, name, out)
        texts, slots = [item.text for item in items], [item.slot for item in items]
        features = Features.of_items(arrays, texts, slots, self.vocabulary)
        with torch.no_grad():
            self.scorer.adapt(features, self.vocabulary, self._lesson.anchors)
        hoisted = self.scorer.hoist(features, self._device)
        return hoisted.apply(lambda tensor: tensor.clone() if tensor.is_inference() else tensor)

    def _rows_of(self, ids: list[str]) -> Features:
        return self.items.rows(torch.tensor([self._rows[id] for id in ids]))

    def _examples(self, labels: BySlotPair) -> list[Examples]:
        numbers = {"": 0}
        seasons = torch.tensor([numbers.setdefault(item.season, len(numbers)) for item in self._lesson.items])
        examples = []
        for name in self.scorer.shape.pairs:
            cells = [
                (self._rows[one.first], self._rows[one.second], one.good) for one in labels.get(name, ())
            ]
            first, second, good = torch.tensor(cells, dtype=torch.long).view(-1, 3).T
            examples.append(Examples(first, second, good.bool(), seasons))
        return examples


def _on_disk(shape: tuple[int, ...]) -> Values:
    """Maps of regions can outgrow memory. The array outlives its file's name."""
    size = 2 * math.prod(shape)
    try:
        with tempfile.TemporaryFile() as file:
            os.posix_fallocate(file.fileno(), 0, size)  # or a full disk would be a SIGBUS
            return np.memmap(file, np.float16, shape=shape)
    except OSError as error:
        raise BoxrecError(
            f"training needs {size:,} bytes of temporary files: {error.strerror}; set TMPDIR to a larger disk"
        ) from error

"""A worker's side of a refresh: from a tile's items to its file in the store."""

import threading
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np
import torch

from boxrec.batch.device import Device, shrinking
from boxrec.batch.model import Card
from boxrec.batch.nightly.plan import TileJob, even_spans
from boxrec.batch.scorers.base import Features
from boxrec.batch.scorers.checking import checked_scores
from boxrec.shared.features import FeatureTable
from boxrec.shared.matches import Scores
from boxrec.shared.release import Tile
from boxrec.shared.storage import Folder

PAIRS_CHECKED = 64  # in a block, or one in PAIRS_A_CHECK of a small one
PAIRS_A_CHECK = 2000


class TileScorer:
    def __init__(self, store: Folder, card: Card, weights: bytes, device: Device) -> None:
        self._store = store
        self._card = card
        self._device = device
        self._scorer = card.load_scorer(weights).to(device.place)
        self._table = FeatureTable.for_worker(store, card.encoder.hash)
        self._blocks: OrderedDict[Sequence[tuple[str, str]], Features] = OrderedDict()
        self._reading, self._computing = threading.Lock(), threading.Lock()

    def __call__(self, job: TileJob) -> tuple[Tile, float]:
        """The written tile, and its largest sampled error."""
        side = self._scorer.block_side(self._device)
        scores, error = shrinking(side, lambda side: self._score(job, side), self._blocks.clear)
        return job.write(self._store, scores), error

    @torch.inference_mode()
    def _score(self, job: TileJob, side: int) -> tuple[Scores, float]:
        pair, effort = list(self._card.pairs).index(job.pair), self._card.pairs[job.pair].effort
        first, second = job.pair.split("-")
        blocks: list[list[Scores]] = []
        largest = 0.0
        for top, bottom in even_spans(0, len(job.rows.inputs), side):
            blocks.append([])
            for left, right in even_spans(0, len(job.columns.inputs), side):
                rows = self._block(job.rows.inputs[top:bottom], first)
                columns = self._block(job.columns.inputs[left:right], second)
                samples = min(PAIRS_CHECKED, 8 + len(rows) * len(columns) // PAIRS_A_CHECK)
                with self._computing:
                    scores, error, _ = checked_scores(
                        self._scorer, pair, rows, columns, self._device, effort, samples
                    )
                blocks[-1].append(scores.numpy())
                largest = max(largest, error)
        return blocks[0][0] if len(blocks) == len(blocks[0]) == 1 else np.block(blocks), largest

    def _block(self, inputs: Sequence[tuple[str, str]], slot: str) -> Features:
        """Some items, ready on the device. The last few are kept, since each is in many tiles."""
        with self._reading:
            if (block := self._blocks.pop(inputs, None)) is None:
                photos, texts = zip(*inputs, strict=True)
                arrays = {name: self._table.read(photos, name) for name in self._card.sizes}
                features = Features.of_items(arrays, texts, [slot] * len(texts), self._card.vocabulary)
                block = self._scorer.prepare(features.apply(self._device.upload), self._device)
            self._blocks[inputs] = block
            while sum(kept.nbytes for kept in self._blocks.values()) > self._device.memory // 2:
                self._blocks.popitem(last=False)
        return block

"""Each item becomes one vector, so that a whole matrix of scores is one product."""

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, gelu, normalize

from boxrec.batch.device import Device, linear
from boxrec.batch.scorers import Shape
from boxrec.batch.scorers.base import (
    Features,
    Scorer,
    Stage,
    Targets,
    balanced_likelihood,
    masked_mean,
    write_scores,
)

DROPOUT = 0.3
SCALE = 3.5
CPU_PANEL = (256, 1024)  # its float32 products stay in a core's cache until they are bytes


class Towers(Scorer):
    PLAIN_BATCH = 512
    EFFORTS = 1  # always float32: the products are cheap, and half precision would use up the tolerance

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        hidden, size = shape.widths
        self.photo = nn.Linear(sum(shape.sizes.values()), hidden)
        self.words = nn.EmbeddingBag(shape.words, hidden, mode="sum", padding_idx=0)
        self.out = nn.Linear(hidden, size)
        self.diagonals = nn.Parameter(torch.ones(len(shape.pairs), size))
        nn.init.normal_(self.words.weight, std=0.02)

    def embed(self, items: Features) -> Tensor:
        photo = torch.cat([self.standard[name](items[name]) for name in sorted(self.shape.sizes)], dim=1)
        words = items["words"]
        if self.training:
            words = words * (torch.rand(words.shape, device=words.device) > DROPOUT)
        hidden = gelu(self._layer(self.photo, photo) + self.words(words))
        return normalize(self._layer(self.out, hidden).float(), dim=1)

    def _layer(self, layer: nn.Linear, inputs: Tensor) -> Tensor:
        return layer(dropout(inputs, DROPOUT)) if self.training else linear(inputs, layer.weight, layer.bias)

    def stages(self, epochs: int) -> list[Stage]:
        return [
            Stage(self._loss, epochs, batch=128, rate=1e-3, decay=0.05, reads=(*self.shape.sizes, "words"))
        ]

    def _loss(self, pair: int, rows: Features, columns: Features, targets: Targets) -> Tensor:
        logits = (SCALE * (self.embed(rows) * self.diagonals[pair]) @ self.embed(columns).T).float()
        # InfoNCE both ways: each good cell against the cells of its row, then its column, that are not.
        rivals = logits.masked_fill(~(targets.drawn | targets.bad), -1e4)
        surprise = sum(
            torch.logaddexp(logits, rivals.logsumexp(dim, keepdim=True)) - logits for dim in (0, 1)
        )
        loss = masked_mean(surprise / 2, targets.good)  # type: ignore[arg-type]
        return loss + 2 * balanced_likelihood(logits, targets) if targets.bad.any() else loss

    def logits(self, pair: int, first: Features, second: Features) -> Tensor:
        return SCALE * (self.embed(first) * self.diagonals[pair] * self.embed(second)).sum(dim=1)

    def block_side(self, device: Device) -> int:
        return 8192

    def prepare(self, features: Features, device: Device) -> Features:
        size = len(features) if device.is_gpu else 256
        pieces = [features.rows(slice(start, start + size)) for start in range(0, len(features), size)]
        return Features(features.tensors | {"embedding": torch.cat(device.each(self.embed, pieces))})

    def scores(self, pair: int, rows: Features, columns: Features, device: Device, effort: int) -> Tensor:
        slope, intercept = self.calibration[pair]
        weights = slope * SCALE * self.diagonals[pair]
        height, width = (len(rows), len(columns)) if device.is_gpu else CPU_PANEL
        rights = [(right, intercept.repeat(len(right))) for right in columns["embedding"].split(width)]
        scores = device.empty((len(rows), len(columns)), torch.uint8)

        def score_band(start: int) -> None:
            left = rows["embedding"][start : start + height] * weights
            for (right, bias), out in zip(
                rights, scores[start : start + height].split(width, 1), strict=True
            ):
                write_scores(linear(left, right, bias, "sigmoid"), out)

        device.each(score_band, range(0, len(rows), height))
        return scores

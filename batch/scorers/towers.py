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
CPU_PANEL = (256, 512)  # its float32 products stay in a core's cache until they are bytes


class Towers(Scorer):
    PLAIN_BATCH = 512
    EFFORTS = 1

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
        hidden = self.photo(dropout(photo, DROPOUT, self.training)) + self.words(words)
        return normalize(self.out(dropout(gelu(hidden), DROPOUT, self.training)).float(), dim=1)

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
        pieces = [features.rows(slice(start, start + 256)) for start in range(0, len(features), 256)]
        return Features(features.tensors | {"embedding": torch.cat(device.each(self.embed, pieces))})

    def scores(self, pair: int, rows: Features, columns: Features, device: Device, effort: int) -> Tensor:
        slope, intercept = self.calibration[pair]
        dtype = device.dtype if device.is_gpu else torch.float32
        left = (rows["embedding"] * (slope * SCALE * self.diagonals[pair])).to(dtype)
        height, width = (len(rows), len(columns)) if device.is_gpu else CPU_PANEL
        scores = torch.empty(len(rows), len(columns), dtype=torch.uint8, device=device.place)

        def score_strip(start: int) -> None:
            right = columns["embedding"][start : start + width].to(dtype)
            bias = intercept.to(dtype).repeat(len(right))
            for panel, out in zip(
                left.split(height), scores[:, start : start + width].split(height), strict=True
            ):
                write_scores(linear(panel, right, bias, "sigmoid"), out)

        device.each(score_strip, range(0, len(columns), width))
        return scores

"""The paper's scorer: one mutual-attention decoder for each slot pair."""

from typing import cast

import torch
from torch import Tensor, nn

from boxrec.batch.device import Device
from boxrec.batch.scorers import Shape, factorised
from boxrec.batch.scorers.base import Features, Scorer, Targets, balanced_likelihood
from boxrec.batch.scorers.decoder import SHARED, Decoder

L2 = 1e-5  # λ_1
VSE = 0.01  # λ_2
SPREAD = 100.0  # penalises queries that vary widely, so that a low rank is enough
TRAINING_REGIONS = 48  # a random few stand in for the whole map, which also regularises


class Attention(Scorer):
    BATCH = 32
    LEARNING_RATE = 3e-4
    DECAY = 0.0
    PLAIN_BATCH = 2
    EFFORTS = len(factorised.EFFORTS)

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.decoders = nn.ModuleList(Decoder(shape.sizes["regions"], shape.words) for _ in shape.pairs)
        for pair in range(len(shape.pairs)):
            self.decoder(pair).u_d.detach().mul_(0.05)

    def decoder(self, pair: int) -> Decoder:
        return cast(Decoder, self.decoders[pair])

    def loss(self, pair: int, rows: Features, columns: Features, targets: Targets) -> Tensor:
        """Eq. 13 to 16 over every row with every column."""
        decoder = self.decoder(pair)
        sides = rows, columns
        queries = [self.standard["regions"](side["pooled"]) @ decoder.u_d.T for side in sides]
        texts = [decoder.text(side["words"])[:, None] for side in sides]
        visuals = [self._visuals(decoder, side, query) for side, query in zip(sides, queries[::-1], strict=True)]
        logits = decoder.match(visuals[0] + texts[0], (visuals[1] + texts[1]).transpose(0, 1))
        loss = balanced_likelihood(logits.float(), targets)
        for visual, text, query in zip(visuals, texts, queries, strict=True):
            loss += VSE * (visual.mean(dim=1, keepdim=True) - text).square().mean()
            loss += SPREAD * query.float().var(dim=0, correction=0).mean().square()
        return loss + L2 * sum(weights.square().sum() for weights in decoder.parameters())

    def _visuals(self, decoder: Decoder, items: Features, queries: Tensor) -> Tensor:
        """(items, queries, latent), with Eq. 3 to first order around the mean query."""
        chosen = torch.randperm(items["regions"].shape[1])[:TRAINING_REGIONS]
        regions = self.standard["regions"](items["regions"][:, chosen])
        centre = queries.mean(dim=0)
        keys = torch.tanh(nn.functional.linear(regions, decoder.w_d, centre))
        slopes = (1 - keys.square()) @ ((queries - centre) * decoder.v_d).T
        weights = ((keys @ decoder.v_d)[:, :, None] + slopes).softmax(dim=1)
        return torch.relu(weights.mT @ regions @ decoder.w_p.T)

    def logits(self, pair: int, first: Features, second: Features) -> Tensor:
        decoder = self.decoder(pair)
        a, b = (self.standard["regions"](side["regions"]) for side in (first, second))
        return decoder.match(
            decoder.visual(a, b) + decoder.text(first["words"]),
            decoder.visual(b, a) + decoder.text(second["words"]),
        )

    def block_side(self, device: Device) -> int:
        """A block keeps one half of Eq. 10 for each of its pairs."""
        return int((device.memory / 2 / (SHARED * device.dtype.itemsize)) ** 0.5)

    def hoist(self, features: Features, device: Device) -> Features:
        pieces = features["regions"].split(256 if device.is_gpu else 2)
        pooled = device.each(lambda piece: piece.float().mean(dim=1), pieces)  # Eq. 2
        return Features(features.tensors | {"pooled": torch.cat(pooled)})

    def scores(self, pair: int, rows: Features, columns: Features, device: Device, effort: int) -> Tensor:
        return self.kernel(pair, device, effort).scores(rows, columns)

    def kernel(self, pair: int, device: Device, effort: int) -> factorised.Kernel:
        return factorised.Kernel(self.decoder(pair), self.standard["regions"], self.calibration[pair], device, effort)

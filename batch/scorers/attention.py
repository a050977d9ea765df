"""The paper's scorer: one mutual-attention decoder for each slot pair."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, leaky_relu

from boxrec.batch.device import Device
from boxrec.batch.scorers import Shape, factorised
from boxrec.batch.scorers.base import Features, Scorer, Stage, Targets, balanced_likelihood
from boxrec.batch.scorers.decoder import Decoder, latent

L2 = 1e-5  # λ_1
VSE = 0.01  # λ_2
SPREAD = 100.0  # penalises queries that vary widely, so that a low rank is enough
TRAINING_REGIONS = 48  # a random few stand in for the whole map
WARM_EPOCHS = 8
INPUT_DROPOUT = 0.1
RATE = 1e-4
BOOSTS = {"v_d": 50.0, "w_d": 3.0, "u_d": 3.0}  # attention starts from nothing, while the rest is tuned


class Attention(Scorer):
    PLAIN_BATCH = 2
    EFFORTS = len(factorised.EFFORTS)

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.decoders = nn.ModuleList(
            Decoder(shape.sizes["regions"], shape.words, *shape.widths) for _ in shape.pairs
        )

    def decoder(self, pair: int) -> Decoder:
        return cast(Decoder, self.decoders[pair])

    def stages(self, epochs: int) -> list[Stage]:
        """First one decoder learns every slot pair, with even attention. Then each goes its own way."""
        return [
            Stage(
                self._even_loss,
                WARM_EPOCHS,
                batch=64,
                rate=1e-3,
                decay=0.05,
                reads=("pooled", "words"),
                before=self._start,
            ),
            Stage(
                self._loss,
                epochs,
                batch=32,
                rate=RATE,
                decay=0.0,
                reads=("regions", "pooled", "words"),
                boosts=BOOSTS,
                before=self._part,
            ),
        ]

    def _start(self) -> None:
        """Mirrored units make Eq. 10 start as |w·(a + b)| − |w·(a − b)|, which already compares the items."""
        half = self.shape.widths[1] // 2
        for pair in range(len(self.decoders)):
            decoder = self.decoder(pair)
            decoder.w_s[half:] = decoder.w_s[:half]
            signs = torch.tensor([1.0, -1.0]).to(decoder.w_s).repeat_interleave(half)
            decoder.u_s.copy_(decoder.w_s * signs[:, None])
            decoder.w_r.copy_(torch.stack((-signs, signs)) / 40)
            decoder.u_d.mul_(0.05)
            decoder.v_d.zero_()

    def _part(self) -> None:
        for pair in range(1, len(self.decoders)):
            for name in ("w_p", "w_e", "w_s", "u_s"):
                self.decoder(pair).get_parameter(name).copy_(self.decoder(0).get_parameter(name))

    def _even_loss(
        self, pair: int, rows: Features, columns: Features, targets: Targets
    ) -> tuple[Tensor, Tensor]:
        """With even attention, all but the last step depends on one item."""
        common = self.decoder(0)
        first, second = (
            latent(torch.relu(self._pooled(side) @ common.w_p.T) + common.text(side["words"]), self.training)
            @ weight.T
            for side, weight in ((rows, common.w_s), (columns, common.u_s))
        )
        logits = (leaky_relu(first[:, None] + second) @ self.decoder(pair).readout).float()
        return balanced_likelihood(logits, targets), logits

    def _loss(self, pair: int, rows: Features, columns: Features, targets: Targets) -> tuple[Tensor, Tensor]:
        """Eq. 13 to 16 over every row with every column."""
        decoder = self.decoder(pair)
        sides = rows, columns
        queries = [self.standard["regions"](side["pooled"]) @ decoder.u_d.T for side in sides]
        texts = [decoder.text(side["words"])[:, None] for side in sides]
        visuals = [
            self._visuals(decoder, side, query) for side, query in zip(sides, queries[::-1], strict=True)
        ]
        logits = decoder.match(visuals[0] + texts[0], (visuals[1] + texts[1]).transpose(0, 1))
        loss = balanced_likelihood(logits.float(), targets)
        for visual, text, query in zip(visuals, texts, queries, strict=True):
            loss += VSE * (visual.mean(dim=1, keepdim=True) - text).square().mean()
            loss += SPREAD * query.float().var(dim=0, correction=0).mean().square()
        return loss + L2 * sum(weights.square().sum() for weights in decoder.parameters()), logits

    def _visuals(self, decoder: Decoder, items: Features, queries: Tensor) -> Tensor:
        """(items, queries, latent), with Eq. 3 to first order around the mean query."""
        chosen = torch.randperm(items["regions"].shape[1])[:TRAINING_REGIONS]
        regions = self.standard["regions"](items["regions"][:, chosen])
        centre = queries.mean(dim=0)
        keys = torch.tanh(nn.functional.linear(regions, decoder.w_d, centre))
        slopes = (1 - keys.square()) @ ((queries - centre) * decoder.v_d).T
        weights = ((keys @ decoder.v_d)[:, :, None] + slopes).softmax(dim=1)
        # The chosen regions give only the departure from the mean, which is known for the whole map.
        attended = self._pooled(items)[:, None] + (weights - 1 / len(chosen)).mT @ regions
        return torch.relu(attended @ decoder.w_p.T)

    def _pooled(self, items: Features) -> Tensor:
        return dropout(self.standard["regions"](items["pooled"]), INPUT_DROPOUT, self.training)

    def logits(self, pair: int, first: Features, second: Features) -> Tensor:
        decoder = self.decoder(pair)
        a, b = (self.standard["regions"](side["regions"]) for side in (first, second))
        return decoder.match(
            decoder.visual(a, b) + decoder.text(first["words"]),
            decoder.visual(b, a) + decoder.text(second["words"]),
        )

    def block_side(self, device: Device) -> int:
        """A block keeps one half of Eq. 10 for each of its pairs, in two bytes a number."""
        return int((device.memory / 2 / (self.shape.widths[1] * 2)) ** 0.5)

    def derive(self, features: Features) -> dict[str, Tensor]:
        return {"pooled": features["regions"].float().mean(dim=1)}  # Eq. 2

    def scores(self, pair: int, rows: Features, columns: Features, device: Device, effort: int) -> Tensor:
        return self.kernel(pair, device, effort).scores(rows, columns)

    def kernel(self, pair: int, device: Device, effort: int) -> factorised.Kernel:
        return factorised.Kernel(
            self.decoder(pair), self.standard["regions"], self.calibration[pair], device, effort
        )

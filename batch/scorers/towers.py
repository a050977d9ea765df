"""Each item becomes one vector, so that a whole matrix of scores is one product.

The vector joins the stylist's traits and the outputs of a few small networks. Each of those learns on its
own, from its own view of the features, and their mean is steadier than any one.
"""

from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, normalize, softplus

from boxrec.batch.calibration import Flags, Floats, evidence
from boxrec.batch.device import Device, linear
from boxrec.batch.scorers import Shape
from boxrec.batch.scorers.base import (
    Features,
    Scorer,
    Stage,
    Targets,
    balanced_likelihood,
    joined,
    principal_axes,
    write_scores,
)
from boxrec.batch.stylist.rules import Stylist

COMPONENTS = {"vector": 192, "meaning": 128, "colours": 48}
WHITENING = 0.15  # 0.5 would give every component one variance
# What each member reads, and whether it has a hidden layer.
MEMBERS = (
    (("vector", "colours"), True),
    (("vector", "colours"), True),
    (("vector", "meaning", "colours"), True),
    (("vector", "meaning", "colours"), False),
)
BATCH = 1024
DROPOUT = 0.3
SCALE = 4.0
WORD_SCALE = 3.0
EVEN_TRUST = 2500  # with this many labelled pairs, what was learnt counts as much as the stylist
TRUST_SPREAD = 0.15  # how far held-out labels may be expected to move that share
CPU_PANEL = (256, 1024)  # its float32 products stay in a core's cache until they are bytes


class _Member(nn.Module):
    def __init__(self, shape: Shape, reads: Sequence[str], is_deep: bool) -> None:
        super().__init__()
        self.reads = [name for name in reads if name in shape.sizes]
        width = shape.widths[0 if is_deep else 1]
        self.photo = nn.Linear(sum(COMPONENTS[name] for name in self.reads), width)
        self.words = nn.EmbeddingBag(shape.words, width, mode="sum", padding_idx=0)
        self.out = nn.Linear(*shape.widths) if is_deep else None
        self.diagonals = nn.Parameter(torch.ones(len(shape.pairs), shape.widths[1]))
        nn.init.normal_(self.words.weight, std=0.02)

    def forward(self, items: Features) -> Tensor:
        photo = torch.cat([items[f"{name} components"] for name in self.reads], dim=1)
        words = items["words"]
        if self.training:
            words = words * (torch.rand(words.shape, device=words.device) > DROPOUT)
        values = self._layer(self.photo, photo) + WORD_SCALE * self.words(words)
        return normalize((self._layer(self.out, gelu(values)) if self.out else values).float(), dim=1)

    def _layer(self, layer: nn.Linear, inputs: Tensor) -> Tensor:
        if self.training:  # torch's own dropout draws its mask several times more slowly on a CPU
            return layer(inputs * torch.rand_like(inputs).gt_(DROPOUT).div_(1 - DROPOUT))  # type: ignore[no-any-return]
        return linear(inputs, layer.weight, layer.bias)


class Towers(Scorer):
    PLAIN_BATCH = 512
    EFFORTS = 1  # always float32: the products are cheap, and half precision would use up the tolerance

    trust: Tensor  # (pairs,): the share of each slot pair's logit that is learnt; the rest is the stylist's

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.stylist = Stylist(shape.words, shape.sizes)
        self.members = nn.ModuleList(_Member(shape, *member) for member in MEMBERS if all(shape.widths))
        self.axes = nn.ParameterDict(
            {
                name: nn.Parameter(torch.zeros(size, COMPONENTS[name]), False)
                for name, size in shape.sizes.items()
            }
        )
        self.register_buffer("trust", torch.zeros(len(shape.pairs)))

    def adapt(self, items: Features, vocabulary: Sequence[str], anchors: Mapping[str, Tensor]) -> None:
        super().adapt(items, vocabulary, anchors)
        self.stylist.adapt(items, vocabulary, anchors)
        for name, weights in self.axes.items():
            axes, variances = principal_axes(self.standard[name](items[name]), COMPONENTS[name])
            scales = variances.clamp(min=1e-6) ** -WHITENING
            weights.copy_(axes * scales / ((variances * scales**2).mean() + 1e-6).sqrt())

    def derive(self, features: Features) -> dict[str, Tensor]:
        return {"traits": self.stylist.traits(features)} | {
            f"{name} components": self.standard[name](features[name]) @ axes
            for name, axes in self.axes.items()
        }

    def stages(self, epochs: int) -> list[Stage]:
        reads = (*(f"{name} components" for name in self.axes), "words")
        return [Stage(self._loss, epochs, batch=BATCH, rate=2e-3, decay=0.05, reads=reads)] * bool(
            self.members
        )

    def _loss(self, pair: int, rows: Features, columns: Features, targets: Targets) -> tuple[Tensor, Tensor]:
        sides = [(SCALE * member(rows) * member.diagonals[pair], member(columns)) for member in self._members]
        logits = torch.stack([left @ right.T for left, right in sides]).float()  # (members, rows, columns)
        # InfoNCE both ways. A rival counts as often as it is in the batch, so that popularity earns nothing.
        odds = logits.exp() * targets.rivals
        by_row = ((odds * targets.popularity[1]).sum(dim=2) + 1e-9).log()
        by_column = ((odds * targets.popularity[0][:, None]).sum(dim=1) + 1e-9).log()
        down, across = targets.good.nonzero().T
        own = logits[:, down, across]
        surprise = softplus(by_row[:, down] - own) + softplus(by_column[:, across] - own)
        loss = surprise.sum() / (2 * max(1, own.numel()))
        if targets.bad.any():
            loss += 2 * sum(balanced_likelihood(one, targets) for one in logits) / len(logits)
        return loss * targets.popularity[0].sum() / BATCH, logits.mean(dim=0)

    def weigh(self, labelled: Sequence[int], logits: Callable[[], Floats], good: Flags) -> None:
        """The likeliest share, by the held-out labels and a prior that grows with the number of labels."""
        if self.members:
            ruled = logits()
            self.trust.copy_(torch.tensor(labelled) > 0)
            learnt, expected = logits(), sum(labelled) / (sum(labelled) + EVEN_TRUST)
            self.trust *= max(
                (step / 20 for step in range(20)),
                key=lambda share: (
                    evidence(ruled + share * (learnt - ruled), good)
                    - ((share - expected) / TRUST_SPREAD) ** 2 / 2
                ),
            )

    @property
    def _members(self) -> list[_Member]:
        return [member for member in self.members if isinstance(member, _Member)]

    def _embed(self, items: Features) -> dict[str, Tensor]:
        derived = Features(items.tensors | self.derive(items))
        return {
            "embedding": torch.cat([derived["traits"], *(member(derived) for member in self.members)], dim=1)
        }

    def _weighed(self, pair: int, embeddings: Tensor) -> Tensor:
        """Its product with another item's embedding is their logit."""
        traits, learnt = embeddings.tensor_split([len(self.stylist.table)], dim=1)
        weights = [
            self.trust[pair] * SCALE / len(self.members) * one.diagonals[pair] for one in self._members
        ]
        ruled = (1 - self.trust[pair]) * traits @ self.stylist.table
        return torch.cat((ruled, learnt * torch.cat(weights)), dim=1) if weights else ruled

    def logits(self, pair: int, first: Features, second: Features) -> Tensor:
        left, right = (self._embed(side)["embedding"] for side in (first, second))
        return (self._weighed(pair, left) * right).sum(dim=1)

    def block_side(self, device: Device) -> int:
        return 8192

    def prepare(self, features: Features, device: Device) -> Features:
        return joined(features, self._embed, len(features) if device.is_gpu else 512, device)

    def scores(self, pair: int, rows: Features, columns: Features, device: Device, effort: int) -> Tensor:
        slope, intercept = self.calibration[pair]
        height, width = (len(rows), len(columns)) if device.is_gpu else CPU_PANEL
        rights = [(right, intercept.repeat(len(right))) for right in columns["embedding"].split(width)]
        scores = device.empty((len(rows), len(columns)), torch.uint8)

        def score_band(start: int) -> None:
            left = slope * self._weighed(pair, rows["embedding"][start : start + height])
            for (right, bias), out in zip(
                rights, scores[start : start + height].split(width, 1), strict=True
            ):
                write_scores(linear(left, right, bias, "sigmoid"), out)

        device.each(score_band, range(0, len(rows), height))
        return scores

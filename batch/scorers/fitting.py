"""The training loop. A batch of n labelled pairs teaches a grid of up to n² pairs."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import torch
from torch import Tensor

from boxrec.batch.device import Device
from boxrec.batch.scorers.base import Features, Scorer, Stage, Standardiser, Targets

STANDARDISED_BYTES = 200 << 20


@dataclass(frozen=True)
class Examples:
    """The labelled pairs of one slot pair, as rows of the items' features."""

    first: Tensor
    second: Tensor
    good: Tensor

    def __len__(self) -> int:
        return len(self.good)


class _Grids:
    """Cuts one slot pair's examples into grids, with everything that is known of their cells."""

    def __init__(self, examples: Examples, seasons: Tensor) -> None:
        self._examples = examples
        self._seasons = seasons
        self._keys, order = (examples.first * len(seasons) + examples.second).sort()
        self._good = examples.good[order]

    def grid(self, batch: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        rows, columns = self._examples.first[batch].unique(), self._examples.second[batch].unique()
        cells = rows[:, None] * len(self._seasons) + columns
        found = torch.searchsorted(self._keys, cells).clamp(max=len(self._keys) - 1)
        labelled, good = self._keys[found] == cells, self._good[found]
        # Items of two seasons were never offered together, so a missing label says nothing of them.
        left, right = self._seasons[rows][:, None], self._seasons[columns]
        offered = (left == right) | (left == 0) | (right == 0)
        return rows, columns, torch.stack((labelled & good, labelled & ~good, ~labelled & offered))


def standardise(scorer: Scorer, items: Features) -> None:
    for name, standardiser in scorer.standard.items():
        step = math.ceil(items[name].nbytes / STANDARDISED_BYTES)
        cast(Standardiser, standardiser).fit(items[name][::step])


def steps(stage: Stage, examples: list[Examples]) -> int:
    return stage.epochs * sum(math.ceil(len(pairs) / stage.batch) for pairs in examples)


def fit(
    scorer: Scorer, stage: Stage, items: Features, seasons: Tensor, examples: list[Examples], device: Device
) -> Iterator[None]:
    """Trains, and yields after each step. `seasons` numbers each item's season, with 0 for none."""
    scorer.to(device.place)
    with torch.no_grad():
        stage.before()
    boosted = defaultdict(list)
    for name, weights in scorer.named_parameters():
        boosted[stage.boosts.get(name.rpartition(".")[2], 1.0)].append(weights)
    optimiser = torch.optim.AdamW(
        [{"params": group} for group in boosted.values()], weight_decay=stage.decay, fused=True
    )
    items = Features({name: items[name] for name in stage.reads})
    total = steps(stage, examples)
    grids = [_Grids(pairs, seasons) for pairs in examples]
    for step, (pair, batch) in enumerate(_batches(examples, stage.batch, stage.epochs)):
        warmth, decline = min(1, (step + 1) / (0.05 * total)), 1 - step / total
        for boost, group in zip(boosted, optimiser.param_groups, strict=True):
            group["lr"] = boost * stage.rate * warmth * decline
        rows, columns, masks = grids[pair].grid(batch)
        sides = [items.rows(side).apply(lambda tensor: tensor.to(device.place)) for side in (rows, columns)]
        scorer.train()
        with device.mixed_precision():
            loss = stage.loss(pair, sides[0], sides[1], Targets(*masks.to(device.place)))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        scorer.eval()
        yield


def _batches(examples: list[Examples], size: int, epochs: int) -> Iterator[tuple[int, Tensor]]:
    for _ in range(epochs):
        batches = [
            (pair, batch)
            for pair, pairs in enumerate(examples)
            for batch in torch.randperm(len(pairs)).tensor_split(math.ceil(len(pairs) / size))
        ]
        yield from (batches[index] for index in torch.randperm(len(batches)))


def example_logits(scorer: Scorer, pair: int, items: Features, examples: Examples, device: Device) -> Tensor:
    """By the plain formula."""

    def logits(batch: Tensor) -> Tensor:
        first, second = (
            items.rows(side[batch]).apply(device.upload) for side in (examples.first, examples.second)
        )
        with device.mixed_precision():
            return scorer.logits(pair, first, second).float().cpu()

    if not len(examples):
        return torch.empty(0)
    return torch.cat(device.each(logits, torch.arange(len(examples)).split(scorer.PLAIN_BATCH)))

"""Labelled pairs, cut into grids. A batch of n of them teaches up to n² pairs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from boxrec.batch.scorers.base import Targets


@dataclass(frozen=True)
class Examples:
    """The labelled pairs of one slot pair, as rows of the items' features."""

    first: Tensor
    second: Tensor
    good: Tensor
    seasons: Tensor  # of every item, numbered, with 0 for none

    def __len__(self) -> int:
        return len(self.good)

    @cached_property
    def _sorted(self) -> tuple[Tensor, Tensor]:
        keys, order = (self.first * len(self.seasons) + self.second).sort()
        return keys, self.good[order]

    def grid(self, batch: Tensor, place: torch.device) -> tuple[Tensor, Tensor, Targets]:
        """The batch's rows and columns, and everything that is known of their cells."""
        (rows, down), (columns, across) = (
            side[batch].unique(return_counts=True) for side in (self.first, self.second)
        )
        keys, goods = self._sorted
        cells = rows[:, None] * len(self.seasons) + columns
        found = torch.searchsorted(keys, cells).clamp(max=len(keys) - 1)
        labelled, good = keys[found] == cells, goods[found]
        # Items of two seasons were never offered together, so a missing label says nothing of them.
        left, right = self.seasons[rows][:, None], self.seasons[columns]
        offered = (left == right) | (left == 0) | (right == 0)
        good, bad, drawn = torch.stack((labelled & good, labelled & ~good, ~labelled & offered)).to(place)
        return rows, columns, Targets(good, bad, drawn, (down.float().to(place), across.float().to(place)))


def batch_count(examples: Sequence[Examples], size: int) -> int:
    return sum(math.ceil(len(pairs) / size) for pairs in examples)


def batches(examples: Sequence[Examples], size: int) -> Iterator[tuple[int, Tensor]]:
    """Each slot pair's place and some of its examples, shuffled."""
    cut = [
        (pair, batch)
        for pair, pairs in enumerate(examples)
        if len(pairs)
        for batch in torch.randperm(len(pairs)).tensor_split(math.ceil(len(pairs) / size))
    ]
    return (cut[index] for index in torch.randperm(len(cut)))

"""What a ranker is: a module that fits weights to choices, and scores bundles with them."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

import numpy as np
from scipy.sparse import csr_array

from boxrec.batch.bundles.choices import Choices
from boxrec.batch.bundles.protocols import Scorer

if TYPE_CHECKING:
    from boxrec.batch.device import Device

RANKERS = ("blend", "dam")  # modules of this package; the first is the default

Weights = dict[str, np.ndarray]


@dataclass(frozen=True)
class Lesson:
    choices: Choices
    valid: csr_array  # (users + 1, bundles), and empty where none are given
    seed: int = 0
    epochs: int | None = None  # None takes the ranker's own


class Ranker(Protocol):
    def fit(self, lesson: Lesson, device: "Device") -> Weights: ...

    def scorer(self, choices: Choices, weights: Weights) -> Scorer: ...


def ranker(name: str) -> Ranker:
    return cast(Ranker, import_module(f"{__package__}.{name}"))

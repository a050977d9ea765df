"""What every scorer provides."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, cast

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, softplus

from boxrec.batch.calibration import Flags, Floats
from boxrec.batch.device import Device
from boxrec.batch.scorers import Shape
from boxrec.batch.scorers.words import numbered
from boxrec.shared.slots import SLOTS

STANDARDISED_BYTES = 200 << 20
_PLACES: dict[str, int] = {slot: place for place, slot in enumerate(SLOTS)}


@dataclass(frozen=True)
class Features:
    """Some items' tensors by name, a row for each item. "words" holds word numbers, padded with 0, and "slot"
    holds places in SLOTS.
    """

    tensors: dict[str, Tensor]

    @classmethod
    def of_items(
        cls, arrays: Mapping[str, Any], texts: Sequence[str], slots: Sequence[str], vocabulary: Sequence[str]
    ) -> "Features":
        described = {"words": numbered(texts, vocabulary), "slot": [_PLACES[slot] for slot in slots]}
        return cls({name: torch.as_tensor(values) for name, values in {**arrays, **described}.items()})

    @property
    def nbytes(self) -> int:
        return sum(tensor.nbytes for tensor in self.tensors.values())

    def __len__(self) -> int:
        return len(self.tensors["words"])

    def __getitem__(self, name: str) -> Tensor:
        return self.tensors[name]

    def rows(self, index: Tensor | slice) -> "Features":
        return self.apply(lambda tensor: tensor[index])

    def apply(self, change: Callable[[Tensor], Tensor]) -> "Features":
        return Features({name: change(tensor) for name, tensor in self.tensors.items()})


@dataclass(frozen=True)
class Targets:
    """What training knows of each cell of a grid of items. A cell in no mask teaches nothing."""

    good: Tensor
    bad: Tensor  # judged so
    drawn: Tensor  # unlabelled, and fair to count against the good ones
    popularity: tuple[Tensor, Tensor]  # how many of the batch's labels name each row, and each column

    @property
    def rivals(self) -> Tensor:
        return self.drawn | self.bad


@dataclass(frozen=True)
class Stage:
    """A part of training."""

    # The loss of a slot pair's rows and columns, and their logits.
    loss: Callable[[int, Features, Features, Targets], tuple[Tensor, Tensor]]
    epochs: int
    batch: int  # labelled pairs in a step
    rate: float
    decay: float
    reads: tuple[str, ...]
    boosts: Mapping[str, float] = field(default_factory=dict)  # of the rate, by a part of a weight's name
    before: Callable[[], None] = lambda: None


def principal_axes(values: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The leading axes of centred rows, and the variance along each. Any beyond their rank are zero."""
    variances, axes = torch.linalg.eigh((values.T @ values).double() / len(values))
    axes = axes * (variances > 1e-6 * variances[-1])
    return pad(axes.flip(1), (0, count))[:, :count].float(), pad(variances.flip(0), (0, count))[
        :count
    ].float()


class Standardiser(nn.Module):
    """Keeps the training items' statistics, so that a score never depends on the rest of a catalogue."""

    mean: Tensor
    scale: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("scale", torch.ones(size))

    def fit(self, values: Tensor) -> None:
        deviation, mean = torch.std_mean(values.flatten(0, -2).float(), dim=0, correction=0)
        self.mean.copy_(mean)
        # The floor stops a feature that hardly varied from being blown up in another catalogue.
        self.scale.copy_(1 / deviation.clamp(min=float(deviation.mean()) / 2 + 1e-6))

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.mean).mul_(self.scale)


class Scorer(nn.Module, ABC):
    """`pair` is a position in `shape.pairs`. Rows are of the pair's first slot, and columns of its second."""

    PLAIN_BATCH: ClassVar[int]  # pairs to give `logits` at once
    EFFORTS: ClassVar[int]  # the settings of `scores`, from the fastest to the most exact

    calibration: Tensor  # (pairs, 2): the slope and intercept that turn a logit into log-odds

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.standard = nn.ModuleDict({name: Standardiser(size) for name, size in shape.sizes.items()})
        self.register_buffer("calibration", torch.tensor([[1.0, 0.0]] * len(shape.pairs)))

    @abstractmethod
    def stages(self, epochs: int) -> list[Stage]: ...

    @abstractmethod
    def logits(self, pair: int, first: Features, second: Features) -> Tensor:
        """The plain formula, for each first item with its second."""

    @abstractmethod
    def scores(self, pair: int, rows: Features, columns: Features, device: Device, effort: int) -> Tensor:
        """The fast form, for every row with every column.

        A form that is exact gives 255 times each probability, as uint8. One that is not gives the
        probabilities, so that its error can be measured apart from the rounding.
        """

    @abstractmethod
    def block_side(self, device: Device) -> int:
        """How many items a side `scores` should be given at once."""

    @abstractmethod
    def derive(self, features: Features) -> dict[str, Tensor]:
        """What depends on one item and on no learnt weight."""

    def adapt(self, items: Features, vocabulary: Sequence[str], anchors: Mapping[str, Tensor]) -> None:
        """Takes from a catalogue's items what needs no labels. `anchors` are the stylist's prompts."""
        for name, standardiser in self.standard.items():
            step = math.ceil(items[name].nbytes / STANDARDISED_BYTES)
            cast(Standardiser, standardiser).fit(items[name][::step])

    def weigh(self, labelled: Sequence[int], logits: Callable[[], Floats], good: Flags) -> None:
        """Settles how far to trust what it learnt from each slot pair's count of labels.

        `logits` gives those of the held-out pairs, as the scorer stands when it is called.
        """

    def hoist(self, features: Features, device: Device) -> Features:
        return joined(features, self.derive, 256 if device.is_gpu else self.PLAIN_BATCH, device)

    def prepare(self, features: Features, device: Device) -> Features:
        """Adds what `scores` needs of an item and is worth keeping from one tile to the next."""
        return self.hoist(features, device)

    def probabilities(self, pair: int, first: Features, second: Features) -> Tensor:
        slope, intercept = self.calibration[pair]
        return torch.sigmoid(slope * self.logits(pair, first, second) + intercept)


def joined(
    items: Features, work: Callable[[Features], dict[str, Tensor]], size: int, device: Device
) -> Features:
    """The items with what `work` gives for them, `size` at a time."""
    done = device.each(work, [items.rows(slice(start, start + size)) for start in range(0, len(items), size)])
    return Features(items.tensors | {name: torch.cat([one[name] for one in done]) for name in done[0]})


def balanced_likelihood(logits: Tensor, targets: Targets) -> Tensor:
    """Negative log-likelihood, with the good cells weighing as much as all the others."""
    for_good, for_bad = softplus(-logits), softplus(logits)
    drawn_weight = 0.2 if targets.bad.any() else 1.0  # a judgement says more than a missing label
    against = drawn_weight * masked_mean(for_bad, targets.drawn)
    against += (1 - drawn_weight) * masked_mean(for_bad, targets.bad)
    return (masked_mean(for_good, targets.good) + against) / 2


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return values.where(mask, 0).sum() / mask.sum().clamp(min=1)


def write_scores(probabilities: Tensor, out: Tensor) -> None:
    """Rounds 255 times each probability into the uint8 `out`. It overwrites `probabilities`."""
    # A float32 near 2²³ is a whole number, kept in its low bits. Taking them is far faster than a cast.
    out.copy_(torch.add(_WHOLE, probabilities, alpha=255, out=probabilities).view(torch.int32))


_WHOLE = torch.tensor(2.0**23)

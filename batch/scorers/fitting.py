"""The training loop. It keeps the epoch that did best on held-out labels, and can go on after a kill."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from boxrec.batch.calibration import auc
from boxrec.batch.device import Device
from boxrec.batch.scorers.base import Features, Scorer, Stage, Targets
from boxrec.batch.scorers.examples import Examples, batch_count, batches

PATIENCE = 6  # epochs with no gain
TIE = 0.004  # in AUC
MOST_JUDGED = 4  # held-out batches an epoch, for each slot pair
ENOUGH_JUDGED = 200  # good pairs. With fewer, the best epoch would be picked by chance


@dataclass(frozen=True)
class Material:
    """What a stage learns from."""

    items: Callable[[Tensor], Features]  # some rows' features, on the device
    training: Sequence[Examples]
    held_out: Sequence[Examples]
    seed: int


def cached(items: Features, stage: Stage, device: Device) -> Callable[[Tensor], Features]:
    read = Features({name: items[name] for name in stage.reads})
    return lambda rows: read.rows(rows).apply(lambda tensor: tensor.to(device.place))


class Fitting:
    """One stage. Each epoch has its own seed, so a run that resumes gives what an unbroken one does."""

    def __init__(self, learner: nn.Module, stage: Stage, material: Material, device: Device) -> None:
        self._learner = learner.to(device.place)
        self._stage = stage
        self._material = material
        self._device = device
        with torch.no_grad():
            stage.before()
        boosted = defaultdict(list)
        for name, weights in learner.named_parameters():
            if weights.requires_grad:
                boost = next((stage.boosts[part] for part in name.split(".") if part in stage.boosts), 1.0)
                boosted[boost].append(weights)
        self._boosts = list(boosted)
        self._optimiser = torch.optim.AdamW(
            [{"params": group} for group in boosted.values()], weight_decay=stage.decay, fused=True
        )
        self.epochs = stage.epochs
        self.steps_an_epoch = batch_count(material.training, stage.batch)
        self.aucs: list[float] = []  # on held-out labels, after each epoch so far
        self._best: dict[str, Tensor] = {}

    @property
    def is_done(self) -> bool:
        since_best = len(self.aucs) - 1 - self._best_epoch if self.aucs else 0
        return len(self.aucs) >= self._stage.epochs or since_best >= PATIENCE

    def epoch(self) -> Iterator[None]:
        """Yields after each step. The last epoch leaves the best one's weights in place."""
        total, first = self._stage.epochs * self.steps_an_epoch, len(self.aucs) * self.steps_an_epoch
        torch.manual_seed(self._material.seed + 1_000_003 * len(self.aucs))
        for step, (pair, batch) in enumerate(batches(self._material.training, self._stage.batch), first):
            warmth, decline = min(1, (step + 1) / (0.05 * total)), 1 - step / total
            for boost, group in zip(self._boosts, self._optimiser.param_groups, strict=True):
                group["lr"] = boost * self._stage.rate * warmth * decline
            self._learner.train()
            loss, _, _ = self._forward(self._material.training[pair], pair, batch)
            self._optimiser.zero_grad()
            loss.backward()
            self._optimiser.step()
            self._learner.eval()
            yield
        self.aucs.append(self._held_out_auc())
        if self._best_epoch < len(self.aucs) - 1 and self.is_done:
            self._learner.load_state_dict(self._best)
        elif self._best_epoch == len(self.aucs) - 1 and not self.is_done:
            self._best = {name: values.clone() for name, values in self._learner.state_dict().items()}

    def state(self) -> dict[str, Tensor]:
        parts = {"weights": self._learner.state_dict(), "run": {"aucs": torch.tensor(self.aucs).double()}}
        if not self.is_done:
            moments = self._optimiser.state_dict()["state"]
            parts |= {"best": self._best} | {str(place): one for place, one in moments.items()}
        return {f"{part}/{name}": values for part, named in parts.items() for name, values in named.items()}

    def restore(self, state: dict[str, Tensor]) -> None:
        parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, values in state.items():
            part, name = key.split("/")
            parts[part][name] = values
        self._learner.load_state_dict(parts.pop("weights"))
        self.aucs, self._best = parts.pop("run")["aucs"].tolist(), parts.pop("best", {})
        moments = {int(place): one for place, one in parts.items()}
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})

    @property
    def _best_epoch(self) -> int:
        """The last of those that tie, since later ones learnt at a lower rate and are steadier."""
        return max(epoch for epoch, figure in enumerate(self.aucs) if figure >= max(self.aucs) - TIE)

    def _forward(self, examples: Examples, pair: int, batch: Tensor) -> tuple[Tensor, Tensor, Targets]:
        rows, columns, targets = examples.grid(batch, self._device.place)
        with self._device.mixed_precision():
            sides = self._material.items(rows), self._material.items(columns)
            return *self._stage.loss(pair, *sides, targets), targets

    @torch.no_grad()
    def _held_out_auc(self) -> float:
        """Of each good pair against the other cells of its grid. It is 0 where it would decide nothing."""
        held_out = self._material.held_out
        if self._stage.epochs == 1 or sum(int(pairs.good.sum()) for pairs in held_out) < ENOUGH_JUDGED:
            return 0.0
        total = count = 0.0
        for pair, examples in enumerate(held_out):
            order = torch.randperm(len(examples), generator=torch.Generator().manual_seed(0))
            for batch in order[examples.good[order]].split(self._stage.batch)[
                : MOST_JUDGED * bool(len(order))
            ]:
                _, logits, targets = self._forward(examples, pair, batch)
                if targets.rivals.any():
                    weights = torch.where(targets.good, 1, torch.outer(*targets.popularity) * targets.rivals)
                    cells = (one.flatten().cpu().numpy() for one in (logits.double(), targets.good, weights))
                    total += len(batch) * auc(*cells)
                    count += len(batch)
        return float(np.float32(total / max(count, 1)))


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

"""The default ranker: a small network that weighs linear signals, taught on pairs held out from them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from boxrec.batch.bundles import signals
from boxrec.batch.bundles.choices import Choices, counts, ones
from boxrec.batch.bundles.protocols import Scorer
from boxrec.batch.bundles.rankers import Lesson, Weights
from boxrec.batch.bundles.signals import INPUTS, SIGNALS, Signals
from boxrec.batch.device import Device
from boxrec.batch.progress import progress

FOLDS = 8
MOST_EXAMPLES = 40_000
RIVALS = 96
HIDDEN = 32
EPOCHS = 6
BATCH = 128
RATE = 0.025


class Examples(NamedTuple):
    """Held-out pairs. Each is a list of the true bundle and then its rivals."""

    evidence: Tensor  # (pairs, 1 + RIVALS, signals and traits)
    offsets: Tensor  # of the logits, which make the rivals stand for all bundles
    weights: Tensor  # (pairs,)


class Network(nn.Module):
    """It starts as a plain sum of the signals and popularity, and with few examples stays near that."""

    def __init__(self) -> None:
        super().__init__()
        self.mean, self.spread = nn.Buffer(torch.zeros(INPUTS)), nn.Buffer(torch.ones(INPUTS))
        self.sum = nn.Parameter(0.25 * (torch.arange(INPUTS) <= SIGNALS))
        self.hidden = nn.Linear(INPUTS, HIDDEN)
        self.out = nn.Parameter(torch.zeros(HIDDEN))

    def forward(self, evidence: Tensor) -> Tensor:
        standard = (evidence - self.mean) / self.spread
        return standard @ self.sum + nn.functional.silu(self.hidden(standard)) @ self.out


def fit(lesson: Lesson, device: Device) -> Weights:
    torch.manual_seed(lesson.seed)
    fixed = signals.from_items(lesson.choices, lesson.seed)
    examples = Examples(*map(torch.cat, zip(*_examples(lesson, fixed), strict=True)))
    network = _taught(examples, lesson.epochs or EPOCHS)
    learnt = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    return fixed | signals.from_bundles(lesson.choices, lesson.seed) | learnt


def scorer(choices: Choices, weights: Weights) -> Scorer:
    network, known = Network().requires_grad_(False), Signals(choices, weights)
    network.load_state_dict({name: torch.from_numpy(weights[name]) for name in network.state_dict()})

    def score(users: np.ndarray) -> np.ndarray:
        return np.array([network(torch.from_numpy(evidence)).numpy() for evidence in known.evidence(users)])

    return score


def _examples(lesson: Lesson, fixed: Weights) -> Iterator[Examples]:
    """A signal knows the pairs that it was fitted to, so each fold is scored by signals fitted without it."""
    chosen, random = lesson.choices.chosen, np.random.default_rng(lesson.seed)
    users, bundles = chosen.nonzero()
    size = min(math.ceil(chosen.nnz / FOLDS), MOST_EXAMPLES)
    drawn = random.permutation(chosen.nnz)[:MOST_EXAMPLES]
    with progress("Learning the signals", len(drawn), "pairs") as bar:
        for fold in np.array_split(drawn, math.ceil(len(drawn) / size)):
            held_out = ones(users[fold], bundles[fold], chosen.shape)
            rest = lesson.choices.without(held_out)
            yield _lists(Signals(rest, fixed | signals.from_bundles(rest, lesson.seed)), held_out, random)
            bar.update(len(fold))


def _lists(known: Signals, held_out: csr_array, random: np.random.Generator) -> Examples:
    chosen, (users, true) = known.choices.chosen + held_out, held_out.nonzero()
    chances = (known.choices.chosen.sum(0).astype(np.float64) + 1) ** 0.75
    chances /= chances.sum()
    bundles: np.ndarray = np.column_stack((true, random.choice(len(chances), (len(true), RIVALS), p=chances)))
    offsets = np.where(chosen[users[:, None], bundles].toarray(), -np.inf, -np.log(RIVALS * chances[bundles]))
    offsets[:, 0] = 0
    askers = np.unique(users)
    lists = np.split(bundles, held_out.indptr[askers[1:]])
    evidence = np.vstack([whole[some] for whole, some in zip(known.evidence(askers), lists, strict=True)])
    weights = counts(chosen)[users] ** -0.5  # so that the busiest users do not decide for all
    return Examples(*(torch.from_numpy(part).float() for part in (evidence, offsets, weights)))


def _taught(examples: Examples, epochs: int) -> Network:
    """By a softmax over each list."""
    network, weights = Network(), examples.weights / examples.weights.mean()
    sample = examples.evidence[:: math.ceil(len(weights) / 2000)].flatten(0, 1)
    network.mean[:], network.spread[:] = sample.mean(0), sample.std(0).clamp(min=0.01)
    batches = [batch for _ in range(epochs) for batch in torch.randperm(len(weights)).split(BATCH)]
    optimiser = torch.optim.AdamW(network.parameters(), RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
    for batch in batches:
        logits = network(examples.evidence[batch]) + examples.offsets[batch]
        optimiser.zero_grad()
        (-logits.log_softmax(1)[:, 0] * weights[batch]).mean().backward()
        optimiser.step()
        schedule.step()
    return network

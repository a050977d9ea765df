"""The DAM paper's training: BPR steps on bundles and on items in turn, until validation stops improving."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from boxrec.batch.bundles.protocols import Questions, one_each
from boxrec.batch.bundles.rankers import Lesson
from boxrec.batch.progress import progress

PairScorer = Callable[[np.ndarray, np.ndarray], Tensor]  # a score for each user and the thing beside it

BATCH = 1024
EPOCHS = 100
FEWEST_STEPS = 20  # of an epoch, so that a small shop learns too
CHECK_EVERY = 5  # epochs
PATIENCE = 4  # checks


@dataclass(frozen=True)
class Recipe:
    rate: float = 0.005
    l2: float = 3e-6


class Task:
    """BPR on one matrix of users by things."""

    def __init__(self, score: PairScorer, pairs: csr_array, seed: int) -> None:
        self._score = score
        self._pairs = pairs
        self._users = pairs.nonzero()[0]
        self._random = np.random.default_rng(seed)

    def draw(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Users, and for each a thing that they chose and one that they did not."""
        drawn = self._random.integers(self._pairs.nnz, size=BATCH)
        users, good = self._users[drawn], self._pairs.indices[drawn]
        bad = self._random.integers(self._pairs.shape[1], size=BATCH)
        sound = self._pairs[users, bad] == 0
        return users[sound], good[sound], bad[sound]

    def step(self, optimiser: torch.optim.Optimizer) -> None:
        users, good, bad = self.draw()
        better, worse = self._score(np.tile(users, 2), np.concatenate((good, bad))).view(2, len(users))
        optimiser.zero_grad()
        (nn.functional.softplus(worse - better).sum() / BATCH).backward()
        optimiser.step()


def teach(
    network: nn.Module, lesson: Lesson, recipe: Recipe, item_scores: PairScorer | None = None
) -> tuple[float, float]:
    """Leaves the network at its best check, and gives that check's recall and MAP."""
    valid = lesson.valid if lesson.valid.nnz else one_each(lesson.choices.chosen, lesson.seed)
    choices = lesson.choices.without(valid)
    questions = Questions.draw(choices.chosen, valid, lesson.seed)
    tasks = [Task(network, choices.chosen, lesson.seed)]
    if item_scores and choices.liked.nnz:
        tasks.append(Task(item_scores, choices.liked, lesson.seed + 1))
    optimiser = torch.optim.Adam(network.parameters(), recipe.rate, weight_decay=recipe.l2, fused=True)
    epochs, steps = lesson.epochs or EPOCHS, max(math.ceil(choices.chosen.nnz / BATCH), FEWEST_STEPS)
    best, best_epoch, kept = (0.0, 0.0), 0, None
    with progress("Training", epochs, "epochs") as bar:
        for epoch in range(1, epochs + 1):
            network.train()
            for task in tasks * steps:
                task.step(optimiser)
            bar.update()
            if valid.nnz and (epoch % CHECK_EVERY == 0 or epoch == epochs):
                figures = _check(network.eval(), questions)
                if sum(figures) >= sum(best):
                    best, best_epoch, kept = figures, epoch, copy.deepcopy(network.state_dict())
                elif epoch - best_epoch >= PATIENCE * CHECK_EVERY:
                    break
    network.eval().load_state_dict(kept or network.state_dict())
    return best


@torch.no_grad()
def _check(score: PairScorer, questions: Questions) -> tuple[float, float]:
    users, bundles = np.repeat(questions.users, questions.bundles.shape[1]), questions.bundles.ravel()
    size = 8 * BATCH
    scores = torch.cat(
        [score(users[at : at + size], bundles[at : at + size]) for at in range(0, len(users), size)]
    )
    return questions.figures(scores.view(questions.bundles.shape).cpu().numpy())

"""DAM, the deep attentive multi-task model of Chen et al. (IJCAI 2019)."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from boxrec.batch.bundles import pairwise
from boxrec.batch.bundles.choices import Choices
from boxrec.batch.bundles.pooling import Members, attended
from boxrec.batch.bundles.protocols import Scorer
from boxrec.batch.bundles.rankers import Lesson, Weights
from boxrec.batch.device import Device

HIDDEN_LAYERS = 3
_TINY = 1e-30


@dataclass(frozen=True)
class Design:
    width: int = 10  # of an embedding
    shared_layers: int = 2
    dropout: float = 0.1


def fit(lesson: Lesson, device: Device) -> Weights:
    torch.manual_seed(lesson.seed)
    dam = Dam(lesson.choices, Design()).to(device.place)
    pairwise.teach(dam, lesson, pairwise.Recipe(), dam.item_scores)
    return {name: tensor.cpu().numpy() for name, tensor in dam.state_dict().items()}


def scorer(choices: Choices, weights: Weights) -> Scorer:
    dam = Dam(choices, Design())
    dam.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
    return dam.eval().requires_grad_(False).all_scores


def embeddings(count: int, design: Design) -> nn.Parameter:
    return nn.Parameter(0.01 * torch.randn(count, design.width))


def layers(count: int, design: Design) -> nn.Sequential:
    wide = 2 * design.width
    return nn.Sequential(
        *(
            part
            for _ in range(count)
            for part in (nn.Linear(wide, wide), nn.ReLU(), nn.Dropout(design.dropout))
        )
    )


class Dam(nn.Module):
    """A bundle has no embedding of its own, so one that no one has chosen is scored like any other."""

    def __init__(self, choices: Choices, design: Design) -> None:
        super().__init__()
        self.contents = choices.contents
        users, items = choices.liked.shape
        self.tastes = embeddings(users, design)  # u
        self.vectors = embeddings(items, design)  # v
        self.keys = embeddings(items, design)  # a
        self.shared = layers(design.shared_layers, design)
        self.bundle_head, self.item_head = (
            layers(HIDDEN_LAYERS - design.shared_layers, design).append(nn.Linear(2 * design.width, 1, False))
            for _ in range(2)
        )

    def forward(self, users: np.ndarray, bundles: np.ndarray) -> Tensor:
        tastes = self.tastes[users]
        return self._match(self.bundle_head, tastes, self.pooled(tastes, self.contents[bundles]))

    def pooled(self, tastes: Tensor, contents: csr_array) -> Tensor:
        return attended(tastes, self.keys, self.vectors, contents)

    def item_scores(self, users: np.ndarray, items: np.ndarray) -> Tensor:
        return self._match(self.item_head, self.tastes[users], self.vectors[items])

    def all_scores(self, users: np.ndarray) -> np.ndarray:
        """(users, bundles). exp(uᵀa) is the same in every bundle, so it is taken once for each item."""
        members, scores = Members.of(self.contents, self.tastes.device), []
        with_ones = nn.functional.pad(self.vectors, (0, 1), value=1)  # so that the weights are summed too
        for taste in self.tastes[users]:
            weights = (self.keys @ taste).softmax(0).clamp(min=_TINY)
            sums = members.sums(weights.index_select(0, members.items), with_ones)
            pooled = sums[:, :-1] / sums[:, -1:].clamp(min=_TINY)
            scores.append(self._match(self.bundle_head, taste.expand_as(pooled), pooled).numpy())
        return np.array(scores)

    def _match(self, head: nn.Module, tastes: Tensor, things: Tensor) -> Tensor:
        scores: Tensor = head(self.shared(torch.cat((tastes, things), -1)))
        return scores.squeeze(-1)

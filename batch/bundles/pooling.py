"""DAM's bundle embedding: b = Σ α v over a bundle's items, where α is the softmax of uᵀa.

Bundles lie end to end and are never padded, so that each costs as much as it holds.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import embedding_bag

from boxrec.batch.bundles.choices import counts
from boxrec.shared.compiled import compiled

Arrays = tuple[np.ndarray, ...]


@dataclass(frozen=True)
class Members:
    items: Tensor
    owners: Tensor  # each item's place among the bundles
    starts: Tensor
    sizes: Tensor

    @classmethod
    def of(cls, contents: csr_array, place: torch.device) -> "Members":
        sizes = counts(contents)
        arrays = contents.indices, np.repeat(np.arange(len(sizes)), sizes), contents.indptr[:-1], sizes
        return cls(*(torch.from_numpy(array).to(place, torch.int64) for array in arrays))

    def softmax_mean(self, logits: Tensor, vectors: Tensor) -> Tensor:
        """From a logit for each member, and a vector for each item."""
        largest = torch.segment_reduce(logits.detach(), "max", lengths=self.sizes)
        weights = (logits - largest[self.owners]).exp()
        totals = torch.zeros_like(largest).index_add(0, self.owners, weights)
        return self.sums(weights, vectors) / (totals + (self.sizes == 0))[:, None]

    def sums(self, weights: Tensor, vectors: Tensor) -> Tensor:
        return embedding_bag(self.items, vectors, self.starts, mode="sum", per_sample_weights=weights)


def attended(tastes: Tensor, keys: Tensor, vectors: Tensor, contents: csr_array) -> Tensor:
    """Row n is the embedding of the bundle in row n of `contents`, for the user with row n of `tastes`."""
    if tastes.is_cpu:
        fused: Tensor = _Fused.apply(tastes, keys, vectors, contents)
        return fused
    return attended_in_torch(tastes, keys, vectors, contents)


def attended_in_torch(tastes: Tensor, keys: Tensor, vectors: Tensor, contents: csr_array) -> Tensor:
    members = Members.of(contents, tastes.device)
    logits = torch.linalg.vecdot(tastes.index_select(0, members.owners), keys.index_select(0, members.items))
    return members.softmax_mean(logits, vectors)


class _Fused(torch.autograd.Function):
    """On a CPU, torch's gathers and scatters of such short rows take several times the arithmetic."""

    @staticmethod
    def forward(context: Any, tastes: Tensor, keys: Tensor, vectors: Tensor, contents: csr_array) -> Tensor:
        inputs = tuple(tensor.detach().numpy() for tensor in (tastes, keys, vectors))
        places = contents.indptr.astype(np.uint32), contents.indices.astype(np.uint32)
        outputs = np.empty(contents.nnz, np.float32), np.zeros_like(inputs[0])
        # numba knows a tuple's length as it compiles, and so unrolls the loops over an embedding.
        context.kept = (0,) * tastes.shape[1], places, inputs, outputs
        _pool(*context.kept)
        return torch.from_numpy(outputs[1])

    @staticmethod
    def backward(context: Any, *of_pooled: Tensor) -> tuple[Tensor | None, ...]:
        dimensions, places, inputs, outputs = context.kept
        gradients = tuple(map(np.zeros_like, inputs))
        _pull_back(dimensions, places, inputs, outputs, of_pooled[0].contiguous().numpy(), gradients)
        return *map(torch.from_numpy, gradients), None


@compiled
def _pool(dimensions: tuple[int, ...], places: Arrays, inputs: Arrays, outputs: Arrays) -> None:
    (starts, items), (tastes, keys, vectors), (shares, pooled) = places, inputs, outputs
    width = len(dimensions)
    for bundle in range(len(tastes)):
        members = range(starts[bundle], starts[bundle + 1])
        largest, total = np.float32(-np.inf), np.float32(0)
        for at in members:
            item, logit = items[at], np.float32(0)
            for d in range(width):
                logit += tastes[bundle, d] * keys[item, d]
            shares[at], largest = logit, max(largest, logit)
        for at in members:
            shares[at] = np.exp(shares[at] - largest)
            total += shares[at]
        for at in members:
            item, share = items[at], shares[at] / total
            shares[at] = share
            for d in range(width):
                pooled[bundle, d] += share * vectors[item, d]


@compiled
def _pull_back(
    dimensions: tuple[int, ...],
    places: Arrays,
    inputs: Arrays,
    outputs: Arrays,
    of_pooled: np.ndarray,
    gradients: Arrays,
) -> None:
    (starts, items), (tastes, keys, vectors), (shares, pooled) = places, inputs, outputs
    of_tastes, of_keys, of_vectors = gradients
    width = len(dimensions)
    for bundle in range(len(tastes)):
        # Copies, which the compiler knows that no write below can change.
        taste, slope, of_taste = tastes[bundle].copy(), of_pooled[bundle].copy(), np.zeros(width, np.float32)
        level = (pooled[bundle] * slope).sum()
        for at in range(starts[bundle], starts[bundle + 1]):
            item, share, rise = items[at], shares[at], -level
            for d in range(width):
                rise += vectors[item, d] * slope[d]
            of_logit = share * rise  # ∂b/∂logit = α (v − b)
            for d in range(width):
                of_taste[d] += of_logit * keys[item, d]
            for d in range(width):
                of_vectors[item, d] += share * slope[d]
            for d in range(width):
                of_keys[item, d] += of_logit * taste[d]
        for d in range(width):
            of_tastes[bundle, d] = of_taste[d]

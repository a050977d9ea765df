"""Splits Eq. 3 into a factor for each item, by interpolating tanh(P + q) in q.

In each dimension, with Chebyshev nodes x_r over the queries' interval and their Lagrange basis L_r:

    tanh(P + q) ≈ tanh(P + x_0) + Σ_{r≥1} (tanh(P + x_r) − tanh(P + x_0)) · L_r(q)

The intervals are those of the queries in hand, so no item is ever outside them.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

_ALIGNMENT = 32  # matrix units work on multiples of this


@dataclass(frozen=True)
class Interpolation:
    order: Tensor  # the dimensions by falling rank, so that each term covers a leading run of them
    nodes: list[Tensor]  # x_r for the dimensions that have it, in that order
    basis: Tensor  # (queries, terms): v_d · L_r(q_d) for r ≥ 1

    @property
    def mean_rank(self) -> float:
        return 1 + self.basis.shape[1] / len(self.order)


def interpolate(queries: Tensor, weights: Tensor, tolerance: float) -> Interpolation:
    """Gives each dimension the lowest rank at which it adds about `tolerance` or less to β's error."""
    low, high = queries.double().aminmax(dim=0)
    centres, radii = (low + high) / 2, ((high - low) / 2).clamp(min=1e-9)
    # tanh has poles at ±iπ/2, so each further node divides the error by the size of their Bernstein ellipse.
    gain = torch.asinh(math.pi / 2 / radii)
    ranks, order = (
        (torch.log(2 * weights.abs() / tolerance) / gain)
        .ceil()
        .clamp(min=1)
        .sort(descending=True, stable=True)
    )
    ranks = ranks[::_ALIGNMENT].repeat_interleave(_ALIGNMENT)[: len(order)]
    ranks[:_ALIGNMENT].clamp_(min=2)  # so that the product is never empty
    centres, radii, weights = centres[order], radii[order], weights[order]
    positions = ((queries[:, order] - centres) / radii).clamp(-1, 1).acos()
    widths = [int((ranks > r).sum()) for r in range(int(ranks[0]))]
    angles = [math.pi * (r + 0.5) / ranks[:width] for r, width in enumerate(widths)]
    basis = [
        weights[:width] * _lagrange(positions[:, :width], angle, ranks[:width])
        for width, angle in zip(widths[1:], angles[1:], strict=True)
    ]
    nodes = [(centres[: len(angle)] + radii[: len(angle)] * angle.cos()).float() for angle in angles]
    return Interpolation(order, nodes, torch.cat(basis, dim=1).float())


def _lagrange(position: Tensor, node: Tensor, rank: Tensor) -> Tensor:
    """L(cos position) for the node cos(node): (1 + 2 Σ_{0<k<rank} cos(k·node) cos(k·position)) / rank.

    That sum is two Dirichlet kernels, written with sinc so that they hold at the node itself.
    """
    turns = torch.stack((position - node, position + node)) / (2 * math.pi)
    turns -= turns.round()
    return (torch.sinc((2 * rank - 1) * turns) / torch.sinc(turns)).sum(dim=0) * (rank - 0.5) / rank

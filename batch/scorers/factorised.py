"""Runs a decoder on every row with every column, as matrix products.

It takes two passes, so that each item is projected once. The first gives every column's half of
Eq. 10 for all the rows. The second gives every row's half, adds the two, and reads out the score.
"""

import os
import shutil
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu_

from boxrec.batch.device import Device, linear
from boxrec.batch.scorers.base import Features
from boxrec.batch.scorers.decoder import Decoder
from boxrec.batch.scorers.interpolation import Interpolation, interpolate

# Whether to use half precision, and each dimension's tolerance. That is small because errors add up
# rather than cancel: an unusual item is far from the centre in most dimensions at once.
EFFORTS = ((True, 5e-5), (True, 3e-6), (False, 3e-6), (False, 1e-7))
GPU_PAIRS = 1 << 18  # in one launch

Steps = TypeVar("Steps", bound=Callable[..., Any])


class Kernel:
    def __init__(
        self, decoder: Decoder, standard: nn.Module, calibration: Tensor, device: Device, effort: int
    ) -> None:
        half, self._tolerance = EFFORTS[effort]
        self._dtype = device.dtype if half else torch.float32
        # Any CPU can store half precision, and larger blocks repeat less of each item's work.
        self._kept_dtype = torch.float16 if half and self._dtype == torch.float32 else self._dtype
        self._decoder = decoder
        self._standard = standard
        self._calibration = calibration
        self._device = device

    def interpolation(self, partners: Features) -> Interpolation:
        queries = self._standard(partners["pooled"]) @ self._decoder.u_d.T
        return interpolate(queries, self._decoder.v_d, self._tolerance)

    def scores(self, rows: Features, columns: Features) -> Tensor:
        place = self._device.place
        halves = self._device.empty((len(rows), len(columns), len(self._decoder.w_s)), self._kept_dtype)
        logits = torch.empty(len(rows), len(columns), device=place)
        readout = self._decoder.readout

        def keep(chunk: slice, half: Tensor) -> None:
            halves[:, chunk] = half.transpose(0, 1)

        def finish(chunk: slice, half: Tensor) -> None:
            logits[chunk] = self._fused(_read_out)(half, halves[chunk], readout)

        self._pass(columns, rows, self._decoder.u_s, keep)
        self._pass(rows, columns, self._decoder.w_s, finish)
        slope, intercept = self._calibration
        return logits.mul_(slope).add_(intercept).sigmoid_()

    def _pass(
        self, items: Features, partners: Features, shared: Tensor, use: Callable[[slice, Tensor], None]
    ) -> None:
        """Hands `use` each chunk of the items with its half of Eq. 10: (items, partners, B_1)."""
        decoder, dtype = self._decoder, self._dtype
        fit = self.interpolation(partners)
        # tanh(x) is 2·sigmoid(2x) − 1, which is several times faster, and softmax ignores the constant.
        nodes, v_d = [2 * node for node in fit.nodes], 2 * decoder.v_d[fit.order]
        basis, w_d = (2 * fit.basis).to(dtype), (2 * decoder.w_d[fit.order]).to(dtype)
        w_p, shared = decoder.w_p.to(dtype), shared.to(dtype)
        texts = decoder.text(items["words"]).to(dtype)

        def half(chunk: slice) -> None:
            regions = self._standard(items["regions"][chunk]).to(dtype)
            constant, terms = self._fused(_terms)(linear(regions, w_d), nodes, v_d)
            attention = _for_each_item(basis, terms, constant).softmax(dim=2)  # Eq. 3 and 4
            # Eq. 5 and 7 are α F W_pᵀ. With many partners it is cheaper to multiply from the right.
            if len(partners) > regions.shape[1]:
                left, right = attention, _for_each_item(w_p, regions)
            else:
                left, right = attention @ regions, w_p.expand(len(regions), -1, -1)
            latent = self._fused(_latent)(left, right, texts[chunk])
            use(chunk, linear(latent, shared))

        size = max(1, GPU_PAIRS // len(partners)) if self._device.is_gpu else 1
        chunks = [slice(start, start + size) for start in range(0, len(items), size)]
        self._device.each(half, chunks)

    def _fused(self, steps: Steps) -> Steps:
        """On a CPU the steps are already fused or in cache, and a compiler may be missing."""
        return cast(Steps, _compiled(steps)) if self._device.is_gpu else steps


@cache
def _compiled(steps: Callable[..., Any]) -> Callable[..., Any]:
    """Triton needs a C compiler. Without one the steps run as they are."""
    return torch.compile(steps, dynamic=True) if os.environ.get("CC") or shutil.which("gcc") else steps


def _terms(keys: Tensor, nodes: list[Tensor], v_d: Tensor) -> tuple[Tensor, Tensor]:
    """The item's factor of β: a constant for each region, and (items, regions, terms)."""
    first = (keys + nodes[0]).sigmoid_()
    terms = [(keys[..., : len(node)] + node).sigmoid_().sub_(first[..., : len(node)]) for node in nodes[1:]]
    constant = first @ v_d
    # Softmax ignores the shift, and the regions that matter land where half precision is finest.
    constant -= constant.amax(dim=1, keepdim=True)
    return constant.to(keys.dtype), torch.cat([term.to(keys.dtype) for term in terms], dim=2)


def _latent(left: Tensor, right: Tensor, texts: Tensor) -> Tensor:
    """Eq. 5, 7 and 9. tanh(relu(x) + t) is max(tanh(x + t), tanh(t)), whose tanh joins the product."""
    return _for_each_item(left, right, texts, "tanh").clamp_(min=texts.tanh()[:, None])


def _read_out(half: Tensor, other: Tensor, readout: Tensor) -> Tensor:
    return leaky_relu_(half.add_(other)).float() @ readout


def _for_each_item(
    inputs: Tensor, weights: Tensor, biases: Tensor | None = None, then: str = "none"
) -> Tensor:
    """`linear`, with each item's own weight and bias."""
    inputs = inputs.expand(len(weights), -1, -1)
    if len(weights) == 1:
        return linear(inputs[0], weights[0], None if biases is None else biases[0], then)[None]
    product = inputs @ weights.mT + (0 if biases is None else biases[:, None])
    return product.tanh() if then == "tanh" else product

"""A garment's colours, which pretrained networks learn to ignore."""

import torch
from torch import Tensor

LEVELS = 6
BINS = LEVELS**3


def histograms(photos: Tensor) -> Tensor:
    """uint8 (n, 3, height, width) to (n, 216): the square root of each colour's share.

    Pixels count for little where they look like the photo's border, which is its backdrop.
    """
    pixels = photos[:, :, ::2, ::2].int()
    border = torch.cat((pixels[:, :, 0], pixels[:, :, :, 0], pixels[:, :, :, -1]), dim=2)
    backdrop = border.median(dim=2).values[:, :, None, None]
    weights = ((pixels - backdrop).abs().amax(dim=1) / 24).clamp(0.02, 1).flatten(1)
    red, green, blue = (pixels * LEVELS >> 8).unbind(dim=1)
    bins = ((red * LEVELS + green) * LEVELS + blue).flatten(1).long()
    counts = weights.new_zeros(len(photos), BINS).scatter_add_(1, bins, weights)
    return (counts / counts.sum(dim=1, keepdim=True)).sqrt()

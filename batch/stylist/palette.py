"""Colour families, and which of them clash. The rules are model-labelled."""

import colorsys
from itertools import product

import torch
from torch import Tensor

from boxrec.batch.encoders.colours import LEVELS

HUES = 12  # around the colour wheel, with red first
DENIM = (6, 7, 8)
EARTH = (1, 2)  # orange and yellow, which are beige, khaki or brown when dull
# By the steps between two hues. Neighbours harmonise, opposites are bold, and those in between jar.
CLASH = (0.0, 0.3, 0.8, 1.0, 1.0, 0.9, 0.7)


def loudness() -> Tensor:
    """(colour bins, hues). Black, white, grey, navy, denim and earth tones have none, and go with all."""
    table = torch.zeros(LEVELS**3, HUES)
    for place, levels in enumerate(product(range(LEVELS), repeat=3)):
        hue, saturation, value = colorsys.rgb_to_hsv(*((level + 0.5) / LEVELS for level in levels))
        step = round(hue * HUES) % HUES
        dull = 0.45 if step in DENIM + EARTH else 0.15
        table[place, step] = min(1, max(0, (saturation * value - dull) / 0.2))
    return table


def clashes() -> Tensor:
    steps = (torch.arange(HUES)[:, None] - torch.arange(HUES)).abs()
    return torch.tensor(CLASH)[torch.minimum(steps, HUES - steps)]

"""Cuts a garment out of its photo, and centres it in a network's input."""

import math

import torch
from torch import Tensor
from torchvision.transforms.v2.functional import resize

from boxrec.batch.encoders.framing import SIDE, find_garment

FILLED = 0.92  # of the input's height or width


def garment(photo: Tensor, slot: str, size: tuple[int, int]) -> Tensor:
    """uint8 (3, height, width) to (3, *size). All around the garment is the backdrop's colour."""
    small = within(photo, (SIDE, SIDE))
    frame = find_garment(small.permute(1, 2, 0).cpu().numpy(), slot)
    backdrop = torch.tensor(frame.backdrop, dtype=torch.uint8, device=photo.device).view(3, 1, 1)
    spans = frame.rows, frame.columns
    rows, columns = (
        slice(start * whole // part, math.ceil(stop * whole / part))
        for (start, stop), whole, part in zip(spans, photo.shape[1:], small.shape[1:], strict=True)
    )
    cut = within(photo[:, rows, columns], (round(FILLED * size[0]), round(FILLED * size[1])))
    if frame.skin is not None:
        skin = torch.from_numpy(frame.skin[slice(*frame.rows), slice(*frame.columns)]).to(photo.device)
        cut = torch.where(resize(skin[None].float(), list(cut.shape[1:])) > 0.3, backdrop, cut)
    canvas = backdrop.expand(3, *size).clone()
    top, left = ((whole - part) // 2 for whole, part in zip(size, cut.shape[1:], strict=True))
    canvas[:, top : top + cut.shape[1], left : left + cut.shape[2]] = cut
    return canvas


def within(photo: Tensor, size: tuple[int, int]) -> Tensor:
    """As large as fits, in the same proportions."""
    scale = min(most / side for most, side in zip(size, photo.shape[1:], strict=True))
    resized: Tensor = resize(photo, [max(1, round(side * scale)) for side in photo.shape[1:]])
    return resized

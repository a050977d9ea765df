"""CLIP's image tower, whose embedding can be compared with words. The stylist reads it."""

from collections.abc import Mapping
from typing import Any

import timm
import torch
from timm.data.constants import OPENAI_CLIP_MEAN, OPENAI_CLIP_STD
from torch import Tensor
from torchvision.transforms.v2.functional import center_crop, normalize, resize

from boxrec.batch.device import Device
from boxrec.batch.encoders import CLIP, loading

SIZE = [224, 160]
PREFIX = "clip."


def pretrained_weights() -> dict[str, Tensor]:
    """In half precision, as they were trained."""
    file = {"hf_hub_filename": "open_clip_model.safetensors"}
    with loading(CLIP):
        network = timm.create_model(CLIP, pretrained=True, pretrained_cfg_overlay=file, img_size=SIZE)
    return {PREFIX + name: values.half() for name, values in network.state_dict().items()}


class Clip:
    def __init__(self, weights: Mapping[str, Tensor], device: Device) -> None:
        with torch.device("meta"):
            module = timm.create_model(CLIP, img_size=SIZE).eval()
        own = {
            name.removeprefix(PREFIX): values for name, values in weights.items() if name.startswith(PREFIX)
        }
        module.load_state_dict(own, assign=True)
        self.module: Any = module.to(device.place, device.dtype)
        self._dtype = device.dtype

    def __call__(self, photos: Tensor) -> Tensor:
        """uint8 (n, 3, height, width) to (n, 512)."""
        is_near = photos.shape[2] == SIZE[0] and SIZE[1] <= photos.shape[3] <= 1.08 * SIZE[1]
        sized = center_crop(photos, SIZE) if is_near else resize(photos, SIZE)  # only margins are cut
        inputs = normalize(sized / 255, OPENAI_CLIP_MEAN, OPENAI_CLIP_STD).to(self._dtype)
        embeddings: Tensor = self.module(inputs)
        return embeddings

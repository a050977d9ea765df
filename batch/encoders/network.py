"""Loads a timm network, and runs it for a pooled vector and a map of regions."""

import json
from pathlib import Path
from typing import Any

import safetensors.torch
import timm
import torch
from timm.models import InceptionV3, VisionTransformer
from torch import Tensor, nn

from boxrec.batch.device import Device
from boxrec.batch.encoders import WITH_CLIP, EncoderSpec, clip, loading

# Garment photos are upright, and DINOv2's own 518×518 costs eight times as much.
_DINOV2_SIZE = (224, 168)


def load_pretrained(name: str, regions: bool) -> tuple[EncoderSpec, bytes]:
    """The spec and weights of a timm model, or of a folder that timm's `save_for_hf` wrote."""
    name, with_clip = name.removesuffix(WITH_CLIP), name.endswith(WITH_CLIP)
    folder = Path(name)
    source = f"local-dir:{name}" if folder.is_dir() else name
    with loading(name):
        config = json.loads((folder / "config.json").read_bytes()) if folder.is_dir() else {}
        arguments = {**config.get("model_args", {}), "num_classes": 0}
        if "dinov2" in config.get("architecture", name):
            arguments.setdefault("img_size", list(_DINOV2_SIZE))
        network: Any = timm.create_model(source, pretrained=True, **arguments)
    others = clip.pretrained_weights() if with_clip else {}
    settings = network.pretrained_cfg
    height, width = network.patch_embed.img_size if "img_size" in arguments else settings["input_size"][1:]
    weights = _saved(network, others)
    spec = EncoderSpec(
        architecture=settings["architecture"],
        arguments=arguments,
        size=(height, width),
        mean=tuple(settings["mean"]),
        deviation=tuple(settings["std"]),
        # Inception always keeps its map, so that both scorers share its one table.
        regions=regions or isinstance(network, InceptionV3),
        weights="",
        clip=with_clip,
    )
    return spec.with_weights(weights), weights


def with_tuned(weights: bytes, network: "Network") -> bytes:
    return _saved(network.module, safetensors.torch.load(weights))


def _saved(module: nn.Module, others: dict[str, Tensor]) -> bytes:
    return safetensors.torch.save(
        {key: value.cpu().contiguous() for key, value in (others | module.state_dict()).items()}
    )


class Network:
    def __init__(self, spec: EncoderSpec, weights: bytes, device: Device, trainable: bool = False) -> None:
        tensors = safetensors.torch.load(weights)
        self.clip = clip.Clip(tensors, device) if spec.clip and not trainable else None
        self._dtype = torch.float32 if trainable else device.dtype
        module = timm.create_model(spec.architecture, **spec.arguments).eval()
        module.load_state_dict(
            {key: value for key, value in tensors.items() if not key.startswith(clip.PREFIX)}
        )
        if isinstance(module, InceptionV3) and not trainable:
            _fold_batch_norms(module)
        self.module: Any = module.to(device.place, self._dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._mean, self._deviation = (
            torch.tensor(values, device=device.place).view(3, 1, 1) * 255
            for values in (spec.mean, spec.deviation)
        )

    def __call__(self, photos: Tensor) -> tuple[Tensor, Tensor]:
        """uint8 (n, 3, height, width) to vectors (n, size) and regions (n, regions, depth)."""
        inputs = (photos - self._mean).div_(self._deviation)
        inputs = inputs.to(self._dtype, memory_format=torch.channels_last)
        if isinstance(self.module, InceptionV3):
            grid = self.module.forward_preaux(inputs)  # (n, 768, 17, 17)
            top = self.module.forward_postaux(grid)
            return top.float().mean(dim=(2, 3)), grid.flatten(2).mT
        grid = self.module.forward_features(inputs)
        if isinstance(self.module, VisionTransformer) and self.module.has_class_token:
            patches = grid[:, self.module.num_prefix_tokens :]
            return torch.cat((grid[:, 0].float(), patches.float().mean(dim=1)), dim=1), patches
        channels_first = grid.ndim == 4 and grid.shape[1] == self.module.num_features
        regions = grid.flatten(2).mT if channels_first else grid.flatten(1, -2)
        return self.module.forward_head(grid, pre_logits=True).float(), regions


def _fold_batch_norms(module: nn.Module) -> None:
    for block in module.modules():
        if isinstance(block, timm.layers.ConvNormAct):  # type: ignore[attr-defined]
            block.conv = nn.utils.fuse_conv_bn_eval(block.conv, block.bn)
            block.bn = block.bn.act

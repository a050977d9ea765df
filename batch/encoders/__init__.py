"""Pretrained networks that turn photos into features. Importing this file does not import torch."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any

from boxrec.shared.errors import BoxrecError

INCEPTION = "inception_v3.tv_in1k"
DINOV2 = "vit_small_patch14_dinov2.lvd142m"
CLIP = "vit_base_patch32_clip_quickgelu_224.openai"
CLIP_REPOSITORY = "timm/vit_base_patch32_clip_224.openai"
WITH_CLIP = "+clip"
DEFAULT_ENCODER = DINOV2 + WITH_CLIP

# Raise this when decoding, resizing or pooling changes what a photo's features are.
PREPROCESSING = 1


@dataclass(frozen=True)
class EncoderSpec:
    """Everything but the weights that decides what a photo's features are."""

    architecture: str
    arguments: dict[str, Any]  # for timm.create_model
    size: tuple[int, int]  # height and width of the network's input
    mean: tuple[float, ...]
    deviation: tuple[float, ...]
    regions: bool  # whether the feature map is kept as well as the pooled vector
    weights: str  # SHA-256 of the safetensors file
    clip: bool = False  # whether CLIP's embedding is kept too. Its weights are in the same file
    preprocessing: int = PREPROCESSING

    def with_weights(self, weights: bytes) -> "EncoderSpec":
        return replace(self, weights=hashlib.sha256(weights).hexdigest())

    @property
    def hash(self) -> str:
        return hashlib.sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()[:16]


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Around a network's download or reading."""
    try:
        yield
    except Exception as error:  # timm, open_clip and the hub client share no base class
        cause = str(error).partition("\n")[0]
        raise BoxrecError(f'cannot load the encoder "{name}": {cause}') from error

"""Makes a flat drawing look like cloth under a studio's light."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

Field = NDArray[np.float32]  # (height, width)

_BACKDROP, _SHADOW = (243, 241, 237), (208, 204, 197)
_FOLDS = (22, 6)  # across and down: cloth hangs in long folds


def photograph(cutout: Image.Image, seams: Image.Image, softness: float, seed: bytes) -> Image.Image:
    """`seams` is white where the surface dips. `softness` is 1 for cloth, and 0 for what keeps its shape."""
    random, silhouette = np.random.default_rng(list(seed)), cutout.getchannel("A")
    noise = Image.fromarray(random.standard_normal(_FOLDS[::-1], np.float32))
    hanging = np.linspace(0.15, 1, cutout.height, dtype=np.float32)[:, None]
    folds = softness * hanging * np.asarray(noise.resize(cutout.size, Image.Resampling.BICUBIC))
    body = _blurred(silhouette, 9)
    down, across = np.gradient(16 * body + 2.4 * folds - 3 * _blurred(seams, 2))
    light = (0.3 * across + 0.16 * down + 0.1 * (body - 1))[..., None]
    grain = random.standard_normal(light.shape, np.float32) * 1.6 * softness
    # The added part is a sheen, without which black would show no folds.
    lit = np.asarray(cutout.convert("RGB"), np.float32) * (1 + 0.62 * light) + 62 * light + grain
    photo = Image.new("RGB", cutout.size, _BACKDROP)
    photo.paste(_SHADOW, (3, 6), silhouette.filter(ImageFilter.GaussianBlur(6)))
    photo.paste(Image.fromarray(lit.clip(0, 255).astype(np.uint8)), mask=silhouette)
    return photo


def _blurred(mask: Image.Image, radius: float) -> Field:
    return np.asarray(mask.filter(ImageFilter.GaussianBlur(radius)), np.float32) / np.float32(255)

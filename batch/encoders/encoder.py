"""From photos' bytes to their features and thumbnails."""

import io
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

from boxrec.batch.device import Device, shrinking
from boxrec.batch.encoders import EncoderSpec, colours
from boxrec.batch.encoders.cropping import garment, within
from boxrec.batch.encoders.decoding import UnreadablePhotoError, decode
from boxrec.batch.encoders.network import Network

THUMBNAIL_SIDE = 400
GPU_BATCH = 64
CPU_BATCH = 2  # more would spill a core's cache
CLIP_CPU_BATCH = 8  # its weights outweigh its few tokens


@dataclass(frozen=True)
class Encoded:
    photo: str
    thumbnail: bytes
    features: dict[str, NDArray[np.float16]]  # "vector", "colours" and perhaps "meaning" and "regions"


def thumbnail(photo: Tensor) -> bytes:
    small = within(photo, (THUMBNAIL_SIDE,) * 2) if max(photo.shape) > THUMBNAIL_SIDE else photo
    jpeg = io.BytesIO()
    Image.fromarray(small.permute(1, 2, 0).cpu().numpy()).save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()


class Encoder:
    def __init__(self, spec: EncoderSpec, weights: bytes, device: Device) -> None:
        self.network = Network(spec, weights, device)
        self._spec = spec
        self._device = device

    def __call__(self, photos: Mapping[str, tuple[str, bytes]]) -> tuple[list[Encoded], dict[str, str]]:
        """Takes each photo's slot and bytes. Gives those encoded, and why each of the others could not."""
        unreadable: dict[str, str] = {}

        def encode(batch: list[str]) -> list[Encoded]:
            pixels = {}
            for photo in batch:
                try:
                    pixels[photo] = self._decode(*photos[photo])
                except UnreadablePhotoError as error:
                    unreadable[photo] = str(error)
            return self._encode(pixels) if pixels else []

        # Each thread decodes its own batch while the others' are in the network.
        def encode_all(size: int) -> list[Encoded]:
            batches = [names[start : start + size] for start in range(0, len(names), size)]
            return [one for batch in self._device.each(encode, batches) for one in batch]

        names = list(photos)
        on_cpu = CLIP_CPU_BATCH if self._spec.clip else CPU_BATCH
        return shrinking(GPU_BATCH if self._device.is_gpu else on_cpu, encode_all), unreadable

    def _decode(self, slot: str, content: bytes) -> tuple[Tensor, bytes]:
        place = self._device.place
        photo = decode(content, max(self._spec.size), place if self._device.is_gpu else None).to(place)
        return garment(photo, slot, self._spec.size), thumbnail(photo)

    def _encode(self, decoded: dict[str, tuple[Tensor, bytes]]) -> list[Encoded]:
        pixels = torch.stack([photo for photo, _ in decoded.values()])
        vectors, regions = self.network(pixels)
        outputs = {"vector": vectors, "colours": colours.histograms(pixels)}
        if self.network.clip:
            outputs["meaning"] = self.network.clip(pixels)
        if self._spec.regions:
            outputs["regions"] = regions
        arrays = {name: values.half().contiguous().cpu().numpy() for name, values in outputs.items()}
        return [
            Encoded(photo, jpeg, {name: values[row] for name, values in arrays.items()})
            for row, (photo, (_, jpeg)) in enumerate(decoded.items())
        ]

"""Photos a second from files, against the bare network: python -m benchmarks.encoding PHOTOS

It needs torch, torchvision, timm and Pillow. The large photos are those of PHOTOS, enlarged, with grain.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from benchmarks.timing import seconds
from boxrec.batch.device import Device
from boxrec.batch.encoders import DEFAULT_ENCODER, INCEPTION, clip
from boxrec.batch.encoders.encoder import Encoder
from boxrec.batch.encoders.network import load_pretrained


def enlarge(paths: list[Path], folder: Path) -> list[Path]:
    grain = np.random.default_rng(0).integers(-3, 4, (2000, 1430, 1), dtype=np.int16)
    for path in paths:
        pixels = np.asarray(Image.open(path).convert("RGB").resize((1430, 2000))) + grain
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(folder / f"{path.stem}.jpg", quality=90)
    return sorted(folder.iterdir())


@torch.inference_mode()
def bare_rate(encoder: Encoder, size: tuple[int, int], device: Device) -> float:
    """The best of large batches on all threads and small ones on one each, from ready tensors."""

    def run(batch: int) -> None:
        encoder.network.module(inputs[:batch]).cpu()
        if encoder.network.clip:
            encoder.network.clip.module(inputs[:batch, :, :, : clip.SIZE[1]]).cpu()

    large, small = (256, 64) if device.is_gpu else (16, 8 if encoder.network.clip else 2)
    pieces = 32 if device.is_gpu else 32 // small
    inputs = torch.randn(large, 3, *size).to(device.place, device.dtype, memory_format=torch.channels_last)
    return max(
        large / seconds(lambda: run(large), 3),
        pieces * small / seconds(lambda: device.each(run, [small] * pieces), 2),
    )


def file_rate(encoder: Encoder, paths: list[Path]) -> float:
    return len(paths) / seconds(lambda: encoder({path.name: ("top", path.read_bytes()) for path in paths}), 2)


def main(photos: str) -> None:
    device = Device.best()
    small = sorted(Path(photos).iterdir())[: 2048 if device.is_gpu else 64]
    with tempfile.TemporaryDirectory() as folder:
        large = enlarge(small, Path(folder))
        for name in (DEFAULT_ENCODER, INCEPTION):
            spec, weights = load_pretrained(name, regions=False)
            encoder = Encoder(spec, weights, device)
            bare = bare_rate(encoder, spec.size, device)
            print(f"{name} on {device}: the bare network takes {bare:.1f} photos/s")
            for kind, paths in (("as given", small), ("2000 px", large)):
                rate, size = (
                    file_rate(encoder, paths),
                    np.mean([path.stat().st_size for path in paths]) / 1000,
                )
                print(f"  {kind} ({size:.0f} kB): {rate:.1f} photos/s, {rate / bare:.0%}")


if __name__ == "__main__":
    main(*sys.argv[1:])

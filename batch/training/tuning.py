"""Fine-tunes the encoder, as the BOXREC paper does (5.2): on the catalogue's categories, or with the scorer.

It reads the store's thumbnails, so a worker needs no other photos.
"""

from collections.abc import Callable
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, layer_norm

from boxrec.batch.device import Device
from boxrec.batch.encoders.cropping import garment
from boxrec.batch.encoders.decoding import UnreadablePhotoError, decode
from boxrec.batch.encoders.network import Network, with_tuned
from boxrec.batch.scorers.base import Features, Stage, Targets
from boxrec.batch.scorers.examples import Examples
from boxrec.batch.scorers.fitting import Fitting, Material
from boxrec.batch.training.checkpoints import run_stage
from boxrec.batch.training.learning import Pupil
from boxrec.batch.training.lesson import Lesson
from boxrec.shared.errors import DamagedError

RATE = 2e-5  # of the pretrained weights
HEAD_RATE = 1e-3
GPU_BATCH, CPU_BATCH = 64, 16  # labels in a step


class _Garments:
    """Runs the network on a lesson's items. Its batch norms keep their pretrained statistics."""

    def __init__(self, lesson: Lesson, weights: bytes, device: Device) -> None:
        self.network = Network(lesson.encoder, weights, device, trainable=True)
        self.batch = GPU_BATCH if device.is_gpu else CPU_BATCH
        self._lesson = lesson
        self._device = device

    def __call__(self, rows: Tensor) -> dict[str, Tensor]:
        pixels = torch.stack(self._device.each(self._pixels, rows.tolist())).to(self._device.place)
        if self.network.module.training and torch.rand(()) < 0.5:
            pixels = pixels.flip(3)
        was_training = self.network.module.training
        self.network.module.eval()
        vectors, regions = self.network(pixels.clone())
        self.network.module.train(was_training)
        return {"vector": vectors, "regions": regions}

    def _pixels(self, row: int) -> Tensor:
        lesson = self._lesson
        name = f"thumbnails/{lesson.photos[row]}"
        try:
            photo = decode(lesson.store.read(name), max(lesson.encoder.size))
        except UnreadablePhotoError as error:
            raise DamagedError(f"{lesson.store.address(name)} is damaged: {error}") from error
        return garment(photo, lesson.items[row].slot, lesson.encoder.size)


def on_categories(lesson: Lesson, weights: bytes, epochs: int, device: Device) -> tuple[bytes, None]:
    garments = _Garments(lesson, weights, device)
    names = sorted({item.category.casefold() for item in lesson.items})
    categories = torch.tensor([names.index(item.category.casefold()) for item in lesson.items])
    with torch.no_grad():
        head = nn.Linear(garments(torch.tensor([0]))["vector"].shape[1], len(names))
        nn.init.zeros_(head.weight), nn.init.zeros_(head.bias)

    def loss(pair: int, rows: Features, columns: Features, targets: Targets) -> tuple[Tensor, Tensor]:
        vectors = garments(rows["row"])["vector"]
        logits = head(layer_norm(vectors, vectors.shape[1:])).float()
        return cross_entropy(logits, categories[rows["row"]].to(device.place)), logits

    # Each item is its own example, paired with itself.
    rows = torch.tensor([row for row, item in enumerate(lesson.items) if item.category], dtype=torch.long)
    examples = Examples(rows, rows, rows >= 0, torch.zeros(len(lesson.items), dtype=torch.long))
    material = Material(lambda rows: Features({"row": rows}), [examples], [], lesson.recipe.seed)
    stage = Stage(loss, epochs, garments.batch, HEAD_RATE, 0.0, (), {"encoder": RATE / HEAD_RATE})
    learner = nn.ModuleDict({"encoder": garments.network.module, "head": head})
    run_stage(Fitting(learner, stage, material, device), lesson, f"categories-{epochs}")
    return with_tuned(weights, garments.network), None


def end_to_end(lesson: Lesson, weights: bytes, epochs: int, device: Device) -> tuple[bytes, bytes]:
    """The scorer learns from the cached features first, so that its gradients mean something."""
    pupil, garments = Pupil(lesson, device), _Garments(lesson, weights, device)
    pupil.train()
    scorer = pupil.scorer

    def items(rows: Tensor) -> Features:
        kept = pupil.items.rows(rows).apply(lambda tensor: tensor.to(device.place))
        live = Features(kept.tensors | garments(rows))
        return Features(live.tensors | scorer.derive(live))

    last = scorer.stages(epochs)[-1]
    stage = replace(last, batch=garments.batch, rate=RATE, boosts={"scorer": 5.0}, before=lambda: None)
    material = Material(items, pupil.training, pupil.held_out, lesson.recipe.seed)
    learner = nn.ModuleDict({"encoder": garments.network.module, "scorer": scorer})
    run_stage(Fitting(learner, stage, material, device), lesson, f"end-to-end-{epochs}")
    return with_tuned(weights, garments.network), pupil.weights()


TUNINGS: dict[str, Callable[..., tuple[bytes, bytes | None]]] = {
    "categories": on_categories,
    "end-to-end": end_to_end,
}

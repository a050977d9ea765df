"""What a worker is given to learn from, and the model that is made of what it gives back."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from boxrec.batch.encoders import CLIP_REPOSITORY, EncoderSpec
from boxrec.batch.holdout import BySlotPair
from boxrec.batch.model import ENCODER, RETRIEVAL, SCORER, Card, Model, NewModel, PairCard
from boxrec.batch.photos import Photos
from boxrec.batch.scorers import SCORERS, Shape
from boxrec.batch.shots import shot
from boxrec.batch.vectors import fit_projection
from boxrec.shared.features import FeatureTable
from boxrec.shared.items import Item
from boxrec.shared.slots import SLOTS
from boxrec.shared.storage import Folder

if TYPE_CHECKING:
    from torch import Tensor

    from boxrec.batch.device import Device

SAMPLE_A_SLOT = 300  # items whose pairs stand for all pairs when a threshold is chosen
PROJECTION_SAMPLE = 8000


@dataclass(frozen=True)
class Recipe:
    scorer: str
    epochs: int
    seed: int = 0


@dataclass(frozen=True)
class Lesson:
    """With no labels, it gives the stylist."""

    store: Folder
    encoder: EncoderSpec
    recipe: Recipe
    items: list[Item]
    photos: list[str]  # each item's
    training: BySlotPair
    held_out: BySlotPair
    samples: dict[str, list[str]]  # ids by slot
    anchors: Mapping[str, "Tensor"]  # of the stylist's prompts
    learnt: bytes | None = None  # a scorer's weights that need only calibrating


@dataclass(frozen=True)
class Learnt:
    weights: bytes
    pairs: dict[str, PairCard]
    shape: Shape
    vocabulary: tuple[str, ...]


class Learn:
    def open(self, device: "Device") -> Callable[[Lesson], Learnt]:
        from boxrec.batch.training.learning import learn

        return partial(learn, device=device)


def make_lesson(
    store: Folder,
    encoder: EncoderSpec,
    recipe: Recipe,
    items: Sequence[Item],
    photos: Photos,
    labels: tuple[BySlotPair, BySlotPair],
) -> Lesson:
    """`items` are those that have a photo, and `labels` the training and the held-out pairs."""
    from boxrec.batch.stylist.anchors import embed_prompts

    by_id = {item.id: item for item in items}
    shuffled = random.Random(recipe.seed).sample(sorted(by_id), len(by_id))
    samples: dict[str, list[str]] = {
        slot: [id for id in shuffled if by_id[id].slot == slot][:SAMPLE_A_SLOT] for slot in SLOTS
    }
    labelled = {
        id for part in labels for some in part.values() for one in some for id in (one.first, one.second)
    }
    used = [by_id[id] for id in sorted(labelled.union(*samples.values()))]
    has_stylist = encoder.clip and "meaning" in SCORERS[recipe.scorer].reads
    anchors = embed_prompts(CLIP_REPOSITORY) if has_stylist else {}
    return Lesson(
        store,
        encoder,
        recipe,
        used,
        [photos.found[shot(item)].hash for item in used],
        *labels,
        samples,
        anchors,
    )


def make_model(lesson: Lesson, encoder_weights: bytes, learnt: Learnt) -> Model:
    table = FeatureTable(lesson.store, lesson.encoder.hash)
    some = random.Random(lesson.recipe.seed).sample(lesson.photos, min(PROJECTION_SAMPLE, len(lesson.photos)))
    card = Card(
        scorer=lesson.recipe.scorer,
        encoder=lesson.encoder,
        pairs=learnt.pairs,
        sizes=learnt.shape.sizes,
        widths=learnt.shape.widths,
        photo_bytes=table.photo_bytes,
        vocabulary=learnt.vocabulary,
    )
    files = {ENCODER: encoder_weights, SCORER: learnt.weights, RETRIEVAL: fit_projection(table, some)}
    return NewModel(card, files)

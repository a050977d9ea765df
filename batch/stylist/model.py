"""The model of a store that was given none: `towers` with no labels, which is the stylist alone."""

from collections.abc import Sequence

from boxrec.batch.encoders import DEFAULT_ENCODER
from boxrec.batch.model import ENCODER, Card, Model, NewModel, PairCard
from boxrec.batch.photos import Photos
from boxrec.batch.shots import shot
from boxrec.batch.training.lesson import Learn, Recipe, make_lesson, make_model
from boxrec.batch.workers import Worker
from boxrec.shared.items import Item
from boxrec.shared.slots import SLOT_PAIRS, pair_name
from boxrec.shared.storage import Folder

RECIPE = Recipe("towers", epochs=0)
PHOTO_BYTES = 3000


class Draft(NewModel):
    """Enough to encode photos and to forecast the work. The rest needs the catalogue's features."""

    def __init__(self) -> None:
        from boxrec.batch.encoders.network import load_pretrained

        spec, weights = load_pretrained(DEFAULT_ENCODER, regions=False)
        card = Card(
            scorer=RECIPE.scorer,
            encoder=spec,
            pairs=dict.fromkeys(map(pair_name, SLOT_PAIRS), PairCard()),
            sizes={},
            widths=(0, 0),
            photo_bytes=PHOTO_BYTES,
            vocabulary=(),
        )
        super().__init__(card, {ENCODER: weights})

    def fitted(self, store: Folder, items: Sequence[Item], photos: Photos, worker: Worker) -> Model:
        """It keeps what is usual in each slot of this first catalogue, so later nights change no score."""
        usable = [item for item in items if shot(item) in photos.found]
        lesson = make_lesson(store, self.card.encoder, RECIPE, usable, photos, ({}, {}))
        return make_model(lesson, self.read(ENCODER), worker.open(Learn())(lesson))

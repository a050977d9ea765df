"""Draws where an `attention` model's decoder looked in each photo of a pair (Eq. 4 and 6b)."""

import io
import math
from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageEnhance, ImageFont
from torch import Tensor

from boxrec.batch.encoders.cropping import garment
from boxrec.batch.encoders.decoding import decode
from boxrec.batch.model import SCORER, stored_model
from boxrec.batch.scorers.attention import Attention
from boxrec.shared.errors import BoxrecError
from boxrec.shared.features import FeatureTable
from boxrec.shared.slots import pair_name
from boxrec.shared.snapshot import Snapshot
from boxrec.shared.storage import Folder

PAIRS_ACROSS = 3
HEIGHT = 260  # pixels, of a photo
MARGIN = 24
CAPTION = 66
HEAT = (255, 64, 0)
MOST_OPAQUE = 0.75


class Gaze:
    """The live snapshot's decoders, over the features that it was scored from."""

    def __init__(self, store: Folder, snapshot: Snapshot) -> None:
        model = stored_model(store, snapshot.release.model)
        scorer = model.card.load_scorer(model.read(SCORER))
        if not isinstance(scorer, Attention):
            raise BoxrecError(
                f"the live snapshot of {store} has a {model.card.scorer} model, which has no attention; "
                "train with --scorer attention, and refresh with that model"
            )
        self._store, self._snapshot, self._scorer = store, snapshot, scorer
        self._size = model.card.encoder.size
        self._table = FeatureTable(store, model.card.encoder.hash)
        self._photos = snapshot.items.text("photo")

    def weights(self, rows: Sequence[int]) -> Tensor:
        """(2, regions): over each item's photo, given the other. `rows` are in order of slot."""
        photos = [self._photos[row] for row in rows]
        if not all(photo in self._table.rows for photo in photos):
            raise BoxrecError(f"{self._store} has lost the features of its photos; run boxrec refresh")
        first, second = (self._snapshot.slots[row] for row in rows)
        decoder = self._scorer.decoder(self._scorer.shape.pairs.index(pair_name((first, second))))
        regions = self._scorer.standard["regions"](torch.from_numpy(self._table.read(photos, "regions")))
        return decoder.attention(regions, regions.flip(0))

    def panel(self, ids: tuple[str, str]) -> Image.Image:
        """Both garments as the encoder saw them, with the heat over them and a caption below."""
        snapshot = self._snapshot
        named = sorted(ids, key=snapshot.row_of.__getitem__)
        rows = [snapshot.row_of[id] for id in named]
        width = HEIGHT * self._size[1] // self._size[0]
        panel = Image.new("RGB", (2 * width + MARGIN, HEIGHT + CAPTION + MARGIN), "white")
        pen, font = ImageDraw.Draw(panel), ImageFont.load_default(14)
        for place, (id, row, weights) in enumerate(zip(named, rows, self.weights(rows), strict=True)):
            panel.paste(heated(self._seen(row).resize((width, HEIGHT)), weights), (place * width, 0))
            peak = f"peak {weights.max() * len(weights):.1f} times an even share"
            pen.text((place * width, HEIGHT + 6), f"{id[:28]}\n{peak}", "#555", font)
        score, matches = snapshot.score(*ids)
        pen.text((0, HEIGHT + 46), f"{score:.2f}, {'a match' if matches else 'no match'}", "black", font)
        return panel

    def _seen(self, row: int) -> Image.Image:
        photo = decode(self._store.read(f"thumbnails/{self._photos[row]}"), max(self._size))
        return Image.fromarray(garment(photo, self._snapshot.slots[row], self._size).permute(1, 2, 0).numpy())


def heated(photo: Image.Image, weights: Tensor) -> Image.Image:
    """Colours the regions that got more than an even share. The map has the photo's proportions."""
    count = len(weights)
    sides = (side for side in range(1, count + 1) if count % side == 0)
    down = min(sides, key=lambda side: abs(side - math.sqrt(count * photo.height / photo.width)))
    excess = (weights * count - 1).clamp(min=0).view(down, -1)
    # Scaled to the peak, unless that is so low that it would make a pattern of nearly even attention.
    opacity = (255 * MOST_OPAQUE * excess / excess.max().clamp(min=0.5)).numpy().astype(np.uint8)
    mask = Image.fromarray(opacity).resize(photo.size, Image.Resampling.BICUBIC)
    faded = ImageEnhance.Color(photo).enhance(0.25)  # or the heat would not show on a red garment
    return Image.composite(Image.new("RGB", photo.size, HEAT), faded, mask)


def draw_gaze(store: Folder, snapshot: Snapshot, pairs: Sequence[tuple[str, str]]) -> bytes:
    """A PNG contact sheet of pairs whose slots meet."""
    panels = list(map(Gaze(store, snapshot).panel, pairs))
    (width, height), across = panels[0].size, min(PAIRS_ACROSS, len(panels))
    size = MARGIN + across * width, MARGIN + math.ceil(len(panels) / across) * height
    sheet, content = Image.new("RGB", size, "white"), io.BytesIO()
    for place, panel in enumerate(panels):
        sheet.paste(panel, (MARGIN + place % across * width, MARGIN + place // across * height))
    sheet.save(content, "PNG", compress_level=3)
    return content.getvalue()

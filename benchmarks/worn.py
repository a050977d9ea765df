"""Whether a top scores alike with other trousers in its photo: python -m benchmarks.worn CATALOGUE MODEL

It takes tops whose photo runs off the bottom edge in trousers, and dyes those trousers. The dye spreads
from that edge over like colours, so the benchmark does not depend on how boxrec finds garments.
"""

import io
import random
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFilter
from torchvision.transforms.v2.functional import resize

from boxrec.batch.catalogue import read_catalogue
from boxrec.batch.device import Device
from boxrec.batch.encoders import encoder
from boxrec.batch.model import ENCODER, SCORER, Model
from boxrec.batch.scorers.base import Features
from boxrec.shared.items import Item
from boxrec.shared.storage import Folder

TOPS, BOTTOMS = 40, 40
DYES = ((200, 30, 40), (235, 225, 200), (30, 130, 60))


def with_dyed_trousers(photo: Image.Image, dye: tuple[int, int, int]) -> Image.Image | None:
    """None where there are no dark trousers that end clearly below the top."""
    small = photo.resize((120, 160)).filter(ImageFilter.GaussianBlur(1))
    filled = small.copy()
    for seed in ((52, 157), (68, 157)):
        if sum(small.getpixel(seed)) < 300:
            ImageDraw.floodfill(filled, seed, (255, 0, 255), thresh=110)
    mask = (np.asarray(filled) == (255, 0, 255)).all(axis=2)
    if not 12 < mask.any(axis=1).sum() < 45:
        return None
    dyed = Image.blend(photo, Image.new("RGB", photo.size, dye), 0.8)
    return Image.composite(dyed, photo, Image.fromarray(np.uint8(255 * mask)).resize(photo.size))


@click.command()
@click.argument("catalogue", type=Path)
@click.argument("model", type=lambda location: Model(Folder.at(location)))
@torch.inference_mode()
def main(catalogue: Path, model: Model) -> None:
    device, card = Device.best(), model.card
    encode = encoder.Encoder(card.encoder, model.read(ENCODER), device)
    scorer = card.load_scorer(model.read(SCORER)).to(device.place)

    def features(shown: list[tuple[Item, Image.Image]]) -> Features:
        photos = {}
        for place, (item, photo) in enumerate(shown):
            photo.save(content := io.BytesIO(), "JPEG", quality=95)
            photos[str(place)] = item.slot, content.getvalue()
        encoded, items = encode(photos)[0], [item for item, _ in shown]
        arrays = {name: np.stack([one.features[name] for one in encoded]) for name in card.sizes}
        described = [item.text for item in items], [item.slot for item in items], card.vocabulary
        return scorer.prepare(Features.of_items(arrays, *described).apply(device.upload), device)

    items = list(read_catalogue(catalogue).items)
    random.Random(0).shuffle(items)
    photos = [(item, Image.open(catalogue.parent / item.image).convert("RGB")) for item in items]
    bottoms = [one for one in photos if one[0].slot == "bottom"][:BOTTOMS]
    tops = [one for one in photos if one[0].slot == "top" and with_dyed_trousers(one[1], DYES[0])][:TOPS]
    dyed = [
        (item, with_dyed_trousers(photo, DYES[place % len(DYES)])) for place, (item, photo) in enumerate(tops)
    ]
    for name, cut in (
        ("garment", encoder.garment),
        ("whole photo", lambda photo, _, size: resize(photo, size)),
    ):
        with patch.object(encoder, "garment", cut):
            columns = features(bottoms)
            before, after = (
                scorer.scores(0, features(some), columns, device, 0) / 255 for some in (tops, dyed)
            )
        print(
            f"{name}: of {len(tops)} tops with {len(bottoms)} bottoms, a score moves by "
            f"{(before - after).abs().mean():.4f} with other trousers, and by "
            f"{(before - before.roll(1, 0)).abs().mean():.4f} with another top"
        )


if __name__ == "__main__":
    main()

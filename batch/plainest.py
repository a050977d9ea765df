"""Chooses, of an item's several photos, the one that shows it most plainly."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from boxrec.batch.device import Device
from boxrec.batch.encoders.cropping import within
from boxrec.batch.encoders.decoding import UnreadablePhotoError, decode
from boxrec.batch.encoders.encoder import THUMBNAIL_SIDE, Encoded, Encoder, thumbnail
from boxrec.batch.encoders.framing import EDGE, SIDE, Pixels, find_garment
from boxrec.batch.shots import Taken

WORN = 0.6  # a worn garment's plainness, to 1 for one alone: other clothes show beside it
HEAD_START = 0.25  # of the first photo, which surely shows the item
LATER = 0.02  # lost with each place in the shop's order, where backs and details come after fronts
LEAST_SHOWN = 0.04  # the share of a photo that its garment fills
MOST_STROKES = 0.8  # the share of that which is edges; a size chart is nothing else


def encode_plainest(
    photos: Mapping[str, Taken], encoder: Encoder, device: Device
) -> tuple[list[Encoded], dict[str, str]]:
    """As the encoder does, with the features of each item's plainest photo and the thumbnail of its first."""

    def choose(taken: Taken) -> tuple[int, bytes | None]:
        position = plainest(taken.contents, taken.slot) if taken.contents[1:] else 0
        return position, thumbnail(decode(taken.contents[0], THUMBNAIL_SIDE)) if position else None

    choices = dict(zip(photos, device.each(choose, photos.values()), strict=True))
    encoded, unreadable = encoder(
        {name: (slot, contents[choices[name][0]]) for name, (slot, contents) in photos.items()}
    )
    return [replace(one, thumbnail=choices[one.photo][1] or one.thumbnail) for one in encoded], unreadable


def plainest(photos: Sequence[bytes], slot: str) -> int:
    """Its position. A first photo that cannot be decoded is chosen, so that it is reported."""
    scores = []
    for position, content in enumerate(photos):
        try:
            small = within(decode(content, SIDE), (SIDE, SIDE)).permute(1, 2, 0).numpy()
        except UnreadablePhotoError:
            scores.append(-np.inf if position else np.inf)
        else:
            scores.append(
                plainness(small, slot, is_first=not position)
                + (-LATER * position if position else HEAD_START)
            )
    return int(np.argmax(scores))


def plainness(photo: Pixels, slot: str, is_first: bool) -> float:
    """1 for a whole garment, alone on an even backdrop. A scene or a close-up has no such backdrop."""
    frame = find_garment(photo, slot)
    pixels = photo.astype(np.int16)
    shown = np.abs(pixels - frame.backdrop).max(axis=2) > 2 * EDGE
    edges = np.abs(pixels[1:, 1:] - pixels[:-1, :-1]).max(axis=2) > 2 * EDGE
    # Pale and finely printed garments look like that too, but no shop leads with a chart.
    if not is_first and (shown.mean() < LEAST_SHOWN or edges.sum() > MOST_STROKES * shown.sum()):
        return 0
    border = np.concatenate((shown[0], shown[-1], shown[:, 0], shown[:, -1]))
    return float(1 - border.mean()) ** 2 * (1 if frame.skin is None else WORN)

"""Finds an item's garment in its photo, apart from the backdrop and from the person who wears it.

It works on a small copy, from the silhouette and its colours, so it is the same for every encoder.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]  # (height, width, 3)
Mask = NDArray[np.bool_]

SIDE = 128  # of the small copy
EDGE = 7  # the least step between neighbours that is not a shadow or noise
LEVELS = 12  # of each channel, when colours are compared

# Where a worn garment surely is, and how far down it may reach: in heads, from the neck.
BELOW_THE_NECK = {
    "top": (0.4, 1.4, 2.7),
    "outerwear": (0.4, 1.5, 4.5),
    "dress": (0.5, 2.6, 7.0),
    "bottom": (2.7, 3.2, 7.0),
}
# Where it surely is when no head shows: in shares of the silhouette's height.
HEADLESS = {
    "top": (0.2, 0.42),
    "outerwear": (0.2, 0.45),
    "dress": (0.2, 0.5),
    "bottom": (0.25, 0.42),
    "shoes": (0.88, 0.97),
}


@dataclass(frozen=True)
class Frame:
    """In pixels of the small copy."""

    rows: tuple[int, int]
    columns: tuple[int, int]
    backdrop: tuple[int, int, int]
    skin: Mask | None  # None where nobody wears it


def find_garment(photo: Pixels, slot: str) -> Frame:
    pixels = photo.astype(np.int16)
    red, green, blue = np.median(np.concatenate((pixels[0], pixels[:, 0], pixels[:, -1])), axis=0)
    backdrop = int(red), int(green), int(blue)
    figure = _silhouette(pixels)
    plain = Frame(_extent(figure), _extent(figure.T), backdrop, None)
    if slot not in HEADLESS or not (_is_cut(figure, slot) or _tallness(figure) >= 2):
        return plain
    solid = figure & _differs(pixels - np.array(backdrop, np.int16))
    skin = _skin_coloured(pixels) & solid
    zone = _zone(pixels, figure, skin, slot, *plain.rows)
    if zone is None:
        return plain
    first, start, stop, last = zone
    trunk = _middle(figure)
    sure = trunk[start:stop] & (solid[start:stop] | (solid[start:stop].sum() < trunk[start:stop].sum() / 2))
    alike = _alike(pixels, pixels[start:stop][sure if sure.any() else trunk[start:stop]])
    counted = trunk & (solid | alike)
    gain = (alike & counted).sum(axis=1) / np.maximum(counted.sum(axis=1), 1) - 0.6
    top, bottom = start - _reach(gain[first:start][::-1]), stop + _reach(gain[stop:last])
    if slot not in ("bottom", "shoes"):
        top = first
    skin &= ~alike
    return Frame((top, bottom), _extent((figure & ~skin)[top:bottom].T), backdrop, skin)


def _silhouette(pixels: NDArray[np.int16]) -> Mask:
    """What lies between the outermost edges of a row, and of a column. A backdrop's shading has none."""
    across, down = (_differs(np.diff(pixels, axis=axis)) for axis in (1, 0))
    edges = np.pad(across, ((0, 0), (0, 1))) | np.pad(down, ((0, 1), (0, 0)))
    edges &= edges.sum(axis=1, keepdims=True) > 1
    return _spanned(edges) if edges.any() else ~edges


def _differs(steps: NDArray[np.int16]) -> Mask:
    red, green, blue = np.moveaxis(np.abs(steps) > EDGE, 2, 0)
    return np.asarray(red | green | blue)


def _is_cut(figure: Mask, slot: str) -> bool:
    """A body runs out of the frame, where a garment alone at most touches it."""
    widths = figure.sum(axis=1)
    return bool(max(widths[0], widths[-2:].max() * (slot != "shoes")) > widths.max() / 5)


def _tallness(figure: Mask) -> float:
    top, bottom = _extent(figure)
    return float((bottom - top) / figure.sum(axis=1).max())


def _spanned(marks: Mask) -> Mask:
    return np.maximum.accumulate(marks, axis=1) & np.maximum.accumulate(marks[:, ::-1], axis=1)[:, ::-1]


def _extent(mask: Mask) -> tuple[int, int]:
    """The span of the rows that have a mark, or of all where none has."""
    marks = mask.sum(axis=1) > 0
    return int(marks.argmax()), len(marks) - int(marks[::-1].argmax())


def _skin_coloured(pixels: NDArray[np.int16]) -> Mask:
    """By chroma, which varies little between pale and dark skin."""
    red, green, blue = np.moveaxis(pixels, 2, 0)
    blueness = -0.169 * red - 0.331 * green + 0.5 * blue
    redness = 0.5 * red - 0.419 * green - 0.081 * blue
    return np.asarray((blueness > -56) & (blueness < -5) & (redness > 9) & (redness < 52) & (green > blue))


def _zone(
    pixels: NDArray[np.int16], figure: Mask, skin: Mask, slot: str, top: int, bottom: int
) -> tuple[int, int, int, int] | None:
    """The rows that a worn garment may start at, surely spans, and may end at. None for a garment alone."""
    widths, height = figure.sum(axis=1), bottom - top
    if height < SIDE // 8:
        return None
    is_cut, is_tall = _is_cut(figure, slot), _tallness(figure) > 2.2
    head = _head(pixels[top:bottom], figure[top:bottom], skin[top:bottom]) if is_cut or is_tall else 0
    if head and slot == "shoes":
        return bottom - head * 2 // 3, bottom - head // 3, bottom, bottom
    if head:
        start, stop, last = (min(bottom, top + round(head * (1 + heads))) for heads in BELOW_THE_NECK[slot])
        if stop - start > 1:
            return start - head if slot == "bottom" else top + head, start, stop, last
    span = min(height, 1.3 * widths.max()) if slot == "top" else height
    if slot == "bottom" and (legs := _bare_legs(pixels[top:bottom], figure[top:bottom], skin[top:bottom])):
        span = legs
    elif not (is_cut or (is_tall and slot == "top" and height > 0.8 * len(figure))):
        return None
    start, stop = (top + round(span * share) for share in HEADLESS[slot])
    return top, start, max(stop, start + 1), bottom


def _head(pixels: NDArray[np.int16], figure: Mask, skin: Mask) -> int:
    """The rows from the crown to the shoulders, or 0 where the silhouette does not begin with a face."""
    widths, middle = figure.sum(axis=1), _middle(figure)
    shoulders = widths[: len(widths) // 2].max()
    head = min(int((widths > 0.62 * shoulders).argmax()), round(0.62 * shoulders))
    if head < 0.3 * shoulders:
        return 0
    face, chest = slice(head // 4, head * 3 // 4 + 1), slice(head * 3 // 2, head * 2 + 1)
    # A beige hood or halter neck has the colour of what is below it.
    bare = skin[face] & middle[face] & ~_alike(pixels[face], pixels[chest][middle[chest]])
    return head if bare.sum() > 0.2 * middle[face].sum() else 0


def _bare_legs(pixels: NDArray[np.int16], figure: Mask, skin: Mask) -> int:
    """The rows above them, or 0 where there are none."""
    bare = skin.sum(axis=1) > 0.4 * figure.sum(axis=1)
    fifth = len(bare) // 5
    hips, legs = slice(fifth + 1), slice(2 * fifth, 4 * fifth)
    if _tallness(figure) < 2 or bare[legs].mean() < 0.9:
        return 0
    change = pixels[hips][figure[hips]].mean(axis=0) - pixels[legs][skin[legs]].mean(axis=0)
    return fifth + int(bare[fifth:].argmax()) if np.abs(change).max() > 50 else 0  # not beige trousers


def _middle(figure: Mask) -> Mask:
    """Each row less its outer fifths, where arms hang."""
    place = figure.cumsum(axis=1) / np.maximum(figure.sum(axis=1, keepdims=True), 1)
    return np.asarray(figure & (place > 0.2) & (place <= 0.8))


def _alike(pixels: NDArray[np.int16], sample: NDArray[np.int16]) -> Mask:
    """The pixels whose colour is not rare in the sample."""
    shares = np.zeros((LEVELS + 2,) * 3)
    np.add.at(shares, tuple(1 + sample.T * LEVELS // 256), 1 / max(len(sample), 1))
    for axis in range(3):
        shares += 0.15 * (np.roll(shares, 1, axis) + np.roll(shares, -1, axis))
    return np.asarray(shares[tuple(1 + np.moveaxis(pixels, 2, 0) * LEVELS // 256)] > 0.008)


def _reach(gains: NDArray[np.float64]) -> int:
    """How many rows to take, in order, for the most gain."""
    return int(np.concatenate(([0], gains.cumsum())).argmax())

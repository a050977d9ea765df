"""From rows to the items and outfits of an answer, with their reasons."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat

import numpy as np
from msgspec.structs import astuple, replace

from boxrec.serve.answers import CartVariant, Offer, Outfit
from boxrec.serve.choosing.assembly import Outfits
from boxrec.serve.choosing.retrieval import UNIT, nearest_likes, offer_of
from boxrec.serve.choosing.wishes import NONE, Wishes, all_rows
from boxrec.serve.shelf import Shelf
from boxrec.shared.matches import Numbers
from boxrec.shared.money import to_amount

Uses = Mapping[int, list[int]]  # the places of the outfits that each row is in

_SCORES = np.array([round(score / 255, 4) for score in range(256)])


def shown_outfits(shelf: Shelf, outfits: Outfits, layers: Numbers | None = None) -> tuple[list[Outfit], Uses]:
    top, bottom, shoes, one, other = shelf.id_array[outfits.table.T[:5]].tolist()
    items = [[a, c] if b is None else [a, b, c] for a, b, c in zip(top, bottom, shoes, strict=True)]
    over: Iterable[tuple[str, ...]] = repeat(())
    worn = outfits.items
    if layers is not None:
        over = [tuple(filter(None, ids)) for ids in shelf.id_array[layers].tolist()]
        worn = np.hstack((worn, layers))
    uses, width = defaultdict(list), worn.shape[1]
    for cell, row in enumerate(worn.ravel().tolist()):
        uses[row].append(cell // width)
    scores = _SCORES[outfits.scores].tolist()
    return list(map(Outfit, items, scores, zip(one, other, strict=True), over)), uses


def shown_items(shelf: Shelf, wishes: Wishes, rows: Sequence[int], uses: Uses = NONE) -> list[Offer]:
    if not rows:
        return []
    distances, likes = nearest_likes(shelf, np.array(rows), np.array(all_rows(wishes.liked), np.int64))
    shown = []
    for row, item, distance, like in zip(
        rows, shelf.shown(rows), distances.tolist(), likes.tolist(), strict=True
    ):
        price, place = offer_of(shelf, wishes, row) if wishes.sizes or wishes.own_sizes else (0, -1)
        variant = item.variants[place] if place >= 0 or len(item.variants) == 1 else None
        offer = Offer(
            *astuple(item.view),
            variant=CartVariant(variant.size, variant.id, variant.sku) if variant else None,
            near=shelf.ids[like] if like >= 0 else None,
            distance=distance / UNIT if like >= 0 else None,
            outfits=uses.get(row, []),
        )
        shown.append(replace(offer, price=to_amount(price, shelf.currency)) if place >= 0 else offer)
    return shown

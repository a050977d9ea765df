"""From rows to the items and outfits of an answer, with their reasons."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import astuple, replace

from boxrec.serve.assembly import NOTHING, Outfits
from boxrec.serve.box import CartVariant, Offer, Outfit
from boxrec.serve.retrieval import UNIT, nearest_likes, offer_of
from boxrec.serve.shelf import Shelf
from boxrec.serve.wishes import NONE, Wishes, all_rows
from boxrec.shared.matches import Numbers
from boxrec.shared.money import to_amount

Uses = Mapping[int, list[int]]  # the places of the outfits that each row is in

_SCORES = [round(score / 255, 4) for score in range(256)]


def shown_outfits(shelf: Shelf, outfits: Outfits, layers: Numbers | None = None) -> tuple[list[Outfit], Uses]:
    ids, shown, uses = shelf.ids, [], defaultdict(list)
    columns = (*outfits.items.T.tolist(), outfits.scores.tolist(), outfits.outsiders.tolist())
    for place, (top, bottom, shoes, score, outsider) in enumerate(zip(*columns, strict=True)):
        items = [ids[top], ids[shoes]] if bottom == NOTHING else [ids[top], ids[bottom], ids[shoes]]
        weakest = (items[outsider == 0], items[1 if outsider == 2 else -1])
        shown.append(Outfit(items, _SCORES[score], weakest, ()))
        uses[top].append(place)
        uses[bottom].append(place)
        uses[shoes].append(place)
    for place, rows in enumerate(() if layers is None else layers.tolist()):
        worn = [row for row in rows if row != NOTHING]
        shown[place] = replace(shown[place], layers=tuple([ids[row] for row in worn]))
        for row in worn:
            uses[row].append(place)
    return shown, uses


def shown_items(shelf: Shelf, wishes: Wishes, rows: Sequence[int], uses: Uses = NONE) -> list[Offer]:
    if not rows:
        return []
    distances, likes = nearest_likes(shelf, np.array(rows), np.array(all_rows(wishes.liked), np.int64))
    shown = []
    for row, distance, like in zip(rows, distances.tolist(), likes.tolist(), strict=True):
        variants = shelf.variants(row)
        price, place = offer_of(shelf, wishes, row) if wishes.sizes or wishes.own_sizes else (0, -1)
        variant = variants[place] if place >= 0 or len(variants) == 1 else None
        offer = Offer(
            *astuple(shelf.view(row)),
            variant=CartVariant(variant.size, variant.id, variant.sku) if variant else None,
            near=shelf.ids[like] if like >= 0 else None,
            distance=distance / UNIT if like >= 0 else None,
            outfits=uses.get(row, []),
        )
        shown.append(replace(offer, price=to_amount(price, shelf.currency)) if place >= 0 else offer)
    return shown

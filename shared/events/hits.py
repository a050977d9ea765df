"""The mean hit ratio of items and of outfits (Eq. 20 and 21)."""

from collections.abc import Iterator
from itertools import groupby
from statistics import fmean

import msgspec
from msgspec import Struct

from boxrec.shared.events.database import Database


class MeanHitRatio(Struct, frozen=True):
    """Over the boxes that have any feedback. Each is null where there is none."""

    liked: float | None  # a hit was liked, put in the cart or bought
    not_disliked: float | None  # a hit is all that was not disliked


class HitRatios(Struct, frozen=True):
    shown: int
    judged: int  # of those, the ones that have any feedback
    items: MeanHitRatio
    outfits: MeanHitRatio


Opinions = dict[frozenset[str], bool]  # the latest of each item and outfit
Ratios = tuple[float, float]  # in the order of MeanHitRatio's fields

_WANTED = "operation != 'look' and shown.at >= ? and not held_out and cause is null"


def hit_ratios(database: Database, since: int) -> HitRatios:
    items, outfits = [], []
    for box_items, box_outfits, opinions in _judged(database, since):
        if any(product in opinions for product in box_items + box_outfits):
            items.append(_ratios(box_items, opinions))
            outfits.append(_ratios(box_outfits, opinions))
    shown = database.value(f"select count(*) from shown where {_WANTED}", since)
    return HitRatios(shown, len(items), _mean(items), _mean(outfits))


def _judged(
    database: Database, since: int
) -> Iterator[tuple[list[frozenset[str]], list[frozenset[str]], Opinions]]:
    query = f"""
        select shown.items, owned, outfits, box_id, kind, slots, feedback.items
        from feedback cross join shown on shown.id = box_id
        where {_WANTED} order by box_id, feedback.at"""
    with database.reading() as db:
        for box, rows in groupby(db.execute(query, (since,)), lambda row: row[:4]):
            items, owned, outfits = map(msgspec.json.decode, box[:3])
            ids = items + owned
            yield (
                [frozenset([id]) for id in items],
                [frozenset(ids[place] for place in outfit) for outfit in outfits],
                dict(opinion for row in rows for opinion in _opinions(*row[4:])),
            )


def _opinions(kind: str, slots: str, items: str) -> Iterator[tuple[frozenset[str], bool]]:
    """A cart speaks of each of its items too. An outfit is the same one under any layers."""
    ids, is_hit = msgspec.json.decode(items), kind not in ("dislike", "return")
    if len(ids) == 1 or kind == "cart":
        yield from ((frozenset([id]), is_hit) for id in ids)
    outfit = [id for id, slot in zip(ids, slots.split(), strict=False) if slot not in ("outerwear", "bag")]
    if len(outfit) > 1:
        yield frozenset(outfit), is_hit


def _ratios(products: list[frozenset[str]], opinions: Opinions) -> Ratios | None:
    if not products:  # every outfit is made of what the shopper owns
        return None
    found = [opinions.get(product) for product in products]
    return found.count(True) / len(found), 1 - found.count(False) / len(found)  # Eq. 20


def _mean(boxes: list[Ratios | None]) -> MeanHitRatio:
    means = [round(fmean(column), 4) for column in zip(*filter(None, boxes), strict=True)]  # Eq. 21
    return MeanHitRatio(*means) if means else MeanHitRatio(None, None)

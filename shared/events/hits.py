"""The mean hit ratio of items and of outfits (Eq. 20 and 21)."""

from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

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


class Offered(NamedTuple):
    items: list[str]
    owned: list[str]
    outfits: list[list[int]]


Opinions = dict[frozenset[str], bool]  # the latest of each item and outfit
Ratios = tuple[float, float]  # in the order of MeanHitRatio's fields

_WANTED = "operation != 'look' and shown.at >= ? and not held_out and cause is null"


def hit_ratios(database: Database, since: int) -> HitRatios:
    judged = [ratios for box in _judged(database, since) if (ratios := _box_ratios(*box))]
    shown = database.value(f"select count(*) from shown where {_WANTED}", since)
    return HitRatios(shown, len(judged), *(_mean([box[part] for box in judged]) for part in range(2)))


def _judged(database: Database, since: int) -> Iterator[tuple[Offered, Opinions]]:
    query = f"""
        select json_array(json(shown.items), json(owned), json(outfits)), json_group_array(
            json_array(feedback.at, kind, slots, json(feedback.items))
        ) from feedback cross join shown on shown.id = box_id where {_WANTED} group by box_id"""
    with database.reading() as db:
        for box, events in db.execute(query, (since,)):
            in_order = sorted(msgspec.json.decode(events))
            yield (
                Offered(*msgspec.json.decode(box)),
                dict(opinion for _, *event in in_order for opinion in _opinions(*event)),
            )


def _box_ratios(box: Offered, opinions: Opinions) -> tuple[Ratios | None, Ratios | None] | None:
    """Of its items and of its outfits, unless no opinion is of either."""
    places = {id: place for place, id in enumerate(box.items + box.owned)}
    of_items, of_outfits = [], []
    for product, is_hit in opinions.items():
        if len(product) == 1 and product.issubset(box.items):
            of_items.append(is_hit)
        elif sorted(places.get(id, -1) for id in product) in map(sorted, box.outfits):
            of_outfits.append(is_hit)
    if not (of_items or of_outfits):
        return None
    return _ratios(of_items, len(box.items)), _ratios(of_outfits, len(box.outfits))


def _opinions(kind: str, slots: str, ids: list[str]) -> Iterator[tuple[frozenset[str], bool]]:
    """A cart speaks of each of its items too. An outfit is the same one under any layers."""
    is_hit = kind not in ("dislike", "return")
    if len(ids) == 1 or kind == "cart":
        yield from ((frozenset([id]), is_hit) for id in ids)
    outfit = [id for id, slot in zip(ids, slots.split(), strict=False) if slot not in ("outerwear", "bag")]
    if len(outfit) > 1:
        yield frozenset(outfit), is_hit


def _ratios(hits: list[bool], products: int) -> Ratios | None:
    if not products:  # every outfit is made of what the shopper owns
        return None
    return hits.count(True) / products, 1 - hits.count(False) / products  # Eq. 20


def _mean(boxes: list[Ratios | None]) -> MeanHitRatio:
    means = [round(fmean(column), 4) for column in zip(*filter(None, boxes), strict=True)]  # Eq. 21
    return MeanHitRatio(*means) if means else MeanHitRatio(None, None)

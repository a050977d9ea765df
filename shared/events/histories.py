"""What each shopper has liked, disliked and bought: one shopper's for a box, and everyone's for a night."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import msgspec

from boxrec.shared.events.database import Database

MOST_EVENTS = 2000  # the latest of a shopper's
WEIGHTS = {"like": 1.0, "cart": 1.0, "purchase": 1.5, "dislike": -1.0, "return": -0.5}
IN_OUTFIT = 0.3  # of an opinion of an outfit goes to each of its items

Event = tuple[int, str, list[str]]  # its moment, kind and items


class History(NamedTuple):
    weights: dict[str, float]  # negative for what they turned down
    bought: list[str]  # and kept, the latest first
    refused: list[str]  # disliked or sent back
    refused_outfits: list[tuple[str, ...]]


NEW_SHOPPER = History({}, [], [], [])

_EVENT = "json_array(at, kind, json(items))"
# Anyone may choose any `visitor`, so only signed rows are a shopper's. A return goes with its order.
_ONE = f"""
    select json_group_array({_EVENT}) from (
        select at, kind, items from feedback where visitor = ?1 and signed and kind != 'return'
        order by seq desc limit {MOST_EVENTS}
    )"""
_RETURNS = f"""
    select json_group_array({_EVENT}) from feedback where kind = 'return' and order_id in (
        select order_id from feedback where visitor = ?1 and signed and kind = 'purchase'
    )"""
_NAME = "iif(signed, visitor, 'unsigned ' || visitor)"
_ALL = f"""
    select coalesce(
        (select {_NAME} from feedback as sold where order_id = feedback.order_id and kind = 'purchase'),
        {_NAME},
        'order ' || order_id
    ) as who, {_EVENT} from feedback where slots != '' order by who"""

_events = msgspec.json.Decoder(list[Event]).decode
_event = msgspec.json.Decoder(Event).decode


def history_of(database: Database, visitor: str) -> History:
    """Only what the shop has vouched for. `visitor` is the stored key."""
    with database.reading() as db:
        own, returns = db.conn.execute(f"select ({_ONE}), ({_RETURNS})", (visitor,)).fetchall()[0]
    return summed_up(_events(own) + _events(returns))


def all_histories(database: Database) -> Iterator[History]:
    """An order with no name is a history of its own, and so are the unsigned opinions in each name."""
    with database.reading() as db:
        for _, rows in groupby(db.execute(_ALL), itemgetter(0)):
            yield summed_up(_event(event) for _, event in rows)


def summed_up(events: Iterable[Event]) -> History:
    """The latest word on an item or an outfit holds. An item is kept while purchases outnumber returns."""
    said: dict[str, str] = {}
    outfits: dict[tuple[str, ...], str] = {}
    kept: Counter[str] = Counter()
    for _, kind, items in sorted(events):
        if len(items) > 1 and kind != "cart":
            outfits[tuple(items)] = kind
            continue
        for id in items:
            if kind in ("purchase", "return"):
                kept[id] = kept.pop(id, 0) + (1 if kind == "purchase" else -1)
            said[id] = kind
    bought = [id for id in reversed(kept) if kept[id] > 0]
    said |= {id: "purchase" for id in bought if said[id] != "dislike"}

    weights: dict[str, float] = {}
    for outfit, kind in outfits.items():
        weights |= {id: weights.get(id, 0) + IN_OUTFIT * WEIGHTS[kind] for id in outfit}
    return History(
        weights | {id: WEIGHTS[kind] for id, kind in said.items()},
        [id for id in bought if said[id] == "purchase"],
        [id for id, kind in said.items() if WEIGHTS[kind] < 0],
        [outfit for outfit, kind in outfits.items() if kind == "dislike"],
    )

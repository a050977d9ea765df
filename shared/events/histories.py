"""What each shopper has liked, disliked and bought: one shopper's for a box, and everyone's for a night."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import msgspec

from boxrec.shared.events.database import Database

LATEST = {"'like', 'dislike'": 1000, "'cart'": 50, "'purchase'": 500, "'return'": 500}  # events of a shopper
WEIGHTS = {"like": 1.0, "cart": 1.0, "purchase": 1.5, "dislike": -1.0, "return": -0.5}
IN_OUTFIT = 0.3  # of an opinion of an outfit goes to each of its items


class Event(NamedTuple):
    """In order of time, when sorted."""

    is_live: int  # an imported sale is older than all else
    at: int
    kind: str
    items: list[str]
    order: str


class History(NamedTuple):
    weights: dict[str, float]  # negative for what they turned down
    bought: list[str]  # and kept, the latest first
    refused: list[str]  # disliked or sent back
    refused_outfits: list[tuple[str, ...]]


NEW_SHOPPER = History({}, [], [], [])

_EVENT = "json_array(order_id is null or amount is not null, at, kind, json(items), ifnull(order_id, ''))"
# Anyone may choose any `visitor`, so only signed rows are a shopper's, and the returns of their orders.
_OWN = " union all ".join(
    f"""select * from (
        select seq from feedback where visitor = ?1 and signed and kind in ({kinds})
        order by seq desc limit {most}
    )"""
    for kinds, most in LATEST.items()
)
_ONE = f"""
    select json_group_array({_EVENT}) from feedback where seq in (
        {_OWN} union all select seq from feedback where kind = 'return' and order_id in (
            select order_id from feedback where visitor = ?1 and signed and kind = 'purchase'
            order by seq desc limit {LATEST["'purchase'"]}
        )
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
    return summed_up(_events(database.value(_ONE, visitor)))


def all_histories(database: Database) -> Iterator[History]:
    """An order with no name is a history of its own, and so are the unsigned opinions in each name."""
    with database.reading() as db:
        for _, rows in groupby(db.execute(_ALL), itemgetter(0)):
            yield summed_up(_event(event) for _, event in rows)


def summed_up(events: Iterable[Event]) -> History:
    """The latest word on an item or an outfit holds. Each return undoes one purchase of its order."""
    said: dict[str, str] = {}
    outfits: dict[tuple[str, ...], str] = {}
    kept: Counter[tuple[str, str]] = Counter()
    for is_live, _, kind, items, order in sorted(events):
        if len(items) > 1 and kind != "cart":
            outfits[tuple(items)] = kind
        elif is_live or kind != "return" or kept[order, items[0]]:  # else it was cancelled
            said |= dict.fromkeys(items, kind)
        if order:
            kept[order, items[0]] += 1 if kind == "purchase" else -1
    bought = list(dict.fromkeys(id for (_, id), count in reversed(kept.items()) if count > 0))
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

"""From what storefronts and the shop's backend report to the rows that are kept."""

from itertools import combinations
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from boxrec.serve.live.fields import Id, minor_units
from boxrec.serve.request import RequestError, one_name
from boxrec.serve.shelf import Shelf
from boxrec.serve.shelf.rules import Moment
from boxrec.shared.events.schema import HOUR, Feedback, Opinion, SaleKind, digest, moment, now, visitor_key
from boxrec.shared.slots import SLOT_PAIRS

MOST_REACTIONS = 100
MOST_SALES = 1000


class Reaction(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """To one item, or to an outfit of several. A retry has the same `event_id`."""

    event_id: Id
    kind: Opinion
    items: Annotated[tuple[Id, ...], Meta(min_length=1, max_length=50)]
    visitor: Id | None = None  # this or `shopper` is required
    shopper: Id | None = None
    signature: Id | None = None
    box_id: Id | None = None


class Sale(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """One line of an order or a return. `amount` is all that was paid or refunded for it."""

    event_id: Id
    kind: SaleKind
    order_id: Id
    item: Id
    amount: Annotated[float, Meta(ge=0, le=1e10)]
    visitor: Id | None = None
    shopper: Id | None = None  # in place of `visitor`, to make it part of their history
    box_id: Id | None = None
    at: Moment | None = None


Reactions = Annotated[list[Reaction], Meta(max_length=MOST_REACTIONS)]
Sales = Annotated[list[Sale], Meta(max_length=MOST_SALES)]


def reaction_rows(shelf: Shelf, reactions: Reactions) -> list[Feedback]:
    """The caller has checked their signatures."""
    found, at = [], now()
    for place, reaction in enumerate(reactions):
        field = f"[{place}].items"
        rows = sorted({_only_row(shelf, id, field) for id in reaction.items})  # rows are in order of slot
        slots = [shelf.snapshot.slots[row] for row in rows]
        if reaction.kind != "cart" and not set(combinations(slots, 2)).issubset(SLOT_PAIRS):
            raise RequestError("invalid_field", "give one item, or the items of one outfit", field)
        if not (name := one_name(reaction.shopper, reaction.visitor, f"[{place}].visitor")):
            raise RequestError("missing_field", "this field or shopper is required", f"[{place}].visitor")
        found.append(
            Feedback(
                id=digest(replace(reaction, signature=None)),
                at=at + place,
                visitor=visitor_key(name),
                kind=reaction.kind,
                items=[shelf.ids[row] for row in rows],
                slots=" ".join(slots),
                box_id=reaction.box_id,
                signed=bool(reaction.shopper),
            )
        )
    return found


def sale_rows(shelf: Shelf, sales: Sales) -> list[Feedback]:
    """Socks and gift cards are revenue too, so an item need not be in the catalogue."""
    found = []
    for place, sale in enumerate(sales):
        at = moment(sale.at) if sale.at else now()
        if not 0 < at < now() + HOUR:
            raise RequestError("invalid_field", "this is in the future, or before 1970", f"[{place}].at")
        rows = shelf.rows_named(sale.item)
        known = len(set(rows)) == 1
        found.append(
            Feedback(
                id=digest(sale.event_id, sale.kind, sale.order_id, sale.item),
                at=min(at, now()),
                visitor=visitor_key(one_name(sale.shopper, sale.visitor, f"[{place}].visitor")),
                kind=sale.kind,
                items=[shelf.ids[rows[0]] if known else sale.item],
                slots=shelf.snapshot.slots[rows[0]] if known else "",
                box_id=sale.box_id,
                order_id=sale.order_id,
                amount=minor_units(sale.amount, shelf.currency, f"[{place}].amount"),
                signed=bool(sale.shopper),
            )
        )
    return found


def _only_row(shelf: Shelf, id: str, field: str) -> int:
    rows = shelf.rows_named(id)
    if len(set(rows)) != 1:
        cause = "stands for several items; give the id of one" if rows else "is not in the catalogue"
        raise RequestError("unknown_item", f'"{id}" {cause}', field)
    return rows[0]

"""Takes a file of earlier orders into shoppers' histories."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from boxrec.batch.catalogue.words import word
from boxrec.batch.labels import CANCELLED, ORDERS, UnusableRowError, kept_of, take_rows
from boxrec.batch.tables import Layout
from boxrec.serve.shelf import Shelf
from boxrec.shared.events.database import BATCH
from boxrec.shared.events.exchange import Exchange, gathered
from boxrec.shared.events.schema import CHANGES, FEEDBACK, Feedback, SaleKind, digest, now, visitor_key
from boxrec.shared.snapshot import Snapshot
from boxrec.shared.storage import Folder

LAYOUT = Layout(
    ORDERS.required,
    ("shopper", *ORDERS.optional),
    {**ORDERS.headings, "shopper": ("shopper", "shopper_id", "customer_id", "customer")},
)


class Imported(NamedTuple):
    orders: int
    shoppers: int
    recorded: int  # purchases and returns that were new
    problems: list[str]


def import_orders(location: str, store: Folder) -> Imported:
    """An order that a server has recorded is left as it is, and so is what an earlier import recorded."""
    orders = _Orders(Shelf(Snapshot.live(store)))
    problems = take_rows(location, {LAYOUT: orders.add}, dict)
    database = gathered(store, CHANGES, FEEDBACK)
    sold = set(
        database.values("select order_id from feedback where kind = 'purchase' and amount is not null")
    )
    rows = [row for row in orders.events() if row.order_id not in sold]
    batches = (msgspec.json.encode(rows[start : start + BATCH]) for start in range(0, len(rows), BATCH))
    recorded = sum(database.add(FEEDBACK, batch) for batch in batches)
    Exchange(store, database, FEEDBACK).sync()
    count = len({order for order, _ in orders.kept})
    return Imported(count, len(set(orders.shoppers.values())), recorded, problems)


class _Orders:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self.kept: Counter[tuple[str, int]] = Counter()  # by order and row
        self._delivered: set[tuple[str, int]] = set()
        self.shoppers: dict[str, str] = {}  # by order, since an export may name them on its first line alone

    def add(
        self,
        row: int,
        order: str,
        id: str,
        shopper: str | None,
        quantity: str | None,
        returned: str | None,
        status: str | None,
    ) -> None:
        # A numeric column with blanks, as guests leave, is often saved as floats.
        shopper = shopper and re.sub(r"^([0-9]+)\.0$", r"\1", shopper)
        if shopper and self.shoppers.setdefault(order, shopper) != shopper:
            raise UnusableRowError(f'an earlier row gives order "{order}" to another shopper')
        rows = set(self._shelf.rows_named(id) or self._shelf.rows_named(id.removeprefix("'")))
        if len(rows) != 1:
            raise UnusableRowError(
                f'item "{id}" {"stands for several items" if rows else "is not in the snapshot"}'
            )
        line = order, rows.pop()
        self.kept[line] += kept_of(quantity, returned, status)
        if word(status or "") not in CANCELLED:
            self._delivered.add(line)

    def events(self) -> Iterator[Feedback]:
        for at, (line, kept) in enumerate(self.kept.items(), now() - len(self.kept)):
            order, row = line
            id, slot = self._shelf.ids[row], self._shelf.slots[row]
            who = visitor_key(self.shoppers.get(order))
            # A cancelled line is a return alone, which undoes what an earlier import may have recorded.
            happened: dict[SaleKind, bool] = {"purchase": line in self._delivered, "return": kept <= 0}
            for kind in filter(happened.get, happened):
                key = digest(kind, order, id)
                yield Feedback(key, at, who, kind, [id], slot, None, order, signed=bool(who))

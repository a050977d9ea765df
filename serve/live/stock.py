"""Stock changes are stored as they were sent, and each snapshot finds their items for itself."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from boxrec.serve.live.fields import Id, minor_units
from boxrec.serve.request import RequestError, Text
from boxrec.serve.shelf import Shelf
from boxrec.serve.shelf.stock import StockChange
from boxrec.shared.events.database import Database
from boxrec.shared.events.schema import digest, moment
from boxrec.shared.money import floor_minor, to_amount
from boxrec.shared.release import Release
from boxrec.shared.sizes import size_key

MOST_UPDATES = 2000


class StockUpdate(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """Give `stock`, `price` or both. With no `size`, it is for every size that the id stands for."""

    id: Id
    size: Text | None = None
    stock: Annotated[float, Meta(ge=-1e9, le=1e9, multiple_of=1)] | None = None  # some backends write 3.0
    price: Annotated[float, Meta(gt=0, le=1e10)] | None = None

    @property
    def key(self) -> str:
        """A later update with the same key leaves nothing of this one."""
        return digest(self.id, size_key(self.size or ""), self.stock is None, self.price is None)


StockUpdates = Annotated[list[StockUpdate], Meta(max_length=MOST_UPDATES)]


def checked(updates: Sequence[StockUpdate], currency: str | None) -> list[StockUpdate]:
    """With prices as the currency writes them."""
    exact = []
    for place, update in enumerate(updates):
        if update.price is not None:
            price = to_amount(minor_units(update.price, currency, f"[{place}].price"), currency)
            update = msgspec.structs.replace(update, price=price)
        elif update.stock is None:
            raise RequestError("missing_field", "give stock, price or both", f"[{place}].stock")
        exact.append(update)
    return exact


def changes_for(shelf: Shelf, update: StockUpdate) -> Iterator[StockChange]:
    """There are none for an id or a size that the snapshot lacks."""
    price = None if update.price is None else floor_minor(update.price, shelf.currency)
    stock = None if update.stock is None else int(update.stock)
    wanted = size_key(update.size or "")
    for row, size in shelf.find(update.id):
        if not wanted:
            yield StockChange(row, size, stock, price)
        elif size_key(size) == wanted if size else shelf.stock.has_size(row, update.size or ""):
            yield StockChange(row, update.size, stock, price)


def changes_since(database: Database, shelf: Shelf, since: int) -> Iterator[StockChange]:
    query = "select value from changes where at >= ? and +kind = 'stock' order by at, key"
    for update in database.values(query, since, kind=StockUpdate):
        yield from changes_for(shelf, update)


def overriding_from(release: Release) -> int:
    """Changes from this moment on override the catalogue. A file dated ahead is not that new."""
    return moment(min(release.exported, release.built))

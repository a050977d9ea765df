"""What is in stock and at what price: the snapshot's variants, with the changes since its export."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from msgspec.structs import replace

from boxrec.serve.shelf.index import BLANK, Index
from boxrec.shared.compiled import compiled
from boxrec.shared.item_table import ItemTable
from boxrec.shared.items import Item
from boxrec.shared.matches import Numbers
from boxrec.shared.sizes import ONE_SIZE, size_key

SOLD_OUT = 1 << 56  # as a price: above any budget, yet safe to add up
UNCOUNTED = -1  # as a stock
_FITS_ALL = (BLANK, hash(size_key(ONE_SIZE)))


class StockChange(NamedTuple):
    row: int
    size: str | None = None  # None changes every size
    stock: int | None = None  # None leaves it as it is
    price: int | None = None  # minor units


class Stock:
    """The variants of the item in `row` are `starts[row]` to `starts[row + 1]` of the variants' arrays."""

    def __init__(self, table: ItemTable) -> None:
        lists = table.columns["variants"].chunk(0)
        variants = lists.flatten()
        self.starts: Numbers = np.concatenate(([0], np.cumsum(lists.value_lengths().to_numpy())))
        self.variant_prices: Numbers = variants.field("price").to_numpy().copy()
        counted = pc.max_element_wise(variants.field("stock"), 0, skip_nulls=False)
        self.counts: Numbers = counted.fill_null(UNCOUNTED).to_numpy().copy()
        self._sizes = Index(variants.field("size"), size_key).codes
        self._shop_ids = [Index(variants.field(name)) for name in ("id", "sku")]

        self.prices = np.empty(len(table), np.int64)  # of each item's cheapest size in stock
        self.gaps = np.empty(len(table))  # the share of its sizes that are sold out
        self._sum_up(0, len(table))

    def variants(self, row: int) -> slice:
        return slice(self.starts[row], self.starts[row + 1])

    def current(self, row: int, item: Item) -> Item:
        """The row's item, with today's stock and prices."""
        own = self.variants(row)
        today = zip(item.variants, self.variant_prices[own].tolist(), self.counts[own].tolist(), strict=True)
        variants = (
            replace(one, price=price, stock=None if count == UNCOUNTED else count)
            for one, price, count in today
        )
        return replace(item, variants=tuple(variants))

    def has_size(self, row: int, size: str) -> bool:
        return hash(size_key(size)) in self._sizes[self.variants(row)].tolist()

    def find(self, id: str) -> list[tuple[int, int]]:
        """The row, and the place among its variants, of each variant with this id, else with this SKU."""
        for index in self._shop_ids:
            if len(found := index.rows(id)):
                rows = self.starts.searchsorted(found, "right") - 1
                return list(zip(rows.tolist(), (found - self.starts[rows]).tolist(), strict=True))
        return []

    def cheapest(self, rows: Numbers, sizes: Numbers) -> tuple[Numbers, Numbers]:
        """Each row's cheapest variant in stock in one of `sizes`: its price, and its place or -1."""
        return _cheapest(rows, sizes, self.starts, self._sizes, self.counts, self.variant_prices)

    def apply(self, changes: Iterable[StockChange]) -> None:
        for row, size, stock, price in changes:
            own = self.variants(row)
            changed = ... if size is None else self._sizes[own] == hash(size_key(size))
            if stock is not None:
                self.counts[own][changed] = max(stock, 0)
            if price is not None:
                self.variant_prices[own][changed] = price
            self._sum_up(row, row + 1)

    def _sum_up(self, first: int, last: int) -> None:
        _sum_up(first, last, self.starts, self.counts, self.variant_prices, self.prices, self.gaps)


def size_codes(sizes: Collection[str]) -> Numbers:
    """In order of preference. An item with no size, or with "one size", fits everyone."""
    return np.array([*(hash(size_key(size)) for size in sizes), *_FITS_ALL])


@compiled
def _sum_up(
    first: int, last: int, starts: Numbers, counts: Numbers, asked: Numbers, prices: Numbers, gaps: np.ndarray
) -> None:
    for row in range(first, last):
        least, gone = SOLD_OUT, 0
        for variant in range(starts[row], starts[row + 1]):
            least = min(least, asked[variant] if counts[variant] else SOLD_OUT)
            gone += counts[variant] == 0
        prices[row], gaps[row] = least, gone / (starts[row + 1] - starts[row])


@compiled
def _cheapest(
    rows: Numbers, wanted: Numbers, starts: Numbers, sizes: Numbers, counts: Numbers, asked: Numbers
) -> tuple[Numbers, Numbers]:
    prices, places = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    for position, row in enumerate(rows):
        least, place = SOLD_OUT, -1
        for size in wanted:
            for variant in range(starts[row], starts[row + 1]):
                if sizes[variant] == size and counts[variant] and asked[variant] < least:
                    least, place = asked[variant], variant - starts[row]
        prices[position], places[position] = least, place
    return prices, places

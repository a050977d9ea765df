"""What is in stock and at what price: the snapshot's variants, with the changes since its export."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from boxrec.shared.item_table import ItemTable
from boxrec.shared.matches import Numbers
from boxrec.shared.sizes import size_key

SOLD_OUT = 1 << 56  # as a price: above any budget, yet safe to add up
UNCOUNTED = -1  # as a stock


class StockChange(NamedTuple):
    row: int
    size: str | None = None  # None changes every size
    stock: int | None = None  # None leaves it as it is
    price: int | None = None  # minor units


class Stock:
    """The variants of the item in `row` are `starts[row]` to `starts[row + 1]` of the other arrays."""

    def __init__(self, table: ItemTable) -> None:
        lists = table.columns["variants"].chunk(0)
        variants = lists.flatten()
        self.starts: Numbers = np.concatenate(([0], np.cumsum(lists.value_lengths().to_numpy())))
        self.variant_prices: Numbers = variants.field("price").to_numpy().copy()
        counted = pc.max_element_wise(variants.field("stock"), 0, skip_nulls=False)
        self.counts: Numbers = counted.fill_null(UNCOUNTED).to_numpy().copy()

        spellings = variants.field("size").fill_null("").dictionary_encode()
        self.size_codes = {"": 0}
        codes = [
            self.size_codes.setdefault(size_key(size), len(self.size_codes))
            for size in spellings.dictionary.to_pylist()
        ]
        self.sizes: Numbers = np.array(codes)[spellings.indices.to_numpy()]

        asked = np.where(self.counts != 0, self.variant_prices, SOLD_OUT)
        self.prices: Numbers = np.minimum.reduceat(asked, self.starts[:-1])  # of the cheapest size in stock

    def variants(self, row: int) -> slice:
        return slice(self.starts[row], self.starts[row + 1])

    def apply(self, changes: Iterable[StockChange]) -> None:
        for row, size, stock, price in changes:
            own = self.variants(row)
            counts, prices = self.counts[own], self.variant_prices[own]
            changed = ... if size is None else self.sizes[own] == self.size_codes.get(size_key(size), -1)
            if stock is not None:
                counts[changed] = max(stock, 0)
            if price is not None:
                prices[changed] = price
            self.prices[row] = prices.min(initial=SOLD_OUT, where=counts != 0)

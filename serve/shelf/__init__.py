"""A snapshot's items, with today's stock and rules, as the arrays that a request filters and searches."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple, get_args

import msgspec
import numpy as np
from numpy.typing import NDArray

from boxrec.serve.shelf.index import Index, word_key
from boxrec.serve.shelf.judged import Judged
from boxrec.serve.shelf.merchandising import Merchandising
from boxrec.serve.shelf.popularity import Popularity
from boxrec.serve.shelf.rules import Rule
from boxrec.serve.shelf.stock import SOLD_OUT, Stock, StockChange
from boxrec.serve.shelf.taste import Traits
from boxrec.serve.shelf.variety import Likeness
from boxrec.shared.items import AgeGroup, Gender, Item, ItemView, Variant, view
from boxrec.shared.matches import Numbers, Scores
from boxrec.shared.slots import SLOTS, Slot
from boxrec.shared.snapshot import Snapshot

Rows = NDArray[np.int64]  # of the snapshot's table, ascending

LAYERS: tuple[Slot, Slot] = ("outerwear", "bag")
NO_ROWS: Rows = np.empty(0, np.int64)


class Audience(NamedTuple):
    gender: Gender
    age_group: AgeGroup


class Found(NamedTuple):
    row: int
    size: str | None  # where the id was that of one size


class Shown(msgspec.Struct, frozen=True, gc=False):
    view: ItemView
    variants: tuple[Variant, ...]


AUDIENCES = tuple(Audience(*fields) for fields in product(get_args(Gender), get_args(AgeGroup)))


class Shelf:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.currency = snapshot.release.currency
        self.row_of = snapshot.row_of
        self.ids = list(self.row_of)
        self.id_array = np.array([*self.ids, None], object)  # row -1 is no item
        self.slots = snapshot.slots
        table = snapshot.items
        self.vectors = table.vectors
        self.words = {
            name: Index(table.columns[name].chunk(0), word_key)
            for name in ("category", "brand", "colour", "tags", "occasions", "gender")
        }
        self.categories = self.words["category"].numbered()
        self._products = Index(table.columns["product"].chunk(0))
        self._any_occasion = table.columns["occasions"].chunk(0).value_lengths().to_numpy() == 0
        self._offered: dict[tuple[Slot, Audience, str | None], Rows] = {}
        self._shown: dict[int, Shown] = {}
        self.stock = Stock(table)
        self.judged = Judged(self.row_of)
        self.set_rules(())

        counts = Counter(self.slots)
        ends = np.cumsum([counts[slot] for slot in SLOTS])
        self.rows_of = {
            slot: np.arange(end - counts[slot], end) for slot, end in zip(SLOTS, ends, strict=True)
        }
        genders, ages = (table.columns[name].fill_null("").to_numpy() for name in ("gender", "age_group"))
        self.suits = {
            audience: ((genders == audience.gender) | (genders == ""))
            & ((ages == audience.age_group) | (ages == ""))
            for audience in AUDIENCES
        }
        in_stock = self.prices < SOLD_OUT
        self.audiences = sorted(AUDIENCES, key=lambda audience: -(self.suits[audience] & in_stock).sum())
        self.price_lists = {
            slot: np.sort(self.prices[rows[in_stock[rows]]]) for slot, rows in self.rows_of.items()
        }
        styles = Index(table.columns["style"].chunk(0)).numbered()
        self.likeness = Likeness(
            self.vectors, styles, self.words["category"].codes, self.words["colour"].codes, self.rows_of
        )
        self.popularity = Popularity(snapshot, self.rows_of)

    @cached_property
    def traits(self) -> Traits:
        """Only a shopper's taste needs them. A server's warm-up makes them before its first request."""
        cared_about = [self.words[name].codes for name in ("category", "colour", "brand", "gender")]
        return Traits(self.vectors, cared_about, self.snapshot.items.related(), self.rows_of)

    def find(self, id: str) -> list[Found]:
        """By an item's id, else by the shop's id of a product (each of its colours), a variant or a SKU."""
        if (row := self.row_of.get(id)) is not None:
            return [Found(row, None)]
        if len(rows := self._products.rows(id)):
            return [Found(row, None) for row in rows.tolist()]
        return [Found(row, self.shown([row])[0].variants[place].size) for row, place in self.stock.find(id)]

    def rows_named(self, id: str) -> list[int]:
        """The rows of `find`, without reading the items."""
        if (row := self.row_of.get(id)) is not None:
            return [row]
        return self._products.rows(id).tolist() or [row for row, _ in self.stock.find(id)]

    def restock(self, changes: Iterable[StockChange]) -> None:
        """Applies the changes in order. One for a size that its item lacks does nothing."""
        changes = list(changes)
        self.stock.apply(changes)
        rows = [change.row for change in changes]
        self.prices[rows] = np.where(self.rules.blocked[rows], SOLD_OUT, self.stock.prices[rows])
        for row in rows:
            self._shown.pop(row, None)

    def set_rules(self, rules: Sequence[Rule]) -> None:
        """Replaces all rules with those now in force. Their dates are the caller's concern."""
        self.rules = Merchandising(rules, self.slots, self.words, self.rows_named)
        self.prices: Numbers = np.where(self.rules.blocked, SOLD_OUT, self.stock.prices)

    def offered(self, slot: Slot, audience: Audience, occasion: str | None) -> Rows:
        """The items for an audience and an occasion, whether or not they are for sale."""
        named = NO_ROWS if occasion is None else self.words["occasions"].rows(occasion)
        key = slot, audience, occasion if occasion is None or len(named) else ""
        if key not in self._offered:
            suits = self._any_occasion | (occasion is None)
            suits[named] = True
            self._offered[key] = self.rows_of[slot][(suits & self.suits[audience])[self.rows_of[slot]]]
        return self._offered[key]

    def for_sale(self, rows: Rows) -> Rows:
        """Those that are in stock and not blocked."""
        return rows[self.prices[rows] < SOLD_OUT]

    def scores(self, one: Slot, rows: Rows, other: Slot, columns: Rows, matching: bool = True) -> Scores:
        """Of each row with each column, under the rules. With `matching`, 0 where they do not match."""
        if _ORDER[one] > _ORDER[other]:
            return self.scores(other, columns, one, rows, matching).T.copy()
        matrix, numbers = self.snapshot.matrix(one, other), self.snapshot.numbers
        scores = matrix.between(numbers[rows], numbers[columns], matrix.threshold if matching else 0)
        self.judged.strike(rows, columns, scores)
        if (one, other) in self.rules.pairs and scores.size:
            self.rules.overrule((one, other), rows, columns, scores, matrix.threshold)
        return scores

    def view(self, row: int) -> ItemView:
        return self.shown([row])[0].view

    def shown(self, rows: Sequence[int]) -> list[Shown]:
        """With today's stock and prices. Many items are read from the table almost as quickly as one."""
        if new := [row for row in rows if row not in self._shown]:
            records = (
                self.snapshot.items.columns.select([*Item.__struct_fields__, "photo"]).take(new).to_pylist()
            )
            for row, record in zip(new, records, strict=True):
                item = self.stock.current(row, msgspec.convert(record, Item))
                self._shown[row] = Shown(
                    view(item, self.currency, f"/thumbnails/{record['photo']}"), item.variants
                )
        return [self._shown[row] for row in rows]


_ORDER = {slot: place for place, slot in enumerate(SLOTS)}

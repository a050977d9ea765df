"""A snapshot's items as the arrays that a request filters and searches."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any, NamedTuple, get_args

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from boxrec.serve.rules import Block, Rule, Selection
from boxrec.serve.stock import SOLD_OUT, UNCOUNTED, Stock, StockChange
from boxrec.shared.items import OUTFIT_PAIRS, SLOTS, AgeGroup, Gender, Item, ItemView, Slot, view
from boxrec.shared.matches import Numbers, Scores
from boxrec.shared.snapshot import Snapshot

Rows = NDArray[np.int64]  # of the snapshot's table, ascending

OUTFIT: tuple[Slot, Slot, Slot] = ("top", "bottom", "shoes")
PARTNERS_SAMPLED = 128


class Audience(NamedTuple):
    gender: Gender
    age_group: AgeGroup


class Found(NamedTuple):
    row: int
    size: str | None  # where the id was that of one size


AUDIENCES = tuple(Audience(*fields) for fields in product(get_args(Gender), get_args(AgeGroup)))


class Shelf:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.currency = snapshot.release.currency
        self.row_of = snapshot.row_of
        self.ids = list(self.row_of)
        table = snapshot.items
        self.vectors = table.vectors
        self.categories = _codes([category.casefold() for category in table.text("category")])
        self.styles = _codes(table.text("style"))

        self.stock = Stock(table)
        self.blocked = np.zeros(len(table), np.bool_)
        self.prices = self.stock.prices.copy()  # SOLD_OUT for all that is not for sale
        self._aliases = self._shop_ids()

        counts = Counter(snapshot.slots)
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
        self.audience_sizes = {
            audience: int((suits & (self.prices < SOLD_OUT)).sum()) for audience, suits in self.suits.items()
        }
        self._occasions = table.columns["occasions"].chunk(0)
        self.versatility = self._versatility()

        self._offered: dict[tuple[Slot, Audience, str | None], Rows] = {}
        self._views: dict[int, ItemView] = {}
        self._known_occasions = set(self._occasions.flatten().unique().to_pylist())

    def find(self, id: str) -> list[Found]:
        """By an item's id, else by the shop's id of a product (each of its colours), a variant or a SKU."""
        if (row := self.row_of.get(id)) is not None:
            return [Found(row, None)]
        return self._aliases.get(id, [])

    def item(self, row: int) -> Item:
        """With today's stock and prices."""
        item, own = self.snapshot.items.item(row), self.stock.variants(row)
        now = zip(
            item.variants,
            self.stock.variant_prices[own].tolist(),
            self.stock.counts[own].tolist(),
            strict=True,
        )
        variants = (
            replace(one, price=price, stock=None if count == UNCOUNTED else count)
            for one, price, count in now
        )
        return replace(item, variants=tuple(variants))

    def restock(self, changes: Iterable[StockChange]) -> None:
        """Applies the changes in order. One for a size that its item lacks does nothing."""
        changes = list(changes)
        self.stock.apply(changes)
        for row, *_ in changes:
            self.prices[row] = SOLD_OUT if self.blocked[row] else self.stock.prices[row]
            self._views.pop(row, None)

    def set_rules(self, rules: Sequence[Rule]) -> None:
        """Replaces all rules with those now in force. Their dates are the caller's concern."""
        self.blocked[:] = False
        for rule in rules:
            if isinstance(rule, Block):
                self.blocked |= self._selected(rule)
        self.prices = np.where(self.blocked, SOLD_OUT, self.stock.prices)

    def offered(self, slot: Slot, audience: Audience, occasion: str | None) -> Rows:
        """The items for an audience and an occasion, whether or not they are for sale."""
        key = slot, audience, occasion if occasion is None or occasion in self._known_occasions else ""
        if key not in self._offered:
            suits = self.suits[audience].copy()
            if occasion is not None:
                suits &= self._suit_occasion(occasion)
            self._offered[key] = self.rows_of[slot][suits[self.rows_of[slot]]]
        return self._offered[key]

    def scores(self, first: Slot, second: Slot, rows: Rows, columns: Rows) -> Scores:
        numbers = self.snapshot.numbers
        return self.snapshot.matrix(first, second).between(numbers[rows], numbers[columns])

    def view(self, row: int) -> ItemView:
        if (shown := self._views.get(row)) is None:
            table = self.snapshot.items
            thumbnail = f"/thumbnails/{table.columns['photo'][row]}"
            shown = self._views[row] = view(self.item(row), self.currency, thumbnail)
        return shown

    def _selected(self, rule: Selection) -> NDArray[np.bool_]:
        table = self.snapshot.items
        selected = np.zeros(len(table), np.bool_)
        selected[[found.row for id in rule.items for found in self.find(id)]] = True
        for column, names in (("brand", rule.brands), ("category", rule.categories), ("tags", rule.tags)):
            if wanted := {name.casefold() for name in names}:
                cells = (cell if column == "tags" else [cell] for cell in table.text(column))
                selected |= [any(name.casefold() in wanted for name in cell) for cell in cells]
        return selected

    def _shop_ids(self) -> dict[str, list[Found]]:
        table = self.snapshot.items
        aliases: dict[str, list[Found]] = {}
        for row, (product_id, variants) in enumerate(
            zip(table.text("product"), table.text("variants"), strict=True)
        ):
            aliases.setdefault(product_id, []).append(Found(row, None))
            for variant in variants:
                for id in {variant["id"], variant["sku"]} - {product_id}:
                    aliases.setdefault(id, []).append(Found(row, variant["size"]))
        aliases.pop("", None)
        return aliases

    def _suit_occasion(self, occasion: str) -> NDArray[np.bool_]:
        suits: NDArray[np.bool_] = self._occasions.value_lengths().to_numpy() == 0
        named = self._occasions.flatten().to_numpy(zero_copy_only=False) == occasion
        suits[self._occasions.value_parent_indices().to_numpy()[named]] = True
        return suits

    def _versatility(self) -> NDArray[np.float64]:
        """The share of a sample of the two other slots that each top, bottom and pair of shoes matches."""
        shares = np.zeros(len(self.ids))
        for first, second in OUTFIT_PAIRS:
            rows, columns = self.rows_of[first], self.rows_of[second]
            if len(rows) and len(columns):
                threshold = self.snapshot.matrix(first, second).threshold
                shares[rows] += (self.scores(first, second, rows, _sample(columns)) >= threshold).mean(
                    axis=1
                ) / 2
                shares[columns] += (self.scores(first, second, _sample(rows), columns) >= threshold).mean(
                    axis=0
                ) / 2
        return shares


def _sample(rows: Rows) -> Rows:
    return rows[:: 1 + len(rows) // PARTNERS_SAMPLED]


def _codes(values: list[Any]) -> Numbers:
    codes: dict[Any, int] = {}
    return np.array([codes.setdefault(value, len(codes)) for value in values], np.int64)

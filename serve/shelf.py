"""A snapshot's items as the arrays that a request filters and searches."""

from collections import Counter
from itertools import product
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from boxrec.shared.items import OUTFIT_PAIRS, SLOTS, AgeGroup, Gender, ItemView, Slot, view
from boxrec.shared.matches import Numbers, Scores
from boxrec.shared.snapshot import Snapshot

Rows = NDArray[np.int64]  # of the snapshot's table, ascending

OUTFIT: tuple[Slot, Slot, Slot] = ("top", "bottom", "shoes")
PARTNERS_SAMPLED = 128


class Audience(NamedTuple):
    gender: Gender
    age_group: AgeGroup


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

        rows, variants = table.variants()
        self.in_stock = np.bincount(rows, minlength=len(table)) > 0
        self.prices: Numbers = np.full(len(table), np.iinfo(np.int64).max)
        np.minimum.at(self.prices, rows, variants.field("price").to_numpy())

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
            audience: int((suits & self.in_stock).sum()) for audience, suits in self.suits.items()
        }
        self._occasions = table.columns["occasions"].chunk(0)
        self.versatility = self._versatility()

        self._offered: dict[tuple[Slot, Audience, str | None], Rows] = {}
        self._views: dict[int, ItemView] = {}
        self._known_occasions = set(self._occasions.flatten().unique().to_pylist())

    def offered(self, slot: Slot, audience: Audience, occasion: str | None) -> Rows:
        """The items in stock for an audience and an occasion."""
        key = slot, audience, occasion if occasion is None or occasion in self._known_occasions else ""
        if key not in self._offered:
            suits = self.in_stock & self.suits[audience]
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
            shown = self._views[row] = view(table.item(row), self.currency, thumbnail)
        return shown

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

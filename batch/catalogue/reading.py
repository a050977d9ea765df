"""From a file to a catalogue. Every step after the first works on boxrec's own columns, as text."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl
from msgspec import Struct

from boxrec.batch.catalogue.cells import parse_cells, without_placeholders
from boxrec.batch.catalogue.prices import parse_prices
from boxrec.batch.catalogue.rows import COLUMNS, is_sound
from boxrec.batch.catalogue.variants import check_variants, fold_into_items, share_item_cells
from boxrec.batch.tables import read_table
from boxrec.shared.items import Item
from boxrec.shared.storage import Location


class Problem(Struct, frozen=True, gc=False):
    """A row that was left out."""

    row: int  # as a spreadsheet shows it
    id: str | None
    reason: str


@dataclass(frozen=True)
class Catalogue:
    location: str  # as the user gave it
    items: tuple[Item, ...]  # in the file's order
    rows: Mapping[str, int]  # each item's first usable row
    currency: str | None
    problems: tuple[Problem, ...]  # by row


def read_catalogue(location: Location) -> Catalogue:
    """Every row becomes a variant of an item, or a problem. Photos are not opened."""
    rows = read_table(location, [COLUMNS]).rows
    rows = parse_cells(share_item_cells(without_placeholders(rows)))
    rows, currency = parse_prices(location, rows)
    rows = check_variants(rows)
    problems = rows.filter(~is_sound).select(pl.col("row", "id", "problem"))
    rows = rows.filter(is_sound)
    items, first_rows = fold_into_items(rows)
    return Catalogue(
        location=os.fspath(location),
        items=items,
        rows=first_rows,
        currency=currency,
        problems=tuple(Problem(*problem) for problem in problems.iter_rows()),
    )

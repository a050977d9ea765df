"""From a file to a catalogue. Every step after a format's own works on boxrec's columns, as text."""

import os
from collections import abc
from dataclasses import dataclass

import polars as pl

from boxrec.batch.catalogue.cells import parse_cells, without_placeholders
from boxrec.batch.catalogue.colourways import find_styles
from boxrec.batch.catalogue.describing import describe, without_markup
from boxrec.batch.catalogue.formats import FORMATS, MAPPED, OWN, SHOPIFY, Format
from boxrec.batch.catalogue.mapping import Mapping, read_mapping
from boxrec.batch.catalogue.prices import parse_prices
from boxrec.batch.catalogue.problems import Problem
from boxrec.batch.catalogue.rows import COLUMNS, is_sound
from boxrec.batch.catalogue.settings import Settings
from boxrec.batch.catalogue.variants import check_variants, fold_into_items, share_item_cells
from boxrec.batch.tables import HeaderError, read_table
from boxrec.shared.errors import BoxrecError
from boxrec.shared.items import Item
from boxrec.shared.storage import Location

_CELLS = (*COLUMNS.required, *COLUMNS.optional, "taxonomy", "listed_colour", "note", "problem")


@dataclass(frozen=True)
class Catalogue:
    location: str  # as the user gave it
    items: tuple[Item, ...]  # in the file's order
    rows: abc.Mapping[str, int]  # each item's first usable row
    currency: str | None
    problems: tuple[Problem, ...]  # by row
    format: str = OWN.name


def read_catalogue(location: Location, settings: Settings | None = None) -> Catalogue:
    """Every row becomes a variant of an item, or a problem. Photos are not opened."""
    settings = settings or Settings()
    columns = {name for each in FORMATS for name in each.layout.required + each.layout.optional}
    mapping = read_mapping(settings.mapping, columns) if settings.mapping else Mapping()
    format_, rows = _translated(location, settings, mapping)
    rows = without_placeholders(rows)
    if format_ in (OWN, MAPPED):
        rows = share_item_cells(rows)
    rows = mapping.override(rows) if format_ is OWN else find_styles(describe(without_markup(rows), mapping))
    rows, currency = parse_prices(location, parse_cells(rows), settings.currency)
    rows = check_variants(rows)
    problems = rows.select("row", "id", reason=pl.coalesce("problem", "note"), kept=is_sound)
    problems = problems.drop_nulls("reason").unique(maintain_order=True)  # a row may stand for several sizes
    rows = rows.filter(is_sound)
    items, first_rows = fold_into_items(rows)
    return Catalogue(
        location=os.fspath(location),
        items=items,
        rows=first_rows,
        currency=currency,
        problems=tuple(Problem(*problem) for problem in problems.iter_rows()),
        format=format_.name,
    )


def _translated(location: Location, settings: Settings, mapping: Mapping) -> tuple[Format, pl.DataFrame]:
    # A format that has no place for a column that the mapping file names is not the one meant.
    formats = {
        mapping.applied_to(each.layout): each
        for each in FORMATS
        if settings.mapping or each is not MAPPED
        if mapping.headings.keys() <= {*each.layout.required, *each.layout.optional}
    }
    if not formats:
        raise BoxrecError(f"{settings.mapping}: no one format has all the columns that it names")
    try:
        table = read_table(location, list(formats))
    except HeaderError as error:
        raise BoxrecError(f"{error}. A --mapping file can name other columns") from error
    format_ = formats[table.layout]
    if format_ is not SHOPIFY and (settings.inventory or settings.variant_ids):
        raise BoxrecError(f"--inventory and --variant-ids are for Shopify, not for {format_.name}")
    rows = format_.translate(table, settings)
    cells = (pl.col(name) if name in rows else pl.lit(None).alias(name) for name in _CELLS)
    return format_, rows.select("row", *(cell.cast(pl.String) for cell in cells))

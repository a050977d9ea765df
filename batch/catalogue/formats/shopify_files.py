"""Joins what Shopify's product export lacks: quantities at several locations, and variant ids."""

import polars as pl

from boxrec.batch.catalogue.numbers import quantity
from boxrec.batch.catalogue.rows import (
    bad_cell,
    looked_up,
    once_each,
    refuse_problems,
    reject,
    rounded,
    unescaped,
)
from boxrec.batch.tables import Layout, read_table
from boxrec.shared.errors import BoxrecError

OPTIONS = tuple(f"option {number} value" for number in (1, 2, 3))

_HEADINGS = {
    "handle": ("Handle", "URL handle", "Product handle"),
    "sku": ("SKU", "Variant SKU"),
    "available": ("Available (not editable)", "Available", "On hand (current)", "On hand"),
}
_KEYS = ("handle", *OPTIONS, "sku")
_ROW_FOR_EACH_LOCATION = Layout(("available",), _KEYS, _HEADINGS)
_COLUMN_FOR_EACH_LOCATION = Layout(
    ("handle", "option 1 value"),
    (*_KEYS[2:], "title", "hs code", "coo", "barcode", *(f"option {number} name" for number in (1, 2, 3))),
    _HEADINGS,
    keeps_others=True,
)
_IDS_BY_OPTIONS = Layout(("variant_id", "handle", "option 1 value"), _KEYS[2:], _HEADINGS)
_IDS_BY_SKU = Layout(("variant_id", "sku"), _KEYS[:-1], _HEADINGS)


def with_inventory(rows: pl.DataFrame, location: str) -> pl.DataFrame:
    """A variant's stock is what all locations have available."""
    table = read_table(location, [_ROW_FOR_EACH_LOCATION, _COLUMN_FOR_EACH_LOCATION])
    counts = table.rows.unpivot(
        "available" if table.layout is _ROW_FOR_EACH_LOCATION else pl.selectors.starts_with("column "),
        index=["row", "problem", *_KEYS],
        value_name="quantity",
    )
    text = unescaped(pl.col("quantity")).str.to_lowercase().replace("not stocked", "0")
    counts = counts.with_columns(count=once_each(counts["quantity"], quantity(text)))
    count = pl.col("count")
    refuse_problems(location, reject(counts, bad_cell(count.is_null(), "quantity", "is not a whole number")))
    total = pl.when(count.count() > 0).then(count.sum()).cast(pl.String)
    return _joined(rows, counts.group_by(_KEYS).agg(stock=total), "stock", location)


def with_variant_ids(rows: pl.DataFrame, location: str) -> pl.DataFrame:
    ids = read_table(location, [_IDS_BY_OPTIONS, _IDS_BY_SKU]).rows
    refuse_problems(location, reject(ids, rounded("variant_id")))
    number = unescaped(pl.col("variant_id")).str.strip_prefix("gid://shopify/ProductVariant/")
    return _joined(rows, ids.select(*_KEYS, number).unique(), "variant_id", location)


def _joined(rows: pl.DataFrame, facts: pl.DataFrame, column: str, location: str) -> pl.DataFrame:
    """By handle and options, or else by a SKU that is one variant's alone."""
    options = pl.concat_str(
        pl.col("handle"), pl.col(OPTIONS).fill_null(""), separator="\n"
    ).str.to_lowercase()
    sku = unescaped(pl.col("sku"))
    found = []
    for key in (options, pl.when(sku.is_unique()).then(sku)):
        known = facts.select(column, key=key).drop_nulls().filter(pl.col("key").is_unique())
        found.append(looked_up(rows.select(key=key), known, "key")[column])
    if rows.height and not any(each.count() for each in found):
        raise BoxrecError(f"{location} has none of the catalogue's variants, by handle and options or by SKU")
    return rows.with_columns(pl.coalesce(*found, column).alias(column))

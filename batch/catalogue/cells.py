"""Reads each row's words and stock."""

import polars as pl

from boxrec.batch.catalogue.numbers import quantity
from boxrec.batch.catalogue.rows import COLUMNS, bad_cell, once_each, reason, reject, rounded
from boxrec.batch.catalogue.words import AGE_GROUPS, GENDERS, KIDS, SLOT_WORDS, word
from boxrec.shared.sizes import size_name
from boxrec.shared.slots import SLOTS

_PLACEHOLDER = r"^(?i:null|nan|#?n/a|\\N)$"
_STOCK_WORDS: dict[str, int | None] = {
    **dict.fromkeys(["instock", "available", "unlimited", "yes", "y", "true"]),
    **dict.fromkeys(["outofstock", "soldout", "unavailable", "no", "n", "false"], 0),
}


def without_placeholders(rows: pl.DataFrame) -> pl.DataFrame:
    """Blanks the optional cells that hold what databases and spreadsheets write for nothing."""
    return rows.with_columns(
        pl.when(~pl.col(name).str.contains(_PLACEHOLDER)).then(name).alias(name)
        for name in COLUMNS.optional
        if rows[name].count()
    )


def parse_cells(rows: pl.DataFrame) -> pl.DataFrame:
    """Puts `slot`, `gender`, `age_group`, `occasion`, `tags` and `stock` in boxrec's terms."""
    rows = reject(
        rows.with_columns(price=pl.coalesce("price", "sale_price")),
        *(reason(pl.col(name).is_null(), f"{name} is blank") for name in COLUMNS.required),
        rounded("id"),
        rounded("variant_id"),
    )
    rows = _parse_stock(_parse_audience(_parse_slot(rows)))
    occasion = _listed(_plain("occasion").str.to_lowercase().str.replace_all("/", ","))
    suits_any = occasion.str.contains("(^|,)(any|all|all occasions|none|-)(,|$)")
    return rows.with_columns(
        occasion=once_each(rows["occasion"], pl.when(~suits_any).then(occasion)),
        tags=once_each(rows["tags"], _listed(pl.col("tags"))),
        size=once_each(rows["size"], pl.col("size").map_elements(size_name, pl.String)),
        variant_id=pl.col("variant_id").str.replace(r"^([0-9]+)\.0$", "$1"),  # as a data frame saves it
        # A shop that has no sale leaves its price blank or at zero, which a spreadsheet may show as a dash.
        price=pl.when(pl.col("sale_price").str.contains("^[^1-9]*[0–—-][^1-9]*$").not_())
        .then("sale_price")
        .otherwise("price"),
    )


def _plain(column: str) -> pl.Expr:
    """With the spaces that a shopper would type, since requests name occasions."""
    return pl.col(column).str.replace_all(r"[^\S\n]+", " ")


def _parse_slot(rows: pl.DataFrame) -> pl.DataFrame:
    slot = _word(rows["slot"]).replace_strict(SLOT_WORDS, default=None)
    unknown = bad_cell(pl.lit(slot.is_null()), "slot", f"is not one of {', '.join(SLOTS)}")
    return reject(rows, unknown).with_columns(slot=slot)


def _parse_audience(rows: pl.DataFrame) -> pl.DataFrame:
    gender, age = pl.lit(_word(rows["gender"])), pl.lit(_word(rows["age_group"]))
    age_group = age.replace_strict(AGE_GROUPS, default=None)
    rows = reject(
        rows,
        bad_cell(~gender.is_in(list(GENDERS)), "gender", "is not men, women, boys, girls or unisex"),
        bad_cell(~age.is_in(list(AGE_GROUPS)), "age_group", "is not adults or kids"),
        bad_cell(gender.is_in(KIDS) & (age_group == "adults"), "gender", "does not fit age_group adults"),
    )
    return rows.with_columns(
        gender=gender.replace_strict(GENDERS, default=None),
        age_group=pl.when(gender.is_in(KIDS)).then(pl.lit("kids")).otherwise(age_group),
    )


def _parse_stock(rows: pl.DataFrame) -> pl.DataFrame:
    said = pl.lit(_word(rows["stock"]))
    stock = pl.lit(once_each(rows["stock"], quantity(pl.col("stock")).clip(0)))
    unknown = stock.is_null() & ~said.is_in(list(_STOCK_WORDS))
    return reject(rows, bad_cell(unknown, "stock", "is not a whole number")).with_columns(
        stock=pl.coalesce(stock, said.replace_strict(_STOCK_WORDS, default=None, return_dtype=pl.Int64))
    )


def _word(cells: pl.Series) -> pl.Series:
    return once_each(cells, pl.col(cells.name).map_elements(word, pl.String))


def _listed(text: pl.Expr) -> pl.Expr:
    """The distinct entries of a cell, joined by commas."""
    entries = text.str.extract_all(r"[^,;|\s](?:[^,;|\n]*[^,;|\s])?")
    return entries.list.unique(maintain_order=True).list.join(",").replace("", None)

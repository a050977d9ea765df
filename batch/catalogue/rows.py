"""boxrec's own columns, and how a row is marked as a problem."""

import polars as pl

from boxrec.batch.tables import Layout

COLUMNS = Layout(
    required=("id", "slot", "title", "price", "image"),
    optional=(
        *("category", "description", "colour", "brand", "tags", "season", "occasion", "gender"),
        *("age_group", "style_id", "size", "stock", "currency", "url"),
    ),
)

is_sound = pl.col("problem").is_null()


def reject(rows: pl.DataFrame, *reasons: pl.Expr) -> pl.DataFrame:
    """A row's problem is the first reason given for it."""
    return rows.with_columns(problem=pl.coalesce("problem", *reasons))


def reason(wrong: pl.Expr, template: str, *values: pl.Expr | str) -> pl.Expr:
    return pl.when(wrong).then(pl.format(template, *values) if values else pl.lit(template))


def bad_cell(wrong: pl.Expr, column: str, cause: str) -> pl.Expr:
    """A reason that quotes the cell, such as: price "ask us" is not a number."""
    shown = pl.when(wrong).then(column).str.replace(r"(?s)^(.{60}).+", "${1}…")
    return f'{column} "' + shown + f'" {cause}'

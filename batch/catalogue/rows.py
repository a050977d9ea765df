"""boxrec's own columns, and the steps that every reader of rows takes."""

import polars as pl

from boxrec.batch.tables import Layout, at_row
from boxrec.shared.errors import BoxrecError

COLUMNS = Layout(
    required=("id", "slot", "title", "price", "image"),
    optional=(
        *("category", "description", "colour", "brand", "tags", "season", "occasion", "gender", "age_group"),
        *("style_id", "size", "stock", "currency", "url", "sale_price", "more_images"),
        *("product", "variant_id", "sku"),
    ),
    headings={"colour": ("colour", "color")},
)

is_sound = pl.col("problem").is_null()


def reject(rows: pl.DataFrame, *reasons: pl.Expr) -> pl.DataFrame:
    """A row's problem is the first reason given for it."""
    return rows.with_columns(problem=pl.coalesce("problem", *reasons))


def refuse_problems(location: str, rows: pl.DataFrame) -> None:
    """For a file that is used whole or not at all."""
    if (problems := rows.filter(~is_sound).sort("row")).height:
        raise BoxrecError(at_row(location, problems["row"][0], problems["problem"][0]))


def reason(wrong: pl.Expr, template: str, *values: pl.Expr | str) -> pl.Expr:
    return pl.when(wrong).then(pl.format(template, *values) if values else pl.lit(template))


def bad_cell(wrong: pl.Expr, column: str, cause: str | pl.Expr) -> pl.Expr:
    """A reason that quotes the cell, such as: price "ask us" is not a number."""
    shown = pl.when(wrong).then(column).str.replace(r"(?s)^(.{60}).+", "${1}…")
    return f'{column} "' + shown + '" ' + cause


def rounded(column: str) -> pl.Expr:
    cause = "was rounded by a spreadsheet: format the column as text and export it again"
    return bad_cell(pl.col(column).str.contains(r"^[0-9]([.,][0-9]+)?[Ee]\+[0-9]+$"), column, cause)


def once_each(cells: pl.Series, reading: pl.Expr) -> pl.Series:
    """Reads only the distinct cells of a column, which are mostly few."""
    meanings = cells.unique().to_frame().lazy().with_columns(meaning=reading).collect()
    return looked_up(cells.to_frame(), meanings, cells.name)["meaning"].alias(cells.name)


def looked_up(rows: pl.DataFrame, table: pl.DataFrame, *keys: str) -> pl.DataFrame:
    """Adds the other columns of a table that has at most one row for each key. A join would copy the text."""
    places = table.select(keys).with_row_index("place")
    found = rows.select(keys).join(places, on=keys, how="left", maintain_order="left", nulls_equal=True)
    return rows.with_columns(table.drop(keys).select(pl.all().gather(found["place"])))


def slug(text: pl.Expr) -> pl.Expr:
    words = text.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"[^\p{L}\p{M}\p{N}]+", "-")
    return words.str.strip_chars("-").replace("", None)


def one_a_line(addresses: pl.Expr) -> pl.Expr:
    """A comma within a URL, as in `w_600,h_800`, divides nothing."""
    return addresses.str.replace_all(r"\s*(?:[\n|;]|,\s)\s*|,(https?://|s3://)", "\n$1")


def unescaped(text: pl.Expr) -> pl.Expr:
    """Exports put an apostrophe before a cell that a spreadsheet would take for a number or a formula."""
    return text.str.strip_prefix("'")


def is_one_of(column: str, *words: str) -> pl.Expr:
    return pl.col(column).str.to_lowercase().is_in(words).fill_null(False)

"""Any other table, whose columns the mapping file names."""

import polars as pl

from boxrec.batch.catalogue.formats.options import item_id
from boxrec.batch.catalogue.rows import COLUMNS
from boxrec.batch.catalogue.settings import Settings
from boxrec.batch.tables import Layout, Table

LAYOUT = Layout(("title", "price", "image"), ("id", "slot", "taxonomy", *COLUMNS.optional), COLUMNS.headings)


def translate(table: Table, settings: Settings) -> pl.DataFrame:
    """Unless the mapping names a column of item ids, each colour of the product that it names is an item."""
    rows = table.rows.with_columns(product=pl.coalesce("product", "id", "sku"))
    named = table.layout.required
    if "id" in table.absent or ("product" in named and "id" not in named):
        return rows.with_columns(id=item_id("product", rows["colour"]))
    return rows

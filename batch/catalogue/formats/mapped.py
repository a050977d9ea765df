"""Any other table, whose columns the mapping file names."""

import polars as pl

from boxrec.batch.catalogue.formats.options import item_id
from boxrec.batch.catalogue.rows import COLUMNS
from boxrec.batch.catalogue.settings import Settings
from boxrec.batch.tables import Layout, Table

LAYOUT = Layout(("title", "price", "image"), ("id", "slot", "taxonomy", *COLUMNS.optional), COLUMNS.headings)


def translate(table: Table, settings: Settings) -> pl.DataFrame:
    """Where the file has no ids of items, each colour of a product is one."""
    by_product = "id" in table.absent or (
        "product" in table.layout.required and "id" in table.layout.optional
    )
    rows = table.rows.with_columns(product=pl.coalesce("product", "id", "sku"))
    return rows.with_columns(id=item_id("product", rows["colour"])) if by_product else rows

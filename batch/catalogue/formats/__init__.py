"""The kinds of catalogue. Each turns its rows into boxrec's columns, still as text."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from boxrec.batch.catalogue.formats import google, mapped, shopify, woocommerce
from boxrec.batch.catalogue.rows import COLUMNS
from boxrec.batch.catalogue.settings import Settings
from boxrec.batch.tables import Layout, Table


@dataclass(frozen=True)
class Format:
    name: str
    layout: Layout
    # Beside boxrec's columns it may give `taxonomy`, `listed_colour`, and a `note` on a row that is kept.
    translate: Callable[[Table, Settings], pl.DataFrame]


OWN = Format("boxrec's own columns", COLUMNS, lambda table, _: table.rows)
SHOPIFY = Format("a Shopify export", shopify.LAYOUT, shopify.translate)
MAPPED = Format("the mapping file's columns", mapped.LAYOUT, mapped.translate)
# In the order tried. Any table may have a column called "Type", so a mapping comes before WooCommerce.
FORMATS = (
    OWN,
    SHOPIFY,
    MAPPED,
    Format("a WooCommerce export", woocommerce.LAYOUT, woocommerce.translate),
    Format("a Google Merchant feed", google.LAYOUT, google.translate),
)

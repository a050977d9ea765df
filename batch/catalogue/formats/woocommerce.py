"""WooCommerce's product CSV. A variation names its parent, and takes from it whatever it leaves blank."""

from collections.abc import Callable
from itertools import chain

import polars as pl

from boxrec.batch.catalogue.formats.options import (
    as_items,
    is_colour_name,
    is_size_name,
    option_columns,
    sort_options,
)
from boxrec.batch.catalogue.formats.sales import within_dates
from boxrec.batch.catalogue.rows import (
    is_one_of,
    is_sound,
    looked_up,
    once_each,
    reason,
    reject,
    rounded,
    slug,
    unescaped,
)
from boxrec.batch.catalogue.settings import Settings
from boxrec.batch.tables import Layout, Table
from boxrec.shared.sizes import size_key

_OPTIONS = {
    f"option {number} {part}": (f"Attribute {number} {heading}",)
    for number in range(1, 13)
    for part, heading in (("name", "name"), ("value", "value(s)"))
}
_HEADINGS = {
    "type": ("Type",),
    "title": ("Name",),
    "price": ("Regular price",),
    "variant_id": ("ID",),
    "category": ("Categories",),
    "brand": ("Brands", "Brand"),
    "image": ("Images",),
    "url": ("External URL",),
    "backorders": ("Backorders allowed?",),
    "sale starts": ("Date sale price starts",),
    "sale ends": ("Date sale price ends",),
    **_OPTIONS,
}
LAYOUT = Layout(
    required=("type", "title", "price"),
    optional=(
        *list(_HEADINGS)[3:],
        *("sku", "parent", "published", "description", "short description", "tags", "sale_price"),
        *("in stock", "stock"),
    ),
    headings=_HEADINGS,
)
_INHERITED = (
    *("product", "title", "description", "category", "tags", "brand", "gender", "age_group"),
    "listed_colour",
)


def translate(table: Table, settings: Settings) -> pl.DataFrame:
    rows = _as_products(within_dates(table.rows))
    is_variation = _is("variation")
    variations = _with_parents(rows.filter(is_variation), _by_reference(rows.filter(~is_variation)))
    has_variations = pl.col("product").is_in(variations["product"].unique().implode())
    products = reject(
        rows.filter(~is_variation, ~(_is("variable") & has_variations)),
        reason(_is("variable"), "has no variations in this file: export them with it"),
        reason(_is("grouped"), "is a group of other products"),
    ).with_columns(colour="listed_colour", id="product", sizes=_entries(pl.col("size")), is_open=False)
    # A variation that leaves its size open, like a simple product, comes in every size listed.
    rows = pl.concat(_finished(each, settings) for each in (variations, products))
    return _without_covered_sizes(rows).sort("row", maintain_order=True)


def _without_covered_sizes(rows: pl.DataFrame) -> pl.DataFrame:
    """An open size gives way to a variation that names that size, as a dearer XXL does."""
    is_open = pl.col("is_open")
    sizes = rows.select("id", "size", "is_open", "problem").with_row_index("line")
    sizes = sizes.filter(is_sound, pl.col("id").is_in(pl.col("id").filter(is_open).implode()))
    sizes = sizes.with_columns(once_each(sizes["size"], pl.col("size").map_elements(size_key, pl.String)))
    covered = sizes.filter(is_open, ~is_open.all().over("id", "size"))["line"]
    return rows.remove(pl.row_index().is_in(covered.implode())).drop("is_open")


def _finished(rows: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    link = pl.lit(settings.link("/?post_type=product&p="), pl.String) + pl.col("page")
    rows = reject(
        rows,
        reason(pl.col("is_unpublished"), "is not on sale: it is not published"),
        reason(_is("virtual"), "is a virtual product"),
    )
    return rows.select(
        *("row", "problem", "id", "colour", "price", "sale_price", "image", "more_images", "variant_id"),
        *("sku", "is_open"),
        *_INHERITED,
        size="sizes",
        stock=_stock(),
        url=pl.coalesce("url", link),
    ).explode("size", empty_as_null=True)


def _is(kind: str) -> pl.Expr:
    return pl.col("type").str.contains(rf"(?i)\b{kind}\b").fill_null(False)


def _entries(cell: pl.Expr) -> pl.Expr:
    r"""A comma within an entry is written `\,`."""
    entries = cell.str.extract_all(r"(?:\\,|[^,|])+")
    return entries.list.eval(pl.element().str.replace_all(r"\\,", ",").str.strip_chars())


def _as_products(rows: pl.DataFrame) -> pl.DataFrame:
    """Reads each row as if it stood alone."""
    rows = rows.with_columns(
        unescaped(pl.col("sku", "parent", "stock", "published", "title")),
        pl.col("variant_id").str.strip_suffix(".0"),
    )
    rows = reject(rows, rounded("parent"))
    rows = rows.drop(_OPTIONS.keys() - set(chain(*option_columns(rows))))
    images = pl.col("image").str.replace_all(r",\s+|,(https?://)", "\n$1")
    description = pl.coalesce("short description", "description").str.replace_all(r"\\n", " ")
    return rows.with_columns(
        product=pl.coalesce("variant_id", "sku", slug(pl.col("title"))),
        page="variant_id",
        category=pl.col("category").str.replace_many(["\\,", ","], ["", ";"], leftmost=True),
        description=description,
        image=images.str.extract(r"^(.*)"),
        more_images=images,
        is_unpublished=pl.col("published").is_not_null() & ~is_one_of("published", "1", "1.0", "true", "yes"),
        size=_attribute(rows, is_size_name),
        listed_colour=_attribute(rows, is_colour_name),
        gender=_attribute(rows, lambda name: "gender" in name.lower()),
        age_group=_attribute(rows, lambda name: name.lower().startswith("age")),
        brand=pl.coalesce("brand", _attribute(rows, lambda name: "brand" in name.lower())),
    ).drop("short description", "published", "sale starts", "sale ends")


def _attribute(rows: pl.DataFrame, is_wanted: Callable[[str], bool]) -> pl.Expr:
    values = [pl.lit(None, pl.String)]
    for name, value in option_columns(rows):
        wanted = list(filter(is_wanted, rows[name].drop_nulls().unique()))
        values.append(pl.when(pl.col(name).is_in(wanted)).then(value))
    return pl.coalesce(values)


def _by_reference(parents: pl.DataFrame) -> pl.DataFrame:
    """Variations name a parent by its SKU, or as `id:741`."""
    shared = ("image", "more_images", "size", "stock", "backorders", "is_unpublished")
    references = (pl.col("sku"), "id:" + pl.col("variant_id"))
    named = [
        parents.select(*_INHERITED, "page", pl.col(shared).name.prefix("parent "), parent=each)
        for each in references
    ]
    return pl.concat(named).drop_nulls("parent").unique("parent", keep="first")


def _with_parents(variations: pl.DataFrame, parents: pl.DataFrame) -> pl.DataFrame:
    rows = looked_up(variations.drop(*_INHERITED, "page", "more_images", "size"), parents, "parent")
    orphan = "is a variation whose parent is not in this file: export them together"
    rows = reject(rows, reason(pl.col("product").is_null(), orphan))
    shares_stock = is_one_of("stock", "parent")
    rows = rows.with_columns(
        *(
            pl.when(shares_stock).then(f"parent {name}").otherwise(name).alias(name)
            for name in ("stock", "backorders")
        ),
        pl.col([value for _, value in option_columns(rows)]).str.replace_all(r"\\,", ","),
        is_unpublished=pl.col("is_unpublished") | pl.col("parent is_unpublished"),
    )
    rows = as_items(sort_options(rows))
    is_alone = pl.col("id").n_unique().over("product") == 1
    return rows.with_columns(
        image=pl.coalesce(pl.col("image").min().over("id"), "parent image"),
        more_images=pl.when(is_alone).then("parent more_images"),
        is_open=pl.col("size").is_null() & pl.col("parent size").is_not_null(),
        sizes=pl.when(pl.col("size").is_null())
        .then(_entries(pl.col("parent size")))
        .otherwise(pl.concat_list("size")),
    )


def _stock() -> pl.Expr:
    takes_backorders = is_one_of("backorders", "1", "true", "notify") | is_one_of("in stock", "backorder")
    return (
        pl.when(takes_backorders)
        .then(None)
        .when(is_one_of("in stock", "0", "0.0", "false", "no"))
        .then(pl.lit("0"))
        .otherwise("stock")
    )

"""WooCommerce's product CSV. A variation names its parent, and takes from it whatever it leaves blank."""

from collections.abc import Callable

import polars as pl

from boxrec.batch.catalogue.formats.options import as_items, is_colour_name, is_size_name, sort_options
from boxrec.batch.catalogue.formats.sales import within_dates
from boxrec.batch.catalogue.rows import is_one_of, looked_up, reason, reject, slug, unescaped
from boxrec.batch.catalogue.settings import Settings
from boxrec.batch.tables import Layout, Table

_ATTRIBUTES = range(1, 9)
_OPTIONS = {
    f"option {number} {part}": (f"Attribute {number} {heading}",)
    for number in _ATTRIBUTES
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
        *(
            "sku",
            "parent",
            "published",
            "description",
            "short description",
            "tags",
            "sale_price",
            "in stock",
            "stock",
        ),
    ),
    headings=_HEADINGS,
)
_INHERITED = (
    "product",
    "title",
    "description",
    "category",
    "tags",
    "brand",
    "gender",
    "age_group",
    "listed_colour",
)


def translate(table: Table, settings: Settings) -> pl.DataFrame:
    rows = _as_products(table.rows)
    is_variation = _is("variation")
    parents = _by_reference(rows.filter(~is_variation))
    variations = _with_parents(rows.filter(is_variation), parents)
    has_variations = pl.col("product").is_in(variations["product"].implode())
    products = reject(
        rows.filter(~is_variation, ~(_is("variable") & has_variations)),
        reason(_is("variable"), "has no variations in this file: export them with it"),
        reason(_is("grouped"), "is a group of other products"),
    ).with_columns(colour="listed_colour", version=None, id="product", sizes=_entries(pl.col("size")))
    rows = pl.concat([variations, products], how="diagonal_relaxed").sort("row")
    rows = reject(
        within_dates(rows),
        reason(pl.col("is_unpublished"), "is not on sale: it is not published"),
        reason(_is("virtual"), "is a virtual product"),
    )
    # A variation that leaves its size open, like a simple product, comes in every size listed.
    rows = rows.explode("sizes", empty_as_null=True).with_columns(size="sizes")
    link = pl.lit(settings.link("/?post_type=product&p="), pl.String) + pl.col("page")
    return rows.with_columns(stock=_stock(), url=pl.coalesce("url", link))


def _is(kind: str) -> pl.Expr:
    return pl.col("type").str.contains(rf"(?i)\b{kind}\b").fill_null(False)


def _entries(cell: pl.Expr) -> pl.Expr:
    r"""A comma within an entry is written `\,`."""
    entries = cell.str.extract_all(r"(?:\\,|[^,|])+")
    return entries.list.eval(pl.element().str.replace_all(r"\\,", ",").str.strip_chars())


def _as_products(rows: pl.DataFrame) -> pl.DataFrame:
    """Reads each row as if it stood alone."""
    rows = rows.with_columns(unescaped(pl.col("sku", "parent", "stock", "published", "title")))
    images = pl.col("image").str.replace_all(r",\s+|,(https?://)", "\n$1")
    description = pl.coalesce("short description", "description").str.replace_all(r"\\n", " ")
    return rows.with_columns(
        product=pl.coalesce("variant_id", "sku", slug(pl.col("title"))),
        page="variant_id",
        description=description,
        image=images.str.extract(r"^(.*)"),
        more_images=images,
        is_unpublished=pl.col("published").is_not_null() & ~is_one_of("published", "1", "1.0", "true", "yes"),
        size=_attribute(rows, is_size_name),
        listed_colour=_attribute(rows, is_colour_name),
        gender=_attribute(rows, lambda name: "gender" in name.lower()),
        age_group=_attribute(rows, lambda name: name.lower().startswith("age")),
        brand=pl.coalesce("brand", _attribute(rows, lambda name: "brand" in name.lower())),
    )


def _attribute(rows: pl.DataFrame, is_wanted: Callable[[str], bool]) -> pl.Expr:
    def value(number: int) -> pl.Expr:
        name = f"option {number} name"
        wanted = list(filter(is_wanted, rows[name].drop_nulls().unique()))
        return pl.when(pl.col(name).is_in(wanted)).then(f"option {number} value")

    return pl.coalesce(map(value, _ATTRIBUTES))


def _by_reference(parents: pl.DataFrame) -> pl.DataFrame:
    """Variations name a parent by its SKU, or as `id:741`."""
    kept = ("image", "more_images", "size", "stock", "backorders", "is_unpublished", "page", *_INHERITED)
    references = (pl.col("sku"), "id:" + pl.col("variant_id"))
    named = [parents.select(pl.col(kept).name.prefix("parent "), parent=each) for each in references]
    return pl.concat(named).drop_nulls("parent").unique("parent", keep="first")


def _with_parents(variations: pl.DataFrame, parents: pl.DataFrame) -> pl.DataFrame:
    rows = looked_up(variations, parents, "parent")
    orphan = "is a variation whose parent is not in this file: export them together"
    rows = reject(rows, reason(pl.col("parent product").is_null(), orphan))
    shares_stock = is_one_of("stock", "parent")
    rows = rows.with_columns(
        *(pl.coalesce(f"parent {name}", name).alias(name) for name in (*_INHERITED, "page")),
        *(
            pl.when(shares_stock).then(f"parent {name}").otherwise(name).alias(name)
            for name in ("stock", "backorders")
        ),
        pl.col(name for name in _OPTIONS if name.endswith("value")).str.replace_all(r"\\,", ","),
        is_unpublished=pl.col("is_unpublished") | pl.col("parent is_unpublished"),
    )
    rows = as_items(sort_options(rows, len(_ATTRIBUTES)))
    is_alone = pl.col("id").n_unique().over("product") == 1
    return rows.with_columns(
        image=pl.coalesce(pl.col("image").min().over("id"), "parent image"),
        more_images=pl.when(is_alone).then("parent more_images"),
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

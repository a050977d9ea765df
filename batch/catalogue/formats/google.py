"""Google Merchant feeds, as text or XML. Each row is a variant, and `item_group_id` names its product."""

import polars as pl

from boxrec.batch.catalogue.formats.options import in_system, item_id
from boxrec.batch.catalogue.formats.sales import within_dates
from boxrec.batch.catalogue.formats.taxonomy import spelt_out
from boxrec.batch.catalogue.rows import looked_up, once_each, one_a_line, reason, reject, rounded, slug
from boxrec.batch.catalogue.settings import Settings
from boxrec.batch.tables import Layout, Table
from boxrec.shared.sizes import system_in

_LABELS = tuple(f"custom label {number}" for number in range(5))
_VERSIONS = ("pattern", "material", "gender", "age_group")  # the other ways in which variants may differ

LAYOUT = Layout(
    required=("id", "title", "price", "image_link"),
    optional=(
        *(
            "product",
            "description",
            "url",
            "more_images",
            "availability",
            "stock",
            "sale_price",
            "sale dates",
        ),
        *("category", "taxonomy", "brand", "colour", "size", "size_system", "size_type", "sku"),
        *_VERSIONS,
        *_LABELS,
    ),
    headings={
        "product": ("item_group_id",),
        "description": ("description", "summary"),
        "url": ("link",),
        "more_images": ("additional_image_link",),
        "stock": ("quantity", "quantity_to_sell_on_facebook", "sell_on_google_quantity"),
        "sale dates": ("sale_price_effective_date",),
        "category": ("product_type",),
        "taxonomy": ("google_product_category",),
        "colour": ("color", "colour"),
        "sku": ("sku", "mpn"),
    },
    repeated=("more_images", "category"),
)


def translate(table: Table, settings: Settings) -> pl.DataFrame:
    rows = reject(
        table.rows, reason(pl.col("id").is_null(), "id is blank"), rounded("id"), rounded("product")
    )
    dates = pl.col("sale dates").str.split_exact("/", 1).struct.rename_fields(["sale starts", "sale ends"])
    rows = _with_sizes(_with_ids(within_dates(rows.with_columns(dates.struct.unnest()))))
    rows = _with_own_photos(rows)
    available = pl.lit(once_each(rows["availability"], slug(pl.col("availability")).str.replace_all("-", "")))
    return rows.with_columns(
        image="image_link",
        taxonomy=once_each(rows["taxonomy"], spelt_out(pl.col("taxonomy"))),
        tags=pl.concat_str(_LABELS, separator=",", ignore_nulls=True),
        stock=pl.when(available.is_in(["preorder", "backorder", "availablefororder"]))
        .then(None)
        .when(available.is_in(["instock", "limitedavailability"]) | available.is_null())
        .then("stock")
        .otherwise(pl.when(available == "discontinued").then(pl.lit("0")).otherwise("availability")),
    )


def _with_ids(rows: pl.DataFrame) -> pl.DataFrame:
    """The sizes of a product in one colour are an item. A row with no size or no product is one by itself."""
    rows = rows.with_columns(variant_id="id", id=item_id("product", rows["colour"]))
    stated = [name for name in _VERSIONS if rows[name].count()]
    versions = rows.select(pl.when(pl.col(name).n_unique().over("id") > 1).then(name) for name in stated)
    is_size = pl.col("product").is_not_null() & pl.col("size").is_not_null()
    return rows.with_columns(
        id=pl.when(is_size).then(item_id("id", *versions)).otherwise("variant_id"),
        product=pl.coalesce("product", "variant_id"),
    )


def _with_own_photos(rows: pl.DataFrame) -> pl.DataFrame:
    """Feeds often give each colour the product's whole gallery, whose plainest photo may be of another."""
    items = rows.select("id", "product", "colour", "image_link", "more_images")
    if not items["more_images"].count():
        return rows
    colours = pl.col("colour").n_unique()
    every = pl.concat_str("image_link", one_a_line(pl.col("more_images")), separator="\n", ignore_nulls=True)
    own = (
        items.unique("id", keep="first")
        .filter(colours.over("product") > 1)
        .select("id", "product", "colour", photo=every.str.split("\n"))
        .explode("photo", empty_as_null=True)
        .with_columns(photo=pl.when(colours.over("product", "photo") == 1).then("photo"))
        .group_by("id")
        .agg(own=pl.col("photo").str.join("\n"))
    )
    return rows.with_columns(
        more_images=pl.coalesce(looked_up(items.select("id"), own, "id")["own"], "more_images")
    )


def _with_sizes(rows: pl.DataFrame) -> pl.DataFrame:
    """Also takes the size off the end of a title, which is the whole item's."""
    sizes = rows.select("size", "size_system", "size_type").drop_nulls("size").unique()
    names = [
        " / ".join([in_system(size, system_in(system or "")), *_fit(kind)])
        for size, system, kind in sizes.iter_rows()
    ]
    rows = looked_up(rows, sizes.with_columns(size_name=pl.Series(names, dtype=pl.String)), *sizes.columns)
    title = pl.col("title")
    start = title.str.strip_suffix(pl.col("size"))
    shortened = start.str.extract(r"(?i)^(.*\w.*?)(?:\s*[-–|/,]\s*|\s+)$").str.replace(
        r"(?i)(\W+size)?[-–|/,:\s]*$", ""
    )
    return rows.with_columns(size="size_name", title=pl.coalesce(shortened, title))


def _fit(size_type: str | None) -> list[str]:
    return [size_type] if size_type and size_type.lower() != "regular" else []

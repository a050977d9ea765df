"""Shopify's product CSV. A product's first row describes it, and its other rows add variants or photos."""

import polars as pl

from boxrec.batch.catalogue.formats import shopify_files
from boxrec.batch.catalogue.formats.options import as_items, sort_options
from boxrec.batch.catalogue.formats.taxonomy import spelt_out
from boxrec.batch.catalogue.rows import is_one_of, is_sound, looked_up, reason, reject, slug, unescaped
from boxrec.batch.catalogue.settings import Settings
from boxrec.batch.tables import Layout, Table

_NAMES = tuple(f"option {number} name" for number in (1, 2, 3))
_OF_A_PRODUCT = (
    *("title", "description", "brand", "category", "taxonomy", "google category", "tags", "published"),
    *(
        "status",
        "gift card",
        "gender",
        "age_group",
        "target gender",
        "target age",
        "listed_colour",
        "occasion",
    ),
    *_NAMES,
)
_OF_A_VARIANT = (*shopify_files.OPTIONS, "sku", "variant_id", "tracker", "stock", "policy", "variant image")

LAYOUT = Layout(
    required=("handle", "title", "price"),
    optional=(*_OF_A_PRODUCT[1:], *_OF_A_VARIANT, "image", "image position", "image alt text"),
    headings={
        "handle": ("Handle", "URL handle"),
        "title": ("Title",),
        "price": ("Variant Price", "Price"),
        "description": ("Body (HTML)", "Description"),
        "brand": ("Vendor",),
        "category": ("Type", "Custom Product Type"),
        "taxonomy": ("Product Category", "Standardized Product Type", "Standard Product Type"),
        "google category": ("Google Shopping / Google Product Category",),
        "published": ("Published", "Published on online store"),
        "gender": ("Google Shopping / Gender",),
        "age_group": ("Google Shopping / Age Group",),
        "target gender": ("product.metafields.shopify.target-gender",),
        "target age": ("product.metafields.shopify.age-group",),
        "listed_colour": ("product.metafields.shopify.color-pattern",),
        "sku": ("Variant SKU", "SKU"),
        "tracker": ("Variant Inventory Tracker", "Inventory tracker"),
        "stock": ("Variant Inventory Qty", "Inventory quantity"),
        "policy": ("Variant Inventory Policy", "Continue selling when out of stock", "Inventory policy"),
        "image": ("Image Src", "Product image URL"),
        "variant image": ("Variant Image", "Variant image URL"),
    },
)
_FALSE = ("false", "no", "0", "falsch", "faux", "falso", "onwaar", "falskt")  # as spreadsheets translate it
_NO_QUANTITY = (
    "stock is tracked but has no quantity, so it counts as sold out: "
    "export Products > Inventory from Shopify, and pass that file as --inventory"
)


def translate(table: Table, settings: Settings) -> pl.DataFrame:
    rows = table.rows.with_columns(
        unescaped(pl.col("sku", "stock", "variant_id")), product=pl.col("handle").str.to_lowercase()
    )
    describing = rows.select("product", *_OF_A_PRODUCT).filter(
        rows["problem"].is_null(), pl.any_horizontal(pl.col(_OF_A_PRODUCT).is_not_null())
    )
    products = _described(describing.group_by("product").agg(pl.all().first(ignore_nulls=True)))
    photos = _photos(rows)
    adds_only_a_photo = pl.all_horizontal(pl.col("title", "price", "sku", *shopify_files.OPTIONS).is_null())
    is_variant = rows.select(~(adds_only_a_photo & pl.col("image").is_not_null() & is_sound)).to_series()
    rows = rows.select("row", "problem", "handle", "product", "price", *_OF_A_VARIANT).filter(is_variant)
    rows = reject(rows, reason(pl.col("product").is_null(), "handle is blank"))
    rows = reject(looked_up(rows, products, "product"), pl.col("unlisted")).drop("unlisted")
    if settings.inventory:
        rows = shopify_files.with_inventory(rows, settings.inventory)
    if settings.variant_ids:
        rows = shopify_files.with_variant_ids(rows, settings.variant_ids)
    rows = _with_photos(as_items(sort_options(_with_stock(rows, table))), photos)
    return rows.with_columns(url=pl.lit(settings.link("/products/"), pl.String) + pl.col("product"))


def _described(products: pl.DataFrame) -> pl.DataFrame:
    status = pl.col("status").str.to_lowercase()
    taxonomy = pl.when(~is_one_of("taxonomy", "uncategorized")).then("taxonomy")
    return products.with_columns(
        taxonomy=spelt_out(pl.coalesce(taxonomy, "google category")),
        gender=pl.coalesce("target gender", "gender"),
        age_group=pl.coalesce("target age", "age_group"),
        listed_colour=pl.col("listed_colour").str.replace_all(r"\s*;\s*", "/"),
        unlisted=pl.coalesce(
            reason(status != "active", "is not on sale: its status is {}", status),
            reason(is_one_of("published", *_FALSE), "is not on sale: it is not published"),
            reason(is_one_of("gift card", "true"), "is a gift card"),
        ),
    ).drop("google category", "target gender", "target age", "status", "published", "gift card")


def _with_stock(rows: pl.DataFrame, table: Table) -> pl.DataFrame:
    """Without a column that says which stock is tracked, that with a quantity is."""
    is_tracked = pl.col("stock" if "tracker" in table.absent else "tracker").is_not_null()
    runs_out = is_tracked & ~is_one_of("policy", "continue", "true")
    return rows.with_columns(
        stock=pl.when(runs_out).then(pl.col("stock").fill_null("0")),
        note=reason(runs_out & pl.col("stock").is_null(), _NO_QUANTITY),
    )


def _photos(rows: pl.DataFrame) -> pl.DataFrame:
    """Each product's photos, in the shop's order, with the words that may name their colour."""
    name = pl.col("image").str.extract(r"([^/?]*)(?:\?.*)?$")
    words = pl.concat_str(name, "image alt text", separator=" ", ignore_nulls=True)
    return (
        rows.select(
            "product", "image", "image alt text", at=pl.col("image position").cast(pl.Float64, strict=False)
        )
        .drop_nulls("image")
        .sort("at", nulls_last=True, maintain_order=True)
        .select("product", "image", words=words)
    )


def _with_photos(rows: pl.DataFrame, photos: pl.DataFrame) -> pl.DataFrame:
    """An only item has all its product's photos. A colour has its variants', and those that name it."""
    items = rows.group_by("id").agg(pl.col("product", "colour", "variant image").min())
    items = items.with_columns(is_alone=pl.col("product").is_unique())
    named = _naming(items.filter(~pl.col("is_alone")), photos).group_by("id").agg(named="image")
    items = looked_up(looked_up(items, named, "id"), photos.group_by("product").agg(every="image"), "product")
    own = pl.when("is_alone").then("every").otherwise("named")
    image = pl.coalesce("variant image", own.list.first(), pl.col("every").list.first())
    return looked_up(rows, items.select("id", image=image, more_images=own.list.join("\n")), "id")


def _naming(items: pl.DataFrame, photos: pl.DataFrame) -> pl.DataFrame:
    """Each item with the photos that name its colour, unless another colour has a better claim."""

    def dashed(column: str) -> pl.Expr:
        return "-" + slug(pl.col(column)) + "-"

    # `blue-ridge-tee-red.jpg` says nothing of Blue, and nor does `light-blue.jpg` beside Light Blue.
    words = dashed("words").str.split(dashed("product")).list.join("-")
    is_named = pl.col("words").str.contains(pl.col("name"), literal=True)
    is_given = pl.col("image").eq_missing(pl.col("variant image"))
    claim = pl.when(is_given).then(float("inf")).otherwise(pl.col("name").str.len_chars())
    return (
        items.with_columns(name=dashed("colour"))
        .join(
            photos.join(items, on="product", how="semi", maintain_order="left").with_columns(words=words),
            on="product",
            maintain_order="right",
        )
        .filter(is_named | is_given)
        .filter(claim == claim.max().over("product", "image"))
    )

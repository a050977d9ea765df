"""Folds the rows that share an id into one item with its sizes."""

import sys
from collections.abc import Iterator
from functools import cache
from itertools import islice, repeat
from typing import Any

import polars as pl

from boxrec.batch.catalogue.rows import (
    COLUMNS,
    is_sound,
    looked_up,
    once_each,
    one_a_line,
    reason,
    reject,
    slug,
)
from boxrec.shared.items import Item, Variant

_OF_A_VARIANT = ("size", "price", "stock", "variant_id", "sku")
_OF_AN_ITEM = [
    name for name in COLUMNS.required + COLUMNS.optional if name not in ("id", "sale_price", *_OF_A_VARIANT)
]
_MUST_AGREE = ("slot", "colour", "gender", "age_group")
MOST_PHOTOS = 6  # of an item, to choose the plainest from
_SLICE = 20_000  # items made at a time


def share_item_cells(rows: pl.DataFrame) -> pl.DataFrame:
    """Fills the blanks that describe an item from its other rows. Price and stock are never borrowed."""
    gappy = [name for name in _OF_AN_ITEM if 0 < rows[name].null_count() < rows.height]
    return rows.with_columns(
        pl.col(name).fill_null(pl.when(is_sound).then(name).first(ignore_nulls=True).over("id"))
        for name in gappy
    )


def check_variants(rows: pl.DataFrame) -> pl.DataFrame:
    """Rejects the rows that contradict or repeat an earlier row with their id."""
    is_variant = pl.col("id").is_duplicated()
    rows = rows.with_row_index("line")  # a row of the file may stand for several sizes
    variants = rows.select("line", "row", "id", "size", "problem", *_MUST_AGREE)
    variants = variants.filter(is_sound).filter(is_variant)
    variants = variants.with_columns(
        once_each(variants[name], slug(pl.col(name)).fill_null("any")) for name in _MUST_AGREE
    )
    firsts = variants.with_columns(pl.col("row", *_MUST_AGREE).first().over("id").name.prefix("first_"))
    variants = reject(firsts, *map(_disagreement, _MUST_AGREE))

    size = pl.col("size")
    earliest = pl.col("line", "row").first().over("id", size.str.to_lowercase(), is_sound)
    some_sized = (size.is_not_null() & is_sound).any().over("id")
    variants = reject(
        variants.with_columns(earliest.name.prefix("first_")),
        reason(size.is_null() & some_sized, "size is blank, though other rows with this id have one"),
        reason(
            pl.col("line") != pl.col("first_line"),
            "repeats the {} of row {}",
            pl.when(size.is_null()).then(pl.lit("id")).otherwise(pl.lit("id and size")),
            "first_row",
        ),
    )
    rejected = variants.filter(~is_sound).select("line", clash="problem")
    return reject(looked_up(rows, rejected, "line"), pl.col("clash")).drop("line", "clash")


def _disagreement(name: str) -> pl.Expr:
    template = f'{name} is "{{}}", but "{{}}" in row {{}} with the same id'
    return reason(pl.col(name) != pl.col(f"first_{name}"), template, name, f"first_{name}", "first_row")


def fold_into_items(rows: pl.DataFrame) -> tuple[tuple[Item, ...], dict[str, int]]:
    """The items, and the first row of each. An item is described by its first row."""
    rows = rows.with_columns(pl.col("variant_id", "sku").fill_null(""))
    by_item = rows.select(*_OF_A_VARIANT, item=pl.col("row").first().over("id")).sort(
        "item", maintain_order=True
    )
    variants = (
        variant
        for part in by_item.iter_slices(_SLICE)
        for variant in map(Variant, *(_shared(part[name], None) for name in _OF_A_VARIANT))
    )
    firsts = (
        rows.select("row", "id", *_OF_AN_ITEM)
        .filter(pl.col("id").is_first_distinct())
        .with_columns(count=by_item["item"].unique_counts())
    )
    items = tuple(item for part in firsts.iter_slices(_SLICE) for item in _items(part, variants))
    return items, dict(zip((item.id for item in items), firsts["row"], strict=True))


def _items(firsts: pl.DataFrame, variants: Iterator[Variant]) -> Iterator[Item]:
    def shared(name: str, blank: str | None = "") -> Iterator[Any]:
        return _shared(firsts[name], blank)

    def listed(name: str) -> Iterator[tuple[str, ...]]:
        return map(
            cache(lambda cell: tuple(map(sys.intern, cell.split(","))) if cell else ()),
            firsts[name].to_list(),
        )

    ids = firsts["id"].to_list()
    fields = {
        "id": ids,
        "photos": (tuple(cell.split("\n")) if cell else () for cell in _other_photos(firsts)),
        "variants": map(tuple, map(islice, repeat(variants), firsts["count"].to_list())),
        "style": (style or id_ for style, id_ in zip(shared("style_id"), ids, strict=True)),
        "tags": listed("tags"),
        "occasions": listed("occasion"),
        "gender": shared("gender", None),
        "age_group": shared("age_group", None),
    }
    return map(Item, *(fields[name] if name in fields else shared(name) for name in Item.__struct_fields__))


def _shared(column: pl.Series, blank: str | None) -> Iterator[Any]:
    """Equal cells share one object."""
    cells = column.to_list()
    return map({None: blank}.setdefault, cells, cells)


def _other_photos(firsts: pl.DataFrame) -> list[str | None]:
    """One a line."""
    lines = one_a_line(pl.col("more_images"))
    every = (pl.col("image") + "\n" + lines).str.extract_all(".+").list.unique(maintain_order=True)
    return firsts.select(every.list.slice(1, MOST_PHOTOS - 1).list.join("\n")).to_series().to_list()

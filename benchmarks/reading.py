"""Time and peak memory of `boxrec check`: python -m benchmarks.reading [--rows N ...] [FORMAT ...]"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import polars as pl

SIZES = ("Small", "Medium", "Large", "X-Large")
SLOTS = {"Shirt": "top", "Jeans": "bottom", "Boots": "shoes", "Dress": "dress", "Coat": "outerwear"}
COLOURS = ("Black", "Navy", "White", "Olive", "Red", "Sand", "Grey")
SHOPIFY_SPARE = 25  # columns of a real export that boxrec does not read

row = pl.col("row")


def _cycle(values: tuple[str, ...] | dict[str, str], index: pl.Expr) -> pl.Expr:
    return (index % len(values)).replace_strict(dict(enumerate(values)))


def variants(rows: int, sizes: int) -> pl.DataFrame:
    """Titles, descriptions, tags and photos differ for each product, and SKUs for each row."""
    n = row // sizes
    kind = _cycle(SLOTS, n)
    return pl.DataFrame({"row": range(rows)}).select(
        id=pl.format("garment-{}", n),
        slot=kind.replace_strict(SLOTS),
        category=pl.format("{} {}", _cycle(("Men's", "Women's"), n), kind),
        title=pl.format("Washed {} no. {} in {}", kind, n, _cycle(COLOURS, n)),
        description=pl.format("<p>Soft, light and easy to wear, in cut {}.</p><ul><li>Cotton</li></ul>", n),
        colour=_cycle(COLOURS, n),
        brand=pl.format("Brand {}", n % 500),
        tags=pl.format("new, casual, line {}", n),
        size=_cycle(SIZES, row % sizes),
        stock=row % 9,
        price=pl.format("{}.50", 19 + n % 900),
        image=pl.format("https://cdn.shop.example/files/{}.jpg", n),
        sku=pl.format("SKU-{}", row),
        variant_id=10**13 + row,
    )


def shopify(rows: pl.DataFrame) -> pl.DataFrame:
    first = pl.when(pl.col("id").is_first_distinct()).then
    return rows.select(
        **{"Handle": "id", "Title": first("title"), "Body (HTML)": first("description")},
        **{"Vendor": first("brand"), "Type": first("category"), "Tags": first("tags")},
        **{"Option1 Name": first(pl.lit("Color")), "Option2 Name": first(pl.lit("Size"))},
        **{
            "Option1 Value": "colour",
            "Option2 Value": "size",
            "Variant SKU": "sku",
            "Variant Price": "price",
        },
        **{"Variant Inventory Tracker": pl.lit("shopify"), "Variant Inventory Qty": "stock"},
        **{
            "Variant Inventory Policy": pl.lit("deny"),
            "Image Src": first("image"),
            "Status": first(pl.lit("active")),
        },
        **{f"Spare {n}": pl.lit("true" if n < 5 else None) for n in range(SHOPIFY_SPARE)},
    )


def woocommerce(rows: pl.DataFrame) -> pl.DataFrame:
    """The first row of each product is the parent of the others."""
    is_parent = pl.col("id").is_first_distinct()
    first, other = pl.when(is_parent).then, pl.when(~is_parent).then
    return rows.select(
        **{"ID": "variant_id", "SKU": first("id").otherwise("sku"), "Parent": other("id"), "Name": "title"},
        **{"Type": first(pl.lit("variable")).otherwise(pl.lit("variation")), "Published": 1, "In stock?": 1},
        **{"Description": first("description"), "Categories": first("category"), "Tags": first("tags")},
        **{"Images": first("image"), "Stock": other("stock"), "Regular price": other("price")},
        **{"Attribute 1 name": pl.lit("Color"), "Attribute 1 value(s)": "colour"},
        **{"Attribute 2 name": pl.lit("Size"), "Attribute 2 value(s)": "size"},
    )


def google(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.select(
        *("description", "brand", "size"),
        **{
            "id": "sku",
            "item_group_id": "id",
            "title": pl.format("{} - {}", "title", "size"),
            "color": "colour",
        },
        **{"price": pl.format("{} USD", "price"), "image_link": "image", "product_type": "category"},
        availability=pl.lit("in_stock"),
    )


def write_xml(rows: pl.DataFrame, path: Path) -> None:
    tags = (pl.format(f"<g:{name}><![CDATA[{{}}]]></g:{name}>", name) for name in rows.columns)
    with path.open("w", encoding="utf-8") as file:
        file.write('<?xml version="1.0"?>\n<rss xmlns:g="http://base.google.com/ns/1.0"><channel>\n')
        file.writelines(rows.select(pl.format("<item>{}</item>\n", pl.concat_str(tags))).to_series())
        file.write("</channel></rss>")


# Each with the sizes that a product comes in.
WRITERS: dict[str, tuple[int, Callable[[pl.DataFrame, Path], object]]] = {
    "csv": (4, pl.DataFrame.write_csv),
    "csv-one-size": (1, pl.DataFrame.write_csv),
    "parquet": (4, pl.DataFrame.write_parquet),
    "jsonl": (4, pl.DataFrame.write_ndjson),
    "shopify": (4, lambda rows, path: shopify(rows).write_csv(path)),
    "woocommerce": (4, lambda rows, path: woocommerce(rows).write_csv(path)),
    "google-tsv": (4, lambda rows, path: google(rows).write_csv(path, separator="\t")),
    "google-xml": (4, lambda rows, path: write_xml(google(rows), path)),
    "excel": (4, pl.DataFrame.write_excel),
}


def write(name: str, rows: int, path: Path) -> None:
    sizes, writer = WRITERS[name]
    writer(variants(rows, sizes), path)


def measure(path: Path) -> tuple[float, float, float]:
    """The whole command's seconds, its seconds of CPU, and its peak resident megabytes."""
    start = time.perf_counter()
    report = subprocess.check_output([sys.executable, "-m", "boxrec.jobs", "check", path], text=True)
    seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    assert "; 0 rows left out" in report, report
    return (
        seconds,
        used.ru_utime + used.ru_stime,
        used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=[name for name in WRITERS if name != "excel"])
    parser.add_argument("--rows", nargs="+", type=int, default=[100, 100_000, 1_000_000])
    given = parser.parse_args()
    print("| Format | Rows | File, MB | Seconds | CPU seconds | Peak memory, MB |\n" + "| --- " * 6 + "|")
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        path = Path(folder, "catalogue.data")
        for name in given.formats:
            for rows in given.rows:
                fresh.submit(write, name, rows, path).result()
                seconds, cpu, peak = fresh.submit(measure, path).result()
                size = path.stat().st_size / 1e6
                print(
                    f"| {name} | {rows:,} | {size:.0f} | {seconds:.1f} | {cpu:.1f} | {peak:,.0f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()

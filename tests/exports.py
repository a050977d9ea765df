"""Shops' exports, written for tests."""

import csv

SHOPIFY = ("Handle", "Title", "Type", "Tags", "Variant Price", "Image Src")


def write_rows(path, rows, columns=(), **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(
            file, list(dict.fromkeys([*columns, *(name for row in rows for name in row)])), **dialect
        )
        writer.writeheader()
        writer.writerows(rows)
    return str(path)


def product(handle, title="Shirt", **cells):
    """A Shopify product's first row. `Variant_SKU` stands for `Variant SKU`."""
    first = {"Title": title, "Variant Price": "10.00", "Image Src": f"{handle}.jpg"}
    return first | more(handle, **cells)


def more(handle, **cells):
    return {"Handle": handle} | {name.replace("_", " "): cell for name, cell in cells.items()}

"""Shops' exports, written for tests."""

import csv

from boxrec.batch.catalogue import Settings, read_catalogue

TRACKED = {"Variant_Inventory_Tracker": "shopify", "Variant_Inventory_Policy": "deny"}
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


def read_export(folder, rows, **given):
    """Settings that are lists of rows are written to files."""
    files = {name: write_rows(folder / name, each) for name, each in given.items() if isinstance(each, list)}
    return read_catalogue(write_rows(folder / "export.csv", rows), Settings(**given | files))


def reasons(catalogue):
    return {problem.row: problem.reason for problem in catalogue.problems}


def tee(colour, size, **cells):
    return more(
        "tee", Option1_Value=colour, Option2_Value=size, **TRACKED | {"Variant_Price": "20.00"} | cells
    )


TEE = [
    product("tee", "Box Tee", Vendor="Acme", Type="Women's Tops", Tags="new, linen", Published="TRUE")
    | {"Option1 Name": "Colour", "Option2 Name": "Size", "Body (HTML)": "<p>Soft &amp;\n<b>light</b></p>"}
    | tee("Navy Blue", "Medium", Variant_SKU="'007", Variant_Inventory_Qty="3", Variant_Image="navy.jpg"),
    tee("Navy Blue", "X-Large", Variant_Inventory_Qty="-1", Variant_Price="22.50"),
    tee("Red", "M", Variant_Inventory_Qty="0", Variant_Inventory_Policy="continue"),
    tee("Red", "L", Variant_Inventory_Qty="0", Variant_Inventory_Tracker=""),
    more("tee", Image_Src="tee_red_front.jpg"),
    more("tee", Image_Src="7.jpg", Image_Alt_Text="In navy blue"),
]

"""Shopify's product export, and the files beside it."""

import csv
import random
from collections import Counter
from decimal import Decimal
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boxrec.batch.catalogue import read_catalogue
from boxrec.shared.errors import BoxrecError
from boxrec.shared.items import Item, Variant
from tests.exports import SHOPIFY, TEE, more, product, read_export, reasons, tee, write_rows
from tests.shop import DATA


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    return partial(read_export, tmp_path_factory.mktemp("export"))


CURRENT_HEADERS = {
    **{"Handle": "URL handle", "Body (HTML)": "Description", "Published": "Published on online store"},
    **{"Variant Price": "Price", "Variant SKU": "SKU", "Image Src": "Product image URL"},
    **{"Variant Inventory Tracker": "Inventory tracker", "Variant Inventory Qty": "Inventory quantity"},
    **{
        "Variant Inventory Policy": "Continue selling when out of stock",
        "Variant Image": "Variant image URL",
    },
}


@pytest.mark.parametrize("headers", [{}, CURRENT_HEADERS])
def test_shopify_rows_fold_into_colours_and_sizes(read, headers):
    rows = [{headers.get(name, name): cell for name, cell in row.items()} for row in TEE]
    catalogue = read(rows, currency="eur", shop_url="shop.example/")
    shared = {
        "category": "Women's Tops",
        "description": "Soft & light",
        "brand": "Acme",
        "tags": ("new", "linen"),
    }
    shared |= {
        "gender": "women",
        "age_group": "adults",
        "url": "https://shop.example/products/tee",
        "product": "tee",
    }
    navy, red = (
        (Variant("M", 2000, 3, sku="007"), Variant("XL", 2250, 0)),
        (Variant("M", 2000), Variant("L", 2000)),
    )
    assert catalogue.items == (
        Item(
            "tee--navy-blue",
            "top",
            "Box Tee",
            "navy.jpg",
            navy,
            "tee",
            colour="Navy Blue",
            photos=("7.jpg",),
            **shared,
        ),
        Item("tee--red", "top", "Box Tee", "tee_red_front.jpg", red, "tee", colour="Red", **shared),
    )
    assert (catalogue.currency, catalogue.problems) == ("EUR", ())


def test_a_colour_takes_no_photo_of_another(read):
    rows = [
        product("blue-ridge", Option1_Name="Color", Option1_Value="Blue", Image_Src="light-blue.jpg"),
        more("blue-ridge", Option1_Value="Light Blue", Variant_Price="10", Image_Src="blue-ridge-red.jpg"),
        more("blue-ridge", Option1_Value="Red", Variant_Price="10", Image_Src="blue-trim.jpg"),
        more("blue-ridge", Option1_Value="Tan", Variant_Price="10", Variant_Image="blue-trim.jpg"),
        more("blue-ridge", Image_Src="blue-ridge-blue.jpg"),
    ]
    assert {item.colour: (item.image, *item.photos) for item in read(rows).items} == {
        "Blue": ("blue-ridge-blue.jpg",),
        "Light Blue": ("light-blue.jpg",),
        "Red": ("blue-ridge-red.jpg",),
        "Tan": ("blue-trim.jpg",),
    }


def test_what_is_not_on_sale_is_listed_and_left_out(read):
    states = [{"Status": "Active"}, {"Status": "draft"}, {"Status": "archived"}, {"Published": "FALSE"}]
    catalogue = read(
        [product(f"p{n}", **state) for n, state in enumerate(states)] + [product("q", Image_Src="")]
    )
    assert [item.id for item in catalogue.items] == ["p0"]
    assert [reason.split()[-1] for reason in reasons(catalogue).values()] == [
        "draft",
        "archived",
        "published",
        "blank",
    ]


def test_options_are_known_by_name_or_value(read):
    options = {
        "Title": "Default Title",
        "Shoe size (UK)": "8",
        "Taglia": "Italian 42",
        "Logo": "Yes",
        "Pick": "Small",
        "EU": "41",
        "College": "Yale",
    }
    items = read(
        [
            product(f"p{n}", Option1_Name=name, Option1_Value=value)
            for n, (name, value) in enumerate(options.items())
        ]
    ).items
    assert [(item.id, item.variants[0].size) for item in items] == [
        *(("p0", None), ("p1", "UK 8"), ("p2", "IT 42"), ("p3--logo-yes", None), ("p4", "S")),
        *(("p5", "EU 41"), ("p6--college-yale", None)),
    ]


def test_colourways_sold_apart_share_a_style(read):
    titles = [
        "Golf Shoe in Black",
        "Golf Shoe - Off White",
        "Tan Golf Shoe",
        "Boat Shoe",
        "Black Top",
        "Black Top",
    ]
    styles = [item.style for item in read([product(f"p{n}", title) for n, title in enumerate(titles)]).items]
    assert [styles.index(style) for style in styles] == [0, 0, 0, 3, 4, 5]


UNCOUNTED = [TEE[0] | {"Variant Inventory Qty": ""}, tee("Red", "M", Variant_SKU="R"), tee("Red", "L")]


def test_tracked_stock_with_no_quantity_is_never_available(read):
    catalogue = read(UNCOUNTED)
    assert [item.in_stock for item in catalogue.items] == [False, False]
    assert [(each.row, each.kept, "--inventory" in each.reason) for each in catalogue.problems] == [
        (row, True, True) for row in (2, 3, 4)
    ]


NAVY = more("tee", Option1_Value="navy blue", Option2_Value="Medium")


@pytest.mark.parametrize(
    "inventory",
    [
        [NAVY | {"Leeds": "2", "York": "1,200"}, more("tee", SKU="R", Leeds="not stocked", York="4")],
        [
            NAVY | {"Location": "Leeds", "Available (not editable)": "2", "On hand (current)": "9"},
            NAVY | {"Location": "York", "Available (not editable)": "1200"},
            {"SKU": "R", "Location": "York", "Available (not editable)": "4"},
        ],
    ],
)
def test_inventory_and_variant_ids_are_joined(read, inventory):
    ids = [{"Variant SKU": "007", "Variant ID": "gid://shopify/ProductVariant/41.0"}]
    catalogue = read(UNCOUNTED, inventory=inventory, variant_ids=ids)
    assert [(each.stock, each.id) for item in catalogue.items for each in item.variants] == [
        (1202, "41"),
        (4, ""),
        (0, ""),
    ]
    assert list(reasons(catalogue)) == [4]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"inventory": [NAVY | {"Leeds": "few"}]}, 'row 2: quantity "few"'),
        ({"inventory": [more("other", Option1_Value="S", Leeds="1")]}, "none of the catalogue's variants"),
        ({"variant_ids": [{"SKU": "R", "Variant ID": "4.1E+13"}]}, "rounded"),
        ({"currency": "dollars"}, "--currency"),
        ({"shop_url": "javascript:alert(1)"}, "--shop-url"),
        ({"mapping": [{"kind": "category", "name": "Hats", "slot": "head"}]}, 'row 2: slot "head"'),
        ({"mapping": [{"kind": "column", "name": "Cost", "column": "price"}]}, 'no column "Cost"'),
    ],
)
def test_a_bad_setting_is_refused(read, given, message):
    with pytest.raises(BoxrecError, match=message):
        read(UNCOUNTED, **given)


@settings(max_examples=12)
@given(
    st.dictionaries(
        st.tuples(st.sampled_from("abc"), st.sampled_from(["Red", "Sky Blue"]), st.sampled_from("SML")),
        st.tuples(st.integers(1, 999), st.integers(0, 3)),
        min_size=1,
    ),
    st.integers(),
)
def test_every_variant_is_found_under_the_same_id_in_any_order_of_rows(read, variants, seed):
    rows, expected = [], {}
    for (handle, colour, size), (price, stock) in variants.items():
        is_first = all(row["Handle"] != handle for row in rows)
        first = product(handle, Option1_Name="Color", Option2_Name="Size") if is_first else {}
        rows.append(
            first | tee(colour, size, Handle=handle, Variant_Price=price, Variant_Inventory_Qty=stock)
        )
        expected.setdefault(f"{handle}--{colour.lower().replace(' ', '-')}", set()).add(
            Variant(size, price * 100, stock)
        )
    random.Random(seed).shuffle(rows)
    assert {item.id: set(item.variants) for item in read(rows).items} == expected


def test_an_export_with_no_rows_has_no_items(tmp_path):
    assert read_catalogue(write_rows(tmp_path / "empty.csv", [], SHOPIFY)).items == ()


@pytest.mark.skipif(not DATA.exists(), reason="needs ../shared/data")
def test_every_priced_row_of_a_real_export_is_a_variant_or_a_problem():
    path = Path(DATA, "feeds/shopify-fashion.csv")
    catalogue = read_catalogue(path)
    with path.open(encoding="utf-8", newline="") as file:
        rows = [
            row
            for n, row in enumerate(csv.DictReader(file), 2)
            if row["Variant Price"] and n not in reasons(catalogue)
        ]
    assert Counter(
        (item.product, each.price, each.stock) for item in catalogue.items for each in item.variants
    ) == Counter(
        (row["Handle"], Decimal(row["Variant Price"]) * 100, max(0, int(row["Variant Inventory Qty"])))
        for row in rows
    )
    styles = {item.product: item.style for item in catalogue.items}
    assert styles["golf-shoe-black"] == styles["golf-shoe-white"]

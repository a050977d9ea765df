"""The platforms' exports, the files beside them, and the mapping file."""

import csv
import random
from collections import Counter
from decimal import Decimal
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boxrec.batch.catalogue import Settings, read_catalogue
from boxrec.shared.errors import BoxrecError
from boxrec.shared.items import Item, Variant
from tests.exports import SHOPIFY, more, product, write_rows
from tests.shop import DATA

TRACKED = {"Variant_Inventory_Tracker": "shopify", "Variant_Inventory_Policy": "deny"}
CURRENT_HEADERS = {
    **{"Handle": "URL handle", "Body (HTML)": "Description", "Published": "Published on online store"},
    **{"Variant Price": "Price", "Variant SKU": "SKU", "Image Src": "Product image URL"},
    **{"Variant Inventory Tracker": "Inventory tracker", "Variant Inventory Qty": "Inventory quantity"},
    **{
        "Variant Inventory Policy": "Continue selling when out of stock",
        "Variant Image": "Variant image URL",
    },
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Settings that are lists of rows are written to files."""
    folder = tmp_path_factory.mktemp("feeds")

    def read(rows, **given):
        files = {
            name: write_rows(folder / name, each) for name, each in given.items() if isinstance(each, list)
        }
        return read_catalogue(write_rows(folder / "export.csv", rows), Settings(**given | files))

    return read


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
    }
    items = read(
        [
            product(f"p{n}", Option1_Name=name, Option1_Value=value)
            for n, (name, value) in enumerate(options.items())
        ]
    ).items
    assert [(item.id, item.variants[0].size) for item in items] == [
        *(("p0", None), ("p1", "UK 8"), ("p2", "IT 42"), ("p3--logo-yes", None), ("p4", "S")),
        ("p5", "EU 41"),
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
    ids = [{"Variant SKU": "007", "Variant ID": "gid://shopify/ProductVariant/41"}]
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


def woo(id_, kind, **cells):
    return {
        "ID": id_,
        "Type": kind,
        "Name": "Anna",
        "Published": "1",
        "In stock?": "1",
        "Regular price": "30",
    } | cells


def variation(id_, colour, size="", parent="anna", **cells):
    options = {"Attribute 1 name": "Color", "Attribute 1 value(s)": colour, "Attribute 2 name": "Size"}
    return woo(id_, "variation", Parent=parent, **options | {"Attribute 2 value(s)": size} | cells)


def test_woocommerce_variations_take_what_they_lack_from_their_parent(read):
    parent = {"SKU": "anna", "Categories": "Sale, Women > Skirts", "Images": "a.jpg, b.jpg", "Stock": "7"}
    parent |= {"Attribute 1 name": "Size", "Attribute 1 value(s)": "Small, Large", "Regular price": ""}
    sale = {"Sale price": "25", "Date sale price starts": "2020-01-01 0:00:00"}
    catalogue = read(
        [
            variation("11", "Red", "M", Images="red.jpg", Stock="parent", **sale),
            woo("10", "variable", **parent),
            variation(
                "12", "Red", "L", "id:10", Stock="'-2", **sale, **{"Date sale price ends": "2020-02-01"}
            ),
            variation("13", "Blue", Stock="0", **{"In stock?": "backorder"}),
            variation("14", "Green", Published="0"),
            variation("15", "Red", parent="gone"),
            woo(
                "20",
                "simple",
                Name="Clog",
                Images="c.jpg,https://x.example/w_1,h_2/d.jpg",
                **{"In stock?": "0"},
            ),
            woo("21", "variable"),
            woo("22", "simple", Published="'-1"),
        ],
        shop_url="https://shop.example",
    )
    assert [(item.id, item.slot, item.image, item.photos, item.variants) for item in catalogue.items] == [
        ("10--red", "bottom", "red.jpg", (), (Variant("M", 2500, 7, "11"), Variant("L", 3000, 0, "12"))),
        ("10--blue", "bottom", "a.jpg", (), (Variant("S", 3000, None, "13"), Variant("L", 3000, None, "13"))),
        ("20", "shoes", "c.jpg", ("https://x.example/w_1,h_2/d.jpg",), (Variant(None, 3000, 0, "20"),)),
    ]
    assert [item.category for item in catalogue.items] == ["Skirts", "Skirts", "clog"]
    assert catalogue.items[0].url == "https://shop.example/?post_type=product&p=10"
    causes = {6: "not published", 7: "parent is not in this file", 9: "no variations", 10: "not published"}
    assert {row: causes[row] in reason for row, reason in reasons(catalogue).items()} == dict.fromkeys(
        causes, True
    )


@pytest.mark.parametrize("step", [1, -1])
def test_an_open_size_gives_way_to_the_variations_that_name_one(read, step):
    parent = {"SKU": "anna", "Categories": "Skirts", "Images": "a.jpg", "Attribute 1 name": "Size"}
    rows = [
        woo("10", "variable", **parent, **{"Attribute 1 value(s)": "S, Large, XL"}),
        *(variation(size, "Red", size, **{"Regular price": "35"}) for size in ("L", "XL")),
        variation("any", "Red"),
    ]
    catalogue = read(rows[::step])
    assert {one.size: one.price for one in catalogue.items[0].variants} == {"S": 3000, "L": 3500, "XL": 3500}
    assert not catalogue.problems


def test_a_size_that_a_product_lists_twice_is_sold_once(read):
    sizes = {"Attribute 1 name": "Size", "Attribute 1 value(s)": "S, Small, M"}
    (item,) = read([woo("1", "simple", Name="Tee", Images="a.jpg", **sizes)]).items
    assert [one.size for one in item.variants] == ["S", "M"]


def test_sale_dates_are_read_as_spreadsheets_save_them(read):
    prices = {
        ("1/2/2020 0:00", "12/31/2099 11:59 PM"): 2500,
        ("01.02.2020", ""): 2500,
        ("", "31/12/20 23:59"): 3000,
        ("2/1/99", ""): 3000,
        ("soon", "2020-06-30"): 3000,
        ("", "soon"): None,
    }
    names = "Date sale price starts", "Date sale price ends"
    cells = {"Name": "Tee", "Images": "a.jpg", "Sale price": "25"}
    rows = [
        woo(str(n), "simple", **cells, **dict(zip(names, dates, strict=True)))
        for n, dates in enumerate(prices)
    ]
    found = {item.id: item.variants[0].price for item in read(rows).items}
    assert [found.get(row["ID"]) for row in rows] == list(prices.values())


def test_a_google_colour_takes_no_photo_that_another_colour_has(read):
    galleries = [
        ("g", "red", "blue.jpg, all.jpg, back.jpg"),
        ("g", "blue", "all.jpg"),
        ("h", "red", "all.jpg"),
    ]
    rows = [
        {"id": group + colour, "item_group_id": group, "title": "Tee", "price": "5 USD", "color": colour}
        | {"image_link": f"{colour}.jpg", "additional_image_link": gallery}
        for group, colour, gallery in galleries
    ]
    assert [item.photos for item in read(rows).items] == [("back.jpg",), (), ("all.jpg",)]


BOOT = {
    "item_group_id": "g",
    "color": "Tan",
    "size_system": "UK",
    "google_product_category": "187",
    "gender": "male",
}
BOOT |= {
    "price": "80.00 GBP",
    "image_link": "g.jpg",
    "availability": "in_stock",
    "link": "https://shop.example/g",
}
GOOGLE = [
    BOOT | {"id": "g8", "title": "Rambler & Co - 8", "size": "8", "sale_price": "60.00 GBP"},
    BOOT
    | {
        "id": "g9",
        "title": "Rambler & Co - 9",
        "size": "9",
        "availability": "out of stock",
        "sale_price": "1 GBP",
    }
    | {"sale_price_effective_date": "2020-02-24T13:00-0800/2020-02-29T15:30-0800"},
    {
        "id": "h",
        "title": "Wool Coat",
        "price": "1,200.00 GBP",
        "image_link": "h.jpg",
        "availability": "preorder",
    },
]


def as_xml(rows, entry, frame):
    shipping = "<g:shipping><g:price>5.00 USD</g:price></g:shipping>"
    items = ("".join(f"<g:{name}>{escape(cell)}</g:{name}>" for name, cell in row.items()) for row in rows)
    body = "".join(f"<{entry}><title>Plain</title>{item}{shipping}</{entry}>" for item in items)
    return '<?xml version="1.0"?>' + frame.format('xmlns:g="http://base.google.com/ns/1.0"', body)


def test_a_google_feed_reads_alike_as_text_rss_and_atom(tmp_path, monkeypatch):
    monkeypatch.setattr("boxrec.batch.tables.sheets._PIECE", 100)
    write_rows(tmp_path / "text", GOOGLE, delimiter="\t")
    (tmp_path / "rss").write_text(
        as_xml(GOOGLE, "item", "<rss {}><channel><title>Shop</title>{}</channel></rss>")
    )
    (tmp_path / "atom").write_text(
        as_xml(GOOGLE, "entry", '<feed xmlns="http://www.w3.org/2005/Atom" {}>{}</feed>')
    )
    text, rss, atom = (read_catalogue(tmp_path / name) for name in ("text", "rss", "atom"))
    assert text.items == rss.items == atom.items
    assert [(item.id, item.slot, item.title, item.gender, item.variants) for item in text.items] == [
        (
            "g--tan",
            "shoes",
            "Rambler & Co",
            "men",
            (Variant("UK 8", 6000, None, "g8"), Variant("UK 9", 8000, 0, "g9")),
        ),
        ("h", "outerwear", "Wool Coat", None, (Variant(None, 120000, None, "h"),)),
    ]
    assert (rss.currency, rss.problems) == ("GBP", ())


def test_a_mapping_file_names_columns_and_has_the_last_word(read, caplog):
    columns = {
        "Art.": "product",
        "Name": "title",
        "Preis": "price",
        "Bild": "image",
        "Farbe": "Color",
        "Gruppe": "category",
    }
    goods = [
        ("1", "Anna", "Obenrum"),
        ("2", "Ben Jeans", "Obenrum"),
        ("3", "Cleo Shirt", "Muster > Alt"),
        ("4", "Dora Coat", ""),
    ]
    rows = [
        dict(zip(columns, (id_, name, "9,50", "a.jpg", "Rot", group), strict=True))
        for id_, name, group in goods
    ]
    rules = [
        {"kind": "product", "name": "2", "slot": "Bottoms"},
        {"kind": "Category", "name": "OBENRUM", "slot": "top", "gender": "girls", "occasion": "School"},
        {"kind": "category", "name": "muster", "slot": "none"},
        {"kind": "title", "name": "dora", "gender": "women"},
        {"kind": "tag", "name": "Typo", "slot": "bag"},
    ]
    catalogue = read(
        rows,
        mapping=[{"kind": "column", "name": name, "column": ours} for name, ours in columns.items()] + rules,
    )
    assert [
        (item.id, item.slot, item.gender, item.age_group, item.occasions) for item in catalogue.items
    ] == [
        ("1--rot", "top", "women", "kids", ("school",)),
        ("2--rot", "bottom", "women", "kids", ("school",)),
        ("4--rot", "outerwear", "women", None, ()),
    ]
    assert reasons(catalogue) == {4: 'title "Cleo Shirt" is left out by the mapping file'}
    assert [message.split(", ")[-1] for message in caplog.messages] == [
        'row 12: no tag of the catalogue is "Typo"'
    ]
    assert read(TEE, mapping=[{"kind": "tag", "name": "Linen", "slot": "dress"}]).items[0].slot == "dress"


def test_a_mapped_table_with_a_type_column_is_not_taken_for_woocommerce(read):
    rows = [{"id": "1", "Type": "variation", "Name": "Wool Coat", "Cost": "9", "image": "a.jpg"}]
    mapping = [
        {"kind": "column", "name": name, "column": ours}
        for name, ours in (("Name", "title"), ("Cost", "price"))
    ]
    assert [(item.id, item.slot) for item in read(rows, mapping=mapping).items] == [("1", "outerwear")]


def test_an_export_with_no_rows_has_no_items(tmp_path):
    for columns in (SHOPIFY, list(woo("", "")), list(GOOGLE[0])):
        assert read_catalogue(write_rows(tmp_path / "empty.csv", [], columns)).items == ()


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

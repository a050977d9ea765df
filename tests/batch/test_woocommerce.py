"""WooCommerce's product export."""

from functools import partial

import pytest

from boxrec.batch.catalogue import read_catalogue
from boxrec.shared.items import Variant
from tests.exports import read_export, reasons, write_rows


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    return partial(read_export, tmp_path_factory.mktemp("export"))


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
        ("2020/01/02", "2099/01/31"): 2500,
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


def test_an_export_with_no_rows_has_no_items(tmp_path):
    assert read_catalogue(write_rows(tmp_path / "empty.csv", [], woo("", ""))).items == ()

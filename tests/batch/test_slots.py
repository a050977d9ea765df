"""Slots, audiences and occasions, from a feed's words. The expected values are model-labelled."""

import csv

import pytest

from boxrec.batch.catalogue import read_catalogue
from tests.exports import SHOPIFY, product, write_rows
from tests.shop import DATA

TITLES = {
    "top": [
        *("Dress Shirt", "Short Sleeve Tee", "Short-Sleeved Blouse", "Dark Denim Top", "Tie Dye Hoodie"),
        *("Oxford Shirt", "Scarf Top", "Cap Sleeve Top with Belt", "Sweater Vest", "Camiseta de manga corta"),
        *("Acme | Baby Blue T-Shirt (Pack of 2)", "Damen Leinenhemd", "Jumper in Sand", "Men&#39;s Polo"),
    ],
    "bottom": [
        *(
            "Boot Cut Jeans",
            "Women's Boot Cut",
            "Dress Pants",
            "Denim Short",
            "Paper Bag Shorts",
            "Tote Skirt",
        ),
        *("Sweatpants", "Jupe longue", "Flat Front Chinos", "Trousers for Boots"),
    ],
    "shoes": [
        "LED High Tops",
        "High-Top Sneaker",
        "Dress Shoes",
        "Short Boot",
        "Suede Oxford",
        "Cap Toe Derby",
        "Chelsea Boot Black/Light Grey",
    ],
    "dress": [
        "Shirt Dress",
        "T-Shirt Dress with Jacket",
        "Shirtdress",
        "Blazer Dress",
        "Vestido camisa",
        "Romper",
    ],
    "outerwear": [
        "Shirt Jacket",
        "Denim Jacket",
        "Short Trench Coat",
        "Suit Jacket",
        "Lederjacke",
        "Puffer Vest",
    ],
    "bag": ["Belt Bag", "Top Handle Bag", "Roll Top Backpack", "Straw Tote"],
    None: [
        *(
            "Dress Socks",
            "Boot Socks",
            "Top Hat",
            "Shoe Rack",
            "Bikini Top",
            "Pyjama Shorts",
            "Bottom Bracket",
        ),
        *(
            "Top Quality Widget",
            "Short Stories",
            "Skirt and Top",
            "Dressing Gown",
            "Address Book",
            "The Amelia",
            "Shoe Cream",
        ),
    ],
}
# Type, taxonomy, tags, title, and the slot.
SOURCES = [
    ("Dresses", "", "tops", "The Oxford Shirt", "dress"),
    ("Mens", "", "Shirts", "Ayres Chambray", "top"),
    ("Mens", "", "sale", "Foraker Coat", "outerwear"),
    ("", "Apparel & Accessories > Clothing > Outerwear > Rain Pants", "jackets", "Storm", "bottom"),
    ("", "2271", "", "Amelia", "dress"),
    ("", "2271", "", "Amelia Top", "dress"),
    ("", "594", "", "Tank", None),
    ("", "Apparel & Accessories > Clothing > Swimwear > Tops", "", "Amelia Top", None),
    ("", "Home & Garden > Decor", "", "Boot", None),
    ("Home > Women > Skirts", "", "", "Amelia", "bottom"),
    ("Women/Tops/Vests", "", "", "Amelia", "top"),
    ("Mens", "", "", "Short Sleeve Oxford", "top"),
    ("Suits", "", "", "Slim Suit Trousers", "bottom"),
    ("Footwear", "", "", "Wool Socks", None),
    ("Knitwear", "", "", "Amelia", "top"),
    ("Knitwear", "", "", "Ribbed Dress", "dress"),
    ("Denim", "", "", "Trucker Jacket", "outerwear"),
    ("Tops & Dresses", "", "", "Amelia Dress", "dress"),
    ("Tops & Dresses", "", "", "Amelia", None),
    ("Accessories", "", "", "Zip Clutch", "bag"),
    ("Accessories", "", "", "Shirt Stays", None),
    ("Bags", "", "", "Leather Wallet", None),
    ("", "", "shirt, summer", "Shirt Dress", "dress"),
    ("", "", "summer dress", "Straw Hat", None),
    ("", "", "top seller, wear with jeans", "Amelia", None),
    ("Fleece", "", "", "Fleece Joggers", "bottom"),
    ("Fleece", "", "", "Fleece Blanket", None),
    ("Cargo", "", "", "Amelia", "bottom"),
    ("Mens", "", "music, band", "Tour Tee", "top"),
    ("Womens", "", "swim", "Triangle Top", None),
    ("", "", "toys", "Teddy Dress", None),
    ("", "", "tops, bottoms", "Wool Coat", "outerwear"),
    ("", "", "jeans", "Trucker Jacket", "outerwear"),
    ("", "", "dress", "Oxford Shoes", "shoes"),
    ("Outerwear", "", "", "Wool Gloves", None),
]


def items_of(tmp_path, products):
    """The item of each product, or None where it is listed as a problem."""
    rows = [product(f"p{n}", **cells) for n, cells in enumerate(products)]
    catalogue = read_catalogue(write_rows(tmp_path / "export.csv", rows, SHOPIFY))
    found = {problem.id: None for problem in catalogue.problems} | {item.id: item for item in catalogue.items}
    return [found[f"p{n}"] for n in range(len(rows))]


def test_a_title_names_its_garment_last(tmp_path):
    expected = {title: slot for slot, titles in TITLES.items() for title in titles}
    items = items_of(tmp_path, [{"title": title} for title in expected])
    assert dict(zip(expected, (item and item.slot for item in items), strict=True)) == expected


def test_type_taxonomy_tags_and_title_are_trusted_in_that_order(tmp_path):
    names = ("Type", "Product Category", "Tags", "title")
    items = items_of(tmp_path, [dict(zip(names, case, strict=False)) for case in SOURCES])
    assert [(*case[:4], item and item.slot) for case, item in zip(SOURCES, items, strict=True)] == SOURCES


def test_audiences_and_occasions(tmp_path):
    cases = [
        ({"Type": "Women's Tops", "Tags": "men"}, ("women", "adults", ())),
        ({"Tags": "men, women, Office"}, (None, "adults", ("work",))),
        ({"title": "Boys' Formal Shirt"}, ("men", "kids", ("formal",))),
        ({"title": "Baby Blue Boy Shirt"}, (None, None, ())),
        ({"title": "Spider-Man Tee", "Tags": "kids, casual"}, (None, "kids", ("casual",))),
        ({"Type": "Mens", "Google Shopping / Gender": "unisex"}, (None, "adults", ())),
        ({"Type": "Women", "Google Shopping / Age Group": "toddler"}, ("women", "kids", ())),
        ({"Sexo (product.metafields.shopify.target-gender)": "femenino-3"}, ("women", None, ())),
    ]
    items = items_of(tmp_path, [cells for cells, _ in cases])
    assert [(item.gender, item.age_group, item.occasions) for item in items] == [told for _, told in cases]


@pytest.mark.skipif(not DATA.exists(), reason="needs ../shared/data")
def test_real_titles_alone_give_the_slots_that_their_shop_gave(tmp_path):
    rows = list(csv.DictReader((DATA / "myntra/catalogue.csv").read_text(encoding="utf-8").splitlines()))
    items = items_of(tmp_path, [{"title": row["title"]} for row in rows])
    right = sum(bool(item) and item.slot == row["slot"] for item, row in zip(items, rows, strict=True))
    assert right >= 0.98 * len(rows)

"""Google Merchant feeds."""

from functools import partial
from xml.sax.saxutils import escape

import pytest

from boxrec.batch.catalogue import read_catalogue
from boxrec.shared.items import Variant
from tests.exports import read_export, write_rows


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    return partial(read_export, tmp_path_factory.mktemp("export"))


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


def test_an_export_with_no_rows_has_no_items(tmp_path):
    assert read_catalogue(write_rows(tmp_path / "empty.csv", [], GOOGLE[0])).items == ()

"""The mapping file."""

from functools import partial

import pytest

from tests.exports import TEE, read_export, reasons


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    return partial(read_export, tmp_path_factory.mktemp("export"))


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

import csv
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boxrec.batch.catalogue import Problem, read_catalogue
from boxrec.batch.catalogue.rows import COLUMNS
from boxrec.shared.errors import BoxrecError
from boxrec.shared.items import Item, Variant
from tests.exports import write_rows
from tests.shop import DATA

SHIRT = {"id": "a", "slot": "top", "title": "Shirt", "price": "10", "image": "a.jpg"}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Reads rows that differ from SHIRT as given."""
    path = tmp_path_factory.mktemp("catalogue") / "catalogue.csv"

    return lambda *changes: read_catalogue(write_rows(path, [SHIRT | row for row in changes], SHIRT))


def prices(read, written, currency=""):
    """Each price's minor units, or the reason why it has none."""
    catalogue = read(*({"id": n, "price": price, "currency": currency} for n, price in enumerate(written)))
    found = {item.id: item.variants[0].price for item in catalogue.items}
    found |= {problem.id: problem.reason for problem in catalogue.problems}
    return [found[str(n)] for n in range(len(written))]


def test_every_column_reaches_the_item(read):
    texts = {name: f"The {name}" for name in ("category", "description", "colour", "brand", "season", "url")}
    words = {
        "slot": "Foot-Wear",
        "tags": "New, sale|New",
        "occasion": "Smart\xa0Casual / Work",
        "gender": "GIRLS",
    }
    catalogue = read(
        texts | words | {"id": "007", "style_id": "01", "size": "06", "stock": "3.0", "currency": "eur"}
    )
    assert catalogue.items == (
        Item(
            *("007", "shoes", "Shirt", "a.jpg", (Variant("06", 1000, 3),), "01"),
            **texts,
            tags=("New", "sale"),
            occasions=("smart casual", "work"),
            gender="women",
            age_group="kids",
        ),
    )
    assert (catalogue.currency, catalogue.rows, catalogue.problems) == ("EUR", {"007": 2}, ())


@pytest.mark.parametrize(
    "cells",
    [
        {},
        dict.fromkeys(COLUMNS.optional, ""),
        dict.fromkeys(COLUMNS.optional, "NULL"),
        {"gender": "Unisex", "age_group": "all ages", "occasion": "Any", "stock": "In stock"},
        {"sale_price": "$ -"},
    ],
)
def test_an_item_that_states_nothing_suits_anyone(read, cells):
    assert read(cells).items == (Item("a", "top", "Shirt", "a.jpg", (Variant(None, 1000),), "a"),)


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ({"title": " "}, "title is blank"),
        ({"price": ""}, "price is blank"),
        ({"id": "1.23457E+12"}, "rounded by a spreadsheet"),
        ({"id": "1E+12"}, "rounded by a spreadsheet"),
        ({"slot": "hat"}, 'slot "hat" is not one of top, bottom'),
        ({"gender": "mne"}, 'gender "mne"'),
        ({"age_group": "teen"}, 'age_group "teen"'),
        ({"gender": "Boys", "age_group": "Adult"}, "does not fit"),
        ({"stock": "2.5"}, 'stock "2.5"'),
        ({"stock": "some"}, 'stock "some"'),
        ({"currency": "bucks"}, 'currency "bucks"'),
    ],
)
def test_a_bad_row_is_reported_and_the_rest_goes_on(read, cells, reason):
    catalogue = read(cells, {"id": "b"})
    [problem] = catalogue.problems
    assert ([item.id for item in catalogue.items], problem.row) == (["b"], 2)
    assert reason in problem.reason


def test_a_catalogue_with_nothing_usable_still_reads(read):
    assert read().items == ()
    assert read({"id": ""}).problems == (Problem(2, None, "id is blank"),)


def test_stock_as_spreadsheets_spell_it(read):
    spelt = {"3,0": 3, "-2": 0, "1,200": 1200, "10+": 10, "Sold out": 0, "TRUE": None, "9" * 30: 10**9}
    [item] = read(*({"size": n, "stock": stock} for n, stock in enumerate(spelt))).items
    assert [variant.stock for variant in item.variants] == list(spelt.values())


def test_sizes_fold_into_one_item(read):
    catalogue = read(
        {"size": "S", "stock": "0", "gender": "Men"},
        {"id": "b"},
        {"size": "M", "price": "12", "slot": "", "title": "", "image": "", "brand": "Acme"},
        {"size": "m"},
        {"size": "L", "slot": "dress"},
        {"size": "L", "gender": "women"},
        {"size": "L", "price": ""},
        {"size": ""},
        {"size": "L", "title": "Shirt, large", "gender": "male"},
        {"id": "b"},
    )
    shirt = catalogue.items[0]
    assert shirt.variants == (Variant("S", 1000, 0), Variant("M", 1200), Variant("L", 1000))
    assert (shirt.title, shirt.brand, catalogue.rows) == ("Shirt", "Acme", {"a": 2, "b": 3})
    assert [(problem.row, problem.reason) for problem in catalogue.problems] == [
        (5, "repeats the id and size of row 4"),
        (6, 'slot is "dress", but "top" in row 2 with the same id'),
        (7, 'gender is "women", but "men" in row 2 with the same id'),
        (8, "price is blank"),
        (9, "size is blank, though other rows with this id have one"),
        (11, "repeats the id of row 3"),
    ]


@settings(max_examples=30)
@given(st.lists(st.tuples(*map(st.sampled_from, ("ab", ("top", "bag", "hat"), "SML", "012"))), max_size=12))
def test_every_row_is_a_variant_or_a_problem(read, rows):
    slots, variants, problems = {}, {}, []
    for row, (id_, slot, size, price) in enumerate(rows, 2):
        if (
            slot == "hat"
            or price == "0"
            or slots.setdefault(id_, slot) != slot
            or size in variants.get(id_, ())
        ):
            problems.append(row)
        else:
            variants.setdefault(id_, {})[size] = Variant(size, int(price) * 100)
    catalogue = read(*(dict(zip(("id", "slot", "size", "price"), row, strict=True)) for row in rows))
    assert [(item.id, item.slot, item.variants) for item in catalogue.items] == [
        (id_, slots[id_], tuple(sizes.values())) for id_, sizes in variants.items()
    ]
    assert [problem.row for problem in catalogue.problems] == problems


@settings(max_examples=30)
@given(
    amounts=st.lists(st.integers(1, 10**5) | st.integers(1, 10**13), min_size=1, max_size=6),
    marks=st.sampled_from([",.", ".,", " ,", "\u202f,", "'."]),
    grouped=st.booleans(),
    template=st.sampled_from(["{}", "€{}", "{}\xa0€", "EUR {}", "{} eur"]),
)
def test_prices_read_back_in_any_local_style(read, amounts, marks, grouped, template):
    numbers = (format(Decimal(amount) / 100, ",.2f" if grouped else ".2f") for amount in amounts)
    written = [template.format(number.translate(str.maketrans(",.", marks))) for number in numbers]
    assert prices(read, written) == amounts


@pytest.mark.parametrize(
    ("written", "currency", "expected"),
    [
        (["₹1,299", "Rs. 1,29,999/-", "Rs.500"], "", [129900, 12999900, 50000]),
        (["1 299,5", "15,-", ",5", "１２"], "", [129950, 1500, 50, 1200]),  # noqa: RUF001
        (["19.989999999999998", "0.30000000000000004", "5.0000", "$.99"], "", [1999, 30, 500, 99]),
        (["1,500", "12.50"], "", [150000, 1250]),
        (["1.500", "12,50"], "", [150000, 1250]),
        (["1.500", "12.50"], "", [150, 1250]),
        (["1,500", "999"], "", [150000, 99900]),
        (["$1,500"], "", [150000]),
        (["1.299 €", "1.500 €"], "", [129900, 150000]),
        (["¥1,500", "980.00"], "JPY", [1500, 980]),
        (["$12.500"], "CLP", [12500]),
        (["1.250", "3"], "KWD", [1250, 3000]),
    ],
)
def test_prices_as_people_write_them(read, written, currency, expected):
    assert prices(read, written, currency) == expected


@pytest.mark.parametrize(
    ("written", "currency"),
    [
        (["1.299"], ""),
        (["1,500"], "EUR"),
        (["$12.500"], ""),
        (["1,250"], "KWD"),
        (["1,500", "12.50", "12,50"], ""),
        (["1,500", "1,299", "12,50"], ""),
    ],
)
def test_an_ambiguous_price_is_not_guessed(read, written, currency):
    assert "ambiguous" in prices(read, written, currency)[0]


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        (["ask us", "NaN", "inf", "1e3", "10-20", "1,2,3", "15 off", "10%", "12 50"], "is not a number"),
        (["0", "0.00", "-5", "-$5", "$-5", "(5.00)", "−5", "5-"], "is not above zero"),
        (["0.001", "1234.567"], "has more than 2 decimals"),
        (["100000000000.01", "9" * 40], "is too large"),
    ],
)
def test_what_is_no_price(read, written, cause):
    assert prices(read, written) == [f'price "{price}" {cause}' for price in written]


def test_the_currency_is_the_one_that_every_sign_fits(read):
    assert read({"price": "$5"}).currency is None
    assert read({"price": "$5"}, {"id": "b", "price": "6 CAD"}, {"id": "c"}).currency == "CAD"
    with pytest.raises(BoxrecError, match="row 3: mixed currencies: € here, but USD in row 2"):
        read({"currency": "USD"}, {"id": "b", "price": "€5"})


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(BoxrecError, match=r"absent\.csv: no such file"):
        read_catalogue(tmp_path / "absent.csv")


@pytest.mark.skipif(not DATA.exists(), reason="needs ../shared/data")
@pytest.mark.parametrize("shop", ["mango", "myntra"])
def test_real_catalogues_read_whole(shop):
    path = DATA / shop / "catalogue.csv"
    rows = csv.DictReader(path.read_text(encoding="utf-8").splitlines())
    assert [(item.id, item.slot, item.variants[0].price) for item in read_catalogue(path).items] == [
        (row["id"], row["slot"], Decimal(row["price"]) * 100) for row in rows
    ]

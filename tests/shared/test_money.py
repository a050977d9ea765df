import json
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from boxrec.shared.money import MAX_MINOR_UNITS, ceil_minor, floor_minor, to_amount


@given(st.integers(0, 50 * MAX_MINOR_UNITS), st.sampled_from([("JPY", 0), ("EUR", 2), (None, 2), ("KWD", 3)]))
def test_an_amount_survives_json_exactly(minor, currency):
    code, decimals = currency
    text = json.dumps(to_amount(minor, code))
    assert Decimal(text) == Decimal(minor).scaleb(-decimals)
    assert floor_minor(json.loads(text), code) == ceil_minor(json.loads(text), code) == minor


def test_a_fraction_of_a_cent_rounds_towards_the_limit():
    assert (floor_minor(19.999, "EUR"), ceil_minor(19.991, "EUR")) == (1999, 2000)

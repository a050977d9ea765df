import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxrec.shared.sizes import size_key, size_name

SPELLINGS = {
    "M": ["m", "Medium", " MED ", "Size M"],
    "XS": ["X-Small", "x small", "XSmall", "Extra Small"],
    "XXL": ["2XL", "XX-Large", "2X Large"],
    "3XL": ["XXXL", "3xl"],
    "S/M": ["Small/Medium", "s-m", "S / M"],
    "One size": ["O/S", "OS", "ONE-SIZE", "One size fits all", "Free Size"],
    "38.5": ["38 1/2", "38½", "38,5"],
    "42": ["42.0"],
    "IT 42": ["Italian 42", "42 IT", "it42", "42 (IT)"],
    "FR 42": ["French 42"],
    "EU 42/UK 8": ["EUR 42 / UK 8"],
    "3-6M": ["3-6 months", "3 - 6m"],
    "4Y": ["4 years", "4yrs"],
    "32B": [],
}


@pytest.mark.parametrize(("name", "spellings"), SPELLINGS.items())
def test_a_size_has_one_name(name, spellings):
    assert {size_name(spelling) for spelling in [name, *spellings]} == {name}


def test_sizes_that_differ_have_keys_that_differ():
    assert len({size_key(name) for name in SPELLINGS}) == len(SPELLINGS)


@given(st.text("xXsSmlL0123 /-.,½yeu", max_size=8))
def test_a_size_as_shown_meets_the_size_as_written(size):
    assert size_key(size_name(size)) == size_key(size)

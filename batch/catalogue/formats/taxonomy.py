"""Google's product categories, which a feed may give by number."""

import polars as pl

# The numbers of whatever can have a slot, by a name that says as much.
_NUMBERS = {
    "clothing": (166, 1604, 5322, 5697, 5460, 5517, 5555, 182, 5411, 5388, 5483, 2306),
    "tops": (212, 5410, 3455),
    "pants": (204, 3951, 5552, 7003, 5514, 5674, 7281, 3729),
    "shorts": (207, 5378, 5379, 3188),
    "skirts": (1581, 6229, 6228, 2331, 5344),
    "bottoms": (5408,),
    "dresses": (2271, 5424, 6031, 8149, 8248, 5441, 5330, 5329),
    "jumpsuits": (5182, 5250, 7132),
    "outerwear": (203, 5425, 5598, 6006, 5673, 5678, 5677),
    "vests": (1831, 5461),
    "kimonos": (5343, 5683),
    "loungewear": (208, 5713),
    "shoes": (187,),
    "bags": (3032, 6551, 5181, 100, 101, 103, 104, 106, 5608),
    "accessories": (167,),
    "swimwear": (211, 5409),
    "underwear": (213, 5621),
    "suits": (1594, 5183, 1516, 7313, 5622),
}
_FOR_KIDS = (182, 5408, 5410, 5411, 5424, 5425)
_NAMES = {
    str(number): f"{'baby ' * (number in _FOR_KIDS)}{name}"
    for name, numbers in _NUMBERS.items()
    for number in numbers
}


def spelt_out(category: pl.Expr) -> pl.Expr:
    named = category.str.strip_suffix(".0").replace_strict(_NAMES, default="other goods")
    return pl.when(category.str.contains(r"^\d+(\.0)?$")).then(named).otherwise(category)

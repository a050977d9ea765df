"""Money is an integer of minor units inside, and a plain decimal number outside."""

import math
from decimal import Decimal

# Low enough that a box's total is exact both as an int64 and as a JSON number.
MAX_MINOR_UNITS = 10**13

# ISO 4217 gives every other currency two decimals.
_NO_DECIMALS = "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF"
_THREE_DECIMALS = "BHD IQD JOD KWD LYD OMR TND"
_DECIMALS = dict.fromkeys(_NO_DECIMALS.split(), 0) | dict.fromkeys(_THREE_DECIMALS.split(), 3)


def decimals(currency: str | None) -> int:
    return _DECIMALS.get(currency or "", 2)


def to_amount(minor_units: int, currency: str | None) -> int | float:
    unit: int = 10 ** decimals(currency)
    return minor_units / unit if minor_units % unit else minor_units // unit


def floor_minor(amount: float, currency: str | None) -> int:
    """The dearest price that is at most `amount`."""
    return math.floor(_scaled(amount, currency))


def ceil_minor(amount: float, currency: str | None) -> int:
    """The cheapest price that is at least `amount`."""
    return math.ceil(_scaled(amount, currency))


def _scaled(amount: float, currency: str | None) -> Decimal:
    # Through its shortest spelling, because 19.99 * 100 is 1998.9999999999998.
    return Decimal(str(amount)).scaleb(decimals(currency))
